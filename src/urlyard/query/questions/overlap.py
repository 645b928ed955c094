"""How many URLs each pair of sources shares."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Annotated, Any

from urlyard.query.declaring.options import Ignoring
from urlyard.query.declaring.parameters import Option
from urlyard.query.declaring.question import Question
from urlyard.query.declaring.request import Request
from urlyard.query.fields.value import Prefix
from urlyard.query.scope.asking import Needs
from urlyard.query.scope.relations import Scope
from urlyard.query.sql.templates import analysis, portable
from urlyard.result import Result
from urlyard.store.statement import Sql, joined
from urlyard.support.escape import unescape_text
from urlyard.support.stream import Row, Stream, distinct_names, row_batches

_PAIRS = {"source": str, "other": str, "shared": int}


def matrix(scope: Scope) -> Stream:
    names = dict(_origins(scope)[: scope.most_rows()])
    places = {number: place for place, number in enumerate(names)}
    shared: dict[int, list[Row]] = defaultdict(list)
    for a, b, count in scope.rows(_shared(scope, names)):
        shared[a].append((places[b], count))

    def rows() -> Iterator[Row]:
        for number, name in names.items():
            counts = [0] * len(names)
            for place, count in shared[number]:
                counts[place] = count
            yield name, *counts

    headings = distinct_names(["source", *names.values()])
    return Stream.of_rows({"source": str} | dict.fromkeys(headings[1:], int), rows())


def sharing_pairs(scope: Scope) -> Stream:
    names = dict(_origins(scope))
    # In the order of the matrix, where views follow sources.
    query = analysis(
        """FROM ({shared}) t(a, b, shared) WHERE (a < 0, abs(a)) < (b < 0, abs(b))
        ORDER BY shared DESC, a < 0, abs(a), b < 0, abs(b) {limit}""",
        shared=_shared(scope, names),
        limit=scope.limit(),
    )
    counts = scope.stream(query, dict.fromkeys(_PAIRS, int)).rows()
    rows = ((names[a], names[b], count) for a, b, count in counts)
    return Stream(_PAIRS, row_batches(rows), holds={"other": "source"})


def _origins(scope: Scope) -> list[tuple[int, str]]:
    """The number and name of each source and view."""
    typed = scope.selection.given.get("source", ())
    picked = portable(
        "SELECT id, name FROM {source} WHERE {p} ORDER BY id", p=scope.picks_source("id")
    )
    sources = {number: unescape_text(name) for number, name in scope.rows(picked)}
    views = [*dict.fromkeys(filter(scope.names.is_view, typed))]
    if views:
        sources = {
            n: sources[n] for n in scope.names.source_ids([*{*typed} - {*views}]) if n in sources
        }
    # Views are numbered below zero, to keep them apart from sources.
    return [*sorted(sources.items()), *((-n, name) for n, name in enumerate(views, start=1))]


def _shared(scope: Scope, names: dict[int, str]) -> Sql:
    """A query for two numbers, and the URLs that they share if there are any."""
    of_sources = analysis(
        """SELECT DISTINCT s.url_id, i.source_id
        FROM {sightings} s JOIN {input} i ON i.id = s.input_id""",
        sightings=scope.memberships(Prefix("", tuple(n for n in names if n > 0))),
    )
    of_views = (
        analysis(
            "SELECT DISTINCT s.url_id, {n} FROM {sightings} s",
            n=n,
            sightings=scope.memberships(scope.names.origin([name])),
        )
        for n, name in names.items()
        if n < 0
    )
    held = joined(" UNION ALL ", [of_sources, *of_views])
    return analysis(
        """SELECT a.source_id, b.source_id, count(*)
        FROM {held} a JOIN {held} b USING (url_id) GROUP BY ALL""",
        held=scope.keep(held),
    )


@Question(
    "overlap",
    "Investigate",
    example="overlap --ignore scheme,www",
    columns=["source"],
    shares=[Ignoring],
    reads_only_named_columns=True,
)
def ask(
    request: Request,
    *,
    pairs: Annotated[bool, Option("List only the pairs that share URLs, the most first.")] = False,
) -> Result[Any]:
    """Count the URLs that each pair of sources shares.

    There is a row and a column for each source, and for each view that --source names.
    """
    return request.rows(
        sharing_pairs if pairs else matrix, Needs(other_records=True, always_has_rows=True)
    )
