"""What every reader takes and gives."""

from collections.abc import Callable, Collection, Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from enum import Enum, auto
from typing import Any, Protocol

import polars as pl

from urlyard.errors import UsageError
from urlyard.parse.batch import Style
from urlyard.parse.entry import Rules
from urlyard.readers.digest import Digested
from urlyard.support.escape import escape

BLOCK_BYTES = 8 * 1024 * 1024
ENTRY_SCHEMA = pl.Schema({"line": pl.Int64(), "text": pl.String()})
BROWSER_COLUMNS = ("time", "title")
"""A browser's history is loaded with these even if no column is asked for."""

Header = str | int
"""A heading as written, a common name, a JSON field's dotted path, or else a position from 1."""


class LogWatcher(Protocol):
    """Is shown the lines of each log, and may have its start left unread."""

    def lines_to_read(self, lines: pl.DataFrame) -> pl.DataFrame:
        """Of a batch of numbered lines, which holds no header."""

    def unwanted_lines(self) -> int:
        """How many at the log's start need not even be shown. It knows after the first batch."""


@dataclass(frozen=True)
class ReadOptions:
    format: str | None = None
    encoding: str | None = None
    separator: str | None = None
    header_row: int | None = None
    """From 1, or 0 for a table with no header."""
    columns: tuple[str, ...] = ()
    sheets: tuple[str, ...] = ()
    table: str | None = None
    query: str | None = None
    base: str | None = None
    default_scheme: str = "http"
    log_format: str | None = None
    url_template: str | None = None
    refang: bool = False
    wants_cell: Callable[[Header], bool] | None = None
    """Which of the cells beside each entry to hand over. None means none."""
    with_url_cells: bool = False
    """Whether a table's URL columns are among those cells too."""
    every_row: bool = False
    """Whether a blank row comes as an empty entry, rather than being counted as skipped."""
    wants_hosts: bool = False
    """Whether the file is a list of domains, whose names count for more than URLs beside them."""
    wants_whole_hosts: bool = False
    """Whether its names are matched exactly, so that a `domain` beside a host will not do."""
    lengths_by_anchor: Mapping[str, Collection[int]] = field(default_factory=dict)
    """Of the stored files that a document may continue."""
    stored_logs: Mapping[tuple[str, str], str] = field(default_factory=dict)
    """By name and digest, what each log that was stored with these options was read as."""
    leaves_last_line: Callable[[bytes, bytes], bool] | None = None
    """Whether to leave unread a log's last line that has no end, given it and the lines above."""
    log_watcher: LogWatcher | None = None
    line_readers: list[Any] | None = None
    """The `LineReader`s that files share, which must be read with the same options."""
    last_written: date | None = None
    """Of the file, for a log whose times name no year."""
    share_of_rows: tuple[int, int] = (0, 1)
    """Of a table whose rows can be fetched: which of how many even shares to read, from 0."""
    block_bytes: int = BLOCK_BYTES
    database_memory: int = 500_000_000
    """The bytes that a DuckDB file may be queried in."""

    def __post_init__(self) -> None:
        if self.table is not None and self.query is not None:
            raise UsageError("--table and --query each say which rows to read. Give one of them.")
        row = self.header_row
        if row is not None and (type(row) is not int or row < 0):
            raise UsageError(
                f"{row!r} is no row. Give --header-row a number from 1, or 0 for none."
            )

    @property
    def expects_table(self) -> bool:
        """Whether an option says that the file has columns."""
        return bool(self.columns or self.url_template) or self.header_row is not None

    def header_of(self, name: str, common: str) -> str:
        """A field goes by its common name, unless only its own was asked for."""
        wants = self.wants_cell
        return name if wants and wants(name) and not wants(common) else common

    def rules(self, top_level_domains: Callable[[], Container[str]]) -> Rules:
        """For parsing the entries."""
        return Rules(top_level_domains, self.default_scheme, self.base, self.refang)


@dataclass(frozen=True)
class Malformed:
    """A record that the reader itself rejects. Its text is raw; the load clips and escapes it."""

    line: int
    reason: str
    text: str


class Text(Enum):
    """What a format means by a cell of text."""

    UNTYPED = auto()
    """It has no types, as CSV has none, so the text may spell a number or a time."""
    QUOTED = auto()
    """Each cell has a type, as in JSON or SQLite, but numbers and times are often
    written as text. It is a number only if it would come back as written, which `1.10` would not.
    """
    BY_HAND = auto()
    """The same in a workbook, where `1,204` and `2.5%` are numbers too, as people type them."""
    DECLARED = auto()
    """The whole column is declared to be text, as in Parquet, and stays so."""


