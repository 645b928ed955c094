"""Which format a store has, and the climb from there to the current one."""

from collections.abc import Sequence

from urlyard.errors import RightsError, StoreError
from urlyard.store import meta
from urlyard.store.backend import Plans, Session
from urlyard.store.migrations import format_1, format_2, format_3
from urlyard.store.migrations.step import Step
from urlyard.store.schema import META, VIEWS, Column, Table, tables_in_view

STEPS = (format_1.STEP, format_2.STEP, format_3.STEP)
NO_STORE = 0
"""The format of a database that has climbed no step."""


def stored_format(session: Session) -> int:
    """Raises if the store is newer than this program."""
    if not session.has_table(META.name):
        return NO_STORE
    found = meta.get(session, "format_version") or str(NO_STORE)
    if not found.isdecimal() or int(found) > len(STEPS):
        raise StoreError(
            f"{session.label} has format version {found}, and this urlyard reads up to "
            f"{len(STEPS)}. It was left untouched. Upgrade urlyard."
        )
    return int(found)


def steps_above(format_number: int) -> Sequence[Step]:
    return STEPS[format_number:]


def missing_names(session: Session) -> list[str]:
    """The store's tables and views that are gone, or hidden from this user."""
    expected = _names(STEPS[: stored_format(session)])
    return sorted(set(expected) - session.table_names())


def climb(session: Session, format_number: int) -> None:
    """Make the store current, inside the transaction of the change that follows.

    On MySQL each piece of DDL commits. So all of it comes first, only adds what the older format
    ignores, and can be done again. The rows and the format's number then move in one transaction.
    """
    if steps := steps_above(format_number):
        create_missing(session, format_number)
        for step in steps if format_number != NO_STORE else ():
            for table in step.first_rows:
                session.insert_from(table, step.query_for(session, table))
        mark_as_current(session)


def create_missing(session: Session, format_number: int) -> None:
    steps, present = steps_above(format_number), session.table_names()
    _require_free_names(session, steps, present)
    tables = [table for step in steps for table in step.tables if table.name not in present]
    views = [name for step in steps for name in step.views if name not in present]
    columns = _missing_columns(session, steps, present)
    plans = Plans(new_tables=tables, new_views=views, widens={table for table, _ in columns})
    _require_rights(session, format_number, plans)

    session.create_tables(tables, ())
    for table, column in columns:
        session.add_column(table, column)
    session.create_tables((), views)
    session.add_missing_indexes()
    if format_number == NO_STORE:
        session.begin_new_store()


def mark_as_current(session: Session) -> None:
    for step in STEPS:
        for statement in step.clearing_up:
            session.execute(statement)
    meta.put(session, "format_version", len(STEPS))


def first_columns(table: Table, steps: Sequence[Step]) -> list[str]:
    """Those that the table had before these steps."""
    added = {name for step in steps for name in step.columns.get(table, ())}
    return [name for name in table.types if name not in added]


def _names(steps: Sequence[Step]) -> list[str]:
    return [name for step in steps for name in (*(t.name for t in step.tables), *step.views)]


def _require_free_names(session: Session, steps: Sequence[Step], present: set[str]) -> None:
    taken = present.intersection(_names(steps))
    if META.name in present:
        taken -= _left_by_a_killed_climb(session, steps, present)
    if taken:
        raise StoreError(
            f"{session.label} has a table named {min(taken)!r} that urlyard did not make, and "
            "urlyard needs that name. Nothing was changed. Rename that table, or give urlyard "
            "a database of its own (`urlyard copy` moves a store)."
        )


def _left_by_a_killed_climb(session: Session, steps: Sequence[Step], present: set[str]) -> set[str]:
    """Empty tables with our columns, and the views that are made once their tables are there."""
    tables = {
        table.name
        for step in steps
        for table in step.tables
        if table.name in present
        and set(first_columns(table, steps)) <= _column_names(session, table)
        and not session.rows(f"SELECT 1 FROM {table.name} LIMIT 1")
    }
    return tables | {name for name in VIEWS if tables_in_view(name) <= present}


def _missing_columns(
    session: Session, steps: Sequence[Step], present: set[str]
) -> list[tuple[Table, Column]]:
    # A table that is made now gets all its columns at once.
    widened = dict.fromkeys(t for step in steps for t in step.columns if t.name in present)
    found = {table: _column_names(session, table) for table in widened}
    return [(t, column) for t in widened for column in t.columns if column.name not in found[t]]


def _column_names(session: Session, table: Table) -> set[str]:
    nothing = session.stream(f"SELECT * FROM {table.name} LIMIT 0")
    list(nothing.rows())
    return set(nothing.columns)


def _require_rights(session: Session, format_number: int, plans: Plans) -> None:
    if grants := session.missing_grants(plans):
        purpose = (
            f"upgrade {session.label} to format {len(STEPS)}, which its first change does"
            if format_number != NO_STORE
            else f"create a store in {session.label}"
        )
        raise RightsError(f"This user lacks a right to {purpose}. Nothing was changed.", grants)
