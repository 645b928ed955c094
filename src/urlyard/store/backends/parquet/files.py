"""Writing a table's new files, in this process or on Spark's executors."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import polars as pl

from urlyard.errors import StoreError
from urlyard.store.backends.parquet.manifest import Part, in_files, key_of
from urlyard.store.schema import ColumnType, Table
from urlyard.support.frames import frame_schema

ROWS_A_FILE = 1_000_000
_ROWS_A_GROUP = 65_536


def as_stored(table: Table, rows: pl.DataFrame) -> pl.DataFrame:
    """Only the table's columns, with the types that they have in a file."""
    narrow = (column.name for column in table.columns if column.kind is ColumnType.INTEGER)
    types = {**frame_schema(table.types), **dict.fromkeys(narrow, pl.Int32())}
    return pl.DataFrame([rows[name].cast(kind) for name, kind in types.items()])


def by_host(rows: pl.DataFrame) -> pl.DataFrame:
    """The order of hosts and URLs in their files, by which most can be passed over."""
    return rows if rows["reversed_name"].is_sorted() else rows.sort("reversed_name", "id")


def write_parts(uncommitted: Path, table: Table, rows: pl.DataFrame) -> list[Part]:
    """The names are new, so a task that is tried twice overwrites nothing.

    With no rows it is one empty file, from which any engine learns the table's columns.
    """
    rows, key = as_stored(in_files(table), rows), key_of(table)
    rows = by_host(rows) if "reversed_name" in rows else rows
    run = f"{table.name}/{uncommitted.name}-{os.urandom(6).hex()}"
    parts: list[Part] = []
    for start in range(0, max(rows.height, 1), ROWS_A_FILE):
        own, path = rows.slice(start, ROWS_A_FILE), f"{run}-{len(parts):03}.parquet"
        with writing_in(uncommitted):
            own.write_parquet(uncommitted / path, compression_level=1, row_group_size=_ROWS_A_GROUP)
        parts.append(Part(path, own.height, own[key].min(), own[key].max()))
    return parts


@contextmanager
def writing_in(uncommitted: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, pl.exceptions.ComputeError) as error:
        # Polars wraps the system's words in its own.
        cause = str(error).partition(" (os error")[0].rpartition(": ")[2]
        raise StoreError(
            f"Cannot write in {uncommitted.parents[1]}: {getattr(error, 'strerror', None) or cause}"
            ". The store was left as it was. Free some space there, then try again."
        ) from error
