"""A store that lives only in this process. What does not fit in --memory is spilled to TMPDIR."""

import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager, suppress

import duckdb

from urlyard.errors import NoStoreError
from urlyard.store.backend import Backend, Session
from urlyard.store.backends.duckdb.errors import translated
from urlyard.store.backends.duckdb.session import DuckDBSession
from urlyard.store.backends.lock_wait import LockWait
from urlyard.support.private_database import limit_memory, private_database
from urlyard.support.settings import Settings


class _Database:
    """Shared by a back end's copies. As in a file, there is one writer or any number of readers."""

    def __init__(self, memory: int) -> None:
        self.connection = private_database(memory)
        self.is_discarded = False
        self._sessions: list[bool] = []
        """Whether each one writes."""
        self._lock = threading.RLock()

    def admits(self, *, writing: bool) -> bool:
        with self._lock:
            if self._sessions and (writing or any(self._sessions)):
                return False
            self._sessions.append(writing)
            return True

    def leave(self, *, writing: bool) -> None:
        with self._lock:
            self._sessions.remove(writing)
            if self.is_discarded:
                self.discard()

    def discard(self) -> None:
        """A question that was stopped may still have a statement running, and closes it later."""
        with self._lock:
            self.is_discarded = True
            if not self._sessions:
                self.connection.close()


class InMemory(Backend):
    label = ":memory:"

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self._database = _Database(settings.memory)

    def read(self) -> AbstractContextManager[Session]:
        return self._session(writing=False)

    def write(self, *, create: bool) -> AbstractContextManager[Session]:
        return self._session(writing=True)

    def discard(self) -> None:
        self._database.discard()

    @contextmanager
    def _session(self, *, writing: bool) -> Iterator[Session]:
        if self._database.is_discarded:
            raise NoStoreError("The store in memory has been discarded. Open another.")
        lock_wait = LockWait(self.label, self.settings.wait, "an unread result or another thread")
        while not self._database.admits(writing=writing):
            lock_wait.pause()
        connection = self._database.connection.cursor()
        try:
            with translated(self.label):
                connection.execute("SET enable_progress_bar = false")
                # A writer shares the memory with the segment that it is merging.
                memory = self.settings.shared_memory if writing else self.settings.memory
                limit_memory(connection, memory)
                if writing:
                    connection.begin()
            with closing(DuckDBSession(connection, self.label)) as session:
                yield session
            if writing:
                with translated(self.label):
                    connection.commit()
        finally:
            with suppress(duckdb.Error):
                connection.close()
            self._database.leave(writing=writing)
