"""The rows of `Yard.stats` as totals and bar charts, with the view that each bar leads to."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from urlyard.parse.readable import unicode_host
from urlyard.web.view import View

_TITLES = {
    "domain": ("Domains", "URLs"),
    "suffix": ("Suffixes", "URLs"),
    "ext": ("Extensions", "URLs"),
    "depth": ("Path depth", "URLs"),
    "length": ("Length", "URLs"),
    "scheme": ("Schemes", "URLs"),
    "dns": ("DNS status", "hosts"),
    "reject": ("Rejects", "entries"),
}


@dataclass(frozen=True)
class Bar:
    label: str
    count: int
    link: View
    note: str = ""


@dataclass(frozen=True)
class Chart:
    title: str
    unit: str
    whole: int
    """What each bar is a share of."""
    bars: list[Bar]


@dataclass(frozen=True)
class Summary:
    totals: dict[str, int]
    charts: dict[str, Chart]


def summarise(stats: Iterable[Any], view: View) -> Summary:
    sections: dict[str, dict[str, int]] = defaultdict(dict)
    for section, name, count in stats:
        sections[section][name] = count
    totals = sections["total"]
    wholes = {"URLs": totals["urls"], "hosts": totals["hosts"], "entries": totals["rejects"]}
    charts = {}
    for section, (title, unit) in _TITLES.items():
        if bars := [_bar(view, section, *row) for row in sections[section].items()]:
            charts[section] = Chart(title, unit, wholes[unit], bars)
    return Summary(totals, charts)


def other_spelling(host: str) -> str:
    return ("xn--" in host and unicode_host(host)) or ""


def _bar(view: View, section: str, name: str, count: int) -> Bar:
    if section == "reject":
        return Bar(name, count, view.only("source", "not_source").to("/rejects", reason=name))
    if section in ("depth", "length"):
        return Bar(name.replace("-", "–"), count, _within(view, section, name))
    if section == "ext":
        return Bar(f".{name}" if name else "none", count, view.to(ext=name))
    # A filter on a subdomain is narrower than its domain's bar, and must not be widened to it.
    below = [value for value in view.values(section) if value.lower().endswith(f".{name}")]
    narrower = below if section == "domain" and below and name not in view.values(section) else name
    changes: dict[str, Any] = {section: narrower}
    return Bar(name, count, view.to(**changes), other_spelling(name))


def _within(view: View, measure: str, band: str) -> View:
    """A band is `3`, `50-99` or `6+`. Bounds that are tighter already stay."""
    least, most = f"min_{measure}", f"max_{measure}"
    low, _, high = band.rstrip("+").partition("-")
    bounds: dict[str, Any] = {least: max(int(low), view.number(least)) or None}
    if not band.endswith("+"):
        bounds[most] = min(int(high or low), view.filters.get(most, int(high or low)))
    return view.to(**bounds)
