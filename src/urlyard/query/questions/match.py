"""The records, or URLs, that threat feeds and block lists name."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any

from urlyard.errors import UsageError
from urlyard.query.declaring.options import Arranging, Fields, Ignoring, Spelling
from urlyard.query.declaring.parameters import Argument, Option
from urlyard.query.declaring.question import Question
from urlyard.query.declaring.request import Request
from urlyard.query.fields.built_in import FIELDS, TIMES
from urlyard.query.fields.column_values import ColumnValue
from urlyard.query.fields.names import Names
from urlyard.query.fields.url_values import URL_VALUES
from urlyard.query.fields.value import Value
from urlyard.query.filters import select
from urlyard.query.scope import hit_rows
from urlyard.query.scope.gaps import require_records
from urlyard.query.scope.relations import Scope
from urlyard.query.shaping.hits import unkept_sightings
from urlyard.query.shaping.listing import Listing, OwnColumn, beside_urls, own_column
from urlyard.query.shaping.record_rows import record_values, usual_values
from urlyard.query.shaping.shape import Shape
from urlyard.query.sql.sorting import ascending
from urlyard.query.sql.templates import analysis, word
from urlyard.result import Result, open_stream
from urlyard.store import meta
from urlyard.store.schema import RECORD_IDS_AN_INPUT
from urlyard.store.statement import Sql, joined
from urlyard.support.arguments import Texts, TextsOrFiles, require_texts
from urlyard.support.stream import Stream

if TYPE_CHECKING:
    from urlyard.query.feeds.reading import Feeds

_OWN = [
    own_column("feed", is_escaped=True),
    own_column("indicator"),
    own_column("matched_by", choices=("url", "domain", "network")),
]
# A feed that says the same thing twice gives one row.
_ROWS = """(
    SELECT m.listed_id, min(f.n) AS n, f.kind AS matched_by, {columns}
    FROM {matched} m JOIN {indicators} f ON f.n = m.n GROUP BY ALL)
"""


def match(
    scope: Scope, feeds: Feeds, listing: Listing, usual: Sequence[Value], address: str | None
) -> Stream:
    from urlyard.query.feeds import matching

    indicators = scope.keep_frames(feeds.frames())
    named = matching.named_urls(scope, indicators, feeds.kinds)
    if address is None and "network" in feeds.kinds:
        matching.warn_of_unresolved_hosts(scope)
    url_id = word("member_id" if scope.sameness else "url_id")
    cells = None if address is None else _address_cells(scope, address)
    if scope.names.columns():
        hits = _hits(scope, url_id)
        query = """SELECT {r.id} AS listed_id, m.n
            FROM {hits} r JOIN {named} m ON m.url_id = r.{url_id}"""
        matches = analysis(query, hits=hits, named=named, url_id=url_id)
        if cells:
            texts = analysis(
                r"""SELECT cell, unnest(regexp_split_to_array(cell, '[,;|+\s]+')) AS text
                FROM (SELECT DISTINCT cell FROM {cells})""",
                cells=cells,
            )
            matches = analysis(
                "{matches} UNION SELECT c.id, f.n FROM {cells} c JOIN ({found}) f USING (cell)",
                matches=matches,
                cells=cells,
                found=matching.in_networks(scope, indicators, texts, "cell"),
            )
        matched = scope.keep(matches)
        query = "(SELECT r.* FROM {hits} r SEMI JOIN {matched} m ON m.listed_id = r.id)"
        beside = partial(_beside_records, scope, analysis(query, hits=hits, matched=matched))
        usual = [*usual_values(scope.names), *usual]
    else:
        query = """SELECT DISTINCT m.url_id AS listed_id, s.url_id AS group_id, m.n
            FROM {sightings} s JOIN {named} m ON m.url_id = s.{url_id}"""
        matched = scope.keep(
            analysis(query, sightings=scope.sightings(), named=named, url_id=url_id)
        )
        ids = analysis("(SELECT DISTINCT listed_id, group_id FROM {matched})", matched=matched)
        beside, usual = partial(beside_urls(scope, ids)), [URL_VALUES["url"], *usual]
    shown = (word(f"f.{name}") for name in ("feed", "indicator", *feeds.columns.values()))
    rows = analysis(
        _ROWS,
        columns=joined(", ", shown),
        matched=matched,
        indicators=indicators,
    )
    return listing.stream(
        scope, rows, beside, usual, ascending("u.listed_id", "u.n", "u.indicator")
    )


def _hits(scope: Scope, url_id: Sql) -> Sql:
    """The selected records. A file that has none stands in with a row for each of its URLs."""
    if not (unkept := unkept_sightings(scope)):
        return scope.records()
    # By rank, since the ids that Spark gives URLs have gaps, and may outgrow an input's span.
    return analysis(
        """(FROM {records} UNION ALL BY NAME
        SELECT input_id * {ids_an_input}
               + dense_rank() OVER (PARTITION BY input_id ORDER BY {url_id}) AS id, *
        FROM (SELECT s.input_id, min({s.line}) AS line, COLUMNS('^(url_id|member_id)$')
              FROM {sightings} s GROUP BY ALL))""",
        records=scope.records(),
        ids_an_input=RECORD_IDS_AN_INPUT,
        url_id=url_id,
        sightings=unkept,
    )


def _address_cells(scope: Scope, name: str) -> Sql:
    """Each selected record's `id` and `cell`."""
    column = scope.names.field(name)
    if not isinstance(column, ColumnValue) or column.cell.kind != "text":
        raise UsageError(f"--address takes a kept column of addresses, and {name!r} is none.")
    require_records(scope, column.cell)
    return analysis(
        "(SELECT {r.id}, {cell} AS cell FROM {records} r WHERE {has_it})",
        cell=scope.own_cell(column, column.cell.stored),
        records=scope.records(),
        has_it=hit_rows.from_sources(column.cell.source_ids),
    )


