"""Putting many rows into MySQL: their order, and the two ways to send them."""

import polars as pl

from urlyard.store.backend import Session
from urlyard.store.backends.server.session import has_digest
from urlyard.store.backends.server.text import as_stored, tab_separated
from urlyard.store.schema import RECORD, SIGHTING, URL, Table
from urlyard.support.frames import slices_of_size

_SCATTERED_KEYS = {URL: "host_id", SIGHTING: "url_id", RECORD: "url_id"}
"""The indexed column by which a table's new rows fall anywhere among its old ones."""
_STATEMENT_BYTES = 1_000_000
_ROWS_WORTH_SORTING = 1000
_BYTES_AN_INDEX_ENTRY = 40
# A block's own new pages stay in the default cache while it goes in.
_BLOCK_BYTES = 64_000_000


def in_best_order(session: Session, table: Table, rows: pl.DataFrame) -> pl.DataFrame:
    """That of an index which outgrows the server's cache, or else each row would read a page."""
    is_large = f"""
        SELECT table_rows * {_BYTES_AN_INDEX_ENTRY} > @@innodb_buffer_pool_size / 2
        FROM information_schema.tables
        WHERE table_schema = database() AND table_name = '{table.name}'
    """
    key = _SCATTERED_KEYS.get(table)
    if not (key and rows.height >= _ROWS_WORTH_SORTING and session.count(is_large)):
        return rows
    blocks = slices_of_size(rows, _BLOCK_BYTES)
    return pl.concat(block.sort(key, maintain_order=True) for block in blocks)


def load_statement(table: Table) -> str:
    return (
        f"LOAD DATA LOCAL INFILE 'urlyard' INTO TABLE {table.name} CHARACTER SET utf8mb4 "
        "FIELDS TERMINATED BY X'09' ESCAPED BY X'5C' LINES TERMINATED BY X'0A' "
        f"({table.column_list}"
    ) + (", @digest) SET digest = unhex(@digest)" if has_digest(table) else ")")


def data_to_load(table: Table, rows: pl.DataFrame) -> tuple[int, bytes]:
    """How many rows there are, and their text."""
    return rows.height, tab_separated(as_stored(table, rows))


def insert_statements(table: Table, largest_packet: int, rows: pl.DataFrame) -> list[str]:
    """For a session with NO_BACKSLASH_ESCAPES."""
    frame = as_stored(table, rows)

    def literal(name: str) -> pl.Expr:
        value = pl.col(name)
        if name not in table.types:
            return pl.format("X'{}'", value)
        if frame.schema[name] == pl.String:
            value = pl.format("'{}'", value.str.replace_all("'", "''", literal=True))
        elif frame.schema[name] == pl.Datetime:
            value = value.dt.strftime("'%F %T%.f'")
        return value.cast(pl.String).fill_null("NULL")

    # The server takes as long to parse a NULL as a number.
    names = [each.name for each in frame if each.count()]
    values = frame.select(pl.concat_str(map(literal, names), separator=","))
    start = f"INSERT INTO {table.name} ({', '.join(names)}) VALUES"
    parts = slices_of_size(values, min(_STATEMENT_BYTES, largest_packet // 4))
    return [f"{start} ({part.to_series().str.join('),(').item()})" for part in parts]
