"""The embedded store: one DuckDB file, held only while a session lasts."""

import logging
import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import duckdb

from urlyard.errors import StoreError
from urlyard.store.backend import Backend, Session
from urlyard.store.backends.duckdb import replacement
from urlyard.store.backends.duckdb.errors import cause_and_remedy, translated
from urlyard.store.backends.duckdb.outcome import FileSession, require_stored
from urlyard.store.backends.lock_wait import LockWait
from urlyard.support.commits import committing
from urlyard.support.file_modes import copy_access
from urlyard.support.paths import real_path
from urlyard.support.private_database import OFFLINE, nameable, set_limits
from urlyard.support.settings import Settings
from urlyard.support.temporary_paths import remove_abandoned, temporary_folder
from urlyard.support.user_files import (
    header_of,
    held_descriptor,
    is_database_header,
    opening_databases,
)

# The oldest format with the compression we use, so that older clients can open the file.
_CONFIG = {**OFFLINE, "storage_compatibility_version": "v1.2.0"}


@dataclass
class _Hold:
    """This process's use of a file. The file's own lock only keeps other processes out."""

    database: duckdb.DuckDBPyConnection
    writing: bool
    is_unused: bool
    """The file was made for this session, and goes again unless that commits."""
    is_unlogged: bool
    """A commit is only in memory, until the file is checkpointed or replaced."""
    sessions: int = 0


_holds: dict[Path, _Hold] = {}
_log = logging.getLogger("urlyard")


