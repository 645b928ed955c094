"""An overview, as rows of section, name and count."""

from collections import Counter
from itertools import pairwise
from typing import Any

from urlyard.query.declaring.question import Question
from urlyard.query.declaring.request import Request
from urlyard.query.fields.dns_values import UNRESOLVED
from urlyard.query.fields.url_values import EXTENSION, UrlValue
from urlyard.query.scope.asking import Needs
from urlyard.query.scope.relations import Scope
from urlyard.query.sql.templates import analysis, portable, word
from urlyard.result import Result
from urlyard.store.statement import Sql, joined
from urlyard.support.stream import Row, Stream

SECTIONS = {
    "status": ("Statuses", "hits"),
    "domain": ("Domains", "URLs"),
    "suffix": ("Suffixes", "URLs"),
    "ext": ("Extensions", "URLs"),
    "depth": ("Path depth", "URLs"),
    "length": ("Length", "URLs"),
    "scheme": ("Schemes", "URLs"),
    "dns": ("DNS status", "hosts"),
    "reject": ("Rejects", "entries"),
}
"""Those that make a chart, each with its title and what it counts."""

_COLUMNS = {"section": str, "name": str, "count": int}
_LENGTH_STARTS = (0, 50, 100, 200, 500, 2000)
_LENGTHS = [*(f"{a}-{b - 1}" for a, b in pairwise(_LENGTH_STARTS)), f"{_LENGTH_STARTS[-1]}+"]
_DEEPEST = 6
_ROWS_A_SECTION = 8
_TOTALS = (
    "urls", "hits", "hosts", "domains", "idn hosts", "mixed-script hosts", "ip hosts", "sources",
)  # fmt: skip
# Twice as quick as building the URL to measure it.
_LENGTH = analysis("""(strlen({u.scheme}) + 3 + strlen({u.host}) + strlen({u.path})
    + coalesce(strlen({u.userinfo}) + 1, 0) + coalesce(strlen({u.port}::VARCHAR) + 1, 0)
    + coalesce(strlen({u.query}) + 1, 0) + coalesce(strlen({u.fragment}) + 1, 0))""")
_SHAPE = (
    "scheme",
    UrlValue("extension", str, EXTENSION),
    "depth",
    UrlValue("size", int, _LENGTH),
)


def stats(scope: Scope) -> Stream:
    most = _ROWS_A_SECTION if scope.selection.limit is None else scope.selection.limit
    shaped, keys = scope.urls(*_SHAPE), scope.urls("host_id")
    if scope.is_filtered:
        # So that the filters run once, and not for each section.
        shaped = keys = scope.keep(analysis("FROM {urls}", urls=scope.urls("host_id", *_SHAPE)))
        seen = scope.sightings_of(keys)
    else:
        seen = portable("(SELECT id AS input_id, accepted AS hits FROM {input} WHERE accepted > 0)")
    # First, since it reads the most columns: from a server, they are then copied only once.
    shapes = _shapes(scope, shaped)
    hosts = scope.keep(
        analysis(
            """
            SELECT h.id, h.idn_flag, h.mixed_script, h.kind, h.name, h.suffix, h.domain, c.urls
            FROM (SELECT u.host_id, count(*) AS urls FROM {urls} u GROUP BY ALL) c
            JOIN {host} h ON h.id = c.host_id
            """,
            urls=keys,
        )
    )
    totals, rejects = _totals(scope, hosts, seen), []
    # Rejects are no URLs, so a filter on URLs cannot say which of them it selects.
    if scope.has_whole_sources:
        rejects = rejects_by_reason(scope)
        totals.append(("rejects", sum(count for _, count in rejects)))
    sections = {
        "total": totals,
        "scheme": _commonest(shapes["scheme"]),
        "suffix": _by_host(scope, hosts, "suffix", most),
        "domain": _by_host(scope, hosts, "domain", most),
        "ext": _commonest(shapes["ext"])[:most],
        "depth": [
            (f"{n}+" if n == _DEEPEST else str(n), count)
            for n, count in sorted(shapes["depth"].items())
        ],
        "length": [(_LENGTHS[n], count) for n, count in sorted(shapes["length"].items())],
        "dns": _dns(scope, hosts),
        "reject": rejects[:most],
        "time": _span(scope),
        "status": _statuses(scope, most),
    }
    rows = ((section, *row) for section, rows in sections.items() for row in rows)
    return Stream.of_rows(_COLUMNS, rows)


