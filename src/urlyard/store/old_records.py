"""Removing the records from before a time, with their hits, and keeping every total right.

The rows of `input` stay, with all that tells a later load which lines it has seen. So a file that
is loaded again brings nothing back.
"""

from collections import defaultdict
from collections.abc import Collection, Sequence
from datetime import datetime
from typing import NamedTuple

from urlyard.store.backend import Session
from urlyard.store.catalogue import slot_of
from urlyard.store.extents import Ending, extents_of
from urlyard.store.schema import RECORD, REJECT, SIGHTING, Column, ColumnType, Table
from urlyard.store.sources import inputs_of
from urlyard.store.statement import Sql, joined, sql

# Each gives two results, and PostgreSQL selects 1,664 at most.
_COLUMNS_AT_ONCE = 200
_URL_TOTALS = Table(
    "urlyard_url_totals",
    tuple(
        Column(name, ColumnType.BIGINT)
        for name in ("input_id", "url_id", "gone", "remaining", "first_line")
    ),
)
_SIGHTINGS_LEFT = Table("urlyard_sightings_left", SIGHTING.columns)


class _Split(NamedTuple):
    """An input that has old records. The lines are of the records that have a time."""

    input_id: int
    gone: int
    remaining: int
    first_old_line: int
    last_old_line: int
    first_newer_line: int | None
    last_newer_line: int | None


def remove_old_records(session: Session, sources: Collection[int], until: datetime) -> int:
    """Returns how many went. `remove_orphans` must follow."""
    old = sql("time < {until}", until=until)
    splits = _splits(session, sources, old)
    # A file of nothing but rejects has no time other than that of its load.
    query = """SELECT id FROM input
        WHERE id IN ({inputs}) AND accepted = 0 AND rejected > 0 AND loaded_at < {until}"""
    junk = session.rows(sql(query, inputs=Sql((inputs_of(sources),)), until=until))
    emptied = [*(each.input_id for each in splits if not each.remaining), *(n for (n,) in junk)]
    thinned = [each for each in splits if each.remaining]
    if not (changed := [*emptied, *(each.input_id for each in thinned)]):
        return 0

    session.begin_erasing()
    _close_old_last_lines(session, sources, splits)
    if emptied:
        _empty(session, emptied)
    if thinned:
        _thin_sightings(session, [each.input_id for each in thinned], old)
    for each in thinned:
        _thin(session, each, old)
    session.execute(sql("DELETE FROM urlyard_cutoff WHERE {chosen}", chosen=_of(changed)))
    note = "INSERT INTO urlyard_cutoff (input_id) SELECT id FROM input WHERE id IN ({ids})"
    session.execute(sql(note, ids=joined(", ", changed)))
    return sum(each.gone for each in splits)


def _splits(session: Session, sources: Collection[int], old: Sql) -> list[_Split]:
    query = """
        SELECT input_id,
               count(CASE WHEN {old} THEN 1 END), count(*) - count(CASE WHEN {old} THEN 1 END),
               min(CASE WHEN {old} THEN line END), max(CASE WHEN {old} THEN line END),
               min(CASE WHEN NOT {old} THEN line END), max(CASE WHEN NOT {old} THEN line END)
        FROM record WHERE input_id IN ({inputs})
        GROUP BY input_id HAVING count(CASE WHEN {old} THEN 1 END) > 0
    """
    rows = session.rows(sql(query, old=old, inputs=Sql((inputs_of(sources),))))
    return [_Split(*row) for row in rows]


def _close_old_last_lines(
    session: Session, sources: Collection[int], splits: Sequence[_Split]
) -> None:
    extents = extents_of(session, sources)
    for split in splits:
        extent = extents.get(split.input_id)
        if extent and extent.ending is Ending.OPEN and extent.last_line == split.last_old_line:
            update = "UPDATE urlyard_extent SET ending = {ending} WHERE input_id = {id}"
            session.execute(sql(update, ending=Ending.DROPPED.value, id=split.input_id))


def _empty(session: Session, inputs: Sequence[int]) -> None:
    _delete_sightings(session, inputs)
    session.delete(RECORD, _of(inputs))
    session.delete(REJECT, _of(inputs))
    for statement in (
        # The columns stay, or the next `drop` would find a source with no times.
        "UPDATE kept_column SET scale = 0, filled = 0, misfits = 0 WHERE input_id IN ({ids})",
        "UPDATE input SET accepted = 0, rejected = 0 WHERE id IN ({ids})",
    ):
        session.execute(sql(statement, ids=joined(", ", inputs)))


def _thin(session: Session, split: _Split, old: Sql) -> None:
    own = _of([split.input_id])
    _count_cells_again(session, split, old)
    session.delete(RECORD, sql("{own} AND {old}", own=own, old=old))
    session.delete(REJECT, sql("{own} AND ({old})", own=own, old=_old_rejects(split)))
    totals = """UPDATE input
        SET accepted = {split.remaining}, rejected = (SELECT count(*) FROM reject WHERE {own})
        WHERE id = {split.input_id}"""
    session.execute(sql(totals, split=split, own=own))