def _beside_records(scope: Scope, records: Sql, fields: Sequence[Value]) -> Sql:
    query = "(SELECT * RENAME (record_id AS listed_id) FROM {rows} u)"
    return analysis(query, rows=record_values(scope, fields, records))


def _feed_columns(feeds: Feeds, names: Names) -> tuple[list[OwnColumn], list[OwnColumn]]:
    """Each as it is shown, and as `feed.NAME`, which it needs where its name is taken."""
    taken = {*FIELDS, *TIMES, *(each.name for each in _OWN), *(c.name for c in names.columns())}
    columns = {name: own_column(stored, is_escaped=True) for name, stored in feeds.columns.items()}
    prefixed = {name: replace(each, name=f"feed.{name}") for name, each in columns.items()}
    shown = [prefixed[n] if n in taken else replace(each, name=n) for n, each in columns.items()]
    return shown, [*prefixed.values()]


@contextmanager
def _matched(
    request: Request, files: list[str], columns: list[str], address: str | None, shape: Shape
) -> Iterator[Stream]:
    from urlyard.query.feeds.reading import Feeds

    with request.store.read() as session:
        suffixes = meta.suffix_rules(session)
    with closing(Feeds(suffixes, columns)) as feeds:
        feeds.read(files)
        with request.store.read() as session:
            names = Names(session, select({"source": request.filters.get("source")}).given)
            shown, prefixed = _feed_columns(feeds, names)
            unkept = session.rows(hit_rows.files_without_records(names.selected_ids))
        listing, filters = Listing.of([*_OWN, *shown, *prefixed], shape, request.filters)
        needs = listing.needs._replace(records=bool(names.columns()) and not unkept)
        query = partial(match, feeds=feeds, listing=listing, usual=[*_OWN, *shown], address=address)
        with open_stream(replace(request, filters=filters).rows(query, needs)) as stream:
            yield stream


@Question(
    "match",
    "Investigate",
    example="match examples/feed.csv --fields url,feed,indicator,matched_by",
    columns=["url", *(each.name for each in _OWN)],
    shares=[Arranging, Spelling, Ignoring],
    # It would read any file that a visitor names.
    in_explorer=False,
)
def ask(
    request: Request,
    *feeds: Annotated[TextsOrFiles, Argument("Files of URLs, domains and networks.", "FEED...")],
    address: Annotated[
        str | None, Option("A kept column of addresses to look for in the networks.", "COLUMN")
    ] = None,
    feed_column: Annotated[
        Texts, Option("The column of indicators, in each feed that has it.", "NAME")
    ] = None,
    fields: Fields = None,
) -> Result[Any]:
    """List the records, or URLs, that threat feeds name.

    A domain matches itself and all below it. A network matches a host that is an address in it,
    or that resolved to one. Each row ends with the feed's own columns.
    """
    if not (files := [name for each in feeds for name in require_texts(each)]):
        raise UsageError("Name at least one feed, as in `urlyard match feed.txt`.")
    columns, shape = require_texts(feed_column), request.shape(fields)
    return Result(partial(_matched, request, files, columns, address, shape))
