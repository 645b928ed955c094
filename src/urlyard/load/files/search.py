"""Finding where a load's logs may share lines with stored logs, with each other or themselves.

Two kinds of key are compared: the whole hashes at the ends of a trace, and every eight of its
marks, read as one number. A log has both kinds at each of its lines. So a shared run is always
found if it touches an end of the trace, or has 15 lines. A shorter log is sought as a whole.
"""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import polars as pl

from urlyard.load.files.copies import Copies
from urlyard.load.files.log_lines import Hashes, LogLines
from urlyard.load.files.traces import END_LINES, Trace

_WORD = 8
LEAST_BY_MARKS = 5
"""The marks of fewer lines than this would often be met by chance in a large store."""
_KEYS_AT_ONCE = 2_000_000
# Every batch of keys meets every block of lines. Both grow with a load of more lines than this,
# or its time would grow with their square.
_LINES_FOR_EACH_SIZE = 64_000_000
# Lines that repeat would otherwise pair each of their places with every other.
_PLACES_FOR_A_KEY = 3


class Meeting(NamedTuple):
    """A line of a log that seems to be one of a trace."""

    trace: Trace
    shift: int
    """From a place in the trace to the same line's place in the log."""
    place: int
    """In the trace."""


def find_meetings(
    hashes: Hashes, logs: Mapping[int, LogLines], traces: Iterable[Trace], copies: Copies
) -> dict[int, list[Meeting]]:
    """By the log's index. Meetings that follow from one another are given once."""
    found: dict[int, list[Meeting]] = defaultdict(list)
    indexes = sorted(logs)
    starts = pl.Series([logs[index].start for index in indexes], dtype=pl.Int64)
    short = {
        index: hashes.marks[log.start : log.start + len(log)]
        for index, log in logs.items()
        if LEAST_BY_MARKS <= len(log) < 2 * _WORD - 1
    }
    size = 1 + len(hashes) // _LINES_FOR_EACH_SIZE
    for batch in _batches(traces, size * _KEYS_AT_ONCE):
        for trace in (each for each in batch if each.is_stored and len(each) > len(each.ends)):
            for index, marks in short.items():
                if (place := trace.marks.find(marks)) >= 0:
                    found[index].append(Meeting(trace, -place, place))
        sought, ends_found = _keys_of(batch, logs), []
        for start, block in hashes.blocks(size):
            pairs = _pairs(sought, _keys_at(hashes, start, block), starts)
            ends_found.append(pairs.filter(width=1).select("trace", "log", "key").unique())
            for number, log, place, at in _first_of_each_run(pairs).iter_rows():
                lines = logs[indexes[log]]
                if at - lines.start < len(lines):
                    meeting = Meeting(batch[number], at - lines.start - place, place)
                    found[indexes[log]].append(meeting)
        for number, log, count in (
            pl.concat(ends_found).unique().group_by("trace", "log").len().rows()
        ):
            copies.note(indexes[log], batch[number], count)
    return found


def _pairs(sought: pl.DataFrame, keys: pl.LazyFrame, starts: pl.Series) -> pl.DataFrame:
    pairs = (
        keys.join(sought.lazy(), on="key")
        .filter(pl.col("at").ne_missing(pl.col("own_at")), pl.col("at") >= starts[0])
        .collect()
    )
    return pairs.with_columns(log=starts.search_sorted(pairs["at"], "right") - 1)


def _first_of_each_run(pairs: pl.DataFrame) -> pl.DataFrame:
    is_among_first = pl.col("at").rank("ordinal").over("trace", "log", "key") <= _PLACES_FOR_A_KEY
    follows = pl.all_horizontal(
        *(pl.col(name).eq_missing(pl.col(name).shift()) for name in ("trace", "log", "shift")),
        (pl.col("place") - pl.col("place").shift()).eq_missing(pl.col("width").shift()),
        pl.col("width").eq_missing(pl.col("width").shift()),
    )
    return (
        pairs.with_columns(shift=pl.col("at") - pl.col("place"))
        .filter(is_among_first)
        .sort("trace", "log", "shift", "width", "place")
        .filter(~follows)
        .select("trace", "log", "place", "at")
    )


def _batches(traces: Iterable[Trace], most_keys: int) -> Iterator[list[Trace]]:
    batch: list[Trace] = []
    keys = 0
    for trace in traces:
        batch.append(trace)
        keys += len(trace) // _WORD + len(trace.ends)
        if keys >= most_keys:
            yield batch
            batch, keys = [], 0
    if batch:
        yield batch


def _keys_of(traces: Sequence[Trace], logs: Mapping[int, LogLines]) -> pl.DataFrame:
    """`width` is how many lines a key stands for, and `own_at` where the load has that very key."""
    table = pl.DataFrame(
        [
            (number, len(each), len(each.ends), None if each.is_stored else logs[each.holder].start)
            for number, each in enumerate(traces)
        ],
        dict.fromkeys(("trace", "length", "ends", "start"), pl.Int64),
        orient="row",
    )

    def keys(count: pl.Expr, place: pl.Expr, width: int, packed: bytes) -> pl.DataFrame:
        rows = table.filter(count > 0).with_columns(n=pl.int_ranges(count)).explode("n")
        return rows.select(
            "trace",
            place=place,
            own_at=pl.col("start") + place,
            width=pl.lit(width, pl.Int8),
            key=_numbers(packed),
        )

    n, length = pl.col("n"), pl.col("length")
    words = b"".join(each.marks[: len(each) // _WORD * _WORD] for each in traces)
    ends = b"".join(array("Q", each.ends).tobytes() for each in traces)
    end_place = pl.when(n < END_LINES).then(n).otherwise(n + length - pl.col("ends"))
    return pl.concat(
        [keys(length // _WORD, n * _WORD, _WORD, words), keys(pl.col("ends"), end_place, 1, ends)]
    ).filter((pl.col("key") ^ pl.col("trace").hash()).is_first_distinct())


def _keys_at(hashes: Hashes, start: int, block: pl.Series) -> pl.LazyFrame:
    """Both keys of each line of a block, with the line's place `at` among all the load's."""
    stop = start + block.len()
    frames = [block.to_frame("key").lazy().with_columns(at=pl.int_range(start, stop))]
    for first in range(start, start + _WORD):
        words = _numbers(bytes(hashes.marks[first : min(stop + _WORD - 1, len(hashes))]))
        at = pl.int_range(first, first + _WORD * words.len(), _WORD)
        frames.append(words.to_frame("key").lazy().with_columns(at=at))
    return pl.concat(frames)


def _numbers(packed: bytes) -> pl.Series:
    if not (count := len(packed) // _WORD):
        return pl.Series(dtype=pl.UInt64)
    whole = pl.Series([packed[: count * _WORD]])
    return whole.bin.reinterpret(dtype=pl.Array(pl.UInt64, count)).explode()
