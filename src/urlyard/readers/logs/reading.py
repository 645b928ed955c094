"""A log's lines to entries, a batch at a time and in several threads."""

from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TYPE_CHECKING, NamedTuple

import polars as pl

from urlyard.parse.batch import Style
from urlyard.readers.base import ENTRY_SCHEMA, Entries
from urlyard.readers.logs.layout import LogLayout
from urlyard.readers.streams.finished_lines import log_frames
from urlyard.readers.streams.input_file import InputFile
from urlyard.readers.together import Order

if TYPE_CHECKING:
    from urlyard.readers.logs.line_reader import FileLines, LineReader

Section = tuple[LogLayout | None, pl.DataFrame]
"""Lines, and their layout. With none, they are skipped."""

_THREADS = 2
# A block holds more only if its lines are too short for a log's, and each reject is an object.
_MOST_LINES = 50_000
_LINE_BYTES = 200
_FEW_LINES = 2000
_LAYOUTS_REMEMBERED = 8


def read_log(file: InputFile, layout: LogLayout) -> Iterator[Entries]:
    return read_sections(file, ((layout, lines) for lines in log_frames(file)))


def read_sections(
    file: InputFile, sections: Iterable[Section], *, is_log: bool = True
) -> Iterator[Entries]:
    """An index has lines like a log's, but they are no requests."""
    steps: Iterable[_Step] = _steps(file, sections)
    if file.is_small:
        steps = list(steps)
        file.held_bytes = len(file.raw_head) + sum(_LINE_BYTES * len(each.lines) for each in steps)
    return _noting_headers(file, _entries(file, steps, is_log=is_log))


class _Step(NamedTuple):
    lines: pl.DataFrame
    reader: "LineReader | None" = None
    headers: "Order[InputFile, list[str]] | None" = None
    """Where the reader starts on this file."""
    entries: "Order[FileLines, Entries] | None" = None
    """Of a small file's lines, to be read with those of other files."""


def _noting_headers(file: InputFile, batches: Iterable[Entries]) -> Iterator[Entries]:
    """A rare field is a column from the first batch that has it."""
    for entries in batches:
        file.wanted([each.header for each in entries.cells])
        yield entries


def _steps(file: InputFile, sections: Iterable[Section]) -> Iterator[_Step]:
    last_layout = None
    for layout, section in sections:
        if layout is None:
            yield _Step(section)
            continue
        headers = None
        if layout is not last_layout:
            last_layout, reader = layout, _reader_of(layout, file)
            headers = reader.header_orders.place(file)
        if file.is_small and section.height <= _MOST_LINES:
            yield _Step(section, reader, headers, reader.entry_orders.place((file, section)))
        else:
            yield _Step(section, reader, headers)


def _reader_of(layout: LogLayout, file: InputFile) -> "LineReader":
    # Every load that recognises a format imports this file, and most read no log.
    from urlyard.readers.logs.line_reader import LineReader

    known: list[LineReader] | None = file.options.line_readers
    if known is None:
        return LineReader(layout, file)
    if not (reader := next((each for each in known if each.layout == layout), None)):
        reader = LineReader(layout, file)
        known[:] = [reader, *known[: _LAYOUTS_REMEMBERED - 1]]
    return reader


def _entries(file: InputFile, steps: Iterable[_Step], *, is_log: bool) -> Iterator[Entries]:
    with ThreadPoolExecutor(_THREADS) as pool:
        reading: deque[Future[list[Entries]]] = deque()

        def finished(most_unfinished: int) -> Iterator[Entries]:
            while len(reading) > most_unfinished:
                yield from reading.popleft().result()

        for section, reader, headers, order in steps:
            if reader is None:
                yield Entries(ENTRY_SCHEMA.to_frame(), Style.FIELD, skipped=section.height)
                continue
            if headers:
                file.wanted(headers.result())
                file.choices += [each for each in reader.choices if each not in file.choices]
            if not (lines := file.log_lines(section) if is_log else section).height:
                continue
            if order and lines.height == section.height and not reading:
                yield order.result()
            # A new thread compiles its patterns anew.
            elif lines.height < _FEW_LINES and not reading:
                yield from reader.entries([(file, lines)])
            else:
                for part in lines.iter_slices(_MOST_LINES):
                    reading.append(pool.submit(reader.entries, [(file, part)]))
                    yield from finished(_THREADS)
        yield from finished(0)
