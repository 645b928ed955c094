"""Work on batches in other threads, while the next are read and the last are used."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import TypeVar

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

_THREADS = 2


def map_ahead(work: Callable[[Item], Outcome], items: Iterable[Item]) -> Iterator[Outcome]:
    """Like `map`. The first is done at once and needs no thread, since it is often the only one."""
    rest = iter(items)
    yield from map(work, islice(rest, 1))
    if not (second := [*islice(rest, 1)]):
        return
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(_THREADS) as pool:
        working = deque([pool.submit(work, second.pop())])
        for item in rest:
            working.append(pool.submit(work, item))
            if len(working) == _THREADS:
                yield working.popleft().result()
        while working:
            yield working.popleft().result()
