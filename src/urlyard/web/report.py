"""The selection as one file that needs nothing else, and shows nothing else."""

import base64
import hashlib
import heapq
import logging
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, BinaryIO

import polars as pl
from markupsafe import Markup

from urlyard.api import Yard
from urlyard.errors import UsageError
from urlyard.outputs.defanging import defang_column
from urlyard.outputs.files import replacing
from urlyard.parse.readable import readable_text
from urlyard.parse.secrets.redacting import redact
from urlyard.query.filters import FILTERS, select
from urlyard.support.stream import Stream
from urlyard.support.wording import plural
from urlyard.web.catalogue import holding
from urlyard.web.charts import Bar, Chart, Summary
from urlyard.web.notices import collected
from urlyard.web.pages.overview import summary_of, with_hosts
from urlyard.web.reports import picking
from urlyard.web.reports.answers import Asker
from urlyard.web.reports.figures import figure_of
from urlyard.web.reports.names import Labels, selected_by_name
from urlyard.web.reports.section import Plan, Section
from urlyard.web.reports.typed_text import is_private
from urlyard.web.templating import render, static_text, stylesheet
from urlyard.web.view import View

# Other columns may say who visited, and other charts tell a client nothing.
_COLUMNS = ("status", "mime")
_OF_HOSTS = ("host", "domain")
_CHARTS = (*_OF_HOSTS, "ext", "dns")
_MOST_FILTERS = 30
_UNTITLED = "URL report"
_log = logging.getLogger("urlyard")


def write_report(
    yard: Yard,
    path: Path,
    filters: Mapping[str, Any],
    title: str | None = None,
    top_urls: int = 0,
    defang: bool = False,
    plan: Plan | None = None,
) -> None:
    with replacing(path) as out:
        if path.suffix.lower() == ".xlsx":
            with _asking(yard, filters, defang, plan) as asker:
                _write_sheets(asker, out, title, top_urls, plan)
        else:
            out.write(report(yard, filters, title, top_urls, defang, plan).encode())


def report(
    yard: Yard,
    filters: Mapping[str, Any],
    title: str | None = None,
    top_urls: int = 0,
    defang: bool = False,
    plan: Plan | None = None,
) -> str:
    style = stylesheet() + static_text("report.css")
    with _asking(yard, filters, defang, plan) as asker:
        view = View.of(asker.filters)
        overview = {} if plan else _overview(asker, view, top_urls)
        if plan:
            sections = [*plan.sections, *picking.most_hit(top_urls)]
        else:
            sections = [*picking.findings(asker, view)] if "sources" in overview else []
        figures, filters_shown = [], _filters_shown(asker, view)
        for section in _worded(sections, defang):
            with _left_out_if_unclear(section):
                figures.append(figure_of(asker, section))
    title = title or (plan.title or _UNTITLED if plan else _subject(overview["summary"]))
    return render(
        "report",
        **overview,
        figures=figures,
        filters=filters_shown,
        view=view,
        title=_safe(title, defang),
        most=picking.ROWS,
        live=False,
        made=datetime.now(UTC),
        style=Markup(style),
        style_digest=base64.b64encode(hashlib.sha256(style.encode()).digest()).decode(),
    )


def _write_sheets(
    asker: Asker, out: BinaryIO, title: str | None, top_urls: int, plan: Plan | None
) -> None:
    from urlyard.outputs.xlsx.book import workbook

    view = View.of(asker.filters)
    if plan:
        sections = [*plan.sections, *picking.most_hit(top_urls)]
    else:
        sections = [*picking.findings(asker, view), *picking.overview(asker, view, top_urls)]
    about = [("Made", f"{datetime.now(UTC):%Y-%m-%d %H:%M} UTC")]
    for name, value in _filters_shown(asker, view):
        about.append((FILTERS[name].label, value if FILTERS[name].metavar else "yes"))
    if others := len(view.pairs[_MOST_FILTERS:]):
        about.append(("And", plural(others, "more filter")))
    with workbook(out) as book:
        for section in _worded(sections, asker.defang):
            with _left_out_if_unclear(section), asker.answer(section) as answer:
                sheet = book.add(answer.stream, section.title, answer.headings)
                said = (
                    f"{section.title}:" * (sheet != section.title),
                    section.sentence,
                    answer.note,
                )
                about.append((sheet, " ".join(filter(None, said))))
        heading = _safe(title or (plan and plan.title) or _UNTITLED, asker.defang)
        book.add(Stream.of_rows({"item": str, "text": str}, about), "About", ["Report", heading])


