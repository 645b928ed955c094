"""From a table's columns to entries and their cells, for CSV, workbooks, Parquet and frames."""

from collections.abc import Callable, Iterator, Sequence

import polars as pl

from urlyard.parse.batch import Style
from urlyard.parse.typed import trim
from urlyard.readers.base import Cells, Entries, Text
from urlyard.readers.guess.columns import ColumnSample
from urlyard.readers.guess.later_headers import LaterHeaders
from urlyard.readers.guess.url_columns import SAMPLE_ROWS, find_url_columns
from urlyard.readers.streams.input_file import InputFile
from urlyard.readers.url_parts.built_urls import built_entries
from urlyard.readers.values.typed_values import typed_values

_CELL_BYTES = 16

_SAMPLED_ROWS = 100
_LONGEST_SAMPLE = 40


class TableReader:
    def __init__(self, samples: Sequence[ColumnSample], file: InputFile) -> None:
        """Has the URL columns chosen, tells the summary, and learns which cells are wanted."""
        columns = find_url_columns(samples, file)
        self._columns, self._file = columns, file
        file.choices.append(columns.label)
        file.url_headers = [each.header for each in columns.chosen]
        beside = columns.beside
        if file.options.with_url_cells:
            by_number = {each.number: each for each in (*beside, *columns.chosen)}
            beside = [by_number[number] for number in sorted(by_number)]
        # A separator at the end of each row makes no column worth naming.
        file.wanted([each.header for each in beside if trim(each.name) or each.likenesses])
        wants = file.options.wants_cell
        self.chosen = columns.chosen
        self.kept = [each for each in beside if wants and wants(each.header)]
        if wants:
            file.samples_left_out = [
                [cell for cell in each.sample[:_SAMPLED_ROWS] if len(cell) <= _LONGEST_SAMPLE]
                for each in columns.beside
                if not wants(each.header)
            ]
        self.needed = sorted({each.number for each in (*self.chosen, *columns.rivals, *self.kept)})
        """The numbers of the columns that must be read."""
        self._later_headers = LaterHeaders(samples, self.chosen[0], [*self.chosen, *self.kept])

    def in_slices(
        self,
        height: int,
        fetch: Callable[[int, int], pl.DataFrame],
        batch_bytes: int,
        text: Text = Text.DECLARED,
    ) -> Iterator[Entries]:
        """For a table whose rows can be fetched by their start and count, without `line`."""
        share, shares = self._file.options.share_of_rows
        start, stop, count = height * share // shares, height * (share + 1) // shares, SAMPLE_ROWS
        while start < stop:
            rows = fetch(start, min(count, stop - start))
            lines = pl.int_range(start + 1, start + 1 + rows.height, dtype=pl.Int64)
            yield self.entries(rows.with_columns(line=lines), Style.CELL, text)
            row_bytes = int(rows.estimated_size()) // rows.height + _CELL_BYTES * (rows.width + 1)
            start, count = start + rows.height, max(1, batch_bytes // row_bytes)

    def entries(self, table: pl.DataFrame, style: Style, text: Text = Text.UNTYPED) -> Entries:
        """From a table to entries in reading order.

        It has `line`, and each needed column's text, or lists of text, under its number. A column
        whose format fixes its type is there as `NUMBER:typed` too, in any type that polars has.
        A null URL gives no entry.
        """
        if style is Style.TYPED_CELL:
            self._later_headers.check(table, self._file.name)
        for column in self._columns.rivals:
            self._columns.check_rival(column, _text(table[str(column.number)]), self._file)
        kept = table.select(_cell_texts(each, table[str(each.number)].dtype) for each in self.kept)
        found = (
            _cells(column, texts, table, self._file, text)
            for column, texts in zip(self.kept, kept.get_columns(), strict=True)
        )
        cells = list(filter(None, found))
        if joined := self._columns.joined:
            parts = {each.number: _text(table[str(each.number)]) for each in self.chosen}
            urls = joined.build([parts[each.number] for each in self.chosen])
            shown = pl.concat_str(*parts.values(), separator=" ", ignore_nulls=True)
            rows = table.select("line", text=shown.str.strip_chars())
            fault = pl.when(rows["text"] != "").then("fault")
            return built_entries(rows, [urls.with_columns(fault=fault)], cells)
        frames = [table.select("line", text=str(column.number)) for column in self.chosen]
        if (
            len(frames) == 1
            and frames[0]["text"].dtype == pl.String
            and not frames[0]["text"].has_nulls()
        ):
            return Entries(frames[0], style, cells=cells)
        frames = [frame.with_row_index() for frame in frames]
        merged = pl.concat(
            frame.explode("text") if frame["text"].dtype == pl.List else frame for frame in frames
        )
        merged = merged.drop_nulls().sort("index", maintain_order=True)
        cells = [each.gather(merged["index"]) for each in cells]
        return Entries(merged.drop("index"), style, cells=cells)


def _cell_texts(column: ColumnSample, kind: pl.DataType) -> pl.Expr:
    texts = pl.col(str(column.number))
    texts = texts.list.join(", ") if kind == pl.List else texts
    if column.name.startswith(" "):
        # As in the header, a space belongs to the separator before it.
        texts = texts.str.strip_prefix(" ")
    return pl.when(texts != "").then(texts)


def _cells(
    column: ColumnSample, texts: pl.Series, table: pl.DataFrame, file: InputFile, text: Text
) -> Cells | None:
    if not trim(column.name):
        if not texts.count():
            return None
        file.wanted([column.header])
    given = table.get_column(f"{column.number}:typed", default=None)
    typed = None if given is None else typed_values(given)
    if typed is None:
        return Cells(column.header, texts, None, column.number, text)
    if given is not None and given.dtype.is_float():
        texts = texts.set(given.is_nan().fill_null(False), None)
    # What does not fit a declared type is still of that type, as a very long decimal is.
    text = Text.UNTYPED if text is Text.DECLARED else text
    return Cells(column.header, typed, texts.set(typed.is_not_null(), None), column.number, text)


def _text(values: pl.Series) -> pl.Series:
    return values.list.join(", ") if values.dtype == pl.List else values