class DuckDBFile(Backend):
    def __init__(self, path: str, settings: Settings) -> None:
        self.label = path
        self.settings = settings
        self.path = nameable(real_path(path), "Give --db")

    def read(self) -> AbstractContextManager[Session]:
        return self._session(writing=False, create=False)

    def write(self, *, create: bool) -> AbstractContextManager[Session]:
        return self._session(writing=True, create=create)

    def write_erasing(self, *, create: bool) -> AbstractContextManager[Session]:
        return self._session(writing=True, create=create, erasing=True)

    @contextmanager
    def _session(self, *, writing: bool, create: bool, erasing: bool = False) -> Iterator[Session]:
        with ExitStack() as held:
            until_closed = held.enter_context(ExitStack())
            hold, connection = self._wait_for_file(writing=writing, create=create, erasing=erasing)
            held.callback(self._release, hold, connection)
            with translated(self.label):
                connection.execute("SET enable_progress_bar = false")
                if hold.is_unlogged:
                    # This ends any log of a killed writer, which the new file must not inherit.
                    connection.execute(f"USE {replacement.STORE}; CHECKPOINT")
                elif writing:
                    held.enter_context(self._log_with_the_stores_mode())
                if writing:
                    replacement.remove_unfinished_copies(self.path)
                    # A first writer that was killed may have left the file a second, hidden name.
                    remove_abandoned(self.path.parent)
                    connection.begin()
            with closing(FileSession(connection, self.label)) as session:
                yield session
            if hold.is_unlogged and session.is_erasing:
                self._replace_file(connection, until_closed)
            elif writing:
                with committing(self.label):
                    failure = self._commit(connection, is_unlogged=hold.is_unlogged)
                    hold.is_unused &= failure is not None
                    held.close()
                    if failure:
                        require_stored(self, session.signs, failure)

    @contextmanager
    def _log_with_the_stores_mode(self) -> Iterator[None]:
        """DuckDB would make the write-ahead log readable by all, but takes one that is there."""
        log = Path(f"{self.path}.wal")
        with suppress(OSError):
            log.touch(mode=0o600)
            copy_access(self.path, log)
        try:
            yield
        finally:
            with suppress(OSError):
                if not log.stat().st_size:
                    log.unlink()

    def _replace_file(self, connection: duckdb.DuckDBPyConnection, until_closed: ExitStack) -> None:
        try:
            with translated(self.label):
                connection.commit()
                with (
                    replacement.fresh_copy(connection, self.path, self.label) as copy,
                    committing(self.label),
                    opening_databases,
                ):
                    replacement.put_in_place(connection, copy, self.path, until_closed)
        except OSError as error:
            raise StoreError(
                f"Cannot put a new file in the place of {self.label}: {error.strerror}. "
                "Erasing needs a folder that can be written to, with room for what remains."
            ) from error

    def _commit(
        self, connection: duckdb.DuckDBPyConnection, *, is_unlogged: bool
    ) -> duckdb.FatalException | None:
        """Returns a failure that may have come before or after the change was stored."""
        with translated(self.label):
            try:
                connection.commit()
                if is_unlogged:
                    connection.execute("CHECKPOINT")
            except duckdb.Error as error:
                if "COMMIT succeeded" in str(error) and not is_unlogged:
                    cause, remedy = cause_and_remedy(error)
                    _log.warning(
                        "%s after the commit. The change is stored, but only in %s.wal so far, "
                        "so keep that file beside the store. %s.",
                        cause,
                        self.label,
                        remedy,
                    )
                elif isinstance(error, duckdb.FatalException):
                    return error
                else:
                    raise
        return None

    def _release(self, hold: _Hold, connection: duckdb.DuckDBPyConnection) -> None:
        if hold.is_unused:
            # While the lock is still ours, so that nobody else has begun to use the file.
            with suppress(OSError):
                self._remove_logs()
                self.path.unlink()
        with opening_databases, suppress(duckdb.Error):
            hold.sessions -= 1
            if not hold.sessions:
                del _holds[self.path]
            connection.close()
            if not hold.sessions:
                hold.database.close()

    def _wait_for_file(
        self, *, writing: bool, create: bool, erasing: bool
    ) -> tuple[_Hold, duckdb.DuckDBPyConnection]:
        lock_wait = LockWait(self.label, self.settings.wait, "something else")
        while True:
            with opening_databases, translated(self.label):
                hold = _holds.get(self.path)
                if hold is None:
                    hold = self._open(writing=writing, create=create, erasing=erasing)
                elif writing or hold.writing:
                    hold = None
                if hold is not None:
                    _holds[self.path] = hold
                    hold.sessions += 1
                    return hold, hold.database.cursor()
            lock_wait.pause()

    def _open(self, *, writing: bool, create: bool, erasing: bool) -> _Hold | None:
        """None means that something else has the file."""
        try:
            created = not self._holds_database()
            if created and not create:
                raise self._no_store()
            if created and not self._create():
                return None
            if held_descriptor(self.path) is not None:
                # The caller's own connection, perhaps by another name. Ours would end its lock.
                return None
            database = self._connect(writing=writing, is_unlogged=erasing)
            if database is None:
                return None
        except FileNotFoundError:
            # A first load failed and took its file away.
            return None
        except OSError as error:
            raise StoreError(f"Cannot use {self.label}: {error.strerror}. Check --db.") from error
        except (duckdb.IOException, duckdb.ConnectionException) as error:
            if any(sign in str(error) for sign in ("lock on file", "different conf", "being used")):
                return None
            raise
        # A writer shares the memory with the segment that it is merging.
        set_limits(database, self.settings.shared_memory if writing else self.settings.memory)
        # Someone may have filled the file between our creating and locking it.
        created = created and not database.execute("SHOW TABLES").fetchall()
        return _Hold(database, writing, created, erasing)

    def _connect(self, *, writing: bool, is_unlogged: bool) -> duckdb.DuckDBPyConnection | None:
        """None means that another file took the store's name meanwhile."""
        identity = self.path.stat().st_ino
        try:
            if is_unlogged:
                database = replacement.open_unlogged(self.path, dict(_CONFIG))
            else:
                database = duckdb.connect(self.path, read_only=not writing, config=dict(_CONFIG))
        except duckdb.Error:
            if self.path.stat().st_ino == identity:
                raise
            return None
        if self.path.stat().st_ino == identity:
            return database
        database.close()
        return None

    def _holds_database(self) -> bool:
        # DuckDB would open a CSV or SQLite file too, in its own way.
        if not self.path.exists() or (self.path.is_file() and not self.path.stat().st_size):
            return False
        if not is_database_header(header_of(self.path)):
            raise StoreError(
                f"{self.label} is not a urlyard store, and was left untouched. "
                "Give --db a store's file, or a new name."
            )
        return True

    def _create(self) -> bool:
        """Put an empty database in place in one step, so that nobody sees half a header."""
        if not self.path.parent.is_dir():
            raise StoreError(
                f"The folder for {self.label} does not exist. Create it, or check --db."
            )
        with temporary_folder(self.path.parent) as folder:
            unfinished = folder / "store"
            if os.name != "posix":
                # Windows cannot rename an open file.
                duckdb.connect(unfinished, config=dict(_CONFIG)).close()
                return self._put_in_place(unfinished)
            # Its lock keeps others out until the logs of an earlier store have gone.
            with duckdb.connect(unfinished, config=dict(_CONFIG)):
                return self._put_in_place(unfinished)

    def _put_in_place(self, unfinished: Path) -> bool:
        try:
            self.path.hardlink_to(unfinished)
        except OSError:
            # An empty placeholder, a quicker loader, or a file system with no hard links.
            if self._holds_database():
                return False
            if self.path.exists():
                copy_access(self.path, unfinished)
            unfinished.replace(self.path)
        self._remove_logs()
        return True

    def _remove_logs(self) -> None:
        """DuckDB would replay them onto whatever file has the store's name."""
        for ending in (".wal", ".wal.checkpoint", ".wal.recovery"):
            Path(f"{self.path}{ending}").unlink(missing_ok=True)
