"""A session on any DuckDB connection: a store's file, or a private database."""

from __future__ import annotations

import re
import sys
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

import duckdb

from urlyard.errors import StoreError, UsageError
from urlyard.store.backend import Session
from urlyard.store.backends.duckdb import fetching
from urlyard.store.backends.duckdb.errors import translated
from urlyard.store.schema import TABLES, VIEWS, Column, ColumnType, Table
from urlyard.store.statement import Statement, numbered
from urlyard.support.private_database import ArrowStream, quote
from urlyard.support.stopping import StoppableCalls
from urlyard.support.stream import Columns, Stream, distinct_names

if TYPE_CHECKING:
    import polars as pl

Outcome = TypeVar("Outcome")

# Naming the compression spares DuckDB from trying every method on every block.
_COLUMN_TYPES = {
    ColumnType.BIGINT: "BIGINT USING COMPRESSION bitpacking",
    ColumnType.INTEGER: "INTEGER",
    ColumnType.BOOLEAN: "BOOLEAN",
    ColumnType.TIME: "TIMESTAMP",
    ColumnType.PRECISE_TIME: "TIMESTAMP USING COMPRESSION bitpacking",
    ColumnType.LABEL: "VARCHAR USING COMPRESSION dictionary",
    ColumnType.WORD: "VARCHAR USING COMPRESSION dictionary",
    ColumnType.NAME: "VARCHAR USING COMPRESSION fsst",
    ColumnType.TEXT: "VARCHAR USING COMPRESSION fsst",
}
_CAST_TYPES = {kind: declared.split()[0] for kind, declared in _COLUMN_TYPES.items()}
_MISTAKES = (duckdb.ParserException, duckdb.BinderException, duckdb.CatalogException)


