"""Counts as totals and bar charts, with the view that each bar leads to."""

from collections import defaultdict
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from urlyard.parse import terms
from urlyard.parse.readable import readable_text, unicode_host
from urlyard.query.fields.built_in import DIMENSIONS
from urlyard.query.fields.url_values import extension_of
from urlyard.query.questions.activity import Activity, Breakdown
from urlyard.query.questions.stats import SECTIONS
from urlyard.support.arguments import split_commas
from urlyard.web.fields import NO_EXTENSION
from urlyard.web.passwords import MASK
from urlyard.web.text import cell, linkable
from urlyard.web.timeline import Timeline, timeline_of
from urlyard.web.view import View, host_term

BARS = 8
_SUBDIRECTORIES = 3
_MOST_REPEATS = 1000
"""Of one part of a regular expression."""
_TITLES = {
    "status": "Statuses",
    "method": "Methods",
    "mime": "MIME types",
    "agent": "Agents",
    "client": "Clients",
    "referrer": "Referrers",
    "user": "Users",
}


@dataclass(frozen=True)
class Bar:
    label: str
    count: int
    link: View | None
    note: str = ""
    style: str = ""
    without: View | None = None
    """The page without what it counts, if that is not the opposite of its link's filter."""


@dataclass(frozen=True)
class Chart:
    title: str
    unit: str
    whole: int
    """What each bar is a share of."""
    bars: list[Bar]
    ranking: View | None = None
    """The page that has all of its values."""

    @property
    def rest(self) -> int:
        """What the bars leave out."""
        return max(0, self.whole - sum(bar.count for bar in self.bars))

    @property
    def is_uniform(self) -> bool:
        """Then a few words say as much."""
        return len(self.bars) == 1 and not self.rest


@dataclass(frozen=True)
class Summary:
    totals: dict[str, int] = field(default_factory=dict)
    charts: dict[str, Chart] = field(default_factory=dict)
    rejects: Chart | None = None
    columns: dict[str, Chart] = field(default_factory=dict)
    records: int = 0
    timeline: Timeline | None = None


def summarise(stats: Iterable[Any], view: View) -> Summary:
    sections: dict[str, dict[str, int]] = defaultdict(dict)
    for section, name, count in stats:
        sections[section][name] = count
    totals = sections["total"]
    wholes = {"URLs": totals["urls"], "hosts": totals["hosts"], "entries": totals.get("rejects", 0)}
    charts = {}
    for section, (title, unit) in SECTIONS.items():
        rows = sections[section].items() if unit in wholes else ()
        if bars := [_bar(view, section, *row, sections["suffix"]) for row in rows]:
            ranking = view.to("/rank", dimension=section) if section in DIMENSIONS else None
            charts[section] = Chart(title, unit, wholes[unit], bars, ranking)
    rejects = charts.pop("reject", None)
    return Summary(totals, charts, rejects)


def summarise_rejects(reasons: Sequence[Any], most: int, view: View) -> Summary:
    """`reasons` has each one with its count, the commonest first."""
    total = sum(count for _, count in reasons)
    bars = [_bar(view, "reject", reason, count, {}) for reason, count in reasons[:most]]
    return Summary(
        {"rejects": total}, rejects=Chart(*SECTIONS["reject"], total, bars) if bars else None
    )


def with_activity(
    summary: Summary, activity: Activity, view: View, labels: Mapping[str, str] = {}
) -> Summary:
    hits = summary.totals.get("hits", activity.records)
    columns = {
        name: _column_chart(view, name, found, hits, labels)
        for name, found in activity.columns.items()
    }
    timeline = timeline_of(activity, view)
    return replace(summary, columns=columns, records=activity.records, timeline=timeline)


def _column_chart(
    view: View, name: str, found: Breakdown, hits: int, labels: Mapping[str, str]
) -> Chart:
    """Shares are of all the selected hits, so those that lack the column have a row."""
    bars = [_value_bar(view, name, value, n, labels.get(value)) for value, n in found.commonest]
    if found.filled < hits:
        bars.append(Bar("(none)", hits - found.filled, None, style="quiet"))
    return Chart(
        _TITLES.get(name, name), "hits", hits, bars, view.to("/rank", dimension=name, by="hits")
    )


def _value_bar(view: View, name: str, value: Any, hits: int, label: str | None) -> Bar:
    text = cell(value, name)
    is_error = "status" in name and len(text) == 3 and text[0] in "45"
    link = None if MASK in text else view.where(name, text)
    return Bar(label or text, hits, link, style="error" * is_error)


