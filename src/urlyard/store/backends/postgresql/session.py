"""A session on PostgreSQL."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from itertools import count
from typing import TYPE_CHECKING, Any

import psycopg
from psycopg.sql import Literal

from urlyard.store.backend import Plans
from urlyard.store.backends.postgresql import rights, system_tables
from urlyard.store.backends.postgresql.errors import translated
from urlyard.store.backends.postgresql.rows import (
    Numeric,
    as_columns,
    copied_runs,
    result_columns,
    with_whole_numbers,
)
from urlyard.store.backends.server.errors import not_one_query
from urlyard.store.backends.server.session import (
    ServerSession,
    column_definitions,
    indexed_columns,
    retyped,
    stored_columns,
    unique_columns,
)
from urlyard.store.backends.server.sql import query_verb
from urlyard.store.schema import SIGHTING, TABLES, VIEWS, ColumnType, Table
from urlyard.store.statement import Statement, sql
from urlyard.support.ahead import map_ahead
from urlyard.support.forks import require_polars
from urlyard.support.stream import Columns, Row, Stream, row_batches

if TYPE_CHECKING:
    import polars as pl

_ROWS_A_FETCH, _ROWS_A_CHUNK = 16_384, 32
_WRITER_LOCK = int.from_bytes(b"urlyard")
_QUOTED = r"""\b[eE]'(?:[^'\\]|\\.)*'|'[^']*'|"[^"]*"|\$(\w*)\$.*?\$\1\$"""
_COLUMN_TYPES = {
    ColumnType.BIGINT: "bigint",
    ColumnType.INTEGER: "integer",
    ColumnType.BOOLEAN: "boolean",
    ColumnType.TIME: "timestamp",
    ColumnType.PRECISE_TIME: "timestamp",
    **dict.fromkeys(
        (ColumnType.LABEL, ColumnType.WORD, ColumnType.NAME, ColumnType.TEXT), 'text COLLATE "C"'
    ),
}
_CAST_TYPES = {kind: declared.split()[0] for kind, declared in _COLUMN_TYPES.items()}


