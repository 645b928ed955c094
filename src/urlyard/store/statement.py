"""Statements that keep their values apart from their text, and know what they read.

They are put together from parts and never read back, so no value can be taken for SQL.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from string import Formatter
from typing import NamedTuple

_FORMATTER = Formatter()


class _Bound(NamedTuple):
    value: str | datetime


@dataclass(frozen=True)
class Sql:
    pieces: tuple[str | _Bound, ...]
    reads: frozenset[tuple[str, str]] = frozenset()
    """Tables and their columns, for an engine that must fetch them first."""
    portable: bool = True
    """Whether every database can run it. The rest is DuckDB's SQL."""


Statement = Sql | str
"""A plain string holds no values."""


def sql(template: str, /, **parts: object) -> Sql:
    """Fill each `{name}`: an `Sql` stays SQL, and anything else is a value."""
    filled = []
    for text, name, _, _ in _FORMATTER.parse(template):
        filled.append(Sql((text,)))
        if name:
            filled.append(_FORMATTER.get_field(name, (), parts)[0])
    return joined("", filled)


def joined(separator: str, parts: Iterable[object]) -> Sql:
    """Like `str.join`, for parts as `sql` takes them."""
    each = [_as_sql(part) for part in parts]
    return Sql(
        tuple(piece for part in each for piece in (separator, *part.pieces))[1:],
        frozenset().union(*(part.reads for part in each)),
        all(part.portable for part in each),
    )


def chained(*parts: Statement) -> Sql:
    """One after another. Here a plain string is SQL too."""
    return joined(" ", (Sql((each,)) if isinstance(each, str) else each for each in parts))


def render(statement: Statement, bind: Callable[[str | datetime], str]) -> str:
    """The text, with whatever `bind` gives in the place of each value."""
    if isinstance(statement, str):
        return statement
    return "".join(each if isinstance(each, str) else bind(each.value) for each in statement.pieces)


def numbered(statement: Statement, mark: str) -> tuple[str, dict[str, str | datetime]]:
    """The text with named parameters, which start with `mark`, and their values."""
    names: dict[str | datetime, str] = {}
    text = render(statement, lambda value: mark + names.setdefault(value, f"p{len(names)}"))
    return text, {name: value for value, name in names.items()}


def _as_sql(part: object) -> Sql:
    match part:
        case Sql():
            return part
        case str() | datetime():
            return Sql((_Bound(part),))
        case None:
            return Sql(("NULL",))
        # Digits are the same in every dialect, and LIMIT takes nothing else on some.
        case int() | Decimal():
            digits = f"{part:f}" if isinstance(part, Decimal) else str(part)
            return Sql((f"({digits})" if part < 0 else digits,))
    raise TypeError(f"{part!r} is no value for a statement.")
