"""Totals and charts."""

from dataclasses import replace
from typing import Any

from urlyard.api import Yard
from urlyard.web.charts import Bar, Chart, Summary, other_spelling, summarise
from urlyard.web.view import View, host_term, link

_BARS = 8
_KEEP_HOSTS_WHOLE = {
    "host", "domain", "not_domain", "suffix", "idn", "mixed_script", "ip_host",
    "ip", "ptr", "dns", "limit",
}  # fmt: skip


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
            Bar(row.value, row.urls, _host_view(view, row.value), other_spelling(row.value))
            for row in yard.top("host", _BARS, **filters, limit=view.limit)
        ]
        hosts = Chart("Hosts", "URLs", summary.totals["urls"], bars)
        summary = replace(summary, charts={"host": hosts, **summary.charts})
    return summary


def _host_view(view: View, name: str) -> View:
    """A host's page counts all its URLs, so a bar for only some of them leads to their list."""
    if dict(view.chosen).keys() <= _KEEP_HOSTS_WHOLE:
        return link("/host", name=host_term(name))
    return view.to("/urls", host=host_term(name))
