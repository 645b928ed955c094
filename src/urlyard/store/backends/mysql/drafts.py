"""Filling a new store under other names, and then swapping it in.

InnoDB fills a table's keys a row at a time, and a connection uses one core. It is far quicker to
send bare rows over several connections and to build the keys afterwards, but no transaction can
hold that. So the rows go to drafts of the tables, and one RENAME, which is atomic, is the commit.
Until then the store's own tables stay empty, and a kill leaves only drafts for the next writer
to drop. If the swap cannot be made, the drafts' rows are copied in an ordinary transaction.
"""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Callable, Collection
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from functools import partial
from queue import SimpleQueue
from secrets import token_hex
from typing import TYPE_CHECKING

from urlyard.errors import BusyError, StoreError
from urlyard.store.backends.mysql.rights import is_denied, sees_triggers
from urlyard.store.backends.mysql.tables import secondary_keys
from urlyard.store.backends.server.session import ServerSession, stored_columns
from urlyard.store.backends.server.stand_ins import is_a_query
from urlyard.store.schema import TABLES, VIEWS, Table
from urlyard.store.statement import Statement, joined, render, sql

if TYPE_CHECKING:
    import polars as pl

Connect = Callable[[], ServerSession]

ROWS_WORTH_DRAFTING = 50_000
_SENDERS = 3
_SECONDS_FOR_THE_SWAP = 1
_NAME = re.compile("urlyard_draft_[0-9a-f]{8}_[a-z_]+")
_NAMED_TABLE = re.compile(r"\b(?:FROM|JOIN|INTO|UPDATE)\s+(\w+)")
# These would stay with a table that is swapped out.
_FOREIGN_KEYS_AND_TRIGGERS = """
    SELECT 1 FROM information_schema.referential_constraints
    WHERE unique_constraint_schema = database() AND referenced_table_name IN ({names})
       OR constraint_schema = database() AND table_name IN ({names})
    UNION ALL SELECT 1 FROM information_schema.triggers
    WHERE event_object_schema = database() AND event_object_table IN ({names})
"""


