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
    changed_count = last_id = 0
    while frames := _hosts_after(session, last_id):
        last_id = frames[-1]["id"][-1]
        for old in frames:
            new = describe_hosts(old["name"], rules).with_columns(old["id"])
            differs = (pl.col(name).ne_missing(old[name]) for name in ("suffix", "domain", "site"))
            changed = new.filter(pl.any_horizontal(differs))
            if changed.height:
                with session.stage(_CHANGED, changed):
                    session.delete(HOST, "id IN (SELECT id FROM changed_host)")
                session.append(HOST, changed)
                changed_count += changed.height
    return changed_count


def _hosts_after(session: Session, last_id: int) -> list[pl.DataFrame]:
    """A page, and not a span of ids, since a load on Spark leaves vast gaps in them."""
    page = f"WHERE id > {last_id} ORDER BY id LIMIT {_HOSTS_AT_ONCE}"
    frames = session.frames(f"SELECT {HOST.column_list} FROM host {page}", HOST.types)
    return [each for each in frames if each.height]
