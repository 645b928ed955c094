"""What a session does in the same way on every server."""

from __future__ import annotations

from abc import abstractmethod
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime
from hashlib import sha256
from typing import TYPE_CHECKING, TypeVar

from urlyard.store.backend import Session
from urlyard.store.backends.server.stand_ins import with_stand_ins
from urlyard.store.schema import TABLES, URL, Column, ColumnType, Table
from urlyard.store.statement import Sql, Statement, joined, render, sql
from urlyard.support.forks import polars_works
from urlyard.support.stream import SLICE_ROWS, Columns, Row, Stream, ZonedTime

if TYPE_CHECKING:
    import polars as pl

Part = TypeVar("Part")

URL_KEY = ("host_id", "digest")
"""Unique in `url`. With the host first, one index serves both identity and look-ups by host."""

_SOUGHT_URL = Table(
    "sought_url", (Column("n", ColumnType.BIGINT), Column("host_id", ColumnType.BIGINT))
)
_BYTES_AT_ONCE = 4_000_000
_ROWS_WORTH_ANALYSING = 1000


class ServerSession(Session):
    keeps_host_counts = True
    column_types: Mapping[ColumnType, str]
    digest_literal: str
    """A template for a digest, given in hex."""
    on_duplicate: str
    """What leads the assignments of an upsert."""

    def __init__(self, label: str) -> None:
        self.label = label
        self._stand_ins: dict[str, str] = {}
        self._unread: Iterator[object] | None = None
        self._appended: Counter[str] = Counter()

    @abstractmethod
    def begin_reading(self) -> None: ...

    @abstractmethod
    def readable_tables(self, *, with_views: bool) -> dict[str, str]:
        """Of a database that is loaded from: the name that a user would type, and SQL's."""

    def input_query(self, sql: str) -> Stream:
        """Like `user_query`, for rows to be loaded: no value may lose its meaning."""
        return self.user_query(sql)

    def find_store(self) -> None:
        """Make the store's tables those that plain names mean, where that takes a search."""

    @abstractmethod
    def try_writing(self) -> bool:
        """Take the writer lock if it is free, and from then on see all that was committed."""

    def before_commit(self) -> None:
        """What may still fail with a known outcome, such as a connection that is already lost."""
        self.execute("SELECT 1")

    @abstractmethod
    def commit(self) -> None: ...

    @abstractmethod
    def close(self) -> None:
        """Hang up at once, whatever is running or unread."""

    @abstractmethod
    def _quote(self, text: str) -> str: ...

    @abstractmethod
    def _copy(self, table: Table, parts: Iterable[pl.DataFrame]) -> None:
        """Bulk-copy frames of bounded size, which are still to be passed through `as_stored`."""

    @abstractmethod
    def _create_temporary(self, table: Table) -> None: ...

    @abstractmethod
    def _drop_temporary(self, table: Table) -> None: ...

    def _analyse_temporary(self, table: Table) -> None:
        """Tell the planner about the staged rows, where it would not notice them."""

    def append(self, table: Table, frame: pl.DataFrame) -> None:
        from urlyard.support.frames import slices_of_size

        if not frame.height:
            return
        self._appended[table.name] += frame.height
        self._copy(table, slices_of_size(frame, _BYTES_AT_ONCE))
        if self.watcher:
            self.watcher.appended(table, frame)

    def add_column(self, table: Table, column: Column) -> None:
        kind = self.column_types[column.kind]
        self.execute(f"ALTER TABLE {table.name} ADD COLUMN {column.name} {kind}")

    def stand_in(self, name: str, query: str) -> None:
        self._stand_ins[name] = query

    def _text_of(self, statement: Statement) -> str:
        """Values are bound in the client, since COPY and DECLARE take no parameters."""
        return with_stand_ins(render(statement, self._literal), self._stand_ins)

    def _literal(self, value: str | datetime) -> str:
        if isinstance(value, str):
            return self._quote(value)
        return f"TIMESTAMP '{value.isoformat(' ')}'"

    def add_up(self, table: Table, query: str) -> None:
        numbers = (name for name in table.types if name not in table.key)
        # PostgreSQL's name for the row that is offered serves MySQL as an alias.
        sums = ", ".join(f"{name} = {table.name}.{name} + excluded.{name}" for name in numbers)
        self.execute(
            f"INSERT INTO {table.name} SELECT * FROM ({query}) AS excluded "
            f"{self.on_duplicate.format(key=', '.join(table.key))} {sums}"
        )

    @contextmanager
    def stage(self, table: Table, frame: pl.DataFrame) -> Iterator[None]:
        with self.temporary_table(table):
            self.append(table, frame)
            self._analyse_temporary(table)
            yield

    @contextmanager
    def temporary_table(self, table: Table) -> Iterator[None]:
        self._create_temporary(table)
        yield
        self._drop_temporary(table)

    def find_urls(self, urls: pl.DataFrame, last_id: int) -> Iterator[pl.DataFrame]:
        # In the index's order, so that a small cache on the server reads each page once.
        # `+ 0` keeps the planner on that index, and off a range of the primary key.
        with self.stage(_SOUGHT_URL, urls.select("n", "host_id", "url").sort("host_id")):
            query = f"""
                SELECT s.n, u.id, u.host_id
                FROM sought_url s JOIN url u ON u.host_id = s.host_id AND u.digest = s.digest
                WHERE u.id + 0 <= {last_id}
            """
            for found in self.frames(query, {"n": int, "id": int, "host_id": int}):
                if self.watcher:
                    self.watcher.found(found)
                yield found.drop("host_id")

    def ids_by_index(self, urls: Collection[tuple[str, str]]) -> list[int]:
        tests = (
            sql(
                "u.host_id = (SELECT id FROM host WHERE name = {host}) AND u.digest = {digest}",
                host=host,
                digest=Sql((self.digest_literal.format(sha256(url.encode()).hexdigest()[:32]),)),
            )
            for host, url in urls
        )
        each = (sql("SELECT u.id FROM url u WHERE {test}", test=test) for test in tests)
        return [number for (number,) in self.rows(joined(" UNION ALL ", each))] if urls else []

    def _grown_tables(self) -> list[str]:
        """Those that need new statistics, or the next question is planned for them as they were."""
        names = (table.name for table in TABLES)
        return [name for name in names if self._appended[name] >= _ROWS_WORTH_ANALYSING]

    def _in_turn(self, parts: Iterator[Part]) -> Iterator[Part]:
        """Hand out a result that occupies the connection until it has been read."""
        self._unread = parts

        def guarded() -> Iterator[Part]:
            while self._unread is parts:
                part = next(parts, None)
                if part is None:
                    self._unread = None
                    return
                yield part
            raise RuntimeError("A result was read after the session's next statement.")

        return guarded()

    def _skip_unread(self) -> None:
        for _ in self._unread or ():
            pass
        self._unread = None


