"""A source's records as a graph of links: each page's depth, and its links in and out."""

import logging
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Annotated, Any, NamedTuple

from urlyard.errors import NoStoreError, UsageError
from urlyard.parse import terms
from urlyard.query.declaring.options import Arranging, Fields, Ignoring, Spelling
from urlyard.query.declaring.parameters import Option, SourceArgument
from urlyard.query.declaring.question import Question
from urlyard.query.declaring.request import Request
from urlyard.query.fields.column_values import ColumnValue
from urlyard.query.fields.names import Names
from urlyard.query.fields.url_values import URL_VALUES, UrlValue
from urlyard.query.filters import select
from urlyard.query.scope.asking import EXACT, beside
from urlyard.query.scope.conditions import OnGroup, OnUrl, Selection, exactly
from urlyard.query.scope.gaps import require_records
from urlyard.query.scope.relations import Scope
from urlyard.query.shaping.link_graph import shortest_ways
from urlyard.query.shaping.listing import Listing, beside_urls, own_column, taken_out
from urlyard.query.shaping.pointers import as_url_rows, pointing_column, with_keys
from urlyard.query.sql.sorting import ascending
from urlyard.query.sql.templates import all_of, analysis, any_of
from urlyard.result import Result
from urlyard.store.statement import Sql
from urlyard.support.arguments import Texts, require_texts
from urlyard.support.stream import Stream
from urlyard.support.wording import plural

_OWN = [
    *(own_column(name, int) for name in ("click_depth", "inlinks", "outlinks")),
    own_column("via", is_url=True),
]
_ON_TIME = ("since", "until", "not_since", "not_until")
# Under --ignore, several URLs are one page. A selected one stands for them, or else the first seen.
_PAGES = """
    SELECT (row_number() OVER (ORDER BY u.url) - 1)::INTEGER AS n, p.*, u.url
    FROM (SELECT m.key, coalesce(s.id, m.id) AS id,
                 s.id IS NOT NULL OR (m.id < 0 AND m.passes) AS is_listed
          FROM (SELECT key, coalesce(min(id) FILTER (id > 0), max(id)) AS id,
                       bool_or(passes) AS passes
                FROM {members} GROUP BY key) m
          LEFT JOIN {selected} s ON s.key = m.key) p
    JOIN {urls} u ON u.id = p.id
"""
_SELECTED = "SELECT key, arg_min(id, (contains(url, '#'), id)) AS id FROM {urls} GROUP BY key"
_LINKS = """
    SELECT DISTINCT a.n AS origin, b.n AS target
    FROM {records} r JOIN {numbers} a ON a.id = r.origin_id JOIN {numbers} b ON b.id = r.url_id
    WHERE a.n <> b.n
"""
_DEGREES = """
    SELECT p.n, coalesce(i.links, 0) AS inlinks, coalesce(o.links, 0) AS outlinks FROM {pages} p
    LEFT JOIN (SELECT target AS n, count(*) AS links FROM {links} GROUP BY 1) i ON i.n = p.n
    LEFT JOIN (SELECT origin AS n, count(*) AS links FROM {links} GROUP BY 1) o ON o.n = p.n
"""
_ROWS = """(
    SELECT p.id AS listed_id, p.n, w.click_depth, d.inlinks, d.outlinks, v.url AS via
    FROM {pages} p JOIN {degrees} d ON d.n = p.n
    LEFT JOIN {ways} w ON w.n = p.n LEFT JOIN {pages} v ON v.n = w.via WHERE p.is_listed)
"""


class Graph(NamedTuple):
    selection: Selection
    """Of the records that are links."""
    column: str
    starts: list[str]


def links(scope: Scope, graph: Graph, listing: Listing) -> Stream:
    records, urls = _link_records(beside(scope, graph.selection, EXACT), graph.column)
    key = _page_of(scope.sameness.key if scope.sameness else analysis("{u.url}"))
    selected = scope.keep(analysis(_SELECTED, urls=scope.urls("url", UrlValue("key", object, key))))
    ids = analysis("SELECT origin_id FROM {r} UNION SELECT url_id FROM {r}", r=records)
    if "source" in scope.selection.given:
        ids = analysis("{ids} UNION SELECT id FROM {selected}", ids=ids, selected=selected)
    members = analysis(
        """SELECT u.id, {key} AS key, u.id < 0 AND {passes} AS passes
        FROM {urls} u WHERE u.id IN ({ids})""",
        key=key,
        passes=_test_of_the_unstored(scope),
        urls=urls,
        ids=ids,
    )
    members, urls = scope.keep(members), _as_pages(urls)
    pages = scope.keep(analysis(_PAGES, members=members, selected=selected, urls=urls))
    query = "SELECT m.id, p.n FROM {members} m JOIN {pages} p USING (key)"
    numbers = scope.keep(analysis(query, members=members, pages=pages))
    edges = scope.keep(analysis(_LINKS, records=records, numbers=numbers))
    degrees = scope.keep(analysis(_DEGREES, pages=pages, links=edges))
    starts = [_start(scope, url, pages, degrees) for url in graph.starts]
    ways = shortest_ways(scope, degrees, edges, starts)
    rows = analysis(_ROWS, pages=pages, degrees=degrees, ways=ways)
    query = "(SELECT id AS listed_id, id AS group_id FROM {pages} WHERE is_listed)"
    values = beside_urls(scope, analysis(query, pages=pages), urls)
    usual = [URL_VALUES["url"], *_OWN]
    return listing.stream(scope, rows, values, usual, ascending("u.click_depth", "u.n"))


def _page_of(url: Sql) -> Sql:
    """A link to /a#top leads to /a. In an application, #/a and #!a are pages of their own."""
    return analysis(r"regexp_replace({url}, '^([^#]*)#(?:[^/!].*)?$', '\1')", url=url)


