"""Sources, how they compare, and what they held that was rejected."""

from typing import Any

from urlyard.api import Yard, scope_of
from urlyard.query.questions.stats import rejects_by_reason
from urlyard.web.catalogue import Catalogue
from urlyard.web.charts import summarise_rejects
from urlyard.web.maps import AskedMap, map_options
from urlyard.web.paging import by_position
from urlyard.web.questions import Asked
from urlyard.web.view import IGNORING, View

DIFF_SETTINGS = ("left", "right", "only", "by", *IGNORING)
REDIRECT_SETTINGS = (
    "left",
    "right",
    "min_confidence",
    "using",
    "fields",
    "sort",
    "reverse",
    "only",
    *IGNORING,
)
REJECT_FILTERS = ("source", "not_source", "limit")
_WIDEST_MATRIX = 12
_MOST_REASONS = 50


def sources(yard: Yard, view: View, _: Catalogue) -> dict[str, Any]:
    asked = Asked("sources", view)
    rows = list(asked.ask(yard))
    names = [row.name for row in rows[:_WIDEST_MATRIX] if row.loaded_at]
    # A condition may name a column that only a source with no match has.
    among = {} if view.has_whole_sources or view.get("where") else {"source": names}
    overlap = Asked("overlap", view).ask(yard, **among, limit=_WIDEST_MATRIX)
    matrix = list(overlap) if len(names) > 1 else []
    shown = [n for n, row in enumerate(matrix, start=1) if row[0] in names]
    matrix = [[matrix[n - 1][place] for place in (0, *shown)] for n in shown]
    return {"sources": rows, "overlap": matrix, "asked": asked}


def difference(view: View) -> Asked:
    sides = [view.need("left"), view.need("right")]
    return Asked(
        "diff",
        view,
        sides,
        {"only": view.get("only", "left"), "by": view.get("by"), **view.ignored},
    )


def diff(yard: Yard, view: View, _: Catalogue) -> dict[str, Any]:
    return _counted(yard, view, difference(view))


def redirect_map(view: View) -> Asked:
    sides = [view.need("left"), view.need("right")]
    return AskedMap("redirects", view, sides, map_options(view))


def redirects(yard: Yard, view: View, _: Catalogue) -> dict[str, Any]:
    return _counted(yard, view, redirect_map(view))


def _counted(yard: Yard, view: View, asked: Asked) -> dict[str, Any]:
    """For a result that knows its totals once it has been read."""
    counts: dict[str, int] = {}

    def first_rows(count: int) -> list[Any]:
        result = asked.ask(yard, limit=count)
        rows = list(result)
        counts.update(result.counts)
        return rows

    return {"page": by_position(view, first_rows), "counts": counts, "asked": asked}


def rejected(view: View) -> Asked:
    return Asked("rejects", view, options={"reason": view.values("reason")})


def rejects(yard: Yard, view: View, _: Catalogue) -> dict[str, Any]:
    picked, asked = view.only("source", "not_source"), rejected(view)
    with scope_of(yard, picked.filters) as scope:
        reasons = rejects_by_reason(scope)
    return {
        "page": asked.page(yard, view),
        "summary": summarise_rejects(reasons, _MOST_REASONS, picked),
        "asked": asked,
    }
