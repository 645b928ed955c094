"""Sessions on a store, which they see in the current format whatever format it is kept in."""

import copy
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from urlyard.errors import NoStoreError, StoreError
from urlyard.store import host_counts, meta
from urlyard.store.backend import Backend, Session
from urlyard.store.migrations.adapter import present_as_current
from urlyard.store.migrations.ladder import (
    NO_STORE,
    climb,
    create_missing,
    mark_as_current,
    stored_format,
)
from urlyard.support.settings import Settings


class Store:
    def __init__(self, backend: Backend) -> None:
        self.backend = backend
        self.label = backend.label
        self.settings = backend.settings

    def with_half_the_memory(self) -> "Store":
        """The same store, for a job that works in a second database as well."""
        return self._with(self.settings._replace(memory=self.settings.shared_memory))

    def without_waiting(self) -> "Store":
        return self._with(self.settings._replace(wait=0))

    def with_timeout(self, seconds: float) -> "Store":
        return self._with(self.settings._replace(timeout=seconds))

    def _with(self, settings: Settings) -> "Store":
        backend = copy.copy(self.backend)
        backend.settings = settings
        return Store(backend)

    @contextmanager
    def read(self) -> Iterator[Session]:
        with ExitStack() as held:
            session = held.enter_context(self.backend.read())
            found = stored_format(session)
            if found == NO_STORE:
                raise self._no_store()
            present_as_current(session, found)
            with session.stoppable(held):
                yield session

    @contextmanager
    def write(self, *, create: bool = False, erasing: bool = False) -> Iterator[Session]:
        """Give `erasing` if the change may remove what a user wants gone."""
        write = self.backend.write_erasing if erasing else self.backend.write
        with write(create=create) as session:
            found = stored_format(session)
            if found == NO_STORE and not create:
                raise self._no_store()
            climb(session, found)
            if found == NO_STORE:
                _note_first_facts(session)
            with host_counts.kept_up(session):
                yield session

    @contextmanager
    def create_for_copy(self) -> Iterator[Session]:
        """Empty tables, which the caller fills from a session on another store."""
        with self.backend.write(create=True) as session:
            if stored_format(session) != NO_STORE:
                raise self.already_there()
            create_missing(session, NO_STORE)
            yield session
            mark_as_current(session)

    def already_there(self) -> StoreError:
        return StoreError(
            f"{self.label} already holds a store, and was left untouched. "
            "Give --to an empty database or a new file."
        )

    def _no_store(self) -> NoStoreError:
        return NoStoreError(f"{self.label} holds no store. Load some URLs first, or check --db.")


def _note_first_facts(session: Session) -> None:
    from urlyard.parse.suffixes import SuffixRules
    from urlyard.parse.whatwg import PARSER_VERSION

    meta.put(session, "parser_version", PARSER_VERSION)
    meta.put_suffix_rules(session, SuffixRules.bundled())
