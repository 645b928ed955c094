"""A user's rows, held with their URLs until every column and its type are known."""

import logging
import weakref
from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import date, datetime

import polars as pl

from urlyard.load.records.column_names import ColumnKey, column_keys
from urlyard.load.splitting.added_columns import (
    PLACE,
    AddedColumns,
    free_names,
    one_row_each,
    parsed_rows,
)
from urlyard.outputs.columnar import column_text
from urlyard.parse.batch import Style
from urlyard.parse.entry import Rules
from urlyard.readers.base import Cells, Document, Entries, Header
from urlyard.support.ahead import map_ahead
from urlyard.support.escape import escape
from urlyard.support.frames import to_frame
from urlyard.support.spill_file import SpillFile
from urlyard.support.stream import FrameBatch, Stream, ValueType, ZonedTime
from urlyard.support.unescaping import unescaped_series

# Elsewhere, as in HTML, one line may hold many entries that have nothing to do with each other.
_BY_ROW = (Style.TYPED, Style.TYPED_CELL, Style.CELL)
_Batch = tuple[Entries, str | None, bool]
"""With the key of the URL's column, and whether the entries of a line make one row."""
_log = logging.getLogger("urlyard")


class SplitTable:
    def __init__(self, added: AddedColumns) -> None:
        self._added = added
        self._files: list[str] = []
        self._keys: dict[ColumnKey, str] = {}
        self._types: dict[str, set[ValueType]] = defaultdict(set)
        self._lacks_url_cells = False
        self._frames = SpillFile[int]()
        """By the place of their file."""
        weakref.finalize(self, self._frames.close)

    def read(self, document: Document, rules: Rules) -> None:
        self._files.append(escape(document.name))
        last: pl.DataFrame | None = None
        batches = (
            (entries, self._note_columns(document), _is_by_line(entries, document))
            for entries in document.batches
        )

        def parse(batch: _Batch) -> tuple[_Batch, pl.DataFrame]:
            return batch, parsed_rows(batch[0], rules, by_line=batch[2])

        for (entries, url_key, by_line), rows in map_ahead(parse, batches):
            cells = self._cells(entries.cells)
            rows = rows.hstack([values.gather(rows["row"]) for values in cells])
            if not rows.height:
                continue
            rows = self._with_url_cells(rows, url_key)
            if last is not None and by_line and last["line"][-1] == rows["line"][0]:
                last, rows = _with_its_last_row_whole(last, rows), rows[1:]
            if rows.height:
                self._hold(last)
                last = rows.drop("row")
        self._hold(last)
        self._note_columns(document)
        for warning in document.warnings():
            _log.warning("Warning: %s", warning)

    @property
    def in_front(self) -> dict[str, ValueType]:
        """Our columns that stand before the user's."""
        if self._added.are_chosen:
            needs_input = self._lacks_url_cells or not self._keys
            return {"input": str} if needs_input and "input" not in self._added.columns else {}
        return ({"file": str} if len(self._files) > 1 else {}) | dict(PLACE)

    def stream(self) -> Stream:
        # A stray separator makes a column with neither a header nor a value.
        headers = {k: h for (h, _), k in self._keys.items() if isinstance(h, str) or self._types[k]}
        types = {key: _common(self._types[key]) for key in headers}
        theirs, in_front = _own_names(headers.values()), self.in_front
        ours = free_names([*in_front, *self._added.columns], theirs)
        names = [*ours[: len(in_front)], *theirs, *ours[len(in_front) :]]
        kinds = [*in_front.values(), *types.values(), *self._added.columns.values()]
        columns = dict(zip(names, kinds, strict=True))

        def batch(rows: pl.DataFrame) -> FrameBatch:
            beside = [_column(rows, key, declared) for key, declared in types.items()]
            whole = [*(rows[name] for name in in_front), *beside, *self._added.of(rows)]
            return FrameBatch(to_frame(FrameBatch(pl.DataFrame(whole)), columns))

        return Stream(columns, map_ahead(batch, self._held()), numbers_in_text=True)

    def added(self, taken: Iterable[str], *, with_place: bool) -> Iterator[pl.DataFrame]:
        """Only our columns, under names that are not `taken`. The first frame is empty."""
        in_front = self.in_front if with_place else {}
        kinds = in_front | self._added.columns
        columns = dict(zip(free_names(kinds, taken), kinds.values(), strict=True))
        yield to_frame([], columns)
        for rows in self._held():
            ours = pl.DataFrame([*(rows[name] for name in in_front), *self._added.of(rows)])
            yield to_frame(FrameBatch(ours), columns)

    def all_added(self, taken: Iterable[str], *, with_place: bool) -> pl.DataFrame:
        return pl.concat(self.added(taken, with_place=with_place))

    def _hold(self, rows: pl.DataFrame | None) -> None:
        if rows is not None:
            # Most are spelled as their URL is, and need not be written twice.
            spelling = pl.when(pl.col("input").ne_missing(pl.col("url"))).then("input")
            self._frames.put(len(self._files) - 1, rows.with_columns(input=spelling))

    def _held(self) -> Iterator[pl.DataFrame]:
        for place, name in enumerate(self._files):
            for rows in self._frames.read(place):
                yield rows.with_columns(input=pl.coalesce("input", "url"), file=pl.lit(name))

    def _note_columns(self, document: Document) -> str | None:
        """Returns the key of the first column that the URLs come from, if one is shown."""
        headers, url_headers = document.headers(), document.url_headers()
        # JSON gives no cells for the URL's own field.
        if len(url_headers) == 1 and url_headers[0] not in headers:
            headers = [*url_headers, *headers]
        keys = zip(headers, self._note(headers), strict=True)
        return next((key for header, key in keys if header in url_headers), None)

    def _with_url_cells(self, rows: pl.DataFrame, key: str | None) -> pl.DataFrame:
        """A row that cannot be cut into cells has its whole text in the URL's column."""
        self._lacks_url_cells |= key is None
        if key is None:
            return rows
        self._types[key] = self._types[key] or {str}
        text = pl.col("input").replace("", None)
        if key not in rows:
            return rows.with_columns(text.alias(key))
        if rows[key].dtype != pl.String:
            return rows
        return rows.with_columns(
            pl.when(pl.col("row").is_null()).then(text).otherwise(key).alias(key)
        )

    def _note(self, headers: Iterable[Header]) -> list[str]:
        """The frames' own name for each of these columns."""
        return [self._keys.setdefault(key, str(len(self._keys))) for key in column_keys(headers)]

    def _cells(self, columns: Iterable[Cells]) -> list[pl.Series]:
        columns = list(columns)
        held = []
        for key, cells in zip(self._note(each.header for each in columns), columns, strict=True):
            values = cells.values
            if cells.misfits is not None and cells.misfits.count():
                values = _text(values).fill_null(cells.misfits)
            if values.count():
                self._types[key].add(_type_of(values))
                held.append(
                    (unescaped_series(values) if values.dtype == pl.String else values).alias(key)
                )
        return held


