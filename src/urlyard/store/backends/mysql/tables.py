"""Our tables in MySQL's DDL."""

from urlyard.store.backends.mysql import lookup_index
from urlyard.store.backends.server.session import (
    column_definitions,
    indexed_columns,
    unique_columns,
)
from urlyard.store.schema import RECORD, ColumnType, Table

COLUMN_TYPES = {
    ColumnType.BIGINT: "BIGINT",
    ColumnType.INTEGER: "INT",
    ColumnType.BOOLEAN: "BOOLEAN",
    ColumnType.TIME: "DATETIME",
    ColumnType.PRECISE_TIME: "DATETIME(6)",
    ColumnType.LABEL: "MEDIUMTEXT",
    ColumnType.WORD: "VARCHAR(32)",
    ColumnType.NAME: "VARCHAR(255)",
    ColumnType.TEXT: "MEDIUMTEXT",
}
# Invisible, so that SELECT * shows only text. MariaDB then insists on a default.
_DIGEST_TYPE = "BINARY(16) NOT NULL DEFAULT '' INVISIBLE"

# The first has all that the commonest questions read, in the table's order and a fifth of its size.
_RECORD_INDEXES = [("input_id", "id", "line", "url_id", "time", "status"), (lookup_index.COLUMN,)]


def definition(table: Table, collation: str) -> str:
    parts = column_definitions(table, COLUMN_TYPES, _DIGEST_TYPE)
    if table is RECORD:
        # MySQL indexes a virtual column on one core.
        parts.append(f"{lookup_index.DEFINITION} STORED INVISIBLE")
    if table.key:
        parts.append(f"PRIMARY KEY ({', '.join(table.key)})")
    else:
        # Replication needs a key, and many hosted servers refuse a table without one.
        parts.append("row_id BIGINT NOT NULL AUTO_INCREMENT INVISIBLE PRIMARY KEY")
    parts += secondary_keys(table).values()
    return (
        f"{table.name} ({', '.join(parts)}) ENGINE = InnoDB ROW_FORMAT = DYNAMIC "
        f"CHARACTER SET utf8mb4 COLLATE {collation}"
    )


def secondary_keys(table: Table) -> dict[str, str]:
    """By the name that the server gives each, which is that of its first column."""
    unique = unique_columns(table)
    keys = {unique[0]: f"UNIQUE ({', '.join(unique)})"} if unique else {}
    indexes = _RECORD_INDEXES if table is RECORD else [(name,) for name in indexed_columns(table)]
    return keys | {columns[0]: f"INDEX ({', '.join(columns)})" for columns in indexes}
