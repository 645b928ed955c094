"""DuckDB sessions over a Parquet store's files."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

import duckdb

from urlyard.errors import StoreError
from urlyard.store.backends.duckdb.session import DuckDBSession
from urlyard.store.backends.parquet.manifest import Manifest, Part, in_files, parts_under
from urlyard.store.schema import TABLES, URL, VIEWS, Table, tables_in_view
from urlyard.support.private_database import quote


def scan(paths: Iterable[Path], options: str = "") -> str:
    files = ", ".join(quote(re.sub(r"[*?\[]", r"[\g<0>]", str(path))) for path in paths)
    return f"read_parquet([{files}], hive_partitioning = false{options})"


class ParquetSession(DuckDBSession):
    def __init__(
        self, connection: duckdb.DuckDBPyConnection, label: str, folder: Path, manifest: Manifest
    ) -> None:
        super().__init__(connection, label)
        self.folder = folder
        self.manifest = {table.name: [*manifest.get(table.name, ())] for table in TABLES}
        self._stored = [table for table in TABLES if self.manifest[table.name]]
        self._scan_options: dict[Table | None, str] = {}

    def path_of(self, part: Part) -> Path:
        return self.folder / part.path

    def _scan(self, parts: Iterable[Part], table: Table | None = None) -> str:
        return scan(map(self.path_of, parts), self._scan_options.get(table, ""))

    def _show(self, table: Table, parts: list[Part], rest: str = "") -> None:
        view = f"CREATE OR REPLACE VIEW {table.name} AS SELECT {table.column_list}"
        try:
            self.execute(f"{view} FROM {self._scan(parts, table)} {rest}")
        except StoreError as error:
            if not isinstance(error.__cause__, duckdb.BinderException):
                raise
            # Files never change, so the oldest lack any column that was added since.
            columns = ", ".join(
                f"'{each.name}': {{name: '{each.name}', type: '{self.cast_types[each.kind]}', "
                "default_value: NULL}"
                for each in in_files(table).columns
            )
            self._scan_options[table] = f", schema = map {{{columns}}}"
            self.execute(f"{view} FROM {self._scan(parts, table)} {rest}")

    def _create_views(self) -> None:
        names = {table.name for table in self._stored}
        self.create_tables((), [name for name in VIEWS if tables_in_view(name) <= names])


class ParquetReader(ParquetSession):
    def open_tables(self) -> None:
        for table in self._stored:
            self._show(table, self.manifest[table.name])
        self._create_views()

    def narrow(self, reversed_prefixes: Sequence[str]) -> None:
        parts = self.manifest[URL.name]
        # A range lets DuckDB skip row groups too. Names are ASCII, so DEL is above them all.
        low, high = min(reversed_prefixes, default=""), max(reversed_prefixes, default="")
        widest = min((each for each in reversed_prefixes if high.startswith(each)), default="")
        between = f"WHERE reversed_name BETWEEN {quote(low)} AND {quote(widest + chr(127))}"
        self._show(URL, parts_under(parts, reversed_prefixes) or parts[:1], between)
