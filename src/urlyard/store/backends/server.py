"""A store on a server. Each session has a connection of its own."""

import logging
import time
from abc import abstractmethod
from collections.abc import Iterator
from contextlib import closing, contextmanager

from urlyard.errors import BusyError
from urlyard.settings import Settings
from urlyard.store.backend import Backend
from urlyard.store.backends.server_address import parse_address
from urlyard.store.backends.server_session import ServerSession

_RETRY_SECONDS = 0.05
_QUIET_SECONDS = 0.5
_log = logging.getLogger("urlyard")


class Server(Backend):
    dialect: str

    def __init__(self, db: str, settings: Settings) -> None:
        self.address = parse_address(db)
        self.label = self.address.label
        self.settings = settings

    @abstractmethod
    def connect(self) -> ServerSession:
        """A session that has begun no transaction."""

    @contextmanager
    def read(self) -> Iterator[ServerSession]:
        with closing(self.connect()) as session:
            session.begin_reading()
            yield session

    @contextmanager
    def write(self, *, create: bool) -> Iterator[ServerSession]:
        # Closing rolls back and frees the lock, just as the death of this process would.
        with closing(self.connect()) as session:
            self._wait_for_lock(session)
            yield session
            session.commit()

    def _wait_for_lock(self, session: ServerSession) -> None:
        wait = self.settings.wait
        started, told = time.monotonic(), False
        while not session.try_writing():
            waited = time.monotonic() - started
            if waited >= wait:
                raise BusyError(
                    f"{self.label} is busy: another writer still holds it after {wait:g} s. "
                    "Let that finish, or raise --wait."
                )
            if waited >= _QUIET_SECONDS and not told:
                _log.warning("%s is busy. Waiting up to %g s.", self.label, wait)
                told = True
            time.sleep(_RETRY_SECONDS)
