"""The hashes of the log lines that a load has read."""

from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from functools import lru_cache

import polars as pl
import polars_hash

from urlyard.load.files.traces import MOST_LINES, SAMPLED_MARKS, Edge, Trace, end_places
from urlyard.support.spill_file import SpillFile

CONTEXT_LINES = 16
"""A stored trace has so many of its neighbours on each side, as one line alone shows nothing."""

_BLOCK_LINES = 1 << 20
_TIME = r"[0-9]{2}:[0-9]{2}:[0-9]{2}|[12][0-9]{9}"
# Finding a line's time costs more than hashing it, so a long batch has it found for some lines.
_LINES_ALL_TIMED = 2000
_TIMED_STEP = 7
_WAITING_BYTES = 8_000_000


def line_hashes(texts: pl.Series) -> pl.Series:
    """These are stored, so they must never change. Polars' own hash may, with its version."""
    return texts.to_frame("text").select(polars_hash.col("text").nchash.xxh3_64()).to_series()


def hashed_lines(lines: pl.DataFrame, timed_step: int | None = None) -> pl.DataFrame:
    """The `line`, `hash` and `time` of all but comments and blank lines, as `Hashes` keeps them."""
    step = timed_step or (1 if lines.height <= _LINES_ALL_TIMED else _TIMED_STEP)
    if not (is_line := _is_line(lines["text"])).all():
        lines = lines.filter(is_line)
    found = lines["text"].gather_every(step).str.extract(_TIME, 0)
    times = pl.zeros(lines.height, pl.UInt8, eager=True).scatter(
        pl.int_range(0, lines.height, step, eager=True),
        ((found.hash() % 255 + 1) * found.is_not_null()).cast(pl.UInt8),
    )
    return pl.DataFrame({"line": lines["line"], "hash": line_hashes(lines["text"]), "time": times})


def _is_line(texts: pl.Series) -> pl.Series:
    return (texts.str.len_bytes() > 0) & ~texts.str.starts_with("#")


def _as_bytes(numbers: pl.Series) -> bytes:
    return bytes(numbers.implode().cast(pl.Binary).item())


