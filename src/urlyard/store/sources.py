"""Finding sources, and removing what they held."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from fnmatch import fnmatchcase

from urlyard.errors import NoSourceError
from urlyard.store.backend import Session
from urlyard.store.schema import (
    ADDRESS,
    HOST,
    HOST_ADDRESS,
    HOST_LOOKUP,
    REVERSE_NAME,
    SIGHTING,
    TABLES,
    URL,
)
from urlyard.support.escape import escape

_NAMES_SHOWN = 8
OF_INPUTS = [table for table in TABLES if "input_id" in table.types]
HELD_BY = (
    (URL, "id", SIGHTING, "url_id"),
    (HOST, "id", URL, "host_id"),
    (HOST_LOOKUP, "host_id", HOST, "id"),
    (HOST_ADDRESS, "host_id", HOST, "id"),
    (ADDRESS, "id", HOST_ADDRESS, "address_id"),
    (REVERSE_NAME, "address_id", ADDRESS, "id"),
)
"""A table's row stays while its column's value is in the holder's column. In order of removal."""
# No index has the clients, so they are listed once. An address is short, as MySQL needs for that.
_FORGET_CHECKED_CLIENTS = """
    DELETE FROM urlyard_bot_check WHERE NOT EXISTS (
        SELECT 1 FROM (SELECT DISTINCT substr(client, 1, 100) AS client FROM record) seen
        WHERE seen.client = urlyard_bot_check.client)
"""


@dataclass(frozen=True)
class Removed:
    """What `drop` removed. The URLs and hosts are those that were left in no source."""

    urls: int
    hosts: int
    hits: int = 0
    sources: tuple[str, ...] = ()
    """The sources that the names stood for."""
    untimed: int = 0
    """With `until`, the hits that stay because they have no time."""
    views: tuple[str, ...] = ()


def source_ids(session: Session) -> dict[str, int]:
    return dict(session.rows("SELECT name, id FROM source ORDER BY id"))


def names_meant(typed: str, known: Collection[str]) -> list[str]:
    """The stored name itself if there is one. Otherwise `*` stands for any text."""
    # As typed, or as `sources` shows it.
    spellings = (escape(typed), typed)
    if exact := [each for each in spellings if each in known]:
        return exact[:1]
    patterns = [re.sub(r"[?\[]", r"[\g<0>]", each) for each in spellings if "*" in each]
    return [name for name in known if any(fnmatchcase(name, each) for each in patterns)]


def named_sources(session: Session, names: Collection[str]) -> dict[str, int]:
    """Each source that these names mean, once. Every name must mean one at least."""
    known = source_ids(session) if names else {}
    found: dict[str, int] = {}
    for name in names:
        if not (meant := names_meant(name, known)):
            shown = ", ".join(list(known)[:_NAMES_SHOWN]) or "none"
            more = "; `urlyard sources` lists all" if len(known) > _NAMES_SHOWN else ""
            raise NoSourceError(f"There is no source named {name!r}. The store has: {shown}{more}.")
        found |= {each: known[each] for each in meant}
    return found


def find_sources(session: Session, names: Collection[str]) -> list[int]:
    return list(named_sources(session, names).values())


def inputs_of(sources: Iterable[int]) -> str:
    """A subquery for the ids of these sources' inputs."""
    return f"SELECT id FROM input WHERE source_id IN ({', '.join(map(str, sources))})"


def empty_sources(session: Session, sources: Collection[int]) -> None:
    """Forget what was read into these sources. `remove_orphans` must follow."""
    session.begin_erasing()
    _delete_entries(session, f"input_id IN ({inputs_of(sources)})")
    forget_inputs(session, sources)


def empty_inputs(session: Session, inputs: Collection[int]) -> None:
    """Delete what these inputs gave, for a load to store anew. `remove_orphans` must follow."""
    of_inputs = f"input_id IN ({', '.join(map(str, inputs))})"
    _delete_entries(session, of_inputs)
    session.execute(f"DELETE FROM kept_column WHERE {of_inputs}")


def _delete_entries(session: Session, of_inputs: str) -> None:
    if session.watcher:
        session.watcher.deleting(of_inputs)
    for table in OF_INPUTS:
        if not table.is_small:
            session.delete(table, of_inputs)


def forget_inputs(session: Session, sources: Collection[int]) -> None:
    """Delete these sources' inputs, and what the small tables say of them."""
    for table in OF_INPUTS:
        if table.is_small:
            session.execute(f"DELETE FROM {table.name} WHERE input_id IN ({inputs_of(sources)})")
    session.execute(f"DELETE FROM input WHERE source_id IN ({', '.join(map(str, sources))})")


def remove_orphans(session: Session) -> tuple[int, int]:
    """Returns how many URLs and hosts went."""
    totals = "SELECT (SELECT count(*) FROM url), (SELECT count(*) FROM host)"
    urls, hosts = session.rows(totals)[0]
    for table, column, holder, link in HELD_BY:
        held = f"SELECT 1 FROM {holder.name} WHERE {holder.name}.{link} = {table.name}.{column}"
        session.delete(table, f"NOT EXISTS ({held})")
    if session.count("SELECT count(*) FROM urlyard_bot_check"):
        session.execute(_FORGET_CHECKED_CLIENTS)
    urls_left, hosts_left = session.rows(totals)[0]
    if session.watcher and urls_left < urls:
        session.watcher.deleted_urls()
    return urls - urls_left, hosts - hosts_left
