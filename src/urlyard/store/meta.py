"""The store's facts about itself: versions, suffix rules and id counters."""

from __future__ import annotations

from typing import TYPE_CHECKING

from urlyard.store.backend import Session
from urlyard.store.schema import ADDRESS, HOST, INPUT, SOURCE, URL, Table
from urlyard.store.statement import sql

if TYPE_CHECKING:
    from urlyard.parse.suffixes import SuffixRules

NUMBERED_TABLES = (SOURCE, INPUT, HOST, URL, ADDRESS)


def get(session: Session, name: str) -> str | None:
    rows = session.rows(sql("SELECT value FROM urlyard_meta WHERE name = {name}", name=name))
    return str(rows[0][0]) if rows else None


def put(session: Session, name: str, value: object) -> None:
    session.execute(sql("DELETE FROM urlyard_meta WHERE name = {name}", name=name))
    insert = "INSERT INTO urlyard_meta (name, value) VALUES ({name}, {value})"
    session.execute(sql(insert, name=name, value=str(value)))


def last_id(session: Session, table: Table) -> int:
    """The highest id ever given, which outlives its row so that ids are never reused."""
    return int(get(session, f"last_{table.name}_id") or 0)


def take_ids(session: Session, table: Table, count: int) -> range:
    last = last_id(session, table)
    if count:
        put(session, f"last_{table.name}_id", last + count)
    return range(last + 1, last + count + 1)


def suffix_rules(session: Session) -> SuffixRules:
    from urlyard.parse.suffixes import SuffixRules

    return SuffixRules.stored(get(session, "suffix_rules") or "", get(session, "suffix_date") or "")


def put_suffix_rules(session: Session, rules: SuffixRules) -> None:
    put(session, "suffix_rules", rules.text)
    put(session, "suffix_date", rules.date)
