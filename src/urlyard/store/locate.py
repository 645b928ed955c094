"""From a --db value to its backend. Drivers are imported only when needed."""

import re

from urlyard.errors import UsageError
from urlyard.settings import Settings
from urlyard.store.backend import Backend

_SCHEME = re.compile(r"([A-Za-z][A-Za-z0-9+]+)://")


def locate(db: str, settings: Settings) -> Backend:
    found = _SCHEME.match(db)
    scheme = found[1].lower() if found else None
    if scheme or not db or db == ":memory:":
        raise UsageError(
            "That is no database that urlyard knows. Give --db a file path, "
            "mysql://, mariadb://, postgresql:// or parquet:DIR."
        )
    from urlyard.store.backends.duckdb_file import DuckDBFile

    return DuckDBFile(db, settings)
