"""The sections of a report that has no plan: those that the selection can answer."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, datetime, time, timedelta
from operator import attrgetter
from typing import Any

from urlyard import api
from urlyard.query.sql.templates import portable
from urlyard.store.catalogue import KeptColumn
from urlyard.support.wording import plural
from urlyard.web.reports.answers import Asker
from urlyard.web.reports.narrowing import instant, times_of
from urlyard.web.reports.section import Section
from urlyard.web.view import View, quoted

ROWS = 12
_STATUSES = ("status", "status_code")
_SOURCES_OF_CLICKS = 3
_DAYS_COMPARED = (28, 7, 1)
_DAY, _HOUR, _SECOND = timedelta(days=1), timedelta(hours=1), timedelta(seconds=1)


def findings(asker: Asker, view: View) -> Iterator[Section]:
    columns = asker.catalogue.of_records(view)
    status = next((n for n in _STATUSES if n in columns and columns[n].type == "number"), None)
    has_times = asker.catalogue.has_times(view)
    if status:
        yield from _errors(asker, status, asker.catalogue.selected(view))
    if "agent" in columns:
        yield Section(
            "Bots",
            "The well-known bots that asked most often, by the names that they gave.",
            "top",
            {"dimension": "agent.bot", "by": "hits", "n": 0, "where": "agent.bot!="},
            is_chart=True,
            rows=ROWS,
            headings={"value": "Bot"},
            empty="No well-known bot was seen.",
        )
    if not has_times:
        return
    # A list's URLs have hits too, but those are no requests.
    given: dict[str, Any] = {"dimension": "dir", "by": "hits", "n": 0, "where": "time!="}
    if "source" not in asker.filters:
        timed = {each.source_id for each in asker.catalogue.columns if each.slot == "time"}
        given["source"] = [name for name, n in asker.catalogue.sources.items() if n in timed]
    split = {"split": "status.class"} if status == "status" else {}
    look: dict[str, Any] = {"rows": ROWS, "hide": ["hosts"], "headings": {"value": "Section"}}
    sentence = "The hits on each first directory of the site."
    yield Section("Sections", sentence, "top", given | split, **look)
    if span := _span_to_compare(asker.yard, asker.filters):
        times = times_of(asker.filters)
        sentence = f"Hits {_in_words(*map(times.local, span))}, beside the period before."
        given |= {"compare": True, "since": times.text(span[0]), "until": times.text(span[1])}
        # With a number, a section that vanished keeps its place.
        given["n"], look["hide"] = ROWS, ["urls", "hosts", "share"]
        yield Section("What changed", f"{sentence} The largest sections.", "top", given, **look)
        if status == "status":
            given, look["headings"] = given | {"dimension": "status.class"}, {"value": "Status"}
            yield Section("What changed, by status", sentence, "top", given, **look)


def _in_words(since: datetime, until: datetime) -> str:
    if since.time() == until.time() == time():
        days = plural((until - since).days, "day")
        return f"in the {days} from {since:%Y-%m-%d} ({since.tzinfo})"
    return f"from {since:%Y-%m-%d %H:%M} to {until:%Y-%m-%d %H:%M} ({since.tzinfo})"


def _errors(asker: Asker, status: str, columns: Sequence[KeptColumn]) -> Iterator[Section]:
    failed, last = f"{status}>=400", f"{status}:max"
    yield Section(
        "Errors by hits",
        "The URLs that most often answered with a status of 400 or more.",
        "export",
        {"where": failed, "fields": ["url", last, "hits"], "sort": "hits"},
        rows=ROWS,
        headings={last: "Highest status", "hits": "Errors"},
        empty="No URL answered with an error.",
    )
    clicked = [each for each in columns if each.name == "clicks" and each.type == "number"]
    for column in sorted(clicked, key=attrgetter("source_id"))[-_SOURCES_OF_CLICKS:]:
        name = asker.catalogue.prefixed(column)
        clicks, source = f"{name}:sum", name.removesuffix(".clicks")
        yield Section(
            "Errors by clicks" + (f" in {asker.labels.source(source)}" if clicked[1:] else ""),
            "The pages that get clicks and have answered with an error, with or without www.",
            "export",
            {
                "where": [failed, f"{quoted(clicks, '=<>!~,')}>0"],
                "fields": ["url", last, "hits", quoted(clicks)],
                "sort": quoted(clicks),
                "ignore": "scheme,www",
            },
            rows=ROWS,
            headings={last: "Highest status", "hits": "Errors"},
            empty="No page that gets clicks answered with an error.",
        )


def _span_to_compare(yard: api.Yard, filters: Mapping[str, Any]) -> tuple[datetime, ...] | None:
    """The report's period, or else its last whole days, if the records cover the time before."""
    times = times_of(filters)
    unbounded = {name: value for name, value in filters.items() if name != "since"}
    with api.scope_of(yard, unbounded) as scope:
        query = "SELECT min({r.time}), max(r.time) FROM {records} r"
        first, last = scope.rows(portable(query, records=scope.records()))[0]
    if first is None or first.year < 2 or last.year > 9998:
        return None
    if "since" in filters:
        since = instant(filters["since"], times)
        until = instant(filters["until"], times) if "until" in filters else datetime.max
        until = until if until - last < _DAY else last + _SECOND
        if since < until and since - first >= (until - since) * 0.9:
            return since, until
        first = max(first, since)
    # A last day that was cut short would look like a fall.
    end = times.local(last + _HOUR).replace(hour=0, minute=0, second=0, microsecond=0)
    for days in _DAYS_COMPARED:
        if times.local(first - _HOUR) <= end - 2 * days * _DAY:
            return tuple(t.astimezone(UTC).replace(tzinfo=None) for t in (end - days * _DAY, end))
    return None


def overview(asker: Asker, view: View, top_urls: int) -> Iterator[Section]:
    """For a workbook, what the page shows round its findings."""
    if asker.catalogue.has_times(view):
        yield Section("Hits by day", "The requests of each day.", "timeline", {})
    yield Section("Hosts", "The URLs and hits on each host.", "top", {"dimension": "host", "n": 0})
    yield Section("Directories", "The URLs in each first directory.", "tree", {"depth": 1})
    yield Section("Patterns", "The commonest. Braces stand for what varies.", "patterns", {})
    sentence = "Patterns that can yield URLs without end."
    yield Section("Likely crawler traps", sentence, "patterns", {"traps": True})
    yield from most_hit(top_urls)
    yield Section("Sources", "Where the URLs were read.", "sources", {})


def most_hit(count: int) -> Iterator[Section]:
    if count:
        given = {"fields": "url,hits", "sort": "hits", "limit": count}
        yield Section("Top URLs", "The URLs with the most hits.", "export", given, rows=count)
