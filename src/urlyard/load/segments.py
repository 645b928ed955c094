"""A sequence of frames, grouped into segments that each fit in memory."""

from collections.abc import Callable, Iterator

import polars as pl

from urlyard.support.spill_file import SpillFile

CELL_BYTES = 12
"""Besides its text, a cell costs a number or a string view."""


def frame_bytes(frame: pl.DataFrame) -> int:
    texts = (each.estimated_size() for each in frame.get_columns() if each.dtype == pl.String)
    return CELL_BYTES * frame.width * frame.height + int(sum(texts))


class Segments:
    """Stays in memory while there is one segment, and moves to disk when there are more."""

    def __init__(
        self, segment_bytes: int, on_spill: Callable[[int, pl.DataFrame], None] | None = None
    ) -> None:
        self._on_spill = on_spill
        self._segment_bytes = segment_bytes
        self._spool: SpillFile[int] = SpillFile()
        self._frames: list[pl.DataFrame] = []
        self._number = 0
        self._size = 0
        self._last_input: int | None = None
        self.spanning_inputs: set[int] = set()
        """The inputs that have rows in more than one segment."""

    def add(self, frame: pl.DataFrame) -> None:
        if not frame.height:
            return
        size = frame_bytes(frame)
        if self._size and self._size + size > self._segment_bytes:
            while self._frames:
                self._spill(self._frames.pop(0))
            self._number, self._size = self._number + 1, 0
            if frame["input"][0] == self._last_input:
                self.spanning_inputs.add(frame["input"][0])
        if self._number:
            self._spill(frame)
        else:
            self._frames.append(frame)
        self._size += size
        self._last_input = frame["input"][-1]

    def __iter__(self) -> Iterator[pl.DataFrame]:
        """The frames as they were added. Unlike `drain`, it leaves them here."""
        yield from self._frames
        for number in self._spool:
            yield from self._spool.read(number)

    def whole_column(self, name: str) -> pl.Series | None:
        """If there is one segment."""
        return pl.concat([each[name] for each in self._frames]) if self._frames else None

    def drain(self) -> Iterator[pl.DataFrame]:
        if self._frames:
            yield pl.concat([self._frames.pop(0) for _ in range(len(self._frames))]).rechunk()
        for number in self._spool:
            yield pl.concat(self._spool.take(number), rechunk=True)

    def close(self) -> None:
        self._spool.close()

    def _spill(self, frame: pl.DataFrame) -> None:
        self._spool.put(self._number, frame)
        if self._on_spill:
            self._on_spill(self._number, frame)
