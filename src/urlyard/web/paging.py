"""One page of a longer list, with links to its neighbours."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import islice
from typing import Any

from urlyard.web.view import View

PAGE_ROWS = 100
_REMEMBERED_PAGES = 20


@dataclass(frozen=True)
class Page:
    rows: list[Any]
    skipped: int
    first: View | None
    previous: View | None
    next: View | None


def rows_wanted(view: View) -> int:
    """One more than a page shows, to learn whether another follows."""
    if view.limit is None:
        return PAGE_ROWS + 1
    return max(0, min(PAGE_ROWS + 1, view.limit - view.number("skip")))


def by_position(view: View, first_rows: Callable[[int], Iterable[Any]]) -> Page:
    """For a ranking, which has no key to go on from."""
    skip = view.number("skip")
    rows = list(islice(first_rows(skip + rows_wanted(view)), skip, None))
    return Page(
        rows[:PAGE_ROWS],
        skip,
        view.to() if skip else None,
        view.to(skip=max(0, skip - PAGE_ROWS) or None) if skip else None,
        view.to(skip=skip + PAGE_ROWS) if len(rows) > PAGE_ROWS else None,
    )


def by_key(view: View, rows: list[Any]) -> Page:
    """For the rows after an id. Ids only lead onwards, so the address keeps the way back."""
    skip, after = view.number("skip"), view.number("after")
    trail = [key for key in view.get("back").split(".") if key]
    previous = following = None
    if trail:
        back = ".".join(trail[:-1]) or None
        previous = view.to(after=trail[-1], skip=max(0, skip - PAGE_ROWS), back=back)
    elif skip == PAGE_ROWS:
        previous = view.to()
    if len(rows) > PAGE_ROWS:
        back = ".".join([*trail, str(after)][-_REMEMBERED_PAGES:]) if after else None
        following = view.to(after=rows[PAGE_ROWS - 1].id, skip=skip + PAGE_ROWS, back=back)
    return Page(rows[:PAGE_ROWS], skip, view.to() if after else None, previous, following)
