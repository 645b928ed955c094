"""Sessions on a database that is known to hold a store of the current format."""

import copy
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from urlyard.errors import NoStoreError, StoreError
from urlyard.store import meta, migrations
from urlyard.store.backend import Backend, Session
from urlyard.store.schema import META, TABLES, VIEWS


class Store:
    def __init__(self, backend: Backend) -> None:
        self.backend = backend
        self.label = backend.label
        self.settings = backend.settings

    def with_half_the_memory(self) -> "Store":
        """The same store, for a job that works in a second database as well."""
        backend = copy.copy(self.backend)
        backend.settings = replace(self.settings, memory=self.settings.shared_memory)
        return Store(backend)

    @contextmanager
    def read(self) -> Iterator[Session]:
        with self.backend.read() as session:
            version = self.version(session)
            if version is None:
                raise self._no_store()
            if version == migrations.FORMAT_VERSION:
                yield session
                return
        with self.write():
            pass
        with self.backend.read() as session:
            yield session

    @contextmanager
    def write(self, *, create: bool = False) -> Iterator[Session]:
        with self.backend.write(create=create) as session:
            version = self.version(session)
            if version is None:
                if not create:
                    raise self._no_store()
                _initialise(session)
            else:
                for step in range(version, migrations.FORMAT_VERSION):
                    migrations.MIGRATIONS[step](session)
                    meta.put(session, "format_version", step + 1)
            yield session

    def version(self, session: Session) -> int | None:
        """None where a store can be created. Raises if the database is not ours to use."""
        present = session.table_names()
        if META.name not in present:
            if taken := present & {*VIEWS, *(table.name for table in TABLES)}:
                raise StoreError(
                    f"{self.label} has a table named {min(taken)!r} that urlyard did not make, "
                    "and was left untouched. Give --db a database of its own."
                )
            return None
        version = meta.get(session, "format_version")
        if version is None:
            return None
        if not version.isdecimal() or int(version) > migrations.FORMAT_VERSION:
            raise StoreError(
                f"{self.label} has format version {version}, and this urlyard reads up to "
                f"{migrations.FORMAT_VERSION}. It was left untouched. Upgrade urlyard."
            )
        return int(version)

    def _no_store(self) -> NoStoreError:
        return NoStoreError(f"{self.label} holds no store. Load some URLs first, or check --db.")


def _initialise(session: Session) -> None:
    from urlyard.parse.suffixes import SuffixRules
    from urlyard.parse.whatwg import PARSER_VERSION

    session.create_tables()
    meta.put(session, "format_version", migrations.FORMAT_VERSION)
    meta.put(session, "parser_version", PARSER_VERSION)
    meta.put_suffix_rules(session, SuffixRules.bundled())
