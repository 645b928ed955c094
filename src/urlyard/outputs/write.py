"""A stream in any format, to any binary file."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any, BinaryIO

from urlyard.outputs import text
from urlyard.outputs.cells import Guard, with_times_as_text
from urlyard.support.ahead import map_ahead
from urlyard.support.forks import polars_works
from urlyard.support.stream import Batch, ColumnBatch, Stream, ZonedTime, row_batches
from urlyard.support.unescaping import unescaped

LINES = "lines"
_SEPARATORS = {"csv": ",", "tsv": "\t"}


def write(
    stream: Stream, out: BinaryIO, format: str, *, guarded: bool, terminal: bool = False
) -> None:
    if format != LINES:
        stream = unescaped(stream, stream.escaped)
    if format == "parquet":
        from urlyard.outputs.parquet import write_parquet

        write_parquet(stream, out)
    elif format == "xlsx":
        from urlyard.outputs.xlsx.book import write_workbook

        write_workbook(stream, out)
    elif format == "sitemap":
        from urlyard.outputs.sitemap import Sitemaps

        out.write(Sitemaps(stream).only())
    else:
        for piece in _pieces(stream, format, guarded, terminal):
            out.write(piece.encode("utf-8", "surrogateescape") if isinstance(piece, str) else piece)
    out.flush()


def _pieces(stream: Stream, format: str, guarded: bool, terminal: bool) -> Iterator[str | bytes]:
    if format == LINES:
        return _lines(stream, terminal)
    if format == "table":
        from urlyard.outputs.table import table

        return table(stream)
    return _records(stream, _SEPARATORS.get(format), guarded, terminal)


def _lines(stream: Stream, terminal: bool) -> Iterator[str]:
    has_times = any(isinstance(each, ZonedTime) for each in stream.columns.values())
    for batch in stream.batches:
        if isinstance(batch, ColumnBatch) and not has_times:
            runs: Iterable[list[Any]] = (values[0] for values in batch.slices())
        else:
            runs = [[row[0] for row in with_times_as_text(batch, stream.columns)]]
        for run in runs:
            yield text.bare_lines(run, escaped=bool(stream.escaped), terminal=terminal)


def _records(
    stream: Stream, separator: str | None, guarded: bool, terminal: bool
) -> Iterator[str | bytes]:
    """Delimited lines under a header, or JSON Lines if there is no separator."""
    columns = stream.columns
    if separator:
        guard = (Guard.BUT_NUMBERS if stream.numbers_in_text else Guard.ALL) if guarded else None
        format = text.delimited(len(columns), separator, guard=guard, terminal=terminal)
        yield format.lines([tuple(columns)])
    else:
        format = text.json_lines(list(columns), terminal=terminal)
    by_frames = polars_works() and not terminal

    def lines(batch: Batch) -> Iterable[str | bytes]:
        if by_frames and isinstance(batch, ColumnBatch) and batch.repays_polars():
            from urlyard.outputs.columnar import frame_lines
            from urlyard.support.frames import to_frame

            return [frame_lines(to_frame(batch, columns), columns, format)]
        return map(format.lines, row_batches(with_times_as_text(batch, columns)))

    yield from chain.from_iterable(map_ahead(lines, stream.batches))
