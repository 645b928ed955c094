"""Replacing a store's suffix rules."""

import polars as pl

from urlyard.parse.hosts import describe_hosts
from urlyard.parse.suffixes import SuffixRules
from urlyard.store import meta
from urlyard.store.backend import Session
from urlyard.store.schema import HOST, Column, ColumnType, Table
from urlyard.support.forks import require_polars

_HOSTS_AT_ONCE = 500_000
_CHANGED = Table("changed_host", (Column("id", ColumnType.BIGINT),), key=("id",))


def update_suffixes(session: Session, rules: SuffixRules) -> int:
    """Store the rules and recompute every host. Returns how many hosts changed."""
    require_polars()
    meta.put_suffix_rules(session, rules)
    changed_count = 0
    for start in range(0, meta.last_id(session, HOST) + 1, _HOSTS_AT_ONCE):
        span = f"id BETWEEN {start} AND {start + _HOSTS_AT_ONCE - 1}"
        query = f"SELECT {HOST.column_list} FROM host WHERE {span}"
        for old in list(session.frames(query, HOST.types)):
            new = describe_hosts(old["name"], rules).with_columns(old["id"])
            differs = (pl.col(name).ne_missing(old[name]) for name in ("suffix", "domain", "site"))
            changed = new.filter(pl.any_horizontal(differs))
            if changed.height:
                with session.stage(_CHANGED, changed):
                    session.delete(HOST, "id IN (SELECT id FROM changed_host)")
                session.append(HOST, changed)
                changed_count += changed.height
    return changed_count