def _totals(scope: Scope, hosts: Sql, sightings: Sql) -> list[Row]:
    query = analysis(
        """
        WITH by_source AS (SELECT i.source_id, sum(s.hits) AS hits
            FROM (SELECT s.input_id, sum(s.hits) AS hits FROM {sightings} s GROUP BY ALL) s
            JOIN {input} i ON i.id = s.input_id GROUP BY ALL)
        SELECT sum(urls), (SELECT sum(hits) FROM by_source), count(*),
               count(DISTINCT coalesce(domain, name)), count_if(idn_flag), count_if(mixed_script),
               count_if(kind <> 'name'), (SELECT count(*) FROM by_source)
        FROM {hosts}
        """,
        sightings=sightings,
        hosts=hosts,
    )
    return [(name, total or 0) for name, total in zip(_TOTALS, scope.rows(query)[0], strict=True)]


def _shapes(scope: Scope, shaped: Sql) -> dict[str, Counter[Any]]:
    """Four breakdowns from one pass over the URLs."""
    query = analysis(
        """
        SELECT scheme, lower(extension), depth, band, count
        FROM (SELECT scheme, extension, least(depth, {deepest}) AS depth, {band} AS band,
                     count(*) AS count
              FROM {shaped} GROUP BY ALL)
        """,
        deepest=_DEEPEST,
        band=joined(" + ", (analysis("(size >= {n})::TINYINT", n=n) for n in _LENGTH_STARTS[1:])),
        shaped=shaped,
    )
    shapes: dict[str, Counter[Any]] = {n: Counter() for n in ("scheme", "ext", "depth", "length")}
    for *values, count in scope.rows(query):
        for counter, value in zip(shapes.values(), values, strict=True):
            counter[value] += count
    return shapes


def _by_host(scope: Scope, hosts: Sql, part: str, most: int) -> list[Row]:
    query = """SELECT coalesce({part}, name), sum(urls) FROM {hosts}
        GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT {most}"""
    return scope.rows(analysis(query, part=word(part), hosts=hosts, most=most))


def _dns(scope: Scope, hosts: Sql) -> list[Row]:
    """Hosts by status; nothing until some are resolved."""
    query = """SELECT coalesce(k.status, {unresolved}), count(*)
        FROM {hosts} c LEFT JOIN {host_lookup} k ON k.host_id = c.id
        GROUP BY 1 ORDER BY 2 DESC, 1"""
    rows = scope.rows(analysis(query, unresolved=UNRESOLVED, hosts=hosts))
    return rows if any(status != UNRESOLVED for status, _ in rows) else []


def _span(scope: Scope) -> list[Row]:
    """The first and the last time, as an ISO 8601 interval, with the hits that have a time."""
    if not any(column.slot == "time" for column in scope.names.columns()):
        return []
    query = "SELECT min({r.time}), max(r.time), count(r.time) FROM {records} r"
    *ends, hits = scope.rows(portable(query, records=scope.records()))[0]
    return [("/".join(map(scope.names.times.text, ends)), hits)] if hits else []


def _statuses(scope: Scope, most: int) -> list[Row]:
    if not any(column.slot == "status" for column in scope.names.columns()):
        return []
    query = """SELECT {r.status}, count(*) FROM {records} r WHERE r.status IS NOT NULL
        GROUP BY r.status ORDER BY 2 DESC, 1 LIMIT {most}"""
    rows = scope.rows(portable(query, records=scope.records(), most=most))
    return [(str(status), hits) for status, hits in rows]


def rejects_by_reason(scope: Scope) -> list[Row]:
    query = """SELECT j.reason, count(*) FROM {reject} j JOIN {input} i ON i.id = j.input_id
        WHERE {picked} GROUP BY j.reason ORDER BY 2 DESC, 1"""
    return scope.rows(portable(query, picked=scope.picks_source("i.source_id")))


def _commonest(counter: Counter[str]) -> list[Row]:
    return sorted(counter.items(), key=lambda item: (-item[1], item[0]))


@Question("stats", "Investigate", example="stats --domain example.com", columns=_COLUMNS)
def ask(request: Request) -> Result[Any]:
    """Give an overview: totals, domains, extensions, lengths and more."""
    return request.rows(stats, Needs(always_has_rows=True))
