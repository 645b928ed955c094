"""Reading many small files as one batch, since each step in polars has a fixed cost.

A small file's reader orders its work when the file is opened. Files are opened some way ahead, so
when the first needs its result, the work of all of them is done at once.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import count
from typing import Generic, TypeVar
from weakref import WeakValueDictionary

from urlyard.readers.base import BLOCK_BYTES, Document

Item = TypeVar("Item")
Result = TypeVar("Result")

_MOST_AHEAD = 1000


class Orders(Generic[Item, Result]):
    def __init__(self, work: Callable[[Sequence[Item]], Sequence[Result]]) -> None:
        self._work = work
        # An order that is dropped is never worked on.
        self._waiting: WeakValueDictionary[int, Order[Item, Result]] = WeakValueDictionary()
        self._numbers = count()

    def place(self, item: Item) -> "Order[Item, Result]":
        order = self._waiting[next(self._numbers)] = Order(self, item)
        return order

    def fill_all(self) -> None:
        orders = list(self._waiting.values())
        for order, result in zip(orders, self._work([each.item for each in orders]), strict=True):
            order.filled = result
        self._waiting.clear()


class Order(Generic[Item, Result]):
    def __init__(self, orders: Orders[Item, Result], item: Item) -> None:
        self._orders, self.item = orders, item
        self.filled: Result | None = None

    def result(self) -> Result:
        if self.filled is None:
            self._orders.fill_all()
        assert self.filled is not None
        return self.filled


def opened_ahead(
    documents: Iterable[tuple[Item, Document]],
) -> Iterator[tuple[Item, Document]]:
    """In the same order. One that is held in memory waits until those after it are open."""
    waiting: list[tuple[Item, Document]] = []
    size = 0
    for label, document in documents:
        waiting.append((label, document))
        size += document.held_bytes
        if not document.held_bytes or size >= BLOCK_BYTES or len(waiting) >= _MOST_AHEAD:
            yield from waiting
            waiting, size = [], 0
    yield from waiting
