"""A private DuckDB copy of the columns that a question reads from a server."""

from collections import defaultdict
from collections.abc import Iterable

from urlyard.query.sql.templates import NOTHING, WHOLE_URLS, portable, word
from urlyard.store.backend import Session
from urlyard.store.backends.duckdb.session import DuckDBSession
from urlyard.store.schema import HOST, TABLES, URL, VIEWS, Table
from urlyard.store.statement import Sql
from urlyard.support.private_database import private_database


class Mirror(DuckDBSession):
    def __init__(self, server: Session, memory: int) -> None:
        super().__init__(private_database(memory), "The working copy")
        self._server = server
        self.url_test: Sql | None = None
        """Of a row `u` of `url`. It spares only that table, so it costs the server no join."""
        self._copied: dict[str, set[str]] = defaultdict(set)

    def fetch(self, reads: Iterable[tuple[str, str]], needed_urls: Sql | None) -> None:
        """Copy what is missing, leaving out what belongs to a row `u` that is not needed."""
        wanted = {*reads}
        if WHOLE_URLS in wanted:
            wanted |= {(table.name, name) for table in (URL, HOST) for name in table.types}
        # Beside these the rest is little, and a later statement mostly asks for it.
        if wanted & {(URL.name, "path"), (URL.name, "query")}:
            wanted |= {(URL.name, name) for name in URL.types}
        for table in TABLES:
            names = {name for name in table.types if (table.name, name) in wanted}
            if not names <= self._copied[table.name]:
                self._copied[table.name] |= names
                self._copy(table, needed_urls)
        if WHOLE_URLS in wanted:
            self.execute(f"CREATE VIEW IF NOT EXISTS urls AS {VIEWS['urls']}")

    def forget(self) -> None:
        """Copy each table anew when it is next read."""
        self._copied.clear()

    def _copy(self, table: Table, needed_urls: Sql | None) -> None:
        from concurrent.futures import ThreadPoolExecutor

        from urlyard.support.frames import to_frame

        # Other columns are absent, so that reading one that was not declared is an error.
        columns = tuple(each for each in table.columns if each.name in self._copied[table.name])
        part = Table(table.name, columns)
        with self.stage(Table("heading", columns), to_frame([], part.types)):
            self.execute(f"CREATE OR REPLACE TABLE {table.name} AS FROM heading")
        rows = _needed_rows(table, needed_urls)
        if table is URL and self.url_test:
            rows = portable("url u WHERE {test}", test=self.url_test)
        query = portable("SELECT {names} FROM {rows}", names=word(part.column_list), rows=rows)
        # In another thread, since a server stops sending while nobody reads.
        with ThreadPoolExecutor(1) as writer:
            written = writer.submit(lambda: None)
            for frame in self._server.frames(query, part.types):
                written.result()
                written = writer.submit(self.append, part, frame)
            written.result()


def _needed_rows(table: Table, needed_urls: Sql | None) -> Sql:
    rows = "{table}"
    if needed_urls and table is URL:
        rows = "urls u WHERE {needed}"
    elif needed_urls and table is HOST:
        rows = "host WHERE id IN (SELECT u.host_id FROM urls u WHERE {needed})"
    elif needed_urls and "url_id" in table.types:
        rows = "{table} WHERE url_id IN (SELECT u.id FROM urls u WHERE {needed})"
    return portable(rows, table=word(table.name), needed=needed_urls or NOTHING)
