"""Any value's ranking as a chart, whose every figure opens the rows that it counts."""

from collections.abc import Iterator
from contextlib import nullcontext
from typing import Any, NamedTuple

from urlyard.api import Yard, scope_of
from urlyard.outputs.cells import cell_text
from urlyard.query.fields.built_in import DIMENSIONS
from urlyard.query.fields.names import Names
from urlyard.query.fields.parts.finding import parts_of
from urlyard.query.questions.top import MEASURES
from urlyard.query.shaping.earlier_span import span_before
from urlyard.result import open_stream
from urlyard.support.arguments import quoted_list
from urlyard.support.stream import Row
from urlyard.web.agents import agent_labels, is_agent
from urlyard.web.catalogue import Catalogue
from urlyard.web.drilling import NONE, Dimension
from urlyard.web.notices import collected
from urlyard.web.pages.questions import asked_by
from urlyard.web.paging import by_position
from urlyard.web.questions import Asked
from urlyard.web.view import View, name_term

_USUAL_ROWS = 25
_OFFERED_PARTS = {
    "time": ("hour", "day", "week", "month"),
    "status": ("class",),
    "status_code": ("class",),
    "agent": ("bot", "kind", "verified"),
    "referrer": ("domain", "host", "path"),
}


class Figure(NamedTuple):
    value: Any
    link: View | None


class Ranked(NamedTuple):
    text: str
    figures: dict[str, Figure]
    """By their columns."""
    without: View | None


def ranking(view: View) -> Asked:
    return asked_by("top", view.to(n=view.get("n") or _USUAL_ROWS))


def rank(yard: Yard, view: View, catalogue: Catalogue) -> dict[str, Any]:
    if not view.get("dimension"):
        has_status = "status" in catalogue.of_records(view)
        usual = {"dimension": "status", "by": "hits"} if has_status else {"dimension": "domain"}
        return {"instead": view.to(**usual)}
    asked = ranking(view)
    with open_stream(asked.ask(yard, redact=False)) as stream:
        columns, rows = list(stream.columns), list(stream.rows())
    page = by_position(view, lambda count: rows[:count], obeys_limit=False)
    with scope_of(yard, view.filters) as scope:
        before = span_before(scope).given if view.is_on("compare") else None
        links = _Links(scope.names, view, columns, before)
        choices = [*_dimensions(scope.names, catalogue, view)]
        agents = [row[0] for row in page.rows] * is_agent(view.get("dimension"))
        labels = agent_labels(lambda: nullcontext(scope), agents)
    links.look_for_hits_with_no_column(yard, catalogue)
    measure = view.get("by", "urls")
    return {
        "page": page,
        "ranked": [*map(links.of_row, page.rows)],
        "columns": [measure, *(name for name in columns[1:] if name != measure)],
        "parts": links.parts,
        "labels": labels,
        "dimensions": choices,
        "measures": [*MEASURES, *_totals(catalogue, view)],
        "has_more": len(rows) == (view.number("n") if view.get("n") else _USUAL_ROWS),
        "asked": asked,
    }


class _Links:
    def __init__(self, names: Names, view: View, columns: list[str], before: Any) -> None:
        self._view, self._columns, self._before = view, columns, before
        self._dimension = Dimension.of(names, view.get("dimension"))
        self._split = Dimension.of(names, view.get("split")) if view.get("split") else None
        own = {"value", *MEASURES, "share", view.get("by"), *quoted_list(view.values("fields"))}
        own |= {"previous", "change"} if before else set()
        self.parts = [name for name in columns if name not in own]
        """The columns that `split` added. The last is for all other values."""
        recorded = {column.source_id for column in names.columns()}
        has_records = self._dimension.is_of_records or {*names.selected_ids} <= recorded
        self._hits_are_records = has_records and not view.ignored
        self._is_of_views = bool(names.slices)
        self._without_column: dict[str, int] = {}
        """The hits of each source that lacks the ranked column."""

    def look_for_hits_with_no_column(self, yard: Yard, catalogue: Catalogue) -> None:
        """They count as empty cells, but no condition selects them."""
        dimensions = [each for each in (self._dimension, self._split) if each and each.lacking]
        if not dimensions or self._view.ignored:
            return
        hits = {}
        if self._view.get("since") or self._view.get("until"):
            # With no count, since the period before may have hits too.
            in_use = {each.source_id for each in catalogue.columns if each.slot == "time"}
        else:
            with collected():
                rows = [row for row in yard.sources(**self._view.filters) if row.loaded_at]
            hits = {row.name: row.hits for row in rows if row.hits}
            in_use = {catalogue.sources[name] for name in hits}
        lacking = self._dimension.lacking & in_use
        self._dimension = self._dimension._replace(lacking=lacking)
        self._split = self._split and self._split._replace(lacking=self._split.lacking & in_use)
        if not self._is_of_views:
            self._without_column = {
                s: n for s, n in hits.items() if catalogue.sources[s] in lacking
            }

    def of_row(self, row: Row) -> Ranked:
        text = cell_text(row[0])
        narrowed = self._dimension.narrowed(self._view, text)
        values = dict(zip(self._columns[1:], row[1:], strict=True))
        links = {name: self._link(name, narrowed) for name, value in values.items() if value}
        without = self._view.leaving_out(narrowed)
        if not text and self._dimension.lacking:
            without = self._view.adding("where", f"{name_term(self._dimension.name)}!=")
            if self._without_column and sum(self._without_column.values()) == values.get("hits"):
                those = self._view.to(source=[*self._without_column], limit=None)
                pages = {"urls": "/urls", "hits": "/urls", "hosts": "/hosts"}
                links = {name: those.to(path) for name, path in pages.items()}
        figures = {name: Figure(value, links.get(name)) for name, value in values.items()}
        return Ranked(text, figures, without)

    def _link(self, column: str, view: View | None) -> View | None:
        measure = self._view.get("by", "urls")
        if column in self.parts:
            view = self._in_part(column, view)
        elif column == "previous" and view:
            view = view.to(since=self._before["since"], until=self._before["until"])
        elif column in ("share", "change"):
            return None
        else:
            measure = column
        if view is None:
            return None
        if measure == "hosts":
            # That page cannot count several spellings as one.
            return None if self._view.ignored else view.to("/hosts", limit=None)
        if measure != "urls" and self._hits_are_records:
            return view.to("/records", limit=None)
        return view.to("/urls", limit=None, **self._view.ignored)

    def _in_part(self, column: str, view: View | None) -> View | None:
        assert self._split
        prefix = f"{self._split.name}="
        texts = {
            each: "" if each == NONE else each.removeprefix(prefix) for each in self.parts[:-1]
        }
        if column in texts:
            return self._split.narrowed(view, texts[column])
        return self._split.other_than(view, [*texts.values()])


def _dimensions(names: Names, catalogue: Catalogue, view: View) -> Iterator[str]:
    """The usual ones, to pick from. Any other can be typed."""
    for name, column in catalogue.of_records(view).items():
        yield from [name] * (column.type != "time")
        parts = parts_of(names.cell([column]))
        yield from (
            f"{name}.{part}" for part in _OFFERED_PARTS.get(column.name, ()) if part in parts
        )
    yield from (*DIMENSIONS, "dir:2")


def _totals(catalogue: Catalogue, view: View) -> list[str]:
    names = (name for group in catalogue.of_urls(view).values() for name in group)
    return [name for name in names if name.endswith((":sum", ":distinct"))]
