"""Changing a Parquet store, whose files never change.

A small table is copied into SQL, and written afresh at the commit. Any other is a view of its files
and of the rows that were appended and are still held in memory. It gains whole files, and a
deletion puts new files in the place of those that it touches.
"""

from collections.abc import Collection, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import duckdb
import polars as pl

from urlyard.store.backends.parquet.files import ROWS_A_FILE, as_stored, by_host, write_parts
from urlyard.store.backends.parquet.manifest import Manifest, Part, in_files
from urlyard.store.backends.parquet.session import ParquetSession
from urlyard.store.schema import HOST, TABLES, URL, VIEWS, Column, ColumnType, Table
from urlyard.store.statement import Statement, chained
from urlyard.support.frames import to_frame
from urlyard.support.private_database import ArrowStream
from urlyard.support.stream import Columns

# Many small changes would otherwise leave a table in thousands of files.
MOST_SMALL_FILES = 8
_SMALL_ROWS = 50_000
_SMALL_BYTES = 2_000_000
_WRITING_THREADS = 2
_SOUGHT_HOST = Table("host_of_urls", (Column("id", ColumnType.BIGINT),))
_HOST_NAMES: Columns = {"id": int, "name": str, "reversed_name": str}


class ParquetWriter(ParquetSession):
    abandoned = False
    """Set it to end the session with nothing changed."""

    def __init__(
        self,
        connection: duckdb.DuckDBPyConnection,
        label: str,
        folder: Path,
        manifest: Manifest,
        uncommitted: Path,
        run_bytes: int,
    ) -> None:
        """New files wait in `uncommitted`. Rows are held until they come to `run_bytes`."""
        super().__init__(connection, label, folder, manifest)
        self.uncommitted, self._run_bytes = uncommitted, run_bytes
        self._held: dict[Table, pl.DataFrame] = {}
        self._outdated: set[Table] = set()
        """The tables whose views must be made again before the next statement."""
        self.create_tables(self._stored, ())
        for table in (each for each in self._stored if each.is_small):
            if parts := self.filled_parts(table):
                self.execute(f"INSERT INTO {table.name} BY NAME FROM {self._scan(parts)}")
        self._create_views()

    def path_of(self, part: Part) -> Path:
        is_new = Path(part.path).name.startswith(f"{self.uncommitted.name}-")
        return (self.uncommitted if is_new else self.folder) / part.path

    def filled_parts(self, table: Table) -> list[Part]:
        return [part for part in self.manifest[table.name] if part.rows]

    def add_parts(self, table: Table, parts: Sequence[Part]) -> None:
        """Files from `write_parts`."""
        self.manifest[table.name] += parts
        self._outdated.add(table)

    def create_tables(
        self, tables: Collection[Table] = TABLES, views: Collection[str] = VIEWS
    ) -> None:
        self._outdated.update(table for table in tables if not table.is_small)
        super().create_tables([table for table in tables if table.is_small], views)

    def append(self, table: Table, frame: pl.DataFrame) -> None:
        if table.is_small:
            super().append(table, frame)
        elif frame.height:
            is_full = sum(rows.estimated_size() for rows in self._held.values()) > self._run_bytes
            # A URL's file names its host, and hosts may be appended after their URLs.
            if is_full and not (table is HOST and URL in self._held):
                self._write_held(TABLES)
            rows = as_stored(table, frame)
            self._held[table] = self._held[table].vstack(rows) if table in self._held else rows
            self._outdated.add(table)

    def insert_from(self, table: Table, query: Statement) -> None:
        if table.is_small or table not in TABLES:
            super().insert_from(table, query)
            return
        self.execute(chained("CREATE OR REPLACE TEMP TABLE inserted_row AS", query))
        # Appending may run statements, which would end a result that is still being read.
        for start in range(0, self.count("SELECT count(*) FROM inserted_row"), ROWS_A_FILE):
            some = f"FROM inserted_row LIMIT {ROWS_A_FILE} OFFSET {start}"
            self.append(table, self._frame(some, table.types))
        self.execute("DROP TABLE inserted_row")

    def delete(self, table: Table, condition: Statement) -> None:
        if table.is_small:
            super().delete(table, condition)
            return
        self._write_held([table])
        if not (parts := self.filled_parts(table)):
            return
        finding = f"""CREATE OR REPLACE TEMP TABLE deleted_row AS
            SELECT file_index AS file, file_row_number AS number
            FROM {self._scan(parts, table)} AS {table.name} WHERE"""
        self.execute(chained(finding, condition))
        for number, count in self.rows("SELECT file, count(*) FROM deleted_row GROUP BY 1"):
            gone = f"SELECT number FROM deleted_row WHERE file = {number}"
            stays = "false" if count == parts[number].rows else f"file_row_number NOT IN ({gone})"
            self._rewrite(table, [parts[number]], stays)
        self.execute("DROP TABLE deleted_row")

    def write_tables(self) -> None:
        """Completes `manifest`."""
        self._write_held(TABLES)
        for table in TABLES:
            if table.is_small:
                self._write_small(table)
            elif len(small := self._small_parts(table)) > MOST_SMALL_FILES:
                self._rewrite(table, small)
            self.manifest[table.name] = self.filled_parts(table) or self.manifest[table.name]
        for table in (each for each in TABLES if not self.manifest[each.name]):
            nothing = to_frame([], in_files(table).types)
            self.manifest[table.name] = write_parts(self.uncommitted, table, nothing)

    @contextmanager
    def _next_statement(self) -> Iterator[None]:
        outdated, self._outdated = self._outdated, set()
        for table in outdated:
            self._show_with_held(table)
        with super()._next_statement():
            yield

    def _show_with_held(self, table: Table) -> None:
        held = self._held.get(table, as_stored(table, to_frame([], table.types)))
        with super()._next_statement():
            self.connection.register(f"held_{table.name}", ArrowStream(held))
        rows = f"FROM held_{table.name}"
        if parts := self.filled_parts(table):
            self._show(table, parts, f"UNION ALL {rows}")
        else:
            self.execute(f"CREATE OR REPLACE VIEW {table.name} AS {rows}")

    def _write_held(self, tables: Collection[Table]) -> None:
        # The URLs last, so that the others are being written while they are sorted.
        held = sorted((each for each in tables if each in self._held), key=lambda t: t is URL)
        with ThreadPoolExecutor(_WRITING_THREADS) as pool:
            writing = {}
            for table in held:
                rows = self._with_hosts(self._held[URL]) if table is URL else self._held[table]
                writing[table] = pool.submit(write_parts, self.uncommitted, table, rows)
        for table, parts in writing.items():
            self.add_parts(table, parts.result())
            del self._held[table]

    def _with_hosts(self, urls: pl.DataFrame) -> pl.DataFrame:
        """As a file has them. Sorting hosts, then numbers, is quicker than sorting by text."""
        if self.filled_parts(HOST) or HOST not in self._held:
            with self.stage(_SOUGHT_HOST, urls.select(id=pl.col("host_id").unique())):
                query = "SELECT id, name, reversed_name FROM host SEMI JOIN host_of_urls USING (id)"
                hosts = by_host(self._frame(query, _HOST_NAMES))
        else:
            hosts = by_host(self._held[HOST].select(list(_HOST_NAMES)))
        number = pl.int_range(pl.len(), dtype=pl.UInt64)
        place = pl.col("host_id").replace_strict(hosts["id"], hosts.select(number).to_series())
        keys = urls.select((place * 2**32 + number).sort()).to_series()
        names = hosts.select("reversed_name", host="name")
        return urls.rechunk()[keys % 2**32].hstack(names[keys // 2**32])

    def _write_small(self, table: Table) -> None:
        rows = self._frame(f"SELECT {table.column_list} FROM {table.name}", table.types)
        if rows.height or self.filled_parts(table):
            self.manifest[table.name] = write_parts(self.uncommitted, table, rows)

    def _small_parts(self, table: Table) -> list[Part]:
        few_rows = (part for part in self.filled_parts(table) if part.rows < _SMALL_ROWS)
        return [part for part in few_rows if self.path_of(part).stat().st_size < _SMALL_BYTES]

    def _rewrite(self, table: Table, parts: Sequence[Part], stays: str = "true") -> None:
        filed = in_files(table)
        query = f"SELECT {filed.column_list} FROM {self._scan(parts, table)} WHERE {stays}"
        rows = self._frame(query, filed.types)
        self.manifest[table.name] = [
            each for each in self.manifest[table.name] if each not in parts
        ]
        self.add_parts(table, write_parts(self.uncommitted, table, rows) if rows.height else [])

    def _frame(self, query: Statement, columns: Columns) -> pl.DataFrame:
        return pl.concat([to_frame([], columns), *self.frames(query, columns)])
