"""The digest of a stream, and of those of its beginnings that may be files loaded before."""

import hashlib
import heapq
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from threading import Thread

# A file's anchor is the digest at the last of these lengths that it reaches. It tells a longer
# file, early and cheaply, which of many stored lengths are worth a digest.
_ANCHOR_LENGTHS = [2**power for power in range(17)]
_ANCHOR_DIGITS = 16
_WORTH_A_THREAD = 2 * 1024 * 1024


@dataclass
class Beginning:
    length: int
    digest: str
    after: bytes = b""
    """The next bytes, if there are any."""


class Digested:
    def __init__(
        self, read: Callable[[int], bytes], lengths_by_anchor: Mapping[str, Collection[int]]
    ) -> None:
        self._read = read
        self._lengths_by_anchor = lengths_by_anchor
        self._hash = hashlib.sha256()
        self._stops = list(_ANCHOR_LENGTHS)
        self._sought: set[int] = set()
        self._hashing: Thread | None = None
        self.has_ended = False
        """Then the stream is not touched again, and may be closed."""
        self.length = 0
        self.last_bytes = b""
        self.anchors: list[str] = []
        self.beginnings: list[Beginning] = []

    def read(self, size: int, /) -> bytes:
        data = b"" if self.has_ended else self._read(size)
        self.has_ended = not data
        self.last_bytes = (self.last_bytes + data[-2:])[-2:]
        rest = memoryview(data)
        while rest:
            if self.beginnings and self.beginnings[-1].length == self.length:
                self.beginnings[-1].after = bytes(rest[:2])
            step = min(len(rest), self._stops[0] - self.length) if self._stops else len(rest)
            self._update(rest[:step])
            self.length, rest = self.length + step, rest[step:]
            if self._stops and self._stops[0] == self.length:
                self._stop()
        return data

    def hexdigest(self) -> str:
        while self.read(1 << 20):
            pass
        return self._digest_so_far()

    def _update(self, data: memoryview) -> None:
        """A large block is hashed while the caller works on it."""
        self._wait()
        if len(data) < _WORTH_A_THREAD:
            self._hash.update(data)
        else:
            self._hashing = Thread(target=self._hash.update, args=(data,))
            self._hashing.start()

    def _wait(self) -> None:
        if self._hashing:
            self._hashing.join()

    def _digest_so_far(self) -> str:
        self._wait()
        return self._hash.hexdigest()

    def _stop(self) -> None:
        digest = self._digest_so_far()
        if self.length in _ANCHOR_LENGTHS:
            self.anchors.append(digest[:_ANCHOR_DIGITS])
            for length in self._lengths_by_anchor.get(self.anchors[-1], ()):
                self._sought.add(length)
                heapq.heappush(self._stops, length)
        if self.length in self._sought:
            self.beginnings.append(Beginning(self.length, digest))
        while self._stops and self._stops[0] <= self.length:
            heapq.heappop(self._stops)
