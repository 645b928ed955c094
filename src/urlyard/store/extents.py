"""How far each input was read, by which a longer file is known to continue it."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from enum import StrEnum

from urlyard.store.backend import Session
from urlyard.store.schema import EXTENT
from urlyard.store.sources import inputs_of
from urlyard.store.statement import joined, sql


class Ending(StrEnum):
    """What became of the file's last line."""

    WHOLE = "whole"
    OPEN = "open"
    """It was stored, but had no line end. A longer file may show that it was cut short."""
    DROPPED = "dropped"
    """It was open, and its record was dropped. So it is not wanted whole either."""
    LEFT = "left"
    """It was still being written, and is not stored."""


@dataclass(frozen=True)
class Extent:
    length: int
    """Of the unpacked file."""
    anchor: str
    """A digest of its start, which tells a longer file early that it may continue this one."""
    last_line: int
    skipped: int
    """What the reader skipped in the whole file. Such lines come without their numbers."""
    continues: int | None
    """The input that holds the lines before this one's."""
    ending: Ending


def extents_of(session: Session, sources: Collection[int]) -> dict[int, Extent]:
    """By input id."""
    query = f"""
        SELECT {EXTENT.column_list} FROM urlyard_extent
        WHERE input_id IN (SELECT id FROM input WHERE source_id IN ({{sources}}))
    """
    rows = session.rows(sql(query, sources=joined(", ", sources))) if sources else []
    return {
        input_id: Extent(length, anchor, last, skipped, continues, Ending(ending))
        for input_id, length, anchor, last, skipped, continues, ending in rows
    }


def traced_lines(session: Session, sources: Collection[int]) -> dict[int, list[range]]:
    """By the id of a log's input, the lines of its file that it holds."""
    query = f"""
        SELECT input_id, first_line, last_line FROM urlyard_trace
        WHERE input_id IN ({inputs_of(sources)}) ORDER BY input_id, first_line
    """
    found: dict[int, list[range]] = {}
    for input_id, first, last in session.rows(query) if sources else ():
        found.setdefault(input_id, []).append(range(first, last + 1))
    return found


def put_extents(session: Session, extents: Mapping[int, Extent]) -> None:
    from urlyard.support.frames import to_frame

    rows = [
        (
            number,
            each.length,
            each.anchor,
            each.last_line,
            each.skipped,
            each.continues,
            each.ending.value,
        )
        for number, each in extents.items()
    ]
    session.append(EXTENT, to_frame(rows, EXTENT.types))


def replace_extent(session: Session, input_id: int, extent: Extent) -> None:
    session.execute(sql("DELETE FROM urlyard_extent WHERE input_id = {id}", id=input_id))
    put_extents(session, {input_id: extent})
