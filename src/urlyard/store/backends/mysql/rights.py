"""Finding out which rights a user lacks, without using any.

The server checks rights when it prepares a statement, whether they come from a role, a pattern
of databases or a grant on one table. So this asks it wherever it can.
"""

from collections.abc import Iterator

from urlyard.errors import RightsError, StoreError
from urlyard.store.backend import Plans, Session
from urlyard.store.statement import Statement, sql

_CHANGES = {
    "INSERT": "INSERT INTO {} VALUES ()",
    "UPDATE": "UPDATE {} SET x = 1",
    "DELETE": "DELETE FROM {}",
    "CREATE TEMPORARY TABLES": "CREATE TEMPORARY TABLE {} (x INT)",
}
_OWN_TRIGGER_GRANTS = r"""
    SELECT 1 FROM information_schema.user_privileges WHERE {own}
    UNION ALL SELECT 1 FROM information_schema.schema_privileges
    WHERE {own} AND database() LIKE table_schema ESCAPE '\'
"""


def missing_grants(session: Session, plans: Plans) -> list[str]:
    lacking: list[str] = []
    for right, trial in _trials(plans):
        if right not in lacking and is_denied(session, trial):
            lacking.append(right)
    if not lacking:
        return []
    database, account = session.rows("SELECT database(), current_user()")[0]
    user, _, host = account.rpartition("@")
    return [f"GRANT {', '.join(lacking)} ON `{database}`.* TO '{user}'@'{host}'"]


def sees_triggers(session: Session) -> bool:
    """They are hidden without a right that no statement can try. One from a role is missed."""
    own = "privilege_type = 'TRIGGER' AND replace(grantee, '''', '') = current_user()"
    return bool(session.rows(_OWN_TRIGGER_GRANTS.format(own=own)))


def _trials(plans: Plans) -> Iterator[tuple[str, Statement]]:
    for name in plans.reads:
        yield "SELECT", _prepared(f"SELECT * FROM {name}")
    for right, statement in _CHANGES.items():
        for table in plans.changes:
            yield right, _prepared(statement.format(table.name))
    for table in plans.new_tables:
        yield "CREATE", _prepared(f"CREATE TABLE {table.name} (x INT)")
    for name in plans.new_views:
        yield "CREATE VIEW", _prepared(f"CREATE VIEW {name} AS SELECT 1")
    for table in plans.widens:
        # This right is checked only when the statement runs. An empty one changes nothing.
        yield "ALTER", f"ALTER TABLE {table.name}"


def _prepared(statement: str) -> Statement:
    return sql("PREPARE trial FROM {statement}", statement=statement)


def is_denied(session: Session, trial: Statement) -> bool:
    try:
        session.execute(trial)
    except StoreError as error:
        # A table that is not there yet is an error too, but a later one.
        return isinstance(error, RightsError)
    return False