def _as_pages(urls: Sql) -> Sql:
    """Without their anchors, since a page may be known only by links to those."""
    return analysis(
        """(SELECT u.* REPLACE ({page} AS url, if({page} = u.url, u.fragment, NULL) AS fragment)
        FROM {urls} u)""",
        page=_page_of(analysis("u.url")),
        urls=urls,
    )


def _link_records(scope: Scope, name: str) -> tuple[Sql, Sql]:
    """Each link's `origin_id` and `url_id`; and the urls view, with the origins that it lacks."""
    column, as_urls = pointing_column(scope, name, "--from")
    require_records(scope, column.cell)
    read = scope.keep(
        analysis(
            "SELECT {origin} AS origin, r.url_id FROM {records} r",
            origin=as_urls.cell.stored,
            records=scope.records(),
        )
    )
    total, filled = scope.rows(analysis("SELECT count(*), count(origin) FROM {r}", r=read))[0]
    if not filled:
        raise UsageError(
            f"No selected record has a URL in {name}, so there are no links. "
            "Check --from and any --where."
        )
    if filled < total:
        logging.getLogger("urlyard").warning(
            "Warning: %s no URL in %s, and so no page that the link is on.",
            plural(total - filled, "record") + (" has" if total - filled == 1 else " have"), name,
        )  # fmt: skip
    origins = scope.keep(
        analysis(
            """SELECT o.url, u.id FROM (SELECT DISTINCT origin AS url FROM {read}) o
            LEFT JOIN {every_url} u ON u.url = o.url WHERE o.url IS NOT NULL""",
            read=read,
        )
    )
    lacking = as_url_rows(scope, analysis("SELECT url FROM {o} WHERE id IS NULL", o=origins))
    records = analysis(
        """SELECT o.id AS origin_id, r.url_id FROM {read} r
        LEFT JOIN (FROM {origins} WHERE id IS NOT NULL UNION ALL SELECT url, id FROM {lacking}) o
        ON o.url = r.origin""",
        read=read,
        origins=origins,
        lacking=lacking,
    )
    records = scope.keep(records)
    scope.execute(analysis("DROP TABLE {read}", read=read))
    return records, analysis("(FROM {every_url} UNION ALL BY NAME FROM {l})", l=lacking)


def _test_of_the_unstored(scope: Scope) -> Sql:
    """A page that is only named in cells has no hits or records to meet a condition with."""
    conditions = (exactly(each) if isinstance(each, OnGroup) else each for each in scope.conditions)
    tests = [each.sql if isinstance(each, OnUrl) else any_of([]) for each in conditions]
    return any_of([]) if "source" in scope.selection.given else all_of(tests)


def _start(scope: Scope, url: str, pages: Sql, degrees: Sql) -> int:
    key = analysis("{url}", url=url)
    if scope.sameness:
        keys = with_keys(scope, analysis("SELECT {url} AS url", url=url))
        key = analysis("(SELECT key FROM {keys})", keys=keys)
    test = analysis("key = {page}", page=_page_of(key))
    query = "SELECT n FROM {pages} JOIN {degrees} USING (n) WHERE {test} AND inlinks + outlinks > 0"
    for (number,) in scope.rows(analysis(query, pages=pages, degrees=degrees, test=test)):
        return int(number)
    raise UsageError(
        f"No link leads from or to {url}. Give --start as the links spell it, "
        "or add --ignore scheme,www,trailing-slash."
    )


def _on_links(request: Request, source: str) -> tuple[Selection, Mapping[str, Any]]:
    """The filters that choose among the links, and those that choose the pages to list."""

    def is_of_links(name: str) -> bool:
        with suppress(UsageError, NoStoreError), request.store.read() as session:
            names = Names(session, {"source": [source]})
            value = names.field(name.removeprefix(f"{source}."))
            return isinstance(value, ColumnValue) and not value.prefix
        return False

    taken, rest = taken_out(request.filters, is_of_links)
    # The prefix would also leave out the links to pages that have no such record.
    chosen: dict[str, Any] = {
        key: [text.strip().removeprefix(f"{source}.") for text in texts]
        for key, texts in taken.items()
    }
    chosen |= {name: rest.pop(name, None) for name in _ON_TIME}
    return select({**chosen, "source": [source], "timezone": rest.get("timezone")}), rest


@Question(
    "links",
    "Investigate",
    example="links outlinks --from page --start https://example.com/",
    columns=["url", *(each.name for each in _OWN)],
    shares=[Arranging, Spelling, Ignoring],
)
def ask(
    request: Request,
    links_source: Annotated[str, SourceArgument("The source whose records are links.", "SOURCE")],
    *,
    from_: Annotated[str, Option("The column with the page that each link is on.", "COLUMN")],
    start: Annotated[Texts, Option("The page to count clicks from.", "URL")],
    fields: Fields = None,
) -> Result[Any]:
    """Find each page's click depth, and its links in and out.

    Each record is a link from the page in a column to the record's URL. Conditions on that source's
    columns choose the links, and other filters the pages to list. With --source, its pages are
    listed even if no link has them, so --where inlinks=0 finds orphans.
    """
    if not (starts := [*map(terms.url, require_texts(start))]):
        raise UsageError("`links` counts clicks from a page. Give its URL to --start.")
    listing, filters = Listing.of(_OWN, request.shape(fields), request.filters)
    on_links, on_pages = _on_links(replace(request, filters=filters), links_source)
    query = partial(links, graph=Graph(on_links, from_, starts), listing=listing)
    return replace(request, filters=on_pages).rows(query, listing.needs._replace(other_hosts=True))