class PostgreSQLSession(ServerSession):
    column_types = _COLUMN_TYPES
    cast_types = _CAST_TYPES
    json_member_template = "({json})::json ->> '{name}'"
    digest_literal = "'{}'"
    digest_as_hex = "replace(digest::text, '-', '')"
    on_duplicate = "ON CONFLICT ({key}) DO UPDATE SET"

    def __init__(self, connection: psycopg.Connection[Row], label: str, lock_wait: float) -> None:
        super().__init__(label)
        connection.adapters.register_loader("numeric", Numeric)
        self._connection = connection
        self._cursor_numbers = count()
        self._fresh_tables: Collection[Table] = ()
        """Those of a new store, which nobody else can see yet."""
        self._keys_due: list[str] = []
        self._indexes_due: list[str] = []
        # All local to the transaction, like the lock, so that a connection pooler does no harm.
        self._settings = f"""
            SET LOCAL lock_timeout = {lock_wait * 1000:.0f}; SET LOCAL DateStyle = ISO;
            SET LOCAL standard_conforming_strings = on; SET LOCAL cursor_tuple_fraction = 1;
            SET LOCAL work_mem = '64MB'; SET LOCAL maintenance_work_mem = '256MB';
            SET LOCAL jit = off
        """

    def begin_reading(self) -> None:
        self.execute(f"BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; {self._settings}")
        system_tables.find_store(self)

    def find_store(self) -> None:
        self.begin_reading()

    def try_writing(self) -> bool:
        system_tables.mend_published_tables(self)
        # A snapshot for each statement, since the first would date from before the lock.
        self.execute(f"BEGIN ISOLATION LEVEL READ COMMITTED; {self._settings}")
        if self.count(f"SELECT pg_try_advisory_xact_lock({_WRITER_LOCK})"):
            system_tables.find_store(self)
            return True
        self.execute("ROLLBACK")
        return False

    def before_commit(self) -> None:
        self._build(self._keys_due)
        self._build(self._indexes_due)
        for name in self._grown_tables():
            query = "SELECT reltuples FROM pg_class WHERE oid = {name}::regclass"
            known = self.count(sql(query, name=name))
            if self._appended[name] > known // 10:
                self.execute(f"ANALYZE (SKIP_LOCKED) {name}")
        super().before_commit()

    def commit(self) -> None:
        self.execute("COMMIT")

    def close(self) -> None:
        if self._connection.pgconn.transaction_status == psycopg.pq.TransactionStatus.ACTIVE:
            self.interrupt()
        self._connection.close()

    def interrupt(self) -> None:
        with suppress(psycopg.Error):
            self._connection.cancel_safe(timeout=5)

    def execute(self, statement: Statement) -> None:
        self._run(statement)

    def rows(self, statement: Statement) -> list[Row]:
        # With no cursor, the server may use several cores.
        return self._run(statement).fetchall()

    def stream(self, statement: Statement, columns: Columns | None = None) -> Stream:
        return retyped(self._stream(self._text_of(statement), from_user=False), columns)

    def frames(self, statement: Statement, columns: Columns) -> Iterator[pl.DataFrame]:
        import polars as pl

        from urlyard.store.backends.server.text import cast_columns

        # The header keeps a first value from being taken for a byte order mark.
        header = ",".join(map(str, range(len(columns)))).encode() + b"\n"

        def runs() -> Iterator[bytes]:
            query = f"COPY ({self._text_of(statement)}) TO STDOUT (FORMAT csv)".encode()
            with translated(self.label), self._connection.cursor().copy(query) as copy:
                yield from copied_runs(copy, header)

        def read(run: bytes) -> pl.DataFrame:
            return cast_columns(pl.read_csv(run, infer_schema=False), columns)

        require_polars()
        self._skip_unread()
        yield from map_ahead(read, self._in_turn(runs()))

    def user_query(self, sql: str) -> Stream:
        if query_verb(sql, _QUOTED) not in ("explain", "show", "describe", "desc"):
            return self._stream(sql, from_user=True)
        self._skip_unread()
        with translated(self.label, from_user=True):
            # A binary result needs the protocol that takes only one statement.
            cursor = self._connection.execute(sql.encode(), binary=True)
            return Stream(result_columns(cursor), [cursor.fetchall()])

    def readable_tables(self, *, with_views: bool) -> dict[str, str]:
        return system_tables.readable_tables(self, with_views=with_views)

    def table_names(self) -> set[str]:
        return system_tables.table_names(self)

    def create_tables(
        self, tables: Collection[Table] = TABLES, views: Collection[str] = VIEWS
    ) -> None:
        if SIGHTING in tables:
            self._fresh_tables = tables
        for table in tables:
            name = table.name
            self.execute(f"CREATE TABLE {_definition(table)}")
            # Under a publication, rows can be deleted only by a key or by all their columns.
            self.execute(f"ALTER TABLE {name} REPLICA IDENTITY FULL")
            if table.key:
                key = f"ADD PRIMARY KEY ({', '.join(table.key)}), REPLICA IDENTITY DEFAULT"
                self._keys_due.append(f"ALTER TABLE {name} {key}")
            if unique := unique_columns(table):
                due = self._keys_due if table.unique else self._indexes_due
                due.append(f"ALTER TABLE {name} ADD UNIQUE ({', '.join(unique)})")
            self._indexes_due += [
                f"CREATE INDEX ON {name} ({each})" for each in indexed_columns(table)
            ]
        for name in views:
            self.execute(f"CREATE VIEW {name} AS {VIEWS[name]}")
        # Whoever could use an older store can use what its upgrade adds.
        if made := [table.name for table in tables if SIGHTING not in tables] + list(views):
            rights.grant_as_on_sighting(self, ", ".join(made))

    def missing_grants(self, plans: Plans) -> list[str]:
        return rights.missing_grants(self, plans)

    def qualified(self, name: str) -> str:
        return f"{self.rows('SELECT quote_ident(current_schema())')[0][0]}.{name}"

    def _build(self, due: list[str]) -> None:
        """As late as can be: sorting loaded rows is far quicker than adding them one by one."""
        if due:
            self.execute(";".join(["CLOSE ALL", *due]))
            due.clear()

    def _create_temporary(self, table: Table) -> None:
        # A load finds what it has stored by id or by name. The other indexes can wait.
        self._build(self._keys_due)
        self.execute(f"CREATE TEMPORARY TABLE {_definition(table)}")

    def _analyse_temporary(self, table: Table) -> None:
        self.execute(f"ANALYZE pg_temp.{table.name}")

    def _drop_temporary(self, table: Table) -> None:
        self.execute(f"DROP TABLE pg_temp.{table.name}")

    def _copy(self, table: Table, parts: Iterable[pl.DataFrame]) -> None:
        from urlyard.store.backends.server.text import as_stored, tab_separated

        options = ""
        if table in self._fresh_tables:
            # Spares the server writing each page again, to mark its rows as committed.
            options = "(FREEZE)"
            self.execute("CLOSE ALL")
        statement = f"COPY {table.name} ({stored_columns(table)}) FROM STDIN {options}".encode()
        self._skip_unread()
        with translated(self.label), self._connection.cursor().copy(statement) as copy:
            for text in map_ahead(lambda part: tab_separated(as_stored(table, part)), parts):
                copy.write(text)

    def _quote(self, text: str) -> str:
        with translated(self.label):
            return Literal(text).as_string(self._connection)

    def _run(self, statement: Statement) -> psycopg.Cursor[Row]:
        self._skip_unread()
        with translated(self.label):
            return self._connection.execute(self._text_of(statement).encode())

    def _stream(self, query: str, *, from_user: bool) -> Stream:
        def rows() -> Iterator[Row]:
            # A few rows at a time, however long they are. The cursor's own fetch holds them all.
            size = _ROWS_A_CHUNK if psycopg.capabilities.has_stream_chunked() else 1
            fetch = f"FETCH {_ROWS_A_FETCH} FROM {cursor.name}".encode()
            fetched = _ROWS_A_FETCH
            with translated(self.label, from_user=from_user), self._connection.cursor() as reader:
                while fetched == _ROWS_A_FETCH:
                    fetched = 0
                    for fetched, row in enumerate(reader.stream(fetch, size=size), 1):  # noqa: B007
                        yield row
                # An open cursor would keep its tables from being dropped or indexed.
                cursor.close()

        self._skip_unread()
        with translated(self.label, from_user=from_user):
            cursor = _Cursor(self._connection, f"result_{next(self._cursor_numbers)}")
            cursor.execute(query.encode())
        batches = self._in_turn(row_batches(rows()))
        if not from_user:
            columns = result_columns(cursor)
            return Stream(columns, (as_columns(batch, columns) for batch in batches))
        if not cursor.description:
            raise not_one_query()
        return with_whole_numbers(cursor, batches)


def _definition(table: Table) -> str:
    return f"{table.name} ({', '.join(column_definitions(table, _COLUMN_TYPES, 'uuid NOT NULL'))})"


class _Cursor(psycopg.ServerCursor[Row]):
    def __del__(self, *_: Any) -> None:
        """An abandoned cursor ends with its transaction, which is nothing to warn about."""
