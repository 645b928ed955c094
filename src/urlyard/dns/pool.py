"""Many look-ups at once, for a caller that is not asynchronous.

The event loop has a thread of its own. So the caller may already run a loop, keeps Ctrl-C, and
can store one batch while the next is being asked.
"""

import asyncio
import threading
from collections import deque
from collections.abc import Iterable
from contextlib import closing
from dataclasses import dataclass

from urlyard.dns.lookups import Lookup
from urlyard.dns.outcomes import Answer
from urlyard.dns.resolver import Limits, Resolver
from urlyard.dns.servers import Servers

Answered = tuple[int, str, Answer]


@dataclass(slots=True)
class _Job:
    key: int
    name: str
    answer: Answer | None = None


class LookupPool:
    def __init__(self, lookup: Lookup, servers: Servers, limits: Limits) -> None:
        self.answered = 0
        self._lookup = lookup
        self._concurrency = limits.workers
        self._resolver = Resolver(servers, limits)
        self._held: deque[_Job] = deque()
        self._waiting: deque[_Job] = deque()
        self._workers: set[asyncio.Task[None]] = set()
        self._error: Exception | None = None
        self._wake = threading.Event()
        self._is_closed = False
        self._closing = asyncio.Event()
        # The only kind of loop that can watch c-ares's sockets on Windows too.
        self._loop = asyncio.SelectorEventLoop()
        self._thread = threading.Thread(target=self._run, name="urlyard-dns", daemon=True)
        self._thread.start()

    @property
    def queries(self) -> int:
        return self._resolver.queries

    @property
    def held(self) -> int:
        """How many were added and are not taken yet."""
        return len(self._held)

    def add(self, names: Iterable[tuple[int, str]]) -> None:
        jobs = [_Job(key, name) for key, name in names]
        self._held.extend(jobs)
        self._waiting.extend(jobs)
        self._loop.call_soon_threadsafe(self._hire)

    def wait(self, seconds: float) -> None:
        """Pause until all is answered, or the time is up. Raises what stopped the look-ups."""
        self._wake.wait(seconds)
        self._wake.clear()
        if self._error:
            raise self._error

    def take(self) -> list[Answered]:
        """Answers in the order asked, up to the first that is still open."""
        taken = []
        while self._held and (answer := self._held[0].answer):
            job = self._held.popleft()
            taken.append((job.key, job.name, answer))
        return taken

    def close(self) -> list[Answered]:
        """Abandon what is open, and give every answer that was not taken."""
        if not self._is_closed:
            self._is_closed = True
            self._loop.call_soon_threadsafe(self._closing.set)
            self._thread.join()
        return [(job.key, job.name, job.answer) for job in self._held if job.answer]

    def _run(self) -> None:
        # Closed here, since a second Ctrl-C may cut the caller's wait short.
        with closing(self._loop):
            self._loop.run_until_complete(self._serve())

    async def _serve(self) -> None:
        await self._closing.wait()
        for worker in self._workers:
            worker.cancel()
        await asyncio.gather(*self._workers, return_exceptions=True)
        self._resolver.close()

    def _hire(self) -> None:
        self._workers = {worker for worker in self._workers if not worker.done()}
        for _ in range(min(self._concurrency - len(self._workers), len(self._waiting))):
            self._workers.add(self._loop.create_task(self._work()))

    async def _work(self) -> None:
        try:
            while self._waiting and not self._error:
                job = self._waiting.popleft()
                job.answer = await self._lookup(self._resolver.ask, job.name)
                self.answered += 1
        except Exception as error:
            self._error = self._error or error
        self._wake.set()
