"""What two sources share, and what only one of them has."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from urlyard.query.arguments import one_of
from urlyard.query.filters import Selection
from urlyard.query.sameness import Sameness
from urlyard.query.scope import Scope, open_scope
from urlyard.result import Result, Stream
from urlyard.store.store import Store

SIDES = ("left", "right", "both")
UNITS = ("url", "host", "domain")


class Diff(Result[Any]):
    """Rows of `side` and the URL, host or domain: first the left's own, then the right's."""

    def __init__(
        self, store: Store, selection: Selection, sameness: Sameness,
        sources: tuple[str, str], only: str | None, by: str,
    ) -> None:  # fmt: skip
        super().__init__(self._rows)
        self._sides = [one_of("side", only, SIDES)] if only else ["left", "right"]
        self._by = one_of("thing to compare", by, UNITS)
        self._open = partial(
            open_scope, store, selection, portable=False, sameness=sameness, among=sources
        )
        self._counts: dict[str, int] | None = None

    @property
    def counts(self) -> dict[str, int]:
        """How many are `left`, `right` and `both`, as of the latest reading, whatever the limit."""
        if self._counts is None:
            with self._open() as scope:
                self._counts = self._compare(scope)
        return self._counts

    @contextmanager
    def _rows(self) -> Iterator[Stream]:
        with self._open() as scope:
            self._counts = self._compare(scope)
            value, join = (
                ("u.url", "JOIN urls u ON u.id = c.item") if self._by == "url" else ("c.item", "")
            )
            sides = ", ".join(str(SIDES.index(side) + 1) for side in self._sides)
            yield scope.stream(
                f"""
                SELECT {list(SIDES)}[c.side], {value} FROM compared c {join}
                WHERE c.side IN ({sides}) ORDER BY c.side, c.item {scope.limit()}
                """,
                {"side": str, self._by: str},
            )

    def _compare(self, scope: Scope) -> dict[str, int]:
        members = f"JOIN {scope.members} u ON u.id = s.url_id"
        if self._by == "url":
            item, members = "s.id", members if scope.is_filtered else ""
        else:
            item = scope.sameness.host if self._by == "host" else "coalesce(u.domain, u.host)"
        marked = " UNION ALL ".join(
            f"SELECT s.id, s.url_id, {bit} AS bit FROM {scope.sightings_in([source])} s"
            for bit, source in enumerate(scope.among_ids, start=1)
        )
        scope.execute(f"""
            CREATE TEMP TABLE compared AS
            SELECT {item} AS item, bit_or(s.bit) AS side
            FROM ({marked}) s {members} GROUP BY 1
        """)
        counted = scope.rows(
            "SELECT side, count(*) FROM compared GROUP BY side", {"side": int, "n": int}
        )
        return dict.fromkeys(SIDES, 0) | {SIDES[side - 1]: count for side, count in counted}