@dataclass(frozen=True)
class Cells:
    """One column of what stood beside a batch's entries, row for row."""

    header: Header
    values: pl.Series
    """Null for empty. Text under `urlyard.support.escape`, unless the format fixes the type: then
    Int64, Float64, Boolean, Date, Datetime("us", "UTC") for an instant, or Datetime("us") for a
    time with no zone. `readers.values.typed_values` gives these.
    """
    misfits: pl.Series | None = None
    """The text of each cell that does not fit the fixed type, where `values` is null."""
    number: int | None = None
    """The column's place in a table, from 1."""
    text: Text = Text.UNTYPED
    """Of `values` or `misfits`, whichever is text."""

    def gather(self, rows: pl.Series) -> "Cells":
        misfits = None if self.misfits is None else self.misfits.gather(rows)
        return replace(self, values=self.values.gather(rows), misfits=misfits)

    def slice(self, rows: range) -> "Cells":
        misfits = None if self.misfits is None else self.misfits.slice(rows.start, len(rows))
        values = self.values.slice(rows.start, len(rows))
        return Cells(self.header, values, misfits, self.number, self.text)


@dataclass(frozen=True)
class Entries:
    frame: pl.DataFrame
    """In `ENTRY_SCHEMA`, with no nulls, and the text under `urlyard.support.escape`."""
    style: Style = Style.TYPED
    base: str | None = None
    """The document's own base URL, which stands in for --base."""
    skipped: int = 0
    malformed: Sequence[Malformed] = ()
    cells: Sequence[Cells] = ()
    """The wanted columns, but never the URL's own. Headers may repeat; they and their types may
    differ from one batch to the next."""
    schemeless: int = 0
    """How many got the default scheme from the reader."""

    def also(self, skipped: int, malformed: Sequence[Malformed]) -> "Entries":
        """With the records that an earlier step left out."""
        rejects = sorted([*self.malformed, *malformed], key=lambda each: each.line)
        return replace(self, skipped=self.skipped + skipped, malformed=rejects)


@dataclass(frozen=True)
class Document:
    """One file, or one member of an archive. Call its functions once `batches` is spent."""

    name: str
    batches: Iterator[Entries]
    digest: Callable[[], str | None]
    """Of the unpacked bytes. None means that the document always counts."""
    read_as: Callable[[], str]
    headers: Callable[[], Sequence[Header]] = tuple
    """Of every column that stood beside its entries, wanted or not, in order and with repeats."""
    warnings: Callable[[], Sequence[str]] = tuple
    separator: Callable[[], str | None] = lambda: None
    digested: Digested | None = None
    url_headers: Callable[[], Sequence[Header]] = tuple
    """Of the columns that gave its entries."""
    can_be_cut: Callable[[], bool] = lambda: False
    """Whether any run of its lines or rows reads the same after only the file's head."""
    samples_left_out: Callable[[], Sequence[Sequence[str]]] = tuple
    """The first cells of each column that is not wanted, which may show how numbers are spelled."""
    left_last_line: Callable[[], bool] = lambda: False
    always_kept: Callable[[], Sequence[Header]] = tuple
    """The columns to keep if the user names none."""
    is_database_table: Callable[[], bool] = lambda: False
    renamed_fields: Callable[[], Collection[tuple[str, str]]] = tuple
    """Each field that was given a common name, with that name."""
    held_bytes: int = 0
    """If all of it is in memory, about how much that takes. The next may then be opened first."""


def entry_frame(lines: Sequence[int], raw_texts: Sequence[str]) -> pl.DataFrame:
    return pl.DataFrame({"line": lines, "text": _escaped(raw_texts)}, schema=ENTRY_SCHEMA)


def escaped_texts(raw_texts: Iterable[str]) -> pl.Series:
    return pl.Series(_escaped(raw_texts), dtype=pl.String)


def text_cells(header: Header, raw_texts: Iterable[str]) -> Cells:
    return Cells(header, pl.Series([text or None for text in _escaped(raw_texts)], dtype=pl.String))


def _escaped(raw_texts: Iterable[str]) -> list[str]:
    return [
        text if text.isascii() and "\\" not in text and "\0" not in text else escape(text)
        for text in raw_texts
    ]
