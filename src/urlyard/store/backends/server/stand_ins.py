"""Queries that stand in for tables, for a user who may create nothing, not even for a moment."""

import re
from collections.abc import Mapping

_QUERY_START = re.compile(r"\s*(?:(?P<with>WITH(?:\s+RECURSIVE)?)\s|(?=SELECT\b|\())", re.I)


def is_a_query(statement: str) -> bool:
    return bool(_QUERY_START.match(statement))


def with_stand_ins(statement: str, stand_ins: Mapping[str, str]) -> str:
    """Puts those that one of our own queries names in its WITH clause, where they hide tables."""
    named = [name for name in stand_ins if re.search(rf"\b{name}\b", statement)]
    start = _QUERY_START.match(statement)
    if not named or not start:
        return statement
    definitions = ", ".join(f"{name} AS ({stand_ins[name]})" for name in named)
    rest = statement[start.end() :]
    if start["with"]:
        return f"{start['with']} {definitions}, {rest}"
    return f"WITH {definitions} {rest}"
