"""A kept column, as SQL over a record `r`."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import date
from itertools import groupby

from urlyard.errors import UsageError
from urlyard.query.sql.local_times import time_text
from urlyard.query.sql.templates import analysis, portable
from urlyard.store.catalogue import AS_WRITTEN, COMMON_TYPES, CellType, KeptColumn
from urlyard.store.statement import Sql, joined
from urlyard.support.stream import ValueType, ZonedTime

_DIGITS_IN_A_DECIMAL = 38
_WHOLE_DIGITS = 18
_COLUMNS_READ_TOGETHER = 50
_GROUPS_TRIED = 30
_COMPARED_AS: dict[CellType, CellType] = {"date": "time", "boolean": "text"}
_SHOWN_AS: dict[CellType, type] = {"date": date, "boolean": bool}


@dataclass(frozen=True)
class Cell:
    name: str
    kind: CellType
    """How it is compared: as a number, a time or text."""
    stored: Sql
    """NULL where the cell is empty, or does not fit the column's type."""
    is_json: bool = False
    """Whether `stored` is text from the record's `cells`."""
    scale: int = 0
    misfit: Sql | None = None
    """The text of a cell that does not fit, if the column has any."""
    source_ids: tuple[int, ...] = ()
    times: ZonedTime = ZonedTime()  # noqa: RUF009
    needed_flag: str = ""
    part: str = ""
    """For `COLUMN.PART`, the part's name."""
    shown_as: ValueType | None = None
    """`date` for times that are whole days, and `bool` for text that is `true` or `false`."""
    is_inexact: bool = False
    """Whether its numbers span more digits than a decimal has, and so are worked with as floats."""

    @classmethod
    def of(cls, columns: Sequence[KeptColumn], times: ZonedTime) -> Cell:
        """For sources' columns of one name, which agree on their type where they are filled."""
        first = next((each for each in columns if each.filled), columns[0])
        in_json = analysis("json_extract_string({r.cells}, {key})", key=f"/{first.name}")
        misfit = analysis("json_extract_string({r.misfits}, {key})", key=f"/{first.name}")
        stored = portable(f"{{r.{first.slot}}}") if first.slot else in_json
        if is_widened := first.type == "text" and any(each.is_widened for each in columns):
            stored = _from_any_place(first, stored, misfit)
        needs = frozenset().union(*(each.needs for each in columns))
        scale = 0 if first.slot else max("floats" in needs, *(each.scale for each in columns))
        digits = _WHOLE_DIGITS + ("long_integers" in needs) + scale
        return cls(
            first.name,
            _COMPARED_AS.get(first.type, first.type),
            stored,
            is_json=not (first.slot or is_widened),
            scale=int(scale),
            shown_as=_SHOWN_AS.get(first.type),
            is_inexact="vast_floats" in needs or digits > _DIGITS_IN_A_DECIMAL,
            misfit=misfit if any(each.misfits for each in columns) else None,
            source_ids=tuple(each.source_id for each in columns),
            times=times,
            needed_flag=max(each.needed_flag for each in columns),
        )

    @property
    def type(self) -> CellType:
        """As `columns` names it."""
        return next((name for name, each in _SHOWN_AS.items() if each is self.shown_as), self.kind)

    def require_settled(self) -> None:
        """Stop before numbers or dates are treated as if they were words."""
        if self.kind == "text" and self.needed_flag:
            raise UsageError(
                f"{self.name} was kept as text, since its cells can be read two ways, so they "
                f"cannot be ordered or added up. Load the file again with {self.needed_flag}."
            )

    @property
    def value(self) -> Sql:
        """Numbers are exact, so that a sum does not depend on the order of its terms."""
        if not self.is_json or self.kind == "text":
            return self.stored
        number = f"DECIMAL(38, {self.scale})" if self.scale else "BIGINT"
        number = "DOUBLE" if self.is_inexact else number
        # An unselected source may have text under this name.
        cast = f"TRY_CAST({{text}} AS {number if self.kind == 'number' else 'TIMESTAMP'})"
        return analysis(cast, text=self.stored)

    @property
    def value_type(self) -> ValueType:
        if self.shown_as:
            return self.shown_as
        if self.kind == "number":
            return float if self.scale else int
        return self.times if self.kind == "time" else str

    def finished(self, value: Sql) -> Sql:
        """An exact value as one of `value_type`. Through text, a decimal is rounded only once."""
        if self.shown_as:
            cast = "DATE" if self.shown_as is date else "BOOLEAN"
            return analysis(f"TRY_CAST({{value}} AS {cast})", value=value)
        is_decimal = self.value_type is float
        return analysis("({value})::VARCHAR::DOUBLE", value=value) if is_decimal else value

    @property
    def shown(self) -> Sql:
        """A column that has misfits is shown as text, so that none is lost."""
        return self.text if self.misfit else self.finished(self.value)

    @property
    def shown_type(self) -> ValueType:
        return str if self.misfit else self.value_type

    @property
    def text(self) -> Sql:
        """Any cell, as it is printed."""
        text = self.stored
        if self.kind == "time" and not self.shown_as:
            text = time_text(self.value, self.times)
        elif self.kind == "number" and not self.is_json:
            text = analysis("({number})::VARCHAR", number=self.stored)
        return portable("coalesce({a}, {b})", a=text, b=self.misfit) if self.misfit else text


def _from_any_place(column: KeptColumn, stored: Sql, misfit: Sql) -> Sql:
    """The text of a column whose files stored it under different types."""
    written = analysis("json_extract_string({r.cells}, {key})", key=f"/{column.name}{AS_WRITTEN}")
    places = [written, stored, misfit]
    if COMMON_TYPES.get(column.name, "text") != "text":
        places.append(analysis(f"{{r.{column.name}}}::VARCHAR"))
    return analysis("coalesce({places})", places=joined(", ", places))


def alike_sources(columns: Iterable[KeptColumn]) -> list[dict[str, list[KeptColumn]]]:
    """Whole sources' columns by name, in a few groups that one statement each can read.

    Within a group a name is stored in one way. `columns` are in order of source.
    """
    groups: list[dict[str, list[KeptColumn]]] = []
    for _, of_source in groupby(columns, key=lambda column: column.source_id):
        own = list(of_source)
        group = next((each for each in groups[-_GROUPS_TRIED:] if _can_join(each, own)), {})
        if not group:
            groups.append(group)
        for column in own:
            group.setdefault(column.name, []).append(column)
    return groups


def _can_join(group: dict[str, list[KeptColumn]], columns: list[KeptColumn]) -> bool:
    def storage(column: KeptColumn) -> tuple[object, ...]:
        return column.type, column.is_widened, bool(column.misfits)

    known = [(each, group[each.name][0]) for each in columns if each.name in group]
    added = len(columns) - len(known)
    has_room = not added or len(group) + added <= _COLUMNS_READ_TOGETHER
    return has_room and all(storage(one) == storage(other) for one, other in known)


def read_together(cells: Sequence[Cell], records: Sql) -> tuple[list[Cell], Sql]:
    """The same cells, over records whose JSON is parsed once and not once for each column."""
    keys = list(dict.fromkeys(cell.name for cell in cells if cell.is_json))
    if len(keys) < 2:
        return list(cells), records
    parsed = analysis(
        "(SELECT r.*, json_extract_string({r.cells}, [{keys}]) AS texts FROM {records} r)",
        keys=joined(", ", (f"/{key}" for key in keys)),
        records=records,
    )
    places = {key: analysis("r.texts[{n}]", n=n) for n, key in enumerate(keys, start=1)}
    return [replace(c, stored=places[c.name]) if c.is_json else c for c in cells], parsed
