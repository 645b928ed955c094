"""On the executors: finding hosts and URLs in the few stored files that may hold them."""

from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from urlyard.load.urls.merge import filled_in, find_hosts, no_ids
from urlyard.spark.scope import WORK_MEMORY
from urlyard.store.backends.duckdb.session import DuckDBSession
from urlyard.store.backends.parquet.manifest import Part
from urlyard.store.backends.parquet.session import scan
from urlyard.store.schema import HOST, URL, Table
from urlyard.support.private_database import private_database, quote


@dataclass(frozen=True)
class StoredFiles:
    label: str
    parts: Mapping[Table, Mapping[Path, Part]]
    last_url_id: int

    def host_ids(self, hosts: pl.DataFrame) -> pl.Series:
        """Null for each that is not stored."""
        with self._around(HOST, hosts["reversed_name"].to_frame()) as session:
            return filled_in(
                no_ids(hosts.height), find_hosts(session, hosts["name"]) if session else ()
            )

    def url_ids(self, urls: pl.DataFrame) -> pl.Series:
        # Of a host that fills many files, the paths tell which to read.
        with self._around(URL, urls["reversed_name", "path"]) as session:
            sought = urls.with_row_index("n")
            found = session.find_urls(sought, self.last_url_id) if session else ()
            return filled_in(no_ids(urls.height), found)

    @contextmanager
    def _around(self, table: Table, texts: pl.DataFrame) -> Iterator[DuckDBSession | None]:
        """Where the table has only rows within the span of these texts. None if it has none."""
        spans = {each.name: (str(each.min()), str(each.max())) for each in texts}
        low, high = spans["reversed_name"]
        parts = self.parts[table].items()
        if not (paths := [path for path, part in parts if low <= part.last and part.first <= high]):
            yield None
            return
        within = (f"{name} BETWEEN {quote(a)} AND {quote(b)}" for name, (a, b) in spans.items())
        with closing(private_database(WORK_MEMORY)) as connection:
            session = DuckDBSession(connection, self.label)
            rows = f"FROM {scan(paths)} WHERE {' AND '.join(within)}"
            session.execute(f"CREATE VIEW {table.name} AS {rows}")
            yield session
