"""CSV and TSV. Polars reads the lines that are provably whole, regular records."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import cast

import polars as pl

from urlyard.parse.batch import BLANK, MAX_ROW_BYTES, Style
from urlyard.parse.typed import trim
from urlyard.readers.base import ENTRY_SCHEMA, Entries, Malformed
from urlyard.readers.batching import is_overlong
from urlyard.readers.declaration import WITH_FIELDS, Format
from urlyard.readers.guess.field_names import is_request_log
from urlyard.readers.guess.table import table_head
from urlyard.readers.guess.url_columns import SAMPLE_ROWS
from urlyard.readers.streams.csv_records import (
    ONE_COLUMN,
    SEPARATOR_LINE,
    Record,
    record_at,
    records_in,
)
from urlyard.readers.streams.input_file import HEAD_BYTES, InputFile
from urlyard.readers.streams.lines import line_frames
from urlyard.readers.table import TableReader
from urlyard.support.escape import unescape

_LABELS = {"\t": "tsv", " ": "fields between spaces"}
_WIDEST_PATTERN = 100
_MAX_WIDTH = 16_384
_SPACES = r'("[^"]*")|( ) +'
_OTHER_CARRIAGE_RETURN = re.compile(rb"\r[^\n]")


def read_delimited(file: InputFile) -> Iterator[Entries]:
    separator = file.options.separator or ","
    file.format_label = _LABELS.get(separator, "csv")
    lines = file.head_lines()
    if separator == " ":
        lines = [re.sub(_SPACES, r"\1\2", line.strip(" ")) for line in lines]
    first = int(bool(lines and SEPARATOR_LINE.match(lines[0])))
    sample = list(islice(records_in(lines, separator), first, SAMPLE_ROWS))
    if len(file.raw_head) == HEAD_BYTES and _ends_in_a_long_cell(sample, lines, separator):
        sample = list(islice(records_in([*lines, '"'], separator), first, SAMPLE_ROWS))
    rows = {record.start + 1: (record.cells or [""])[:_MAX_WIDTH] for record in sample}
    head = table_head(rows, file)
    columns = TableReader(head.samples, file)
    table = _Table(file, separator, columns, *head.width(columns.chosen))
    first_line = sample[head.rows_above - 1].end if head.rows_above else first
    yield Entries(ENTRY_SCHEMA.to_frame(), skipped=first + head.rows_above)
    is_log = is_request_log([each.name for each in head.samples])
    held, text = ENTRY_SCHEMA.to_frame(), pl.col("text")
    for frame in line_frames(map(_drop_carriage_returns, file.blocks()), MAX_ROW_BYTES):
        frame = frame.slice(max(0, first_line + 1 - frame["line"][0]))
        if is_log:
            frame = file.log_lines(frame)
        if separator == " ":
            frame = frame.with_columns(text.str.strip_chars(" ").str.replace_all(_SPACES, "$1$2"))
        entries, held = table.read(pl.concat([held, frame]), is_last=False)
        yield entries
    file.can_be_cut &= held.is_empty()
    yield table.read(held, is_last=True)[0]


def _ends_in_a_long_cell(sample: Sequence[Record], lines: Sequence[str], separator: str) -> bool:
    """Whether the last lines are a quoted text that goes on, and not rows after a stray quote."""
    opened = next((record for record in sample if record.needs_more), None)
    if not opened or not opened.start:
        return False
    marks = len(sample[sample.index(opened) - 1].cells or "") - 1
    rest = lines[opened.end :]
    like_rows = sum(line.count(separator) == marks and '"' not in line for line in rest)
    return like_rows * 2 < len(rest)


def _drop_carriage_returns(block: bytes) -> bytes:
    """Most tables end lines in CR LF, and deleting one byte is far quicker than replacing two."""
    if b"\r" not in block or _OTHER_CARRIAGE_RETURN.search(block):
        return block
    return block.replace(b"\r", b"") + b"\r" * block.endswith(b"\r")


@dataclass(frozen=True)
class _Table:
    file: InputFile
    separator: str
    columns: TableReader
    width: int
    is_even: bool

    def read(self, frame: pl.DataFrame, *, is_last: bool) -> tuple[Entries, pl.DataFrame]:
        """The entries in these lines, and the lines of a record that is not yet finished."""
        regular = self._regular(frame["text"])
        every_row = self.file.options.every_row
        is_blank = ~regular & frame["text"].str.contains(BLANK) & (not every_row)
        odd = (~regular & ~is_blank).arg_true().to_list()
        texts, first = frame["text"], frame["line"][0] if odd else 0
        # Copying every line out costs more than looking up a few.
        lines = texts.to_list() if len(odd) * 20 > len(texts) else cast(Sequence[str], texts)
        needed = self.columns.needed
        rows: list[tuple[int | str, ...]] = []
        malformed: list[Malformed] = []
        continued: list[int] = []
        skipped, end, stop = 0, 0, frame.height
        for start in odd:
            if start < end:
                continue
            record = record_at(lines, start, self.separator)
            if record.needs_more and not is_last:
                stop = start
                break
            fault = self._fault(record, lines[start])
            end = start + 1 if fault else record.end
            continued += range(start + 1, end)
            cells = record.cells or []
            if not trim(lines[start]) or (fault and trim(lines[start]).startswith("#")):
                skipped += not every_row
                rows += [(first + start, *[""] * len(needed))] * every_row
            elif fault:
                malformed.append(Malformed(first + start, fault, unescape(lines[start])))
            else:
                cells += [""] * (needed[-1] - len(cells))
                rows.append((first + start, *(cells[number - 1] for number in needed)))
        if continued:
            regular, is_blank = (each.scatter(continued, False) for each in (regular, is_blank))
        skipped += int(is_blank.head(stop).sum())
        if odd or skipped:
            table = self._split(frame.head(stop).filter(regular.head(stop)))
            table = table.merge_sorted(pl.DataFrame(rows, table.schema, orient="row"), "line")
        else:
            table = self._split(frame)
        entries = self.columns.entries(table, Style.TYPED_CELL)
        return entries.also(skipped, malformed), frame.slice(stop)

    @property
    def _last_url_column(self) -> int:
        return max(column.number for column in self.columns.chosen)

    def _fault(self, record: Record, line: str) -> str | None:
        cells = record.cells
        if is_overlong(line, MAX_ROW_BYTES):
            return "row over 16 MiB"
        spans_lines = record.end > record.start + 1
        if cells is None or (spans_lines and self.is_even and len(cells) > self.width):
            return "quote is never closed"
        last = self._last_url_column
        if len(cells) < last and any(map(trim, cells)):
            return "row has too few cells"
        # An unquoted separator may have cut the URL in two, or moved it.
        spilled = cells[self.width - (last < self.width) :]
        if self.is_even and len(cells) > self.width and any(map(trim, spilled)):
            return "row has too many cells"
        return None

    def _regular(self, lines: pl.Series) -> pl.Series:
        is_simple = self.separator.isascii() and self.separator != '"'
        if not is_simple or self._last_url_column > self.width:
            return pl.repeat(False, lines.len(), eager=True)
        mark = rf"\x{ord(self.separator):02x}"
        cell = rf'(?:"(?:[^"]|"")*"|[^"{mark}]*)'
        size = pl.first().str.len_bytes()
        whole = pl.first().str.contains(rf"^{cell}(?:{mark}{cell}){{{self.width - 1}}}$")
        fits = size.is_between(1, MAX_ROW_BYTES)
        if self.separator == ONE_COLUMN:
            whole = ~pl.first().str.contains('"', literal=True)
        elif self.width > _WIDEST_PATTERN:
            outside_quotes = pl.first().str.replace_all('"[^"]*"', "")
            whole = pl.first().str.contains(rf"^{cell}(?:{mark}{cell})*$")
            whole &= (
                outside_quotes.str.count_matches(self.separator, literal=True) == self.width - 1
            )
        return lines.to_frame().select(whole & fits).to_series()

    def _split(self, frame: pl.DataFrame) -> pl.DataFrame:
        needed = [str(number) for number in self.columns.needed]
        if self.separator == ONE_COLUMN or not frame.height:
            return frame.select("line", *(pl.col("text").alias(name) for name in needed))
        names = [str(number + 1) for number in range(self.width)]
        # The header also keeps Polars from taking the first cell for a compressed file's mark.
        lines = pl.concat([pl.Series([self.separator.join(names)]), frame["text"], pl.Series([""])])
        cells = pl.read_csv(
            lines.str.join("\n").cast(pl.Binary).item(),
            separator=self.separator,
            columns=[name for name in needed if name in names],
            infer_schema=False,
            empty_string_is_null=False,
        )
        table = frame.select("line").hstack(cells)
        return table.select(
            "line", *(name if name in names else pl.lit("").alias(name) for name in needed)
        )


DELIMITED = Format(
    ("csv", "tsv"),
    "The URL column",
    read_delimited,
    options=(*WITH_FIELDS, "separator", "header_row"),
    numbered_by="row's first line",
    can_be_cut=True,
)
