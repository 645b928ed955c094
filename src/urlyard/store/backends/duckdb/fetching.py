"""A query's result as Arrow batches that are bounded in bytes.

DuckDB cuts an Arrow stream every 131,072 rows, however long they are. So each row is followed by
an empty filler row for every 256 bytes of its text, which bounds a batch at about 35 MB.
A filler takes room in every column, so a wide row is first packed into one.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from datetime import date, datetime
from itertools import compress
from typing import TYPE_CHECKING, Any, cast

import duckdb

from urlyard.store.backends.duckdb.errors import translated
from urlyard.support.stream import SLICE_ROWS, ColumnBatch, Columns, Row, ValueType, ZonedTime

if TYPE_CHECKING:
    import polars as pl
    from arro3.core import RecordBatch, RecordBatchReader

Run = Callable[[Callable[[], Any]], Any]
"""Makes a call that may take long."""

_BYTES_A_ROW = 256
_MOST_PADDED_COLUMNS = 16
_BYTES_A_CELL = 16
_ROWS_A_FETCH = 512
_CELLS_WORTH_IMPORTING_POLARS = 200_000
_PYTHON_TYPES: dict[str, type] = {
    **dict.fromkeys(("TINYINT", "SMALLINT", "INTEGER", "BIGINT", "HUGEINT"), int),
    **dict.fromkeys(("UTINYINT", "USMALLINT", "UINTEGER"), int),
    "FLOAT": float,
    "DOUBLE": float,
    "BOOLEAN": bool,
    "VARCHAR": str,
    "VARCHAR[]": list,
    "DATE": date,
    "TIMESTAMP": datetime,
}
_CASTS: dict[ValueType, str] = {int: "::BIGINT", float: "::DOUBLE"}
_SIZES: dict[ValueType, str] = {str: "strlen({})", list: "strlen(array_to_string({}, ','))"}


def python_type(duckdb_type: object) -> type:
    return _PYTHON_TYPES.get(str(duckdb_type), object)


def fits_arrow(query: duckdb.DuckDBPyRelation, columns: Columns) -> bool:
    """Whether each column has its declared type, and that is one which a frame can hold."""
    declared = [datetime if isinstance(each, ZonedTime) else each for each in columns.values()]
    return object not in declared and declared == list(map(python_type, query.types))


def is_plain(query: duckdb.DuckDBPyRelation) -> bool:
    """Whether a frame can hold every value that the types allow. A date may be `infinity`."""
    return all(
        str(each) != "HUGEINT" and python_type(each) not in (object, date, datetime)
        for each in query.types
    )


def rows(connection: duckdb.DuckDBPyConnection, label: str, run: Run) -> Iterator[Row]:
    """Those of the statement that ran last, of any types."""
    while True:
        with translated(label):
            some = run(lambda: connection.fetchmany(_ROWS_A_FETCH))
        if not some:
            return
        yield from some


class ArrowBatches:
    """The query starts at once, so that it fails before a heading is printed."""

    def __init__(
        self, query: duckdb.DuckDBPyRelation, columns: Columns, label: str, run: Run
    ) -> None:
        from arro3.core import RecordBatchReader

        self._reader: RecordBatchReader | None
        self._reader = RecordBatchReader.from_stream(_padded(query, columns))
        self._label = label
        self._run = run
        try:
            self._first = [self._next()]
        except BaseException:
            self.close()
            raise

    def __iter__(self) -> Iterator[ColumnBatch]:
        while (batch := self._first.pop() if self._first else self._run(self._next)) is not None:
            yield _PaddedBatch(batch) if batch.num_columns > 1 else _PackedBatch(batch)

    def close(self) -> None:
        """Until then the database stays open and locked, even if its connection is closed."""
        self._reader = None

    def _next(self) -> RecordBatch | None:
        assert self._reader is not None, "the result was closed"
        with translated(self._label):
            try:
                return next(self._reader, None)
            except Exception as error:
                # Only the message of an error crosses the Arrow interface.
                cause = str(error).removeprefix("C Data interface error: ")
                raise duckdb.Error(cause) from error


def _padded(query: duckdb.DuckDBPyRelation, columns: Columns) -> duckdb.DuckDBPyRelation:
    types = dict(enumerate(columns.values(), 1))
    values = [f"#{n}{_CASTS.get(each, '')} AS c{n}" for n, each in types.items()]
    sizes = [
        f"coalesce({_SIZES[each].format(f'#{n}')}, 0)"
        for n, each in types.items()
        if each in _SIZES
    ]
    if len(types) > _MOST_PADDED_COLUMNS:
        size = f"list_sum([{', '.join([str(_BYTES_A_CELL * len(types)), *sizes])}])::BIGINT"
        row = f"[struct_pack({', '.join(f'c{n}' for n in types)})]"
        sized = query.project(", ".join([*values, f"{size} AS size"]))
        return sized.project(f"unnest(list_resize([{row}], 1 + size // {_BYTES_A_ROW}))")
    size = " + ".join(sizes)
    marks = f"""unnest(CASE WHEN {size} < {_BYTES_A_ROW} THEN [true]
        ELSE list_resize([true], 1 + ({size}) // {_BYTES_A_ROW}) END)"""
    marked = query.project(", ".join([*values, f"{marks if sizes else 'true'} AS is_own"]))
    blanked = [
        f"if(is_own, c{n}, NULL) AS b{n}" if each in _SIZES else f"c{n}"
        for n, each in types.items()
    ]
    return marked.project(", ".join([*blanked, "is_own"]))


class _PaddedBatch(ColumnBatch):
    """Its last column is true for the query's own rows, and null for the fillers."""

    def __init__(self, batch: RecordBatch) -> None:
        self._batch = batch

    def __len__(self) -> int:
        return self._batch.num_rows - self._batch.column("is_own").null_count

    def repays_polars(self) -> bool:
        return self._batch.num_rows * self._batch.num_columns > _CELLS_WORTH_IMPORTING_POLARS

    def frame(self) -> pl.DataFrame:
        import polars as pl

        padded = pl.DataFrame(self._batch)
        return padded.filter(padded["is_own"]).drop("is_own")

    def slices(self) -> Iterator[Sequence[list[Any]]]:
        height = self._batch.num_rows
        for start in range(0, height, SLICE_ROWS):
            *arrays, marks = self._batch.slice(start, min(SLICE_ROWS, height - start)).columns
            if marks.null_count == 0:
                yield [cast(list[Any], array.to_pylist()) for array in arrays]
            elif marks.null_count < len(marks):
                is_own = marks.to_pylist()
                yield [list(compress(array.to_pylist(), is_own)) for array in arrays]


class _PackedBatch(ColumnBatch):
    """Its one column has a list of one struct for each row, and null for the fillers."""

    def __init__(self, batch: RecordBatch) -> None:
        from arro3.core import RecordBatch, list_flatten

        self._rows = RecordBatch.from_arrow(list_flatten(batch.column(0)))

    def __len__(self) -> int:
        return self._rows.num_rows

    def repays_polars(self) -> bool:
        return len(self) * self._rows.num_columns > _CELLS_WORTH_IMPORTING_POLARS

    def frame(self) -> pl.DataFrame:
        import polars as pl

        return pl.DataFrame(self._rows)

    def slices(self) -> Iterator[Sequence[list[Any]]]:
        for start in range(0, len(self), SLICE_ROWS):
            part = self._rows.slice(start, min(SLICE_ROWS, len(self) - start))
            yield [cast(list[Any], array.to_pylist()) for array in part.columns]