def _is_by_line(entries: Entries, document: Document) -> bool:
    return entries.style & ~Style.ROOTED in _BY_ROW or document.read_as().startswith("jsonl")


def _with_its_last_row_whole(rows: pl.DataFrame, following: pl.DataFrame) -> pl.DataFrame:
    """A reader may cut its batches between two URLs of one row."""
    ours = ["line", "input", "url", "reason"]
    whole = one_row_each(pl.concat([rows[ours], following[:1][ours]]), "line")
    return rows.with_columns(whole)


def _type_of(values: pl.Series) -> ValueType:
    if values.dtype.is_float():
        # A workbook has no integers.
        return int if ((values % 1 == 0) & (values.abs() < 2**53)).all() else float
    if isinstance(values.dtype, pl.Datetime):
        return ZonedTime() if values.dtype.time_zone else datetime
    if values.dtype in (pl.Boolean, pl.Date):
        return bool if values.dtype == pl.Boolean else date
    return int if values.dtype.is_integer() else str


def _common(types: set[ValueType]) -> ValueType:
    if types == {date, datetime}:
        return datetime
    return float if types == {int, float} else next(iter(types)) if len(types) == 1 else str


def _column(rows: pl.DataFrame, key: str, declared: ValueType) -> pl.Series:
    values = rows.get_column(key, default=pl.repeat(None, rows.height, eager=True).alias(key))
    return _text(values) if declared is str else values


def _text(values: pl.Series) -> pl.Series:
    if values.dtype.is_float():
        return column_text(values, float).str.strip_suffix(".0")
    return column_text(values, _type_of(values))


def _own_names(headers: Iterable[Header]) -> list[str]:
    """Headers as written. Only an exact repeat gets a number."""
    written = [f"column_{each}" if isinstance(each, int) else escape(each) for each in headers]
    names: list[str] = []
    for name in written:
        names += free_names([name], [*written, *names]) if name in names else [name]
    return names
