"""The URLs, hits, hosts and totals of each value of a dimension, by the quickest way to them."""

from collections import defaultdict

from urlyard.query.fields.value import Summary, Value
from urlyard.query.scope.relations import Scope
from urlyard.query.shaping.grouping import Grouping
from urlyard.query.shaping.kept_counts import has_host_counts
from urlyard.query.shaping.measures import aggregates_from, finished
from urlyard.query.sql.templates import NOTHING, all_of, analysis, portable, word
from urlyard.store.statement import Sql, joined

_TOTALS = {
    "urls": "SELECT count(*) FROM {urls} u",
    "hits": "SELECT sum(s.hits) FROM {sightings} s",
    "hosts": "SELECT count(DISTINCT u.host_id) FROM {urls} u",
}
_KEPT_TOTALS = {
    "urls": "SELECT sum(urls) FROM {host_count}",
    "hits": "SELECT sum(hits) FROM {host_count}",
    "hosts": "SELECT count(*) FROM {host_count}",
}
_OF_KEPT_COUNTS = """
    SELECT v.value, sum(c.urls) AS urls, sum(c.hits) AS hits, count(*) AS hosts
    FROM {host_count} c JOIN ({values}) v ON v.host_id = c.host_id GROUP BY v.value {order}
"""
# MariaDB groups three times as fast by an indexed column as by an expression.
_OF_INDEXED_NAMES = """
    (SELECT h.{column} AS value, sum(c.urls) AS urls, sum(c.hits) AS hits, count(*) AS hosts
     FROM {host} h JOIN {host_count} c ON c.host_id = h.id
     WHERE h.{column} IS NOT NULL GROUP BY h.{column} {order})
    UNION ALL
    SELECT h.name, c.urls, c.hits, 1
    FROM {host} h JOIN {host_count} c ON c.host_id = h.id WHERE h.{column} IS NULL
"""
_INDEXED_NAMES = {"host": "name", "domain": "domain"}
# URLs and hits are counted apart, which spares adding up each URL's sightings.
_OF_HOSTS = """
    WITH counted AS (
        SELECT v.value, sum(u.urls) AS urls, count(*) AS hosts
        FROM (SELECT u.host_id, count(*) AS urls FROM {urls} u GROUP BY u.host_id) u
        JOIN ({values}) v ON v.host_id = u.host_id
        GROUP BY v.value {shortlist})
    SELECT c.value, c.urls, w.hits, c.hosts
    FROM counted c
    JOIN (SELECT v.value, sum(s.hits) AS hits
          FROM {sightings} s JOIN ({values}) v ON v.host_id = s.host_id
          WHERE {shortlisted} GROUP BY v.value) w ON w.value = c.value
"""
_OF_URLS = """
    WITH counted AS (
        SELECT u.value, count(*) AS urls, count(DISTINCT u.host_id) AS hosts
        FROM {urls} u GROUP BY u.value {shortlist})
    SELECT c.value, c.urls, w.hits, c.hosts
    FROM counted c
    JOIN (SELECT v.value, sum(v.hits) AS hits FROM {sightings} v
          WHERE {shortlisted} GROUP BY v.value) w ON w.value = c.value
"""
_OF_SOURCES = """
    SELECT o.name AS value, c.urls, c.hits, c.hosts
    FROM (SELECT i.source_id, count(DISTINCT s.url_id) AS urls, sum(s.hits) AS hits,
                 count(DISTINCT s.host_id) AS hosts
          FROM {sightings} s JOIN {input} i ON i.id = s.input_id GROUP BY i.source_id) c
    JOIN {source} o ON o.id = c.source_id
"""
_OF_COLUMNS = """
    SELECT p.value, count(*) AS urls, sum(p.hits) AS hits, count(DISTINCT u.host_id) AS hosts
    FROM {pairs} p JOIN {urls} u ON u.id = p.url_id GROUP BY p.value
"""
_COLUMN_TOTALS = {
    "urls": "SELECT count(DISTINCT p.url_id) FROM {pairs} p",
    "hits": "SELECT sum(p.hits) FROM {pairs} p",
    "hosts": "SELECT count(DISTINCT u.host_id) FROM {pairs} p JOIN {urls} u ON u.id = p.url_id",
}


def counts_by_value(scope: Scope, grouping: Grouping, by: str, cut: Sql) -> Sql:
    """A query for each `value` with its `urls`, `hits` and `hosts`. It may apply `cut` early."""
    if grouping.is_kept:
        return portable(_OF_COLUMNS, pairs=grouping.pairs, urls=scope.urls_that([], "host_id"))
    if grouping.is_source:
        return portable(_OF_SOURCES, sightings=scope.sightings("host_id"))
    if grouping.of_hosts and has_host_counts(scope):
        if column := _INDEXED_NAMES.get(grouping.dimension.name):
            return portable(_OF_INDEXED_NAMES, column=word(column), order=cut)
        return portable(_OF_KEPT_COUNTS, values=grouping.of_hosts, order=cut)
    # Hits cost the most, so where it can be they are counted only for the values that are shown.
    shortlist = cut if cut != NOTHING and by != "hits" else None
    value: Value | str = "host_id" if grouping.of_hosts else grouping.url_value
    return portable(
        _OF_HOSTS if grouping.of_hosts else _OF_URLS,
        urls=scope.urls("host_id", value),
        sightings=scope.sightings(value),
        values=grouping.of_hosts,
        shortlist=shortlist or NOTHING,
        shortlisted=word("v.value IN (SELECT value FROM counted)") if shortlist else all_of([]),
    )


def with_totals(counts: Sql, grouping: Grouping, fields: list[Summary]) -> Sql:
    by_rows: dict[Sql, list[Summary]] = defaultdict(list)
    for field in dict.fromkeys(fields):
        by_rows[grouping.rows_behind(field)].append(field)
    for rows, summed in by_rows.items():
        counts = analysis(
            """SELECT c.*, {values} FROM ({counts}) c
            LEFT JOIN (SELECT value, {totals} GROUP BY value) a
            ON a.value IS NOT DISTINCT FROM c.value""",
            values=joined(", ", (joined(" AS ", [finished(each), each.alias]) for each in summed)),
            counts=counts,
            totals=aggregates_from(rows, summed),
        )
    return counts


def total_count(scope: Scope, grouping: Grouping, measure: str) -> int:
    """What a share is of: all that is selected."""
    if grouping.is_kept and scope.is_filtered:
        # Its pairs have all of that, and spare running the filters again.
        urls = scope.urls_that([], "host_id")
        return scope.count(portable(_COLUMN_TOTALS[measure], pairs=grouping.pairs, urls=urls))
    query = (_KEPT_TOTALS if has_host_counts(scope) else _TOTALS)[measure]
    return scope.count(portable(query, urls=scope.urls("host_id"), sightings=scope.sightings()))


def total_of(scope: Scope, grouping: Grouping, field: Summary) -> float | None:
    if not field.has_share:
        return None
    totals = aggregates_from(grouping.rows_behind(field, by_value=False), [field])
    query = analysis(
        "SELECT {value} FROM (SELECT {totals}) a", value=finished(field), totals=totals
    )
    return float(scope.rows(query)[0][0] or 0)
