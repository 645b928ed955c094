"""The columns that sources have kept beside their URLs, and how a header becomes a name."""

import json
import re
import unicodedata
from collections.abc import Collection
from functools import lru_cache
from typing import Literal, NamedTuple

from urlyard.store.backend import Session

CellType = Literal["number", "time", "date", "boolean", "text"]

COMMON_TYPES: dict[str, CellType] = {
    "time": "time",
    "status": "number",
    "bytes": "number",
    **dict.fromkeys(("method", "client", "user", "referrer", "agent", "mime"), "text"),
}
"""With one of these names and its type, a column has a slot of its own in `record`."""

BUILT_IN_NAMES = frozenset(
    re.findall(
        r"\w+",
        """id url scheme userinfo host port path query fragment idn_flag idn_name suffix domain
        site ext depth hits sources source file line first_seen last_seen target pattern dir surt
        urls hosts ip network ptr dns asn""",
    )
)
"""The names that no column may take. The list is closed: a stored column may have any other name,
so a newer built-in value yields to it."""

AS_WRITTEN = " as written"
"""Ends the key in `cells` for a value's own spelling, which shows if its column becomes text."""

_LONGEST_NAME = 200
_NEEDS = frozenset(("floats", "long_integers", "vast_floats"))


class KeptColumn(NamedTuple):
    source_id: int
    name: str
    header: str
    type: CellType
    scale: int
    """The most digits after the point."""
    filled: int
    """The cells that are not empty, misfits included."""
    misfits: int
    needed_flag: str = ""
    """The option that would settle how to read cells that are text only for the lack of it."""
    needs: frozenset[str] = frozenset()
    """What its numbers need: `floats`, `long_integers` or `vast_floats`."""
    is_widened: bool = False
    """Whether it is text, some of which is stored as misfits or under another type."""

    @property
    def slot(self) -> str | None:
        """Its column in `record`. None means that it is in `cells`."""
        return slot_of(self.name, self.type)


def slot_of(name: str, cell_type: CellType) -> str | None:
    if COMMON_TYPES.get(name) != cell_type:
        return None
    return "user_name" if name == "user" else name


def widest(types: Collection[CellType]) -> CellType:
    """The type that holds the cells of all of these."""
    distinct = set(types)
    if distinct == {"date", "time"}:
        return "time"
    return distinct.pop() if len(distinct) == 1 else "text"


def column_name(header: str | int) -> str:
    """A position stands for a missing header. Empty if the header has no letter or digit."""
    if isinstance(header, int):
        return f"column_{header}"
    lowered = unicodedata.normalize("NFC", header[: 10 * _LONGEST_NAME].replace("İ", "i").lower())
    # Marks are parts of letters in many scripts, and `\w` would leave them out.
    spaced = "".join(each if unicodedata.category(each)[0] in "LMN" else " " for each in lowered)
    return "_".join(spaced.split())[:_LONGEST_NAME].rstrip("_")


def kept_columns(session: Session) -> list[KeptColumn]:
    """One for each source and name, in source and then column order."""
    columns: dict[tuple[int, str], list[KeptColumn]] = {}
    for row in session.rows(
        """
        SELECT i.source_id, k.name, k.header, k.type, k.scale, k.filled, k.misfits, k.options
        FROM kept_column k JOIN input i ON i.id = k.input_id
        ORDER BY i.source_id, k.input_id, k.place
        """
    ):
        flag, needs = _read_options(row[-1])
        column = KeptColumn(*row[:-1])._replace(needed_flag=flag, needs=needs)
        columns.setdefault(row[:2], []).append(column)
    return list(map(_together, columns.values()))


@lru_cache
def _read_options(options: str) -> tuple[str, frozenset[str]]:
    return needed_flag(options), _NEEDS.intersection(json.loads(options))


@lru_cache
def needed_flag(options: str) -> str:
    unsettled = {name for name, value in json.loads(options).items() if value is None}
    flags = {"mark": "--decimal", "day_first": "--time-format"}
    return next((flag for name, flag in flags.items() if name in unsettled), "")


def _together(inputs: list[KeptColumn]) -> KeptColumn:
    """Nothing here depends on the inputs' order, except the header."""
    if len(inputs) == 1 and not inputs[0].misfits:
        return inputs[0]
    filled = [each for each in inputs if each.filled] or inputs[:1]
    # Marks such as `n/a` say nothing of a column's type.
    telling = [each for each in filled if each.filled > each.misfits] or filled
    cell_type = widest([each.type for each in telling])
    is_widened = cell_type == "text" and any(e.misfits or e.type != "text" for e in filled)
    return inputs[0]._replace(
        type=cell_type,
        scale=max(each.scale for each in inputs),
        filled=sum(each.filled for each in inputs),
        misfits=0 if is_widened else sum(each.misfits for each in inputs),
        needed_flag=max(each.needed_flag for each in inputs),
        needs=frozenset().union(*(each.needs for each in inputs)),
        is_widened=is_widened,
    )