def host_chart(counts: Iterable[Sequence[Any]], whole: int, view: View) -> Chart:
    bars = [Bar(name, urls, view.of_host(name), other_spelling(name)) for name, urls in counts]
    return Chart("Hosts", "URLs", whole, bars)


def directory_chart(tree: Sequence[Any], urls: View, page: View) -> Chart:
    """`tree` has each directory before its subdirectories, in the order of their names."""
    branches: list[list[Any]] = []
    for row in tree:
        if row.directory.count("/") <= 2:
            branches.append([])
        branches[-1].append(row)
    bars = [
        Bar(
            readable_text(row.directory),
            row.urls,
            _in_directory(urls, row.directory),
            style=f"level-{row.directory.count('/')}",
            without=page.adding("not_path_prefix", row.directory)
            if row.directory != "/" and linkable(row.directory)
            else None,
        )
        for branch in sorted(branches, key=lambda rows: -rows[0].urls)
        for row in sorted(branch, key=lambda row: -row.urls)[: 1 + _SUBDIRECTORIES]
        if row is branch[0] or row.urls > 1
    ]
    return Chart("Directories", "the fullest, two levels deep", tree[0].urls if tree else 0, bars)


def _in_directory(view: View, directory: str) -> View | None:
    """Filters on deeper paths stay."""
    given = [terms.path(each) for each in view.values("path_prefix")]
    deeper = [each for each in given if each.startswith(directory)]
    is_within = any(directory.startswith(each) for each in given)
    prefixes = deeper if deeper and not is_within else directory
    return view.to(path_prefix=prefixes) if linkable(directory) else None


def other_spelling(host: str) -> str:
    return ("xn--" in host and unicode_host(host)) or ""


def _bar(view: View, section: str, name: str, count: int, suffixes: Container[str]) -> Bar:
    if section == "reject":
        return Bar(name, count, view.only("source", "not_source").to("/rejects", reason=name))
    if section in ("depth", "length"):
        within, outside = _within(view, section, name), _outside(view, section, name)
        return Bar(name.replace("-", "–"), count, within, without=outside)
    if section == "ext":
        return Bar(f".{name}" if name else "none", count, view.to(ext=_endings(view, name)))
    changes: dict[str, Any] = {section: host_term(name)}
    if section == "domain":
        # A host that is a suffix stands for itself, not for the domains under it.
        bare = "." not in name or name in suffixes
        changes = {"host": host_term(name)} if bare else {"domain": _domains(view, name)}
    return Bar(name, count, view.to(**changes), other_spelling(name))


def _domains(view: View, name: str) -> list[str]:
    """A filter on a subdomain is narrower than its domain's bar, and must not be widened to it."""
    names = [terms.domain(term) for term in split_commas(view.values("domain"))]
    if any(f".{name}".endswith(f".{each}") for each in names):
        return [host_term(name)]
    return [host_term(each) for each in [n for n in names if n.endswith(f".{name}")] or [name]]


def _endings(view: View, name: str) -> list[str]:
    """Nor must `tar.gz` be widened to `gz`, or `001`, which counts as no extension, to none."""
    given = [term.lstrip("*.").lower() for term in split_commas(view.values("ext"))]
    if (name or NO_EXTENSION) in given or name in given:
        return [name]
    return [term for term in given if extension_of(f".{term}") == name] or [name]


def _within(view: View, measure: str, band: str) -> View:
    """A band is `3`, `50-99` or `6+`. Bounds that are tighter already stay."""
    least, most = f"min_{measure}", f"max_{measure}"
    low, _, high = band.rstrip("+").partition("-")
    bounds: dict[str, Any] = {least: max(int(low), view.number(least)) or None}
    if not band.endswith("+"):
        bounds[most] = min(int(high or low), view.filters.get(most, int(high or low)))
    return view.to(**bounds)


def _outside(view: View, measure: str, band: str) -> View:
    low, _, high = band.rstrip("+").partition("-")
    if band.endswith("+"):
        return view.to(None, **{f"max_{measure}": int(low) - 1})
    if not int(low):
        return view.to(None, **{f"min_{measure}": int(high or low) + 1})
    if measure == "depth":
        return view.adding("not_where", f"depth={low}")
    # Bounds cannot leave out a middle band. A stored URL has a byte for each character.
    most = min(int(high), _MOST_REPEATS)
    more = f".{{0,{int(high) - most}}}" * (int(high) > most)
    return view.adding("not_match", f"^.{{{low},{most}}}{more}$")
