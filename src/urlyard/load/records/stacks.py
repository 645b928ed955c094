"""Working on many short columns as one long one, since each step in polars has a fixed cost."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import TypeVar

Column = TypeVar("Column")

_MOST_CELLS = 100_000
_LONG_COLUMN = 20_000


def stacks(
    columns: Iterable[Column], kind_of: Callable[[Column], Hashable], height: int
) -> Iterator[list[Column]]:
    """Groups of columns of one kind, to be laid end to end."""
    by_kind = defaultdict(list)
    for column in columns:
        by_kind[kind_of(column)].append(column)
    count = _MOST_CELLS // max(1, height) if height < _LONG_COLUMN else 1
    for alike in by_kind.values():
        for start in range(0, len(alike), count):
            yield alike[start : start + count]
