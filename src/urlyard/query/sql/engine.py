"""Where a question's statements run.

A portable statement runs where the data is. Any other runs in DuckDB: in place for a file, and on
a mirror for a server.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager, ExitStack, closing
from copy import copy
from itertools import count
from typing import TYPE_CHECKING, Self

from urlyard.query.sql.definitions import Definitions
from urlyard.query.sql.mirror import Mirror
from urlyard.query.sql.templates import among, analysis, portable, word
from urlyard.store.backend import Session
from urlyard.store.schema import Column, ColumnType, Table
from urlyard.store.statement import Sql
from urlyard.support.stream import Columns, Row, Stream

if TYPE_CHECKING:
    import polars as pl

_VALUES_SPELLED_OUT = 1000
_ALL_GIVEN = analysis("FROM given")


class Engine(ExitStack):
    most_searched_apart = 50
    """Up to this many texts get a test each. Rows are brought here to be searched for more."""

    def __init__(self, session: Session, memory: int) -> None:
        super().__init__()
        self.session = session
        self.memory = memory
        self.sessions = [session]
        """With the mirror, once there is one."""
        self.needed_urls: Sql | None = None
        """A portable condition on a row `u`, which spares the mirror the others."""
        self.definitions: Definitions[Engine] = Definitions()
        self.few_url_ids: Sequence[int] | None = None
        """Those that are needed, where an index has found them."""
        self._is_narrowed = False
        self._mirror: Mirror | None = None
        self._numbers = count()

    def stream(self, statement: Sql, columns: Columns) -> Stream:
        """The next statement ends it, so read it first."""
        return self.session_for(statement).stream(statement, columns)

    def rows(self, statement: Sql) -> list[Row]:
        return self.session_for(statement).rows(statement)

    def count(self, statement: Sql) -> int:
        return self.session_for(statement).count(statement)

    def execute(self, statement: Sql) -> None:
        self.session_for(statement).execute(statement)

    def keep(self, query: Sql) -> Sql:
        """Run a query once, and name its rows for later statements."""
        name = f"kept_{next(self._numbers)}"
        self.execute(analysis("CREATE TEMP TABLE {name} AS {query}", name=word(name), query=query))
        return analysis(name)

    def reusable(self, query: Sql) -> Sql:
        """As `keep`, but a query that a server can run stays there, to be run at each use."""
        if query.portable and not self.session.runs_duckdb_sql:
            return portable("({query})", query=query)
        return self.keep(query)

    def keep_frame(self, frame: pl.DataFrame, query: Sql = _ALL_GIVEN) -> Sql:
        """Name rows that were worked out here, or what a query makes of them as `given`."""
        with self.given(frame):
            return self.keep(query)

    def keep_frames(self, frames: Iterable[pl.DataFrame], query: Sql = _ALL_GIVEN) -> Sql:
        """As `keep_frame`, for one or more. They may be made from another statement's rows."""
        from urlyard.support.spill_file import SpillFile

        # A session runs one statement at a time, so they wait on disk.
        waiting: SpillFile[None] = SpillFile()
        with closing(waiting):
            for frame in frames:
                waiting.put(None, frame)
            rest = waiting.take(None)
            kept = self.keep_frame(next(rest), query)
            for frame in rest:
                with self.given(frame):
                    self.execute(analysis("INSERT INTO {t} BY NAME {query}", t=kept, query=query))
        return kept

    def given(self, frame: pl.DataFrame) -> AbstractContextManager[None]:
        """Lets one statement read the rows as the table `given`."""
        given = Table("given", tuple(Column(name, ColumnType.TEXT) for name in frame.columns))
        return self.session_for(_ALL_GIVEN).stage(given, frame)

    def among(self, subject: Sql, values: Sequence[str] | Sequence[int]) -> Sql:
        """`subject IN values`, however many they are."""
        if len(values) <= _VALUES_SPELLED_OUT:
            return among(subject, values)
        import polars as pl

        listed = self.keep_frame(pl.DataFrame({"value": values}))
        return analysis("{subject} IN (FROM {listed})", subject=subject, listed=listed)

    def hosts_under(self, domains: Sequence[str]) -> Sql:
        """A query for the `id` of each host on or below any of very many domains."""
        import polars as pl

        query = analysis(
            """
            WITH split AS (SELECT id, string_split(rtrim(name, '.'), '.') AS labels FROM {host}),
            tails AS (SELECT id, labels, generate_subscripts(labels, 1) AS n FROM split)
            SELECT DISTINCT id FROM tails
            WHERE list_aggregate(labels[n:], 'string_agg', '.') IN (FROM {listed})
            """,
            listed=self.keep_frame(pl.DataFrame({"name": domains})),
        )
        return analysis("SELECT id FROM {hosts}", hosts=self.keep(query))

    @property
    def has_a_partial_copy(self) -> bool:
        return self._mirror is not None and self.needed_urls is not None

    def read_only_urls(self, test: Sql) -> None:
        """A hint, where nothing is filtered: no URL is read that fails this test of its parts."""
        self.session_for(analysis(""))
        if self._mirror:
            self._mirror.url_test = test

    def narrow(self, reversed_prefixes: Sequence[str]) -> None:
        self._is_narrowed = True
        self.session.narrow(reversed_prefixes)

    def widen(self) -> None:
        """Let later statements see the URLs that the question did not need."""
        if self.has_a_partial_copy or self._is_narrowed:
            self.definitions.forget()
        self._is_narrowed = False
        if self._mirror and self.has_a_partial_copy:
            self._mirror.forget()
        self.needed_urls = self.few_url_ids = None
        self.session.expect_few_urls(False)
        self.session.narrow([""])

    def twin(self) -> Self:
        """One that shares the sessions and the kept rows, and ends when this one does."""
        self.widen()
        self.session_for(analysis(""))
        return copy(self)

    def session_for(self, statement: Sql) -> Session:
        for define in self.definitions.missing(statement):
            self.execute(define(self))
        if statement.portable or self.session.runs_duckdb_sql:
            return self.session
        if self._mirror is None:
            self._mirror = Mirror(self.session, self.memory)
            held = self.enter_context(ExitStack())
            held.callback(self._mirror.connection.close)
            self.enter_context(self._mirror.stoppable(held))
            self.sessions.append(self._mirror)
        self._mirror.fetch(statement.reads, self.needed_urls)
        return self._mirror
