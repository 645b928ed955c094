"""Temporary tables, macros and constants that are made only when a statement first names them."""

from collections.abc import Callable, Hashable
from typing import Generic, TypeVar

from urlyard.store.statement import Sql, sql

Runner = TypeVar("Runner")
_DEFINED = "defined"
"""In what a statement reads, this stands in the place of a table's name."""
_CONSTANTS: dict[str, Sql] = {}


def constant(name: str, query: Sql) -> Sql:
    """A query's one value. As a subquery, DuckDB would give each row a copy, however large."""
    _CONSTANTS[name] = sql(f"SET VARIABLE {name} = ({{query}})", query=query)
    return Sql((f"getvariable('{name}')",), frozenset({(_DEFINED, name)}), portable=False)


class Definitions(Generic[Runner]):
    def __init__(self) -> None:
        self._names: dict[Hashable, Sql] = {}
        self._makers: dict[str, Callable[[Runner], Sql]] = {}
        self._made: set[str] = set()

    def named(self, key: Hashable, make: Callable[[Runner, Sql], Sql]) -> Sql:
        """`make` is given the name, and gives the CREATE OR REPLACE statement. One for each key."""
        if key not in self._names:
            name = f"defined_{len(self._names)}"
            self._names[key] = Sql((name,), frozenset({(_DEFINED, name)}), portable=False)
            self._makers[name] = lambda runner: make(runner, Sql((name,), portable=False))
        return self._names[key]

    def missing(self, statement: Sql) -> list[Callable[[Runner], Sql]]:
        """What must be made before this can run. From now on it counts as made."""
        names = {name for table, name in statement.reads if table == _DEFINED} - self._made
        self._made |= names
        return [self._maker(name) for name in sorted(names)]

    def _maker(self, name: str) -> Callable[[Runner], Sql]:
        return self._makers.get(name) or (lambda _: _CONSTANTS[name])

    def forget(self) -> None:
        self._made.clear()
