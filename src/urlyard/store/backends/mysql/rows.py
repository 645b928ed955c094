"""MySQL's row packets to rows and frames."""

from __future__ import annotations

from collections.abc import Callable
from datetime import UTC, date, datetime
from functools import reduce
from operator import add
from typing import TYPE_CHECKING, Any

from pymysql.connections import TEXT_TYPES
from pymysql.constants import FIELD_TYPE, FLAG
from pymysql.converters import decoders
from pymysql.protocol import MysqlPacket

from urlyard.store.backends.mysql.wire import HEADER_BYTES, Packets
from urlyard.support.stream import Columns, Row

if TYPE_CHECKING:
    import polars as pl

_BINARY_CHARSET = 63
_NULL = 251
_LENGTH_WIDTHS = {252: 2, 253: 3, 254: 8}
"""After these marks, a cell's length takes so many more bytes. A lower one is the length."""
_PYTHON_TYPES: dict[int, type] = {
    **dict.fromkeys((FIELD_TYPE.TINY, FIELD_TYPE.SHORT, FIELD_TYPE.INT24, FIELD_TYPE.LONG), int),
    FIELD_TYPE.LONGLONG: int,
    FIELD_TYPE.FLOAT: float,
    FIELD_TYPE.DOUBLE: float,
    FIELD_TYPE.DATE: date,
    FIELD_TYPE.DATETIME: datetime,
    FIELD_TYPE.TIMESTAMP: datetime,
    FIELD_TYPE.JSON: str,
}


def python_type(field: Any) -> type:
    if field.type_code == FIELD_TYPE.TINY and field.length == 1 and field.org_name:
        return bool
    if field.type_code == FIELD_TYPE.NEWDECIMAL and not field.scale:
        return int
    if field.type_code == FIELD_TYPE.LONGLONG and field.flags & FLAG.UNSIGNED:
        # It may not fit a signed column.
        return object
    if field.type_code in TEXT_TYPES:
        return object if field.charsetnr == _BINARY_CHARSET else str
    return _PYTHON_TYPES.get(field.type_code, object)


def to_rows(packets: Packets, fields: list[Any]) -> list[Row]:
    return _converted(packets, [_converter(field) for field in fields])


def to_input_rows(packets: Packets, fields: list[Any]) -> list[Row]:
    """Of someone else's table, in a session whose zone is UTC."""
    return _converted(packets, [_input_converter(field) for field in fields])


def _input_converter(field: Any) -> Callable[[bytes], object]:
    convert = _converter(field)
    if field.type_code == FIELD_TYPE.TINY:  # A TINYINT(1) may hold more than 0 and 1.
        return int
    if field.type_code == FIELD_TYPE.BIT:
        return int.from_bytes
    if field.type_code == FIELD_TYPE.TIME:
        return bytes.decode
    if field.type_code == FIELD_TYPE.TIMESTAMP:  # Unlike a DATETIME, it is an instant.
        return lambda cell: (
            time.replace(tzinfo=UTC) if isinstance(time := convert(cell), datetime) else None
        )
    return convert


def _converted(packets: Packets, converters: list[Callable[[bytes], object]]) -> list[Row]:
    rows = []
    packet: Any = MysqlPacket(packets.data, "utf8")
    read = packet.read_length_coded_string
    for start in packets.starts:
        packet.rewind(start + HEADER_BYTES)
        rows.append(
            tuple([None if (cell := read()) is None else convert(cell) for convert in converters])
        )
    return rows


def _converter(field: Any) -> Callable[[bytes], object]:
    kind = python_type(field)
    if kind is str:
        return bytes.decode
    if kind is bool:
        return lambda cell: cell != b"0"
    if kind is int:
        return int
    if field.type_code in TEXT_TYPES:
        return bytes
    decode: Any = decoders.get(field.type_code, str)
    if kind in (date, datetime):
        # The driver gives back as text what is no date, such as 0000-00-00.
        return lambda cell: day if isinstance(day := decode(cell.decode()), date) else None
    return lambda cell: decode(cell.decode())


def to_frame(packets: Packets, columns: Columns) -> pl.DataFrame:
    """Cut a column at a time from all the packets, so that Python never sees a cell."""
    import polars as pl

    from urlyard.store.backends.server.text import cast_columns

    whole = pl.Series([packets.data])
    octets = whole.cast(pl.List(pl.UInt8)).explode()
    at = pl.Series(packets.starts, dtype=pl.Int64) + HEADER_BYTES
    cells = []
    for index in range(len(columns)):
        lead = octets.gather(at).cast(pl.Int64)
        is_filled = lead != _NULL
        start, size = at + 1, lead * is_filled
        for mark, width in _LENGTH_WIDTHS.items():
            rows = (lead == mark).arg_true()
            if rows.len():
                first = start.gather(rows)
                digits = (octets.gather(first + n).cast(pl.Int64) * 256**n for n in range(width))
                size.scatter(rows, reduce(add, digits))
                start.scatter(rows, first + width)
        if is_filled.any():
            cut = pl.lit(whole).first().bin.slice(pl.lit(start), pl.lit(size))
            cell = pl.select(pl.when(is_filled).then(cut)).to_series()
        else:
            cell = whole.clear(len(at))
        cells.append(cell.cast(pl.String).rename(str(index)))
        at = start + size
    return cast_columns(pl.DataFrame(cells), columns)
