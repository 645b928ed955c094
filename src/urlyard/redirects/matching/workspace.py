"""A private database in which statements run over a batch of pages at a time."""

import tempfile
from contextlib import ExitStack
from pathlib import Path

from urlyard.store.backends.duckdb.session import DuckDBSession
from urlyard.store.schema import Column, ColumnType, Table
from urlyard.support.frames import frames_of, to_frame
from urlyard.support.private_database import private_database, quote
from urlyard.support.stream import Stream
from urlyard.support.temporary_paths import temporary_folder

# A byte of URL becomes a term, and a term meets dozens of others.
_WORK_PER_BYTE = 1000
# The tables take about this much. A file pays only once they alone outgrow the memory.
_TABLES_PER_BYTE = 30


class Workspace(DuckDBSession):
    def __init__(self, memory: int) -> None:
        super().__init__(private_database(memory), "The redirect map")
        self.batch_bytes = memory // _WORK_PER_BYTE
        self._memory = memory
        self._folders = ExitStack()
        # Joins are written with the side that is held in memory on the right.
        self.execute("SET disabled_optimizers = 'join_order,build_side_probe_side'")

    def discard(self) -> None:
        with self._folders:
            self.close()
            self.connection.close()

    def make_room(self, text_bytes: int) -> None:
        """Tables that will not fit go in a file, which batches reread far quicker than a spill."""
        if text_bytes * _TABLES_PER_BYTE > self._memory:
            folder = self._folders.enter_context(temporary_folder(Path(tempfile.gettempdir())))
            self.execute(f"""
                ATTACH {quote(str(folder / "work"))} AS disk
                    (TYPE duckdb, RECOVERY_MODE no_wal_writes);
                SET search_path = 'disk.main,memory.main';
                PRAGMA disable_checkpoint_on_shutdown
            """)

    def copy(self, table: str, stream: Stream) -> None:
        with self.stage(_staged(stream), to_frame([], stream.columns)):
            self.execute(f"CREATE TABLE {table} AS FROM staged")
        self.insert(table, stream)

    def insert(self, table: str, stream: Stream) -> None:
        for frame in frames_of(stream):
            with self.stage(_staged(stream), frame):
                self.execute(f"INSERT INTO {table} FROM staged")

    def fill(self, table: str, query: str, pages: str, prepare: str = "") -> None:
        """Make `table` of what `query` gives for each `batch` of `pages`, after `prepare`."""
        batches = self.rows(
            f"SELECT min(id), max(id) FROM {pages} GROUP BY batch_number ORDER BY 1"
        )
        for n, (first, last) in enumerate(batches or [(1, 0)]):
            into = f"INSERT INTO {table}" if n else f"CREATE OR REPLACE TABLE {table} AS"
            self.execute(f"""
                CREATE OR REPLACE MACRO in_batch(id) AS id BETWEEN {first} AND {last};
                CREATE OR REPLACE VIEW batch AS FROM {pages} WHERE in_batch(id);
                {prepare};
                {into} {query}
            """)

    def drop(self, *tables: str) -> None:
        self.execute(";".join(f"DROP TABLE {table}" for table in tables))


def _staged(stream: Stream) -> Table:
    return Table("staged", tuple(Column(name, ColumnType.TEXT) for name in stream.columns))