def column_definitions(table: Table, types: Mapping[ColumnType, str], digest: str) -> list[str]:
    definitions = [
        f"{column.name} {types[column.kind]}" + ("" if column.nullable else " NOT NULL")
        for column in table.columns
    ]
    return [*definitions, f"digest {digest}"] if has_digest(table) else definitions


def unique_columns(table: Table) -> tuple[str, ...]:
    return URL_KEY if table is URL else table.unique


def indexed_columns(table: Table) -> list[str]:
    """Those that need an index of their own."""
    return [name for name in table.indexed if name not in unique_columns(table)[:1]]


def has_digest(table: Table) -> bool:
    return table.columns in (URL.columns, _SOUGHT_URL.columns)


def stored_columns(table: Table) -> str:
    return table.column_list + ", digest" * has_digest(table)


def suits_polars(columns: Columns, rows: int) -> bool:
    """Whether a batch is better as a frame. Only a long result repays the import of polars."""
    is_plain = set(columns.values()) <= {int, str, bool, datetime}
    return is_plain and rows >= SLICE_ROWS and polars_works()


def retyped(stream: Stream, columns: Columns | None) -> Stream:
    """Servers give sums as decimals, and MySQL gives truth as 0 or 1."""
    if columns is None:
        return stream
    given = [datetime if isinstance(each, ZonedTime) else each for each in columns.values()]
    if given == list(stream.columns.values()):
        return Stream(columns, stream.batches)
    casts = [kind if kind in (int, float, bool) else None for kind in columns.values()]

    def cast(row: Row) -> Row:
        pairs = zip(casts, row, strict=True)
        return tuple(kind(value) if kind and value is not None else value for kind, value in pairs)

    return Stream.of_rows(columns, map(cast, stream.rows()) if any(casts) else stream.rows())
