"""A session on MySQL or MariaDB."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import ExitStack, closing, suppress
from functools import partial
from itertools import chain
from typing import TYPE_CHECKING, Any

import pymysql
from pymysql.constants import ER

from urlyard.errors import StoreError
from urlyard.store.backend import Plans
from urlyard.store.backends.mysql import drafts, lookup_index, rights
from urlyard.store.backends.mysql.errors import NO_LOCAL_DATA, too_large, translated
from urlyard.store.backends.mysql.rows import python_type, to_frame, to_input_rows, to_rows
from urlyard.store.backends.mysql.tables import COLUMN_TYPES, definition
from urlyard.store.backends.mysql.user_sql import require_a_query
from urlyard.store.backends.mysql.wire import Packets, Wire
from urlyard.store.backends.server.errors import not_one_query
from urlyard.store.backends.server.session import ServerSession, retyped, suits_polars
from urlyard.store.schema import RECORD, TABLES, URL, VIEWS, ColumnType, Table, urls_view
from urlyard.store.statement import Statement
from urlyard.support.ahead import map_ahead
from urlyard.support.forks import require_polars
from urlyard.support.stream import Batch, Columns, FrameBatch, Stream, distinct_names

if TYPE_CHECKING:
    import polars as pl

_BATCH_ROWS, _FRAME_ROWS, _BATCH_BYTES = 16_384, 131_072, 16_000_000
_ROOMY_PACKET = 4_000_000
"""Holds any URL."""
_CAST_TYPES = {
    **dict.fromkeys(ColumnType, "CHAR"),
    **dict.fromkeys((ColumnType.BIGINT, ColumnType.INTEGER, ColumnType.BOOLEAN), "SIGNED"),
    **{kind: COLUMN_TYPES[kind] for kind in (ColumnType.TIME, ColumnType.PRECISE_TIME)},
}


class MySQLSession(ServerSession):
    groups_slowly = True
    column_types = COLUMN_TYPES
    cast_types = _CAST_TYPES
    json_member_template = "json_unquote(json_extract({json}, '$.{name}'))"
    digest_literal = "X'{}'"
    digest_as_hex = "lower(hex(digest))"
    on_duplicate = "ON DUPLICATE KEY UPDATE"

    def __init__(
        self,
        wire: Wire,
        label: str,
        collation: str,
        kill: Callable[[int], None],
        connect: drafts.Connect,
    ) -> None:
        super().__init__(label)
        self._wire = wire
        self._collation = collation
        self._kill, self._connect = kill, connect
        self._loads_data = None if wire.offers_data else False
        self._may_draft = self._reads_records_by_url = False
        self._drafts: drafts.Drafts | None = None
        self._after_the_transaction = ExitStack()
        self._made_tables: set[Table] = set()
        self.largest_packet = _ROOMY_PACKET

    def begin_reading(self) -> None:
        # For the session: DDL would end a mere transaction, and then run.
        self.execute("SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")

    def try_writing(self) -> bool:
        # Lock names are server-wide and short. InnoDB takes its snapshot at the first read.
        name = "concat('urlyard ', crc32(database()), ' ', left(database(), 40))"
        if has_lock := bool(self.count(f"SELECT get_lock({name}, 0)")):
            drafts.drop_left_over(self, self._connect)
        return has_lock

    def begin_new_store(self) -> None:
        # To read its drafts, it needs a level that a binary log of statements does not allow.
        logging = self.rows("SHOW VARIABLES LIKE 'binlog_format'")
        left_over = [table for table in TABLES if table not in self._made_tables]
        if ("binlog_format", "STATEMENT") not in logging and drafts.can_replace(self, left_over):
            self.execute("COMMIT")
            self.execute("SET SESSION TRANSACTION ISOLATION LEVEL READ UNCOMMITTED")
            self._may_draft = True

    def before_commit(self) -> None:
        if self._drafts:
            self._drafts.finish()
        super().before_commit()

    def commit(self) -> None:
        if not (self._drafts and self._drafts.swap_in()):
            self._go_on_without_drafts()
            self.execute("COMMIT")
        # The change is safe now, so nothing that follows may report it as failed.
        with suppress(StoreError):
            self._after_the_transaction.close()
            for name in self._grown_tables():
                self.execute(f"ANALYZE LOCAL TABLE {name}")
            # Hanging up frees it too, but a moment after the next writer may have asked.
            self.execute("DO release_all_locks()")

    def close(self) -> None:
        if self._wire.busy:
            self.interrupt()
        self._wire.close()
        self._after_the_transaction.close()

    def interrupt(self) -> None:
        self._kill(self._wire.thread_id)

    def execute(self, statement: Statement) -> None:
        self._query(self._text_of(statement), _BATCH_ROWS)
        self._skip_unread()

    def stream(self, statement: Statement, columns: Columns | None = None) -> Stream:
        return retyped(self._stream(self._text_of(statement), from_user=False), columns)

    def frames(self, statement: Statement, columns: Columns) -> Iterator[pl.DataFrame]:
        require_polars()
        batches = self._query(self._text_of(statement), _FRAME_ROWS)[1]
        yield from map_ahead(partial(to_frame, columns=columns), batches)

    def user_query(self, sql: str) -> Stream:
        self._expect_users_sql(sql)
        return self._stream(sql, from_user=True)

    def input_query(self, sql: str) -> Stream:
        self.execute("SET time_zone = '+00:00'")
        self._expect_users_sql(sql)
        fields, batches = self._query(sql, _BATCH_ROWS, from_user=True)
        if not fields:
            raise not_one_query()
        columns = dict.fromkeys(distinct_names([field.name for field in fields]), object)
        return Stream(columns, (to_input_rows(packets, fields) for packets in batches))

    def readable_tables(self, *, with_views: bool) -> dict[str, str]:
        found = self.rows("SHOW FULL TABLES")
        names = sorted(name for name, kind in found if with_views or kind == "BASE TABLE")
        return {name: f"`{name.replace('`', '``')}`" for name in names}

    def _expect_users_sql(self, sql: str) -> None:
        # MariaDB sets aside room for 15 of the longest values of each text that it sorts by.
        self.execute("SET sql_mode = DEFAULT, sort_buffer_size = 268435456")
        require_a_query(sql, self.rows("SELECT @@sql_mode")[0][0])

    def table_names(self) -> set[str]:
        return {str(name).lower() for (name,) in self.rows("SHOW TABLES")}

    def create_tables(
        self, tables: Collection[Table] = TABLES, views: Collection[str] = VIEWS
    ) -> None:
        for table in tables:
            self.execute(f"CREATE TABLE {definition(table, self._collation)}")
            self._made_tables.add(table)
        # Given the choice, the planner starts from `host`, and must then sort every URL before it
        # sends the first. A filter on the host makes the join inner again.
        queries = VIEWS | {"urls": urls_view("LEFT JOIN")}
        for name in views:
            self.execute(f"CREATE SQL SECURITY INVOKER VIEW {name} AS {queries[name]}")

    def add_missing_indexes(self) -> None:
        lookup_index.add(self)

    def expect_few_urls(self, are_few: bool) -> None:
        if self._reads_records_by_url:
            del self._stand_ins[RECORD.name]
        is_stored = RECORD.name not in self._stand_ins
        self._reads_records_by_url = are_few and is_stored and lookup_index.exists(self)
        if self._reads_records_by_url:
            self.stand_in(RECORD.name, lookup_index.records(self))

    def missing_grants(self, plans: Plans) -> list[str]:
        return rights.missing_grants(self, plans)

    def qualified(self, name: str) -> str:
        database = self.rows("SELECT database()")[0][0]
        return f"`{database.replace('`', '``')}`.{name}"

    def append(self, table: Table, frame: pl.DataFrame) -> None:
        from urlyard.store.backends.mysql.bulk import in_best_order

        # Its parts would go in, but the server could not put them together again.
        if table is URL and (frame["url"].str.len_bytes() > self.largest_packet).any():
            raise too_large(self.label)
        super().append(table, in_best_order(self, table, frame))

    def _quote(self, text: str) -> str:
        return "'" + text.replace("'", "''") + "'"

    def _create_temporary(self, table: Table) -> None:
        self.execute(f"CREATE TEMPORARY TABLE {definition(table, self._collation)}")

    def _drop_temporary(self, table: Table) -> None:
        self.execute(f"DROP TEMPORARY TABLE {table.name}")

    def _text_of(self, statement: Statement) -> str:
        if self._drafts and not self._drafts.get_ready_for(statement):
            self._go_on_without_drafts()
        return super()._text_of(statement)

    def _copy(self, table: Table, parts: Iterable[pl.DataFrame]) -> None:
        from urlyard.store.backends.mysql import bulk

        if self._may_draft and self._appended.total() >= drafts.ROWS_WORTH_DRAFTING:
            self._start_drafts()
        if self._drafts and table in TABLES and not table.is_small:
            for part in parts:
                self._drafts.append(table, part)
        elif self._can_load_data(table):
            for count, text in map_ahead(partial(bulk.data_to_load, table), parts):
                self._load_data(table, text, count)
        else:
            spell = partial(bulk.insert_statements, table, self.largest_packet)
            for statement in chain.from_iterable(map_ahead(spell, parts)):
                self._query(statement, _BATCH_ROWS)

    def _start_drafts(self) -> None:
        self._may_draft, self._drafts = False, drafts.Drafts(self, self._connect)
        self._after_the_transaction.callback(self._drafts.close)
        if not self._drafts.start():
            self._drafts = None
            self._after_the_transaction.close()

    def _go_on_without_drafts(self) -> None:
        if given_up := self._drafts:
            self._drafts = None
            self._stand_ins.clear()
            given_up.give_back()

    def _can_load_data(self, table: Table) -> bool:
        """Tried with no rows, since a proxy may refuse what its server allows."""
        from urlyard.store.backends.mysql.bulk import load_statement

        if self._loads_data is None:
            self._skip_unread()
            with translated(self.label):
                try:
                    self._wire.send(load_statement(table))
                    self._loads_data = True
                except pymysql.Error as error:
                    if error.args[0] not in NO_LOCAL_DATA:
                        raise
                    self._loads_data = False
        return self._loads_data

    def _load_data(self, table: Table, text: bytes, count: int) -> None:
        from urlyard.store.backends.mysql.bulk import load_statement

        self._skip_unread()
        with translated(self.label):
            self._wire.send(load_statement(table), text)
        # LOCAL implies IGNORE: a row that is dropped or cut short earns only a warning.
        if self._wire.warnings or self._wire.affected_rows != count:
            with translated(self.label):
                causes = [text for _, text in self._wire.last_warnings()[:1]]
            raise StoreError(
                f"{self.label} did not take the rows for {table.name} as they are "
                f"({''.join(causes) or 'some went missing'}), so nothing was changed. "
                "Run `urlyard check`."
            )

    def _query(
        self, sql: str, most_rows: int, *, from_user: bool = False
    ) -> tuple[list[Any], Iterator[Packets]]:
        def batches() -> Iterator[Packets]:
            with translated(self.label, from_user=from_user):
                yield from self._wire.packets(most_rows, _BATCH_BYTES) if fields else ()
                warned = dict(self._wire.last_warnings()) if fields else {}
            # A value that does not fit a packet becomes NULL, with only this to show for it.
            if ER.WARN_ALLOWED_PACKET_OVERFLOWED in warned:
                raise too_large(self.label)

        self._skip_unread()
        with translated(self.label, from_user=from_user):
            # The server would just hang up.
            if len(sql.encode()) >= self.largest_packet:
                raise too_large(self.label)
            fields = self._wire.send(sql)
        is_doubtful = fields and self.largest_packet < _ROOMY_PACKET
        return fields, self._in_turn(_once_complete(batches()) if is_doubtful else batches())

    def _stream(self, sql: str, *, from_user: bool) -> Stream:
        fields, batches = self._query(sql, _BATCH_ROWS, from_user=from_user)
        if from_user and not fields:
            raise not_one_query()
        names = distinct_names([field.name for field in fields])
        columns = dict(zip(names, map(python_type, fields), strict=True))

        def decode(packets: Packets) -> Batch:
            if not from_user and suits_polars(columns, len(packets.starts)):
                return FrameBatch(to_frame(packets, columns))
            return to_rows(packets, fields)

        return Stream(columns, map(decode, batches))


def _once_complete(batches: Iterator[Packets]) -> Iterator[Packets]:
    """Hand out nothing of a result that may turn out wrong at its end."""
    from urlyard.support.spill_file import SpilledObjects

    with closing(SpilledObjects[Packets]()) as held:
        for batch in batches:
            held.put(batch)
        yield from held