@contextmanager
def _asking(
    yard: Yard, filters: Mapping[str, Any], defang: bool, plan: Plan | None
) -> Iterator[Asker]:
    """Warnings may name anything, so they go to the user, once each, and not into the report."""
    # The filters go as given: a view has no way to say "any of no domains".
    used = {name: filters[name] for name in select(filters).given if plan or name != "limit"}
    with collected() as warnings, holding(yard) as catalogue:
        chosen = selected_by_name(used, plan.sections if plan else ())
        labels = Labels([*catalogue.sources, *catalogue.views], chosen)
        yield Asker(yard, used, catalogue, labels, defang)
    for warning in warnings:
        _log.warning("Warning: %s", warning)


@contextmanager
def _left_out_if_unclear(section: Section) -> Iterator[None]:
    """The user did not ask for a section that the report picked, so it must not stop the rest."""
    try:
        yield
    except UsageError as error:
        if section.place:
            raise
        _log.warning("Warning: the report leaves out “%s”. %s", section.title, error)


def _worded(sections: Iterable[Section], defang: bool) -> Iterator[Section]:
    for section in sections:
        yield section._replace(
            title=_safe(section.title, defang),
            sentence=_safe(section.sentence, defang),
            empty=_safe(section.empty, defang),
        )


def _safe(text: str, defang: bool) -> str:
    """The user's own words may hold a URL."""
    words = [*map(redact, text.split())]
    return " ".join(defang_column(pl.Series(words, dtype=pl.String)) if defang else words)


def _filters_shown(asker: Asker, view: View) -> list[tuple[str, str]]:
    """The first of them, since a list from a file may have any length."""
    pairs = [
        (name, asker.labels.filter(name, value, is_private(asker.yard, name, value)))
        for name, value in view.pairs[:_MOST_FILTERS]
    ]
    return [(n, _defanged(v, "source" not in n) if asker.defang else v) for n, v in pairs]


def _overview(asker: Asker, view: View, top_urls: int) -> dict[str, Any]:
    yard, filters = asker.yard, asker.filters
    summary = with_hosts(summary_of(yard, view, filters), yard, view, filters)
    spelled = _defanged if asker.defang else str
    charts = {
        name: _respelled(chart, spelled) if name in _OF_HOSTS else chart
        for name, chart in summary.charts.items()
        if name in _CHARTS
    }
    columns = {name: chart for name, chart in summary.columns.items() if name in _COLUMNS}
    summary = replace(summary, columns=columns, charts=charts)
    if not summary.totals["urls"]:
        _log.warning("Warning: no URL matches, so the report is empty.")
        return {"summary": summary}
    # Views have no time of loading.
    sources = [r for r in yard.sources(**filters) if r.loaded_at and (r.urls or r.rejected)]
    directories = _directories(yard.tree(depth=1, redact=True, **filters), summary)
    urls = yard.export("url,hits", sort="hits", redact=True, limit=top_urls, **filters)
    return {
        "summary": summary,
        "directories": _respelled(directories, spelled),
        "patterns": list(yard.patterns(picking.ROWS + 1, redact=True, **filters)),
        "traps": list(yard.patterns(picking.ROWS + 1, traps=True, redact=True, **filters)),
        "top_urls": list(urls.defanged() if asker.defang else urls) if top_urls else [],
        "sources": sources,
        "source_names": {row.name: asker.labels.source(row.name) for row in sources},
    }


def _directories(tree: Iterable[Any], summary: Summary) -> Chart:
    below_the_root = (row for row in tree if row.directory != "/")
    bars = [
        Bar(row.host * (summary.totals["hosts"] > 1) + readable_text(row.directory), row.urls, None)
        for row in heapq.nlargest(picking.ROWS, below_the_root, key=lambda row: row.urls)
    ]
    return Chart("Directories", "URLs", summary.totals["urls"], bars)


def _subject(summary: Summary) -> str:
    if not summary.totals["urls"] or "domain" not in summary.charts:
        return _UNTITLED
    first = summary.charts["host" if summary.totals["hosts"] == 1 else "domain"].bars[0]
    name = f"{first.label} ({first.note})" if first.note else first.label
    others = summary.totals["domains"] - 1
    return f"URLs of {name}" + (f" and {plural(others, 'other domain')}" if others else "")


def _defanged(text: str, of_hosts: bool = True) -> str:
    return str(defang_column(pl.Series([text]), of_hosts=of_hosts)[0])


def _respelled(chart: Chart, spelled: Callable[[str], str]) -> Chart:
    bars = [replace(bar, label=spelled(bar.label), note=spelled(bar.note)) for bar in chart.bars]
    return replace(chart, bars=bars)
