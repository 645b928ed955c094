"""Totals and charts."""

from collections.abc import Mapping
from contextlib import nullcontext
from dataclasses import replace
from typing import Any

from urlyard.api import Yard, scope_of
from urlyard.query.questions.activity import activity
from urlyard.query.questions.stats import stats
from urlyard.query.scope.relations import Scope
from urlyard.web.agents import agent_labels, is_agent
from urlyard.web.catalogue import Catalogue
from urlyard.web.charts import BARS, Summary, host_chart, summarise, with_activity
from urlyard.web.questions import Asked
from urlyard.web.view import View


def overview(yard: Yard, view: View, _: Catalogue) -> dict[str, Any]:
    summary = summary_of(yard, view, view.filters)
    return {
        "summary": with_hosts(summary, yard, view, view.filters),
        "asked": Asked("stats", view),
    }


def summary_of(yard: Yard, view: View, filters: Mapping[str, Any]) -> Summary:
    # A view's limit is on its list, and on the overview on each chart.
    most = view.limit if view.path == "/" else None
    with scope_of(yard, {**filters, "limit": most}) as scope:
        summary = summarise(stats(scope).rows(), view)
        return _with_records(summary, scope, most or BARS, view)


def activity_of(yard: Yard, view: View, filters: Mapping[str, Any]) -> Summary:
    """Only what comes from records."""
    with scope_of(yard, filters) as scope:
        return _with_records(Summary(), scope, BARS, view)


def _with_records(summary: Summary, scope: Scope, most: int, view: View) -> Summary:
    found = activity(scope, most)
    agents = (row[0] for n, each in found.columns.items() if is_agent(n) for row in each.commonest)
    return with_activity(summary, found, view, agent_labels(lambda: nullcontext(scope), agents))


def with_hosts(summary: Summary, yard: Yard, view: View, filters: Mapping[str, Any]) -> Summary:
    """One domain makes a dull chart; its hosts are the next step down."""
    if summary.totals["domains"] != 1:
        return summary
    rows = list(yard.hosts(**filters)) if summary.totals["hosts"] == 1 else []
    counts = [(row.name, row.urls) for row in rows] or [
        row[:2] for row in yard.top("host", BARS, **filters, limit=view.limit)
    ]
    hosts = host_chart(counts, summary.totals["urls"], view)
    return replace(summary, charts={"host": hosts, **summary.charts})