class DuckDBSession(Session):
    runs_duckdb_sql = True
    scans_to_find_urls = True
    cast_types = _CAST_TYPES
    json_member_template = "(({json}) ->> '{name}')"

    def __init__(self, connection: duckdb.DuckDBPyConnection, label: str) -> None:
        self.connection = connection
        self.label = label
        self._batches: fetching.ArrowBatches | None = None
        self._has_fetched = False
        self._stand_ins: list[str] = []
        self._calls: StoppableCalls | None = None

    @contextmanager
    def stoppable(self, held: ExitStack) -> Iterator[None]:
        self._calls = calls = StoppableCalls(self.connection.interrupt)
        is_cut_short = False
        try:
            yield
        except BaseException as error:
            # A result that is left unread counts too, since DuckDB works ahead of its reader.
            is_cut_short = calls.is_stopped or not isinstance(error, Exception)
            raise
        finally:
            self._calls = None
            calls.end()
            if is_cut_short and not sys.is_finalizing():
                calls.close_when_idle(partial(self._release, held.pop_all()))

    def _release(self, held: ExitStack) -> None:
        # This waits for DuckDB's other threads, which closing would do with others' locks held.
        with held, suppress(StoreError):
            self.execute("SELECT 1")

    def _run(self, call: Callable[[], Outcome]) -> Outcome:
        return self._calls.run(call) if self._calls else call()

    def stream(self, statement: Statement, columns: Columns | None = None) -> Stream:
        return self._run(partial(self._stream, statement, columns))

    def _stream(self, statement: Statement, columns: Columns | None) -> Stream:
        if columns:
            text, values = numbered(statement, "$")
            with self._next_statement():
                query = self.connection.sql(text, params=values or None)
                if fetching.fits_arrow(query, columns):
                    return self._columnar(query, columns)
        self.execute(statement)
        return self._rows(columns)

    def frames(self, statement: Statement, columns: Columns) -> Iterator[pl.DataFrame]:
        from urlyard.support.frames import frames_of

        yield from frames_of(self.stream(statement, columns))

    def user_query(self, sql: str) -> Stream:
        return self._run(partial(self._user_query, sql))

    def _user_query(self, sql: str) -> Stream:
        # A user sees the database as it is, where one of these names may be their own table's.
        while self._stand_ins:
            self.execute(f"DROP VIEW temp.{self._stand_ins.pop()}")
        with self._next_statement():
            try:
                statements = self.connection.extract_statements(sql)
                if len(statements) != 1 or not _only_reads(statements[0]):
                    raise UsageError(
                        "`sql` is read-only and runs one query. "
                        "Give one SELECT (a PIVOT needs its IN list); change "
                        "the store with `load` and `drop`."
                    )
                if statements[0].type == duckdb.StatementType.SELECT:
                    query = self.connection.sql(statements[0])
                    if fetching.is_plain(query):
                        return self._columnar(query, _columns(query.description))
                self.connection.execute(statements[0])
            except _MISTAKES as error:
                cause = " ".join(str(error).partition("\n\n")[0].split()).rstrip(".")
                raise StoreError(f"{cause}. `DESCRIBE urls` lists the columns.") from error
        return self._rows()

    def execute(self, statement: Statement) -> None:
        self._run(partial(self._execute, statement))

    def _execute(self, statement: Statement) -> None:
        text, values = numbered(statement, "$")
        with self._next_statement():
            self.connection.execute(text, values or None)

    def interrupt(self) -> None:
        (self._calls.stop if self._calls else self.connection.interrupt)()

    def table_names(self) -> set[str]:
        return {name.lower() for (name,) in self.rows("SHOW TABLES")}

    def has_table(self, name: str) -> bool:
        # Listing the views too makes DuckDB set up its own, which takes longer than a small answer.
        found = self.count(f"""SELECT count(*) FROM duckdb_tables()
            WHERE table_name = {quote(name)}
              AND database_name = current_database() AND schema_name = current_schema()""")
        return bool(found) or super().has_table(name)

    def create_tables(
        self, tables: Collection[Table] = TABLES, views: Collection[str] = VIEWS
    ) -> None:
        is_own_storage = bool(tables) and bool(
            self.count("""SELECT count(*) FROM duckdb_databases()
            WHERE database_name = current_database() AND tags['storage_version'] = 'v1.2.0+'""")
        )
        for table in tables:
            columns = ", ".join(
                f"{column.name} {_column_type(column, is_own_storage=is_own_storage)}"
                for column in table.columns
            )
            self.execute(f"CREATE TABLE {table.name} ({columns})")
        for name in views:
            self.execute(f"CREATE VIEW {name} AS {VIEWS[name]}")

    def add_column(self, table: Table, column: Column) -> None:
        kind = self.cast_types[column.kind]
        self.execute(f"ALTER TABLE {table.name} ADD COLUMN {column.name} {kind}")

    def stand_in(self, name: str, query: str) -> None:
        self.execute(f"CREATE TEMP VIEW {name} AS {query}")
        self._stand_ins.append(name)

    def qualified(self, name: str) -> str:
        database = self.rows("SELECT current_database()")[0][0].replace('"', '""')
        return f'"{database}".main.{name}'

    def append(self, table: Table, frame: pl.DataFrame) -> None:
        # A column that is left out becomes NULL without being converted.
        filled = [name for name in table.types if frame[name].null_count() < frame.height]
        if filled:
            with self._registered("appended", frame.select(filled)):
                self.execute(f"INSERT INTO {table.name} BY NAME FROM appended")

    @contextmanager
    def stage(self, table: Table, frame: pl.DataFrame) -> Iterator[None]:
        with self._registered(table.name, frame.select(list(table.types))):
            yield

    @contextmanager
    def temporary_table(self, table: Table) -> Iterator[None]:
        columns = ", ".join(f"{each.name} {self.cast_types[each.kind]}" for each in table.columns)
        self.execute(f"CREATE TEMP TABLE {table.name} ({columns})")
        yield
        self.execute(f"DROP TABLE temp.{table.name}")

    def find_urls(self, urls: pl.DataFrame, last_id: int) -> Iterator[pl.DataFrame]:
        with self._registered("sought", urls.drop("url")):
            yield from self.frames(
                f"""
                SELECT s.n, u.id
                FROM url u JOIN sought s
                  ON u.host_id = s.host_id AND u.path = s.path AND u.scheme = s.scheme
                 AND u.query IS NOT DISTINCT FROM s.query
                 AND u.fragment IS NOT DISTINCT FROM s.fragment
                 AND u.port IS NOT DISTINCT FROM s.port
                 AND u.userinfo IS NOT DISTINCT FROM s.userinfo
                WHERE u.id <= {last_id}
                """,
                {"n": int, "id": int},
            )

    @contextmanager
    def _registered(self, name: str, frame: pl.DataFrame) -> Iterator[None]:
        stream = ArrowStream(frame.rechunk())
        with self._next_statement():
            self.connection.register(name, stream)
        yield
        with self._next_statement():
            self.connection.unregister(name)
        # A transaction holds on to what was registered until it ends.
        stream.frame = frame.clear()

    def close(self) -> None:
        if self._batches:
            self._batches.close()
            # They refer back to this session, whose spill folder lasts as long as it does.
            self._batches = None

    @contextmanager
    def _next_statement(self) -> Iterator[None]:
        """DuckDB runs nothing else while a result is left unread."""
        self.close()
        with translated(self.label):
            if self._has_fetched:
                self.connection.abort()
            self._has_fetched = False
            yield

    def _columnar(self, query: duckdb.DuckDBPyRelation, columns: Columns) -> Stream:
        self._batches = fetching.ArrowBatches(query, columns, self.label, self._run)
        return Stream(columns, self._batches)

    def _rows(self, columns: Columns | None = None) -> Stream:
        self._has_fetched = True
        return Stream.of_rows(
            columns or _columns(self.connection.description or []),
            fetching.rows(self.connection, self.label, self._run),
        )


def _columns(description: Sequence[Sequence[Any]]) -> Columns:
    names = distinct_names([column[0] for column in description])
    types = [fetching.python_type(column[1]) for column in description]
    return dict(zip(names, types, strict=True))


def _column_type(column: Column, *, is_own_storage: bool) -> str:
    declared = _COLUMN_TYPES[column.kind]
    # Files that others made in a later format refuse these methods for text. And where every
    # value is NULL, as in these columns it often is, fsst takes four bytes a row.
    if declared.startswith("VARCHAR") and (
        not is_own_storage or column.name in ("userinfo", "spelling", "cells", "misfits")
    ):
        return "VARCHAR"
    # These are nearly always the same as in the row above.
    if column.name in ("input_id", "port"):
        return f"{_CAST_TYPES[column.kind]} USING COMPRESSION rle"
    return declared


def _only_reads(statement: duckdb.Statement) -> bool:
    if statement.type == duckdb.StatementType.EXPLAIN:
        # EXPLAIN ANALYZE runs its statement.
        explained = re.sub(r"(?is)^\s*explain\s+(analy[sz]e\s+)?", "", statement.query)
        return explained != statement.query and all(
            inner.type == duckdb.StatementType.SELECT
            for inner in duckdb.extract_statements(explained)
        )
    return bool(statement.type == duckdb.StatementType.SELECT)
