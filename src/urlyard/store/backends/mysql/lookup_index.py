"""The index by which a URL's records are found.

Given an index on `record.url_id` itself, the planner fetches all records URL by URL, and thrashes
its cache. So the index is on a copy of that column, and only a statement that names it can use it.
"""

from contextlib import suppress

from urlyard.errors import RightsError
from urlyard.store.backend import Session
from urlyard.store.schema import RECORD

COLUMN = "indexed_url_id"
DEFINITION = f"{COLUMN} BIGINT AS (url_id)"


def exists(session: Session) -> bool:
    return bool(session.rows(f"SHOW INDEX FROM record WHERE Column_name = '{COLUMN}'"))


def add(session: Session) -> None:
    """To an older store. Virtual, and in two steps, or the server would copy the table."""
    with suppress(RightsError):
        if not session.rows(f"SHOW COLUMNS FROM record WHERE Field = '{COLUMN}'"):
            session.execute(f"ALTER TABLE record ADD {DEFINITION} VIRTUAL INVISIBLE")
        if not exists(session):
            session.execute(f"ALTER TABLE record ADD INDEX ({COLUMN})")


def records(session: Session) -> str:
    """A query for the rows of `record`, whose `url_id` has the index."""
    columns = RECORD.column_list.replace("url_id", f"{COLUMN} AS url_id")
    return f"SELECT {columns} FROM {session.qualified(RECORD.name)}"
