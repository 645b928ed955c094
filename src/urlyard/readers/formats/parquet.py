"""Parquet, numbered by row. Nested fields go by dotted names.

DuckDB reads it: Polars panics at a corrupt file, and at types that it lacks in any column.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import closing
from typing import TYPE_CHECKING

import polars as pl

from urlyard.readers.base import Entries
from urlyard.readers.databases.duckdb_fields import escaped, fields_of, samples_of, selection
from urlyard.readers.declaration import WITH_FIELDS, Format
from urlyard.readers.guess.columns import ColumnSample
from urlyard.readers.streams.input_file import InputFile
from urlyard.readers.table import TableReader

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_MEMORY = 2_000_000_000
_BATCH_BYTES = 32 * 1024 * 1024


def read_parquet(file: InputFile) -> Iterator[Entries]:
    import duckdb

    from urlyard.support.private_database import private_database, quote

    with file.on_disk() as copy, closing(private_database(_MEMORY)) as database:
        # The copy has no name, except on Windows.
        path = copy.name if isinstance(copy.name, str) else f"/dev/fd/{copy.fileno()}"
        try:
            database.execute("SET TimeZone = 'UTC'; SET parquet_metadata_cache = true")
            yield from _entries(database, quote(path), file)
        except (duckdb.Error, pl.exceptions.ComputeError, UnicodeError, RuntimeError) as error:
            # A name that is not UTF-8 is a RuntimeError, but so is Ctrl-C.
            if isinstance(error, duckdb.InterruptException) or "interrupted" in str(error).lower():
                raise
            fault = str(error).partition("\n")[0].split("Error: ")[-1].replace(path, file.name)
            raise file.broken(
                f"it is not a whole Parquet file ({fault[:200]})",
                "Get a whole copy; if only other columns are damaged, name the URLs' --column.",
            ) from error


def _entries(database: DuckDBPyConnection, path: str, file: InputFile) -> Iterator[Entries]:
    import duckdb

    table = database.sql(f"FROM read_parquet({path})")
    written = {
        row[0] for row in database.sql(f"SELECT name FROM parquet_schema({path})").fetchall()
    }
    # DuckDB adds a number to a name that differs from an earlier one only in case.
    names = [name if name in written else name.rpartition("_")[0] for name in table.columns]
    fields = fields_of(names, table.types)
    rows = f"FROM read_parquet({path})"
    ((height,),) = database.sql(f"SELECT count(*) {rows}").fetchall()
    if not height:
        return
    try:
        samples = samples_of(table, fields)
    except duckdb.Error:
        if not file.options.columns:
            raise
        samples = [ColumnSample(at, field.name, []) for at, field in enumerate(fields, start=1)]
    columns = TableReader(samples, file)
    selected = selection(fields, columns)

    def fetch(start: int, count: int) -> pl.DataFrame:
        # Unlike OFFSET, this passes over whole row groups unread.
        wanted_rows = f"WHERE file_row_number BETWEEN {start} AND {start + count - 1}"
        batch = _frame(database, f"SELECT {selected} {rows} {wanted_rows}")
        if not batch.height:
            raise file.broken("it is not a whole Parquet file (rows are missing)")
        return pl.DataFrame(map(escaped, batch.get_columns()))

    yield from columns.in_slices(height, fetch, _BATCH_BYTES)


def _frame(database: DuckDBPyConnection, query: str) -> pl.DataFrame:
    from urlyard.support.private_database import ArrowStream

    return pl.DataFrame(ArrowStream(database.sql(query))).rechunk()


PARQUET = Format(
    ("parquet",),
    "The URL column, which may be a list or a struct's field",
    read_parquet,
    magic=rb"PAR1[\x00-\x1f]",
    binary_noun="a Parquet file",
    options=WITH_FIELDS,
    numbered_by="row",
    can_be_cut=True,
)
