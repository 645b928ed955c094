"""Totals and charts."""

from dataclasses import replace
from typing import Any

from urlyard.api import Yard
from urlyard.web.charts import Bar, Chart, Summary, other_spelling, summarise
from urlyard.web.view import View, link

_BARS = 8


def overview(yard: Yard, view: View) -> dict[str, Any]:
    return {
        "summary": summary_of(yard, view, view.filters),
        "command": view.command(yard.name, "stats"),
    }


def summary_of(yard: Yard, view: View, filters: dict[str, Any]) -> Summary:
    summary = summarise(yard.stats(**filters, limit=view.limit), view)
    if summary.totals["domains"] == 1:
        # One domain makes a dull chart; its hosts are the next step down.
        bars = [
            Bar(row.value, row.urls, link("/host", name=row.value), other_spelling(row.value))
            for row in yard.top("host", _BARS, **filters, limit=view.limit)
        ]
        hosts = Chart("Hosts", "URLs", summary.totals["urls"], bars)
        summary = replace(summary, charts={"host": hosts, **summary.charts})
    return summary