def _old_rejects(split: _Split) -> Sql:
    """A reject has no time. It goes if it lies beyond the newer records, on an old one's side."""
    if split.first_newer_line is None or split.last_newer_line is None:
        return sql("1 = 1")
    sides = [sql("1 = 0")]
    if split.first_old_line < split.first_newer_line:
        sides.append(sql("line < {split.first_newer_line}", split=split))
    if split.last_old_line > split.last_newer_line:
        sides.append(sql("line > {split.last_newer_line}", split=split))
    return joined(" OR ", sides)


def _count_cells_again(session: Session, split: _Split, old: Sql) -> None:
    """Take the old records' cells out of the counts in `kept_column`."""
    own = _of([split.input_id])
    query = "SELECT place, name, type, filled, misfits FROM kept_column WHERE {own} AND filled > 0"
    places, counts = [], []
    losses: dict[tuple[int, int], list[int]] = defaultdict(list)
    for place, name, cell_type, filled, misfits in session.rows(sql(query, own=own)):
        if filled == split.gone + split.remaining and not misfits:
            losses[split.gone, 0].append(place)
            continue
        fitting = slot_of(name, cell_type) or session.json_member("cells", name)
        unfit = f"count({session.json_member('misfits', name)})" if misfits else "0"
        places.append(place)
        counts.append(Sql((f"count({fitting}), {unfit}",)))
    for start in range(0, len(places), _COLUMNS_AT_ONCE):
        some = slice(start, start + _COLUMNS_AT_ONCE)
        query = "SELECT {counts} FROM record WHERE {own} AND {old}"
        found = session.rows(sql(query, counts=joined(", ", counts[some]), own=own, old=old))[0]
        for place, fits, misfits in zip(places[some], found[::2], found[1::2], strict=True):
            losses[fits + misfits, misfits].append(place)
    update = """UPDATE kept_column SET filled = filled - {cells}, misfits = misfits - {misfits}
        WHERE {own} AND place IN ({places})"""
    for (cells, misfits), alike in losses.items():
        session.execute(
            sql(update, cells=cells, misfits=misfits, own=own, places=joined(", ", alike))
        )


_TOTALS = """
    SELECT input_id, url_id, count(*) - count(newer_line), count(newer_line), min(newer_line)
    FROM (SELECT input_id, url_id, CASE WHEN {old} THEN NULL ELSE line END AS newer_line
          FROM record WHERE {inputs}) r
    GROUP BY input_id, url_id HAVING count(newer_line) > 0
"""
_BESIDE_TOTALS = """
    urlyard_url_totals t JOIN sighting s ON s.input_id = t.input_id AND s.url_id = t.url_id
"""
_IS_PLAIN = "(t.gone = 0 OR s.hits = t.gone + t.remaining)"
_LINE = "CASE WHEN s.line < t.first_line THEN t.first_line ELSE s.line END"
_PLAIN_SIGHTINGS = f"""
    SELECT s.input_id, s.url_id, s.spelling, s.hits - t.gone, {_LINE}
    FROM {_BESIDE_TOTALS} WHERE {_IS_PLAIN}
"""
# A record does not say how its URL was spelled. Each spelling whose first line has gone loses
# that hit for certain, and the other losses fall on the earliest spellings.
_SHARED_SIGHTINGS = f"""
    SELECT * FROM (
        SELECT input_id, url_id, spelling,
               hits - greatest(0, least(sure, gone - (sum(sure) OVER so_far - sure)))
                    - greatest(0, least(hits - sure, gone - sum(sure) OVER whole
                                                   - (sum(hits - sure) OVER so_far - hits + sure)))
               AS hits,
               new_line
        FROM (SELECT s.input_id, s.url_id, s.spelling, s.hits, s.line, t.gone, {_LINE} AS new_line,
                     CASE WHEN s.line < t.first_line THEN 1 ELSE 0 END AS sure
              FROM {_BESIDE_TOTALS} WHERE NOT {_IS_PLAIN}) spellings
        WINDOW whole AS (PARTITION BY input_id, url_id),
               so_far AS (PARTITION BY input_id, url_id ORDER BY line, coalesce(spelling, '')
                          ROWS UNBOUNDED PRECEDING)
    ) counted WHERE hits > 0
"""


def _thin_sightings(session: Session, inputs: Sequence[int], old: Sql) -> None:
    """They are written anew, since the databases have no UPDATE with a join in common."""
    with session.temporary_table(_SIGHTINGS_LEFT):
        with session.temporary_table(_URL_TOTALS):
            session.insert_from(_URL_TOTALS, sql(_TOTALS, old=old, inputs=_of(inputs)))
            session.insert_from(_SIGHTINGS_LEFT, _PLAIN_SIGHTINGS)
            session.insert_from(_SIGHTINGS_LEFT, _SHARED_SIGHTINGS)
        _delete_sightings(session, inputs)
        # The order of a load, in which ids compress well and blocks can be skipped.
        left = f"SELECT {SIGHTING.column_list} FROM {_SIGHTINGS_LEFT.name} ORDER BY input_id, line"
        session.insert_from(SIGHTING, left)


def _delete_sightings(session: Session, inputs: Sequence[int]) -> None:
    chosen = f"input_id IN ({', '.join(map(str, inputs))})"
    if session.watcher:
        session.watcher.deleting(chosen)
    session.delete(SIGHTING, chosen)


def _of(inputs: Sequence[int]) -> Sql:
    return sql("input_id IN ({ids})", ids=joined(", ", inputs))
