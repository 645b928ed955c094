"""What a database must provide.

Every method raises urlyard's errors, never a driver's.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Protocol

from urlyard.errors import NoStoreError
from urlyard.store.schema import TABLES, VIEWS, Column, ColumnType, Table
from urlyard.store.statement import Statement, chained
from urlyard.support.settings import Settings
from urlyard.support.stream import Columns, Row, Stream

if TYPE_CHECKING:
    import polars as pl

_EVERY_NAME = (*(table.name for table in TABLES), *VIEWS)


class Plans(NamedTuple):
    """What a session is going to do, as far as rights are concerned."""

    reads: Collection[str] = _EVERY_NAME
    changes: Collection[Table] = TABLES
    new_tables: Collection[Table] = ()
    new_views: Collection[str] = ()
    widens: Collection[Table] = ()
    """The tables that get a column."""


class Watcher(Protocol):
    """Is told what a change does to URLs and sightings, so as to keep counts of them."""

    def found(self, urls: pl.DataFrame) -> None:
        """The `id` and `host_id` of stored URLs that were looked up."""

    def appended(self, table: Table, rows: pl.DataFrame) -> None: ...

    def deleting(self, sightings: str) -> None:
        """The sightings that meet this condition are about to go."""

    def deleted_urls(self) -> None: ...


class Session(ABC):
    """One transaction, which sees one state of the store. It runs one statement at a time."""

    label: str
    watcher: Watcher | None = None
    is_erasing = False
    """Whether rows are being removed whose text must be left in no file."""

    # What this database can do.
    runs_duckdb_sql = False
    """Whether any statement can run here. Otherwise only the portable ones can."""
    scans_to_find_urls = False
    """Whether `find_urls` has no index, so that each call costs as much as the store is large."""
    groups_slowly = False
    """Whether copying a table's rows to the mirror is quicker than making many groups of them."""
    keeps_host_counts = False
    """Whether `host_count` is filled. That needs `add_up`, and calls to the watcher."""
    digest_as_hex: str | None = None
    """Where `url` is keyed by a digest of the whole URL: an expression for that column."""

    # How it spells what databases spell differently.
    cast_types: Mapping[ColumnType, str]
    json_member_template: str

    @abstractmethod
    def stream(self, statement: Statement, columns: Columns | None = None) -> Stream:
        """Run a query, whose rows are fetched as they are read. `columns` names and types them."""

    @abstractmethod
    def frames(self, statement: Statement, columns: Columns) -> Iterator[pl.DataFrame]:
        """Run a query, and give its rows as frames of bounded size."""

    @abstractmethod
    def user_query(self, sql: str) -> Stream:
        """Run one statement exactly as a user wrote it, refusing any that could write."""

    @abstractmethod
    def execute(self, statement: Statement) -> None: ...

    @abstractmethod
    def interrupt(self) -> None:
        """Stop the running statement. Called from another thread."""

    def stoppable(self, held: ExitStack) -> AbstractContextManager[None]:
        """A block of reading that Ctrl-C and `interrupt` end at once, however slow a statement is.

        `held` closes this session. If that must wait for the statement, it is done later.
        """
        return nullcontext()

    @abstractmethod
    def table_names(self) -> set[str]:
        """The tables and views that are there, ours or not."""

    def has_table(self, name: str) -> bool:
        return name in self.table_names()

    @abstractmethod
    def create_tables(
        self, tables: Collection[Table] = TABLES, views: Collection[str] = VIEWS
    ) -> None: ...

    @abstractmethod
    def add_column(self, table: Table, column: Column) -> None: ...

    def add_missing_indexes(self) -> None:  # noqa: B027
        """In an upgrade: give the older tables those that new ones get, if this user may."""

    def begin_new_store(self) -> None:  # noqa: B027
        """The tables are made and empty. Rows will be appended to them, and `is_small` ones may
        be changed by statements."""

    def missing_grants(self, plans: Plans) -> list[str]:
        """The GRANT statements that an administrator must run before this user can do that."""
        return []

    @abstractmethod
    def stand_in(self, name: str, query: str) -> None:
        """Read this query wherever our own statements name that table. It needs no right."""

    @abstractmethod
    def qualified(self, name: str) -> str:
        """A name for a stored table that no stand-in hides."""

    @abstractmethod
    def append(self, table: Table, frame: pl.DataFrame) -> None:
        """Bulk-copy finished rows. Rows for `url` come with the whole URL in a `url` column."""

    def insert_from(self, table: Table, query: Statement) -> None:
        """Add a query's rows. Like `delete`, it works on tables that SQL cannot change too."""
        self.execute(chained(f"INSERT INTO {table.name} ({table.column_list})", query))

    def delete(self, table: Table, condition: Statement) -> None:
        """The only way to delete from a table that is not `is_small`."""
        self.execute(chained(f"DELETE FROM {table.name} WHERE", condition))

    @abstractmethod
    def stage(self, table: Table, frame: pl.DataFrame) -> AbstractContextManager[None]:
        """Hold rows in a temporary table, which a statement may name only once."""

    def temporary_table(self, table: Table) -> AbstractContextManager[None]:
        """An empty one, for statements to fill. Each may name it only once."""
        raise NotImplementedError

    def begin_erasing(self) -> None:
        """Call before removing what a user wants gone, in a session from `write_erasing`."""
        self.is_erasing = True

    @abstractmethod
    def find_urls(self, urls: pl.DataFrame, last_id: int) -> Iterator[pl.DataFrame]:
        """`n` and `id` of those stored up to `last_id`. `urls` has `n`, `url` and the parts."""

    def ids_by_index(self, urls: Collection[tuple[str, str]]) -> list[int] | None:
        """Of those among a few pairs of a host and a whole URL. None where that takes a scan."""
        return None

    def add_up(self, table: Table, query: str) -> None:
        """Insert rows of numbers, adding each to the stored row with its key if there is one."""
        raise NotImplementedError

    def cast(self, expression: str, kind: ColumnType) -> str:
        return f"CAST({expression} AS {self.cast_types[kind]})"

    def json_member(self, expression: str, name: str) -> str:
        """SQL for a member of a JSON object, as text."""
        return self.json_member_template.format(json=expression, name=name)

    def narrow(self, reversed_prefixes: Sequence[str]) -> None:  # noqa: B027
        """A hint: only URLs whose `reversed_name` has one of these prefixes will be read."""

    def expect_few_urls(self, are_few: bool) -> None:  # noqa: B027
        """A hint: the records that are read will be those of a few URLs, named by id."""

    def rows(self, statement: Statement) -> list[Row]:
        """All the rows of a small result."""
        return list(self.stream(statement).rows())

    def count(self, statement: Statement) -> int:
        return int(self.rows(statement)[0][0] or 0)


class Backend(ABC):
    label: str
    """Names the database in messages. Holds no password."""
    settings: Settings

    # What this database can do.
    shared_folder: Path | None = None
    """Where it is kept as Parquet files, which Spark's workers can read and write."""
    functions_dialect: str | None = None
    """Where it has stored functions: which script of `maintenance` defines them."""

    def discard(self) -> None:  # noqa: B027
        """Free a store that lives only in this process. Any other stays as it is."""

    def _no_store(self) -> NoStoreError:
        return NoStoreError(
            f"There is no store at {self.label}. Load some URLs first, or check --db."
        )

    @abstractmethod
    def read(self) -> AbstractContextManager[Session]:
        """A read-only transaction."""

    @abstractmethod
    def write(self, *, create: bool) -> AbstractContextManager[Session]:
        """A transaction under the store's one writer lock, committed unless the block raises."""

    def write_erasing(self, *, create: bool) -> AbstractContextManager[Session]:
        """Like `write`, for a change that may `begin_erasing`."""
        return self.write(create=create)
