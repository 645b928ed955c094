"""Query parameters: how widely each is used, and how much it varies."""

from functools import partial
from typing import Annotated, Any

from urlyard.query.declaring.parameters import Option
from urlyard.query.declaring.question import Question
from urlyard.query.declaring.request import Request
from urlyard.query.scope.relations import Scope
from urlyard.query.shaping.weights import Weights
from urlyard.query.sql.percent_escapes import as_a_name
from urlyard.query.sql.sorting import SortKey, sorted_stream
from urlyard.query.sql.templates import analysis, word
from urlyard.result import Result
from urlyard.store.statement import Sql
from urlyard.support.stream import Stream

_COLUMNS = {"name": str, "urls": int, "hosts": int, "values": int, "example": str}
_COUNTS = ("urls", "hits", "hosts", "values")
_PAIRS = """
    SELECT id, host_id, {name} AS name, pair[strlen(written) + 2:] AS value
    FROM (SELECT *, split_part(pair, '=', 1) AS written
          FROM (SELECT u.id, u.host_id, unnest(string_split(u.query, '&')) AS pair
                FROM {urls} u WHERE u.query <> '')
          WHERE pair <> '')
"""
_EXAMPLES = """
    SELECT u.id, u.url, t.names * strlen(u.url) > {most} AS is_shared
    FROM (SELECT first, count(*) - 1 AS names FROM {ranked} GROUP BY first) t
    JOIN {every_url} u ON u.id = t.first
"""
_MOST_REPEATED_BYTES = 1_000_000
_DISTINCT = """
    SELECT name, count(*) AS n FROM (SELECT DISTINCT name, {column} FROM {pairs}) GROUP BY name
"""
_OF_URLS = """
    WITH named AS MATERIALIZED (SELECT DISTINCT name, id FROM {pairs})
    FROM (SELECT name, count(*) AS urls, min(id) AS first FROM named GROUP BY name)
    JOIN (SELECT name, {sums} FROM named JOIN {terms} USING (id) GROUP BY name) USING (name)
"""


def params(scope: Scope, by: str = "urls") -> Stream:
    weights = Weights.of(scope, by, _COUNTS)
    if not scope.is_filtered:
        scope.read_only_urls(word("u.query <> ''"))
    urls = scope.urls("host_id", "query")
    pairs = scope.keep(analysis(_PAIRS, urls=urls, name=as_a_name(word("written"))))
    # One statement for each distinct count, so that each can spill.
    terms = weights.terms(scope)
    of_urls = scope.keep(analysis(_OF_URLS, sums=weights.sums, pairs=pairs, terms=terms))
    of_hosts, of_values = (
        scope.keep(analysis(_DISTINCT, column=word(column), pairs=pairs))
        for column in ("host_id", "value")
    )
    ranked = analysis(
        """SELECT a.*, b.n AS hosts, c.n AS "values"
        FROM {of_urls} a JOIN {of_hosts} b USING (name) JOIN {of_values} c USING (name)
        ORDER BY {by} DESC, name {limit}""",
        by=weights.by,
        of_urls=of_urls,
        of_hosts=of_hosts,
        of_values=of_values,
        limit=scope.limit(),
    )
    return _with_examples(scope, scope.keep(ranked), weights)


def _with_examples(scope: Scope, ranked: Sql, weights: Weights) -> Stream:
    """A long URL that is the example of many names is fetched once, and shared by their rows."""
    examples = scope.keep(analysis(_EXAMPLES, ranked=ranked, most=_MOST_REPEATED_BYTES))
    query = analysis("SELECT id, url FROM {examples} WHERE is_shared", examples=examples)
    shared: dict[int, str] = dict(scope.rows(query))
    rows = "{ranked} t LEFT JOIN (FROM {examples} WHERE NOT is_shared) e ON e.id = t.first"
    stream = sorted_stream(
        scope,
        analysis('t.first, e.url, t.name, t.urls, t.hosts, t."values", {w}', w=weights.names),
        analysis(rows, ranked=ranked, examples=examples),
        [SortKey(weights.by, descends=True), SortKey(word("t.name"))],
        None,
        {"first": int, "example": str, **_COLUMNS, **weights.columns},
    )
    return Stream.of_rows(
        {**_COLUMNS, **weights.columns},
        ((*row[:4], url or shared[first], *row[4:]) for first, url, *row in stream.rows()),
    )


@Question(
    "params",
    "Investigate",
    example="params --domain example.com",
    columns=[*_COLUMNS, "hits"],
    reads_only_named_columns=True,
)
def ask(
    request: Request,
    *,
    by: Annotated[
        str, Option("Rank by urls, hits, hosts, values, or a sum such as bytes:sum.", "MEASURE")
    ] = "urls",
) -> Result[Any]:
    """List the query parameters, the commonest first.

    Each has the number of URLs and hosts that use it, its number of values, an example, and
    the hits of those URLs.
    """
    return request.rows(partial(params, by=by), Weights.needs(by, _COUNTS))
