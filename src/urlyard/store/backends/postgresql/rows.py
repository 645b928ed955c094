"""The Python types of a PostgreSQL result."""

from collections.abc import Callable, Iterator
from datetime import date, datetime
from decimal import Decimal
from itertools import chain

import psycopg
from psycopg.abc import Buffer
from psycopg.adapt import Loader

from urlyard.errors import UsageError
from urlyard.store.backends.server.session import suits_polars
from urlyard.support.stream import Batch, Columns, FrameBatch, Row, Stream, distinct_names

# DuckDB takes in a whole row group of URLs twice as quickly as a part of one.
_RUN_BYTES = 14_000_000
_NUMERIC = psycopg.postgres.types["numeric"].oid
_PYTHON_TYPES: dict[int, type] = {
    psycopg.postgres.types[name].oid: kind
    for kind, names in {
        int: ("int2", "int4", "int8"),
        float: ("float4", "float8"),
        bool: ("bool",),
        str: ("text", "varchar", "bpchar", "name"),
        date: ("date",),
        datetime: ("timestamp",),
    }.items()
    for name in names
}


class Numeric(Loader):
    """A sum of integers is an integer, as on the other databases."""

    def load(self, data: Buffer) -> int | Decimal:
        text = bytes(data).decode()
        return int(text) if text.removeprefix("-").isdecimal() else Decimal(text)


def copied_runs(copy: psycopg.Copy, header: bytes) -> Iterator[bytes]:
    """The text of a COPY TO, in runs of whole rows that each start with the header."""
    connection, run = copy.connection.pgconn, bytearray(header)
    # Three times as quick as the driver's own loop, which is left to do the waiting.
    take: Callable[[int], tuple[int, Buffer]] = connection.get_copy_data
    while True:
        size, row = take(1)
        if size < 0 or not (size or (row := copy.read())):
            break
        run += row
        if len(run) >= _RUN_BYTES:
            yield bytes(run)
            run = bytearray(header)
    for result in list(iter(connection.get_result, None)):
        if result.status != psycopg.pq.ExecStatus.COMMAND_OK:
            raise psycopg.errors.error_from_result(result)
    if len(run) > len(header):
        yield bytes(run)


def result_columns(cursor: psycopg.Cursor[Row]) -> Columns:
    description = cursor.description or []
    names = distinct_names([column.name for column in description])
    types = [_PYTHON_TYPES.get(column.type_code, object) for column in description]
    return dict(zip(names, types, strict=True))


def as_columns(rows: list[Row], columns: Columns) -> Batch:
    if not suits_polars(columns, len(rows)):
        return rows
    from urlyard.support.frames import to_frame

    return FrameBatch(to_frame(rows, columns))


def with_whole_numbers(cursor: psycopg.Cursor[Row], batches: Iterator[list[Row]]) -> Stream:
    """A sum and an average are both `numeric`, so the first rows must tell them apart."""
    columns = dict(result_columns(cursor))
    numeric = {
        at: name
        for at, (name, column) in enumerate(zip(columns, cursor.description or [], strict=True))
        if column.type_code == _NUMERIC
    }
    first = next(batches, [])
    whole = {
        at: name
        for at, name in numeric.items()
        if _is_whole(first, at) and any(row[at] is not None for row in first)
    }

    def checked(batch: list[Row]) -> list[Row]:
        for at, name in whole.items():
            if not _is_whole(batch, at):
                raise UsageError(
                    f"The column {name!r} begins with integers and goes on with other numbers. "
                    "Cast it to float8 or text."
                )
        return batch

    columns |= dict.fromkeys(whole.values(), int)
    return Stream(columns, chain([first] if first else [], map(checked, batches)))


def _is_whole(batch: list[Row], at: int) -> bool:
    values = (row[at] for row in batch if row[at] is not None)
    return all(isinstance(value, int) and abs(value) < 2**63 for value in values)
