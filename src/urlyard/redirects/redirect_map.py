"""The answer to `redirects`: where each old URL should go."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from urlyard.errors import UsageError
from urlyard.query.shaping.shape import Shape
from urlyard.query.sql.deadline import time_limit
from urlyard.query.sql.templates import NOTHING, analysis, word
from urlyard.redirects import CONFIDENCES, MAP_COLUMNS, MOST_ALTERNATIVES, trusted
from urlyard.redirects.matching.matcher import match
from urlyard.redirects.matching.workspace import Workspace
from urlyard.redirects.rules.configuration import ServerRules
from urlyard.redirects.rules.messages import PERMANENT, Move, Response
from urlyard.redirects.sites import Sites
from urlyard.result import Result
from urlyard.store.statement import Sql, joined
from urlyard.support.arguments import whole_number
from urlyard.support.stream import Columns, Stream


class RedirectMap(Result[Any]):
    """A row for each old URL that needs a redirect. By default, the most hit come first."""

    def __init__(
        self, sites: Sites, shape: Shape, alternatives: int, min_confidence: str | None
    ) -> None:
        super().__init__(self._rows)
        if whole_number("alternatives", alternatives) > MOST_ALTERNATIVES:
            raise UsageError(f"Give --alternatives a number up to {MOST_ALTERNATIVES}.")
        self._sites, self._shape, self._alternatives = sites, shape, alternatives
        self._settings = sites.store.settings
        self._shown = trusted(min_confidence or "guess")
        self._ruled = trusted(min_confidence or "likely")
        self._counts: dict[str, int] | None = None

    @property
    def counts(self) -> dict[str, int]:
        """How many old URLs are `sure`, `likely`, `guess` and `unmoved`, whatever the limit."""
        if self._counts is None:
            with self._matched():
                pass
        assert self._counts is not None
        return self._counts

    def rules(self, server: str) -> ServerRules:
        """For `nginx`, `apache` or `netlify`. Guesses get none, unless `min_confidence` says so."""
        if self._is_redacted:
            raise UsageError("A server's rules need the exact URLs. Leave out --redact or --as.")
        return ServerRules(server, self._moves, self._settings.shared_memory)

    @contextmanager
    def _workspace(self) -> Iterator[Workspace]:
        space = Workspace(self._settings.shared_memory)
        with ExitStack() as held:
            held.callback(space.discard)
            with space.stoppable(held), time_limit(self._settings.timeout, [space]):
                yield space

    @contextmanager
    def _matched(self) -> Iterator[tuple[Workspace, Columns]]:
        with self._workspace() as space:
            text_name, types = self._sites.copy(space)
            match(space, text_name, self._alternatives)
            self._counts = dict.fromkeys(CONFIDENCES, 0) | dict(
                space.rows("""
                    SELECT confidence, count(*) FROM redirect GROUP BY confidence
                    UNION ALL SELECT 'unmoved', count(*) FROM unmoved
                """)
            )
            yield space, {name: types[name] for name in self._shape.fields if name in types}

    @contextmanager
    def _rows(self) -> Iterator[Stream]:
        with self._matched() as (space, fields):
            others: dict[str, type] = {}
            for n in range(1, self._alternatives + 1):
                others |= {f"alternative_{n}": str, f"alternative_{n}_score": float}
            columns = {**MAP_COLUMNS, **fields, **others}
            names = [*MAP_COLUMNS, *map(self._field_column, fields), *others]
            yield space.stream(self._chosen(names, self._shown), columns)

    def _moves(self) -> Iterator[Move]:
        """The rows for rules, and every other known URL, which no rule may take."""
        with self._matched() as (space, _):
            query = analysis(
                "SELECT url, new FROM given LEFT JOIN ({chosen}) ON url = old ORDER BY new IS NULL",
                chosen=self._chosen(["old", "new"], self._ruled),
            )
            for old, new in space.stream(query, {"old": str, "new": str}).rows():
                yield old, Response(PERMANENT, new) if new else None

    def _chosen(self, columns: list[str], confidences: set[str]) -> Sql:
        limit = self._sites.old.selection.limit
        return analysis(
            """SELECT {columns} FROM redirect
            JOIN (SELECT *, old_hits AS hits FROM old_values) o ON o.url = old
            LEFT JOIN new_values n ON n.url = new
            WHERE confidence IN ({confidences}) ORDER BY {order}, hits DESC, old {limit}""",
            columns=word(", ".join(columns)),
            confidences=joined(", ", sorted(confidences)),
            order=word(", ".join(map(self._sort_key, self._shape.sort or ["hits"]))),
            limit=NOTHING if limit is None else analysis("LIMIT {n}", n=limit),
        )

    def _field_column(self, name: str) -> str:
        old, new = self._sites.old.shape.fields, self._sites.new.shape.fields
        return f"old_value_{old.index(name)}" if name in old else f"new_value_{new.index(name)}"

    def _sort_key(self, name: str) -> str:
        if name in MAP_COLUMNS:
            return f"{name} DESC" if (MAP_COLUMNS[name] is str) == self._shape.reverse else name
        old, new = self._sites.old.shape.sort, self._sites.new.shape.sort
        return f"old_rank_{old.index(name)}" if name in old else f"new_rank_{new.index(name)}"


def input_digest(result: RedirectMap) -> object:
    """Of all that a map is made from, and far quicker to get. While it stays, so does the map."""
    with result._workspace() as space:
        result._sites.copy(space)
        return tuple(
            space.rows(f"SELECT sum(hash(t)) FROM {table} t")[0]
            for table in ("old_site", "new_site", "old_values", "new_values")
        )