class Hashes:
    """Of every log in a load, one after another. All but the last block wait on disk."""

    def __init__(self) -> None:
        self.marks = bytearray()
        self.times = bytearray()
        """For each line, a hash of its time, or 0 if that is not known."""
        self._sample, self._sample_places = array("I"), array("q")
        self._waiting: list[tuple[LogLines, pl.DataFrame]] = []
        self._waiting_bytes = 0
        # Where the numbers of lines jump: the place, and the number there.
        self._jumps, self._numbers = array("q"), array("q")
        self._last_block = pl.Series("hash", dtype=pl.UInt64)
        self._spilled: SpillFile[int] = SpillFile()
        self._spilled_blocks = 0
        self._read_block = lru_cache(4)(lambda number: next(self._spilled.read(number))["hash"])

    def __len__(self) -> int:
        return len(self.marks)

    def add(self, log: "LogLines", lines: pl.DataFrame) -> None:
        """Short batches wait to be hashed together, so call `finish` after the last."""
        is_long = lines.height > _LINES_ALL_TIMED
        if is_long or self._waiting_bytes > _WAITING_BYTES:
            self.finish()
        self._waiting.append((log, lines))
        self._waiting_bytes += int(lines.estimated_size())
        if is_long:
            self.finish(_TIMED_STEP)

    def finish(self, timed_step: int = 1) -> None:
        if not self._waiting:
            return
        lines = pl.concat([each for _, each in self._waiting], rechunk=True)
        hashed = hashed_lines(lines, timed_step)
        is_line = _is_line(lines["text"]) if hashed.height < lines.height else None
        row, place = 0, len(self)
        for log, own in self._waiting:
            count = own.height if is_line is None else int(is_line.slice(row, own.height).sum())
            log.grow(range(place, place + count))
            row, place = row + own.height, place + count
        self._waiting, self._waiting_bytes = [], 0
        self._keep(hashed)

    def add_hashed(self, log: "LogLines", lines: pl.DataFrame) -> None:
        """In place of `add`, for what `hashed_lines` gave on another machine."""
        log.grow(range(len(self), len(self) + lines.height))
        self._keep(lines)

    def number(self, place: int) -> int:
        """In its file, of the line at this place."""
        jump = bisect_right(self._jumps, place) - 1
        return self._numbers[jump] + place - self._jumps[jump]

    def blocks(self, joined: int = 1) -> Iterator[tuple[int, pl.Series]]:
        """Each with the place of its first line. So many are `joined` into one."""
        numbers = range(self._spilled_blocks + 1)
        for first in numbers[::joined]:
            blocks = [self._block(number) for number in numbers[first : first + joined]]
            yield first * _BLOCK_LINES, pl.concat(blocks)

    def between(self, start: int, stop: int) -> list[int]:
        found: list[int] = []
        while start + len(found) < stop:
            number, at = divmod(start + len(found), _BLOCK_LINES)
            found += self._block(number).slice(at, stop - start - len(found)).to_list()
        return found

    def sample(self, start: int, stop: int) -> Sequence[int]:
        first, last = (bisect_left(self._sample_places, each) for each in (start, stop))
        return self._sample[first:last]

    def close(self) -> None:
        self._spilled.close()

    def _keep(self, lines: pl.DataFrame) -> None:
        hashes, jumps = lines["hash"], lines["line"].diff().ne_missing(1).arg_true()
        self._jumps.extend(len(self) + at for at in jumps)
        self._numbers.extend(lines["line"].gather(jumps))
        marks = (hashes // 2**56).cast(pl.UInt8)
        sampled = (marks < SAMPLED_MARKS).arg_true()
        self._sample.extend((hashes.gather(sampled) % 2**32).to_list())
        self._sample_places.extend((sampled.cast(pl.Int64) + len(self)).to_list())
        self.marks += _as_bytes(marks)
        self.times += _as_bytes(lines["time"])
        self._last_block.append(hashes)
        while self._last_block.len() >= _BLOCK_LINES:
            self._spilled.put(self._spilled_blocks, self._last_block[:_BLOCK_LINES].to_frame())
            self._spilled_blocks += 1
            self._last_block = self._last_block[_BLOCK_LINES:]

    def _block(self, number: int) -> pl.Series:
        return self._last_block if number == self._spilled_blocks else self._read_block(number)


class LogLines:
    """One log's lines but for comments and blank ones. Their places count from 0."""

    def __init__(self, hashes: Hashes) -> None:
        self._hashes = hashes
        self.start = self._stop = 0
        """Its first line's place in `hashes`."""
        self.before = self.after = Edge.NOTHING

    def __len__(self) -> int:
        return self._stop - self.start

    def add(self, lines: pl.DataFrame) -> None:
        if lines.height:
            self._hashes.add(self, lines)

    def grow(self, places: range) -> None:
        """By these places in `hashes`."""
        self.start, self._stop = self.start if self else places.start, places.stop

    def start_in_mid_file(self) -> None:
        self.before = Edge.MORE

    def end_in_mid_line(self) -> None:
        self.after = Edge.OPEN

    def leave_out_halves(self, first_reject: int | None, last_reject: int | None) -> None:
        """A reject at either end may be half a line, which another file has whole."""
        if self and self.number(0) == first_reject:
            self.start += 1
        if self and self.after is Edge.OPEN and self.number(len(self) - 1) == last_reject:
            self._stop, self.after = self._stop - 1, Edge.NOTHING

    def number(self, place: int) -> int:
        return self._hashes.number(self.start + place)

    def places(self, numbers: range) -> range:
        start, stop = (
            bisect_right(range(len(self)), each - 1, key=self.number)
            for each in (numbers.start, numbers.stop)
        )
        return range(start, stop)

    def hashes(self, places: range) -> list[int]:
        return self._hashes.between(self.start + places.start, self.start + places.stop)

    def spans_times(self, places: range) -> bool:
        """Whether these lines are known to have more than one time."""
        times = self._hashes.times[self.start + places.start : self.start + places.stop]
        known = times.replace(b"\0", b"")
        return bool(known.strip(known[:1]))

    def trace(self, holder: int, places: range | None = None) -> Trace:
        places = range(len(self)) if places is None else places
        head, tail = (places[each.start : each.stop] for each in end_places(len(places)))
        return Trace(
            holder,
            bytes(self._hashes.marks[self.start + places.start : self.start + places.stop]),
            array("Q", self.hashes(head) + self.hashes(tail)),
            self._hashes.sample(self.start + places.start, self.start + places.stop),
            Edge.MORE if places.start else self.before,
            Edge.MORE if places.stop < len(self) else self.after,
            lambda at: self.hashes(range(places.start + at.start, places.start + at.stop)),
        )

    def traces_to_store(self, input_id: int, numbers: range) -> Iterator[tuple[range, Trace]]:
        """For the lines with these numbers: each trace, and its share of the numbers."""
        places, first = self.places(numbers), numbers.start
        for start in places[::MOST_LINES]:
            stop = min(start + MOST_LINES, places.stop)
            own = range(first, self.number(stop - 1) + 1)
            wider = range(max(start - CONTEXT_LINES, 0), min(stop + CONTEXT_LINES, len(self)))
            yield own, self.trace(input_id, wider)
            first = own.stop
