"""From a --db value to its backend. Drivers are imported only when needed."""

import re

from urlyard.errors import UsageError
from urlyard.settings import Settings
from urlyard.store.backend import Backend

_SCHEME = re.compile(r"([A-Za-z][A-Za-z0-9+]+)://")


def locate(db: str, settings: Settings) -> Backend:
    if db.startswith("parquet:"):
        from urlyard.store.backends.parquet import ParquetStore

        return ParquetStore(db.removeprefix("parquet:"), settings)
    found = _SCHEME.match(db)
    scheme = found[1].lower() if found else None
    if scheme in ("mysql", "mariadb"):
        from urlyard.store.backends.mysql import MySQL

        return MySQL(db, settings)
    if scheme in ("postgresql", "postgres"):
        from urlyard.store.backends.postgresql import PostgreSQL

        return PostgreSQL(db, settings)
    # A server's address with a slash missing would become a file, named with its password.
    if scheme or db in ("", ":memory:") or re.match(r"(?i)(mysql|mariadb|postgres(ql)?):", db):
        raise UsageError(
            "That is no database that urlyard knows. Give --db a file path, "
            "mysql://, mariadb://, postgresql:// or parquet:DIR."
        )
    from urlyard.store.backends.duckdb_file import DuckDBFile

    return DuckDBFile(db, settings)
