"""Stopping a load whose file may repeat a stored one, where neither bytes nor lines can tell."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence

from urlyard.errors import InputError
from urlyard.load.files.input import Input
from urlyard.load.files.parts import Part, State
from urlyard.store.backend import Session
from urlyard.store.statement import joined, sql

CHECKSUM_PREFIX = "rows-"
"""Earlier releases gave a file that Spark cut up such a digest, which is no SHA-256."""

_CUT_UP_WITH_THE_SAME_TOTALS = """
    SELECT later.id, earlier.id, later.name, earlier.name
    FROM input later JOIN input earlier USING (source_id, accepted, rejected)
    WHERE later.id >= {first_new} AND later.digest IS NOT NULL AND later.accepted > 0
      AND earlier.digest LIKE {checksum}
"""
_URLS_WITH_OTHER_HITS = """
    SELECT count(*) FROM (
        SELECT url_id FROM sighting WHERE input_id IN ({one}, {other}) GROUP BY url_id
        HAVING sum(CASE WHEN input_id = {one} THEN hits ELSE -hits END) <> 0
    ) differing
"""
_COLUMNS_OF_NUMBERS = """
    SELECT i.id, i.name, i.digest, i.source_id, k.name, k.type
    FROM input i JOIN kept_column k ON k.input_id = i.id
    WHERE k.filled > k.misfits AND i.source_id IN (SELECT source_id FROM input WHERE id IN ({ids}))
    ORDER BY i.id, k.place
"""
_UNTIMED_URLS_BY_FIRST_HOLDER = """
    SELECT input_id, holder, count(*) FROM (
        SELECT input_id, min(input_id) OVER (PARTITION BY url_id) AS holder FROM (
            SELECT DISTINCT input_id, url_id FROM record
            WHERE input_id IN ({ids}) AND record.time IS NULL
        ) urls
    ) held GROUP BY input_id, holder
"""


def refuse_repeats(
    session: Session,
    files: Sequence[Input],
    parts: Sequence[Part],
    is_log: Callable[[int], bool],
    *,
    has_records: bool,
) -> None:
    """Call it once the load's sightings and records are written."""
    new = {each.input_id: each.file for each in parts if each.state is State.NEW}
    if not any(files[index].digest for index in new.values()):
        return
    alike = sql(_CUT_UP_WITH_THE_SAME_TOTALS, first_new=min(new), checksum=f"{CHECKSUM_PREFIX}%")
    for later, earlier, name, earlier_name in session.rows(alike):
        if not session.count(sql(_URLS_WITH_OTHER_HITS, one=later, other=earlier)):
            raise InputError(
                f"{name} holds the same URLs as {earlier_name}, which is in its source already, so "
                "nothing was stored. Leave it out, or give --replace, --add or another --source."
            )
    tables = {
        number: files[index]
        for number, index in new.items()
        if files[index].digest and not (is_log(index) or files[index].continues)
    }
    if has_records and tables:
        _refuse_tables_exported_again(session, tables, min(new))


def _refuse_tables_exported_again(
    session: Session, tables: dict[int, Input], first_new: int
) -> None:
    names, digests, with_numbers = {}, {}, set()
    inputs_with: dict[tuple[int, str], list[int]] = defaultdict(list)
    query = sql(_COLUMNS_OF_NUMBERS, ids=joined(", ", tables))
    for number, name, digest, source, column, cell_type in session.rows(query):
        names[number], digests[number] = name, digest
        inputs_with[source, column].append(number)
        if cell_type == "number" and number in tables:
            with_numbers.add((source, column))
    # Columns that are in the same inputs need only one look.
    groups = {
        tuple(ids): key[1] for key, ids in reversed(inputs_with.items()) if key in with_numbers
    }
    for ids, column in groups.items():
        if len({digests[number] for number in ids}) == 1:
            continue
        urls: dict[int, Counter[int]] = defaultdict(Counter)
        query = sql(_UNTIMED_URLS_BY_FIRST_HOLDER, ids=joined(", ", ids))
        for number, holder, count in session.rows(query):
            urls[number][holder] = count
        for table in sorted(tables.keys() & urls.keys()):
            # Another column or sheet of the same bytes is no newer export.
            others = [each for each in urls[table] if digests[each] != digests[table]]
            if 2 * sum(urls[table][each] for each in others) > urls[table].total():
                remedy = (
                    "If it is a newer export, give --replace to keep only it."
                    if max(others) < first_new
                    else "If one is a newer export, load only that, with --replace."
                )
                raise InputError(
                    f"Most URLs in {names[table]} already have a value for {column} in the source "
                    f"{tables[table].source!r}, from {names[max(others)]}, and neither has a time. "
                    f"Nothing was stored. {remedy} If it is about another period, give --add to "
                    "keep both."
                )