class Drafts:
    """`writer` holds the lock, and reads what other connections have not committed."""

    def __init__(self, writer: ServerSession, connect: Connect) -> None:
        self._writer, self._connect = writer, connect
        # Not the next writer's too, since the senders may outlive this one's lock.
        self._prefix = f"urlyard_draft_{token_hex(4)}_"
        self._drafts: dict[Table, Table] = {}
        self._connections = ExitStack()
        self._senders: list[ServerSession] = []
        self._idle: SimpleQueue[ServerSession] = SimpleQueue()
        self._threads = ThreadPoolExecutor(_SENDERS)
        self._jobs: deque[Future[None]] = deque()

    def start(self) -> bool:
        """False if this user may not."""
        try:
            # The drafts are made apart, since DDL would commit a sender's rows.
            self._maker, *self._senders = (
                self._connections.enter_context(closing(self._connect()))
                for _ in range(1 + _SENDERS)
            )
            # No such table is there, which the server says only once it has checked the right.
            one = f"{self._prefix}trial"
            trials = (f"CREATE TABLE {one} LIKE {one}s", f"ALTER TABLE {one}", f"DROP TABLE {one}")
            if any(is_denied(self._maker, trial) for trial in trials):
                return False
        except StoreError:
            return False  # Such as a limit on this user's connections.
        for sender in self._senders:
            # They wait only for each other, which --wait is not about.
            sender.execute("SET innodb_lock_wait_timeout = 86400")
            self._idle.put(sender)
        return True

    def get_ready_for(self, statement: Statement) -> bool:
        """Before each of the writer's. False if it needs the rows in the store's own tables."""
        text = render(statement, lambda _: "''")
        names = {*_NAMED_TABLE.findall(text)}
        needs_drafts = any(table.name in names for table in self._drafts)
        if needs_drafts:
            self._wait()
        # Only a query sees a stand-in, and not through a view.
        return names.isdisjoint(VIEWS) and (is_a_query(text) or not needs_drafts)

    def append(self, table: Table, rows: pl.DataFrame) -> None:
        """Returns before the rows are in. A failure is raised by a later call."""
        draft = self._drafts.get(table) or self._make(table)
        self._submit(lambda sender: sender.append(draft, rows))
        self._wait(until=2 * _SENDERS)

    def finish(self) -> None:
        """Leave all the rows in drafts that have their keys, and none in the tables."""
        for table in TABLES:
            is_left = table not in self._drafts
            if is_left and self._writer.rows(f"SELECT 1 FROM {table.name} LIMIT 1"):
                self._make(table)
        self._commit_senders()
        self._writer.execute("COMMIT")
        for table, draft in self._drafts.items():
            if additions := ", ".join(f"ADD {key}" for key in _late_keys(table).values()):
                self._submit(partial(_execute, f"ALTER TABLE {draft.name} {additions}"))
        self._wait()

    def swap_in(self) -> bool:
        """False if someone's open transaction has read a table, and so keeps it in place."""
        swaps = (
            f"{table.name} TO {draft.name}_old, {draft.name} TO {table.name}"
            for table, draft in self._drafts.items()
        )
        usual_wait = self._writer.count("SELECT @@lock_wait_timeout")
        # Readers would queue behind it for as long as it waits.
        self._writer.execute(f"SET lock_wait_timeout = {_SECONDS_FOR_THE_SWAP}")
        try:
            self._writer.execute(f"RENAME TABLE {', '.join(swaps)}")
        except BusyError:
            self._writer.execute(f"SET lock_wait_timeout = {usual_wait}")
            return False
        return True

    def give_back(self) -> None:
        """Put the rows in the store's own tables, for the writer to go on without drafts."""
        self._commit_senders()
        for table, draft in self._drafts.items():
            self._writer.execute(_copying(draft, table))

    def close(self) -> None:
        """Drops the drafts too, so the writer's transaction must have ended."""
        self._threads.shutdown(wait=False, cancel_futures=True)
        for sender in self._senders if self._jobs else ():
            sender.interrupt()
        self._threads.shutdown()
        self._connections.close()
        names = [draft.name + ending for draft in self._drafts.values() for ending in ("", "_old")]
        _drop(names, self._connect)

    def _make(self, table: Table) -> Table:
        """A draft, which takes over the rows that the writer has given the table so far."""
        draft = table._replace(name=self._prefix + table.name)
        self._maker.execute(f"CREATE TABLE {draft.name} LIKE {table.name}")
        if drops := ", ".join(f"DROP INDEX {name}" for name in _late_keys(table)):
            self._maker.execute(f"ALTER TABLE {draft.name} {drops}")
        self._writer.execute(_copying(table, draft))
        self._writer.execute(f"DELETE FROM {table.name}")
        self._writer.stand_in(table.name, f"SELECT * FROM {draft.name}")
        self._drafts[table] = draft
        return draft

    def _submit(self, work: Callable[[ServerSession], None]) -> None:
        def run() -> None:
            sender = self._idle.get()
            try:
                work(sender)
            finally:
                self._idle.put(sender)

        self._jobs.append(self._threads.submit(run))

    def _wait(self, until: int = 0) -> None:
        while len(self._jobs) > until:
            self._jobs[0].result()
            self._jobs.popleft()

    def _commit_senders(self) -> None:
        """Not before the end, or a snapshot taken meanwhile would later show part of a table."""
        self._wait()
        list(self._threads.map(partial(_execute, "COMMIT"), self._senders))


def can_replace(session: ServerSession, tables: Collection[Table]) -> bool:
    """Whether nothing would be lost with these empty tables, which were there before the load."""
    if not tables:
        return True
    names = joined(", ", (table.name for table in tables))
    return sees_triggers(session) and not session.rows(sql(_FOREIGN_KEYS_AND_TRIGGERS, names=names))


def drop_left_over(writer: ServerSession, connect: Connect) -> None:
    """The drafts of earlier writers. `writer` holds the lock."""
    _drop(sorted(filter(_NAME.fullmatch, writer.table_names())), connect)


def _drop(names: Collection[str], connect: Connect) -> None:
    """What is still being rolled back, or may not be dropped, is left for the next writer."""
    if names:
        with suppress(StoreError), closing(connect()) as session:
            session.execute("SET lock_wait_timeout = 1, innodb_lock_wait_timeout = 1")
            session.execute(f"DROP TABLE IF EXISTS {', '.join(names)}")


def _late_keys(table: Table) -> dict[str, str]:
    """All but that on a name, by which a load finds the hosts that it has stored."""
    return {name: key for name, key in secondary_keys(table).items() if name not in table.unique}


def _copying(source: Table, target: Table) -> str:
    columns = stored_columns(source)
    return f"INSERT INTO {target.name} ({columns}) SELECT {columns} FROM {source.name}"


def _execute(statement: str, session: ServerSession) -> None:
    session.execute(statement)
