"""URL counts by directory. A directory's count includes everything below it."""

from dataclasses import replace
from functools import partial
from typing import Annotated, Any

from urlyard.query.declaring.parameters import Argument, Option
from urlyard.query.declaring.question import Question
from urlyard.query.declaring.request import Request
from urlyard.query.scope.relations import Scope
from urlyard.query.shaping.ordering import HOST_ORDER
from urlyard.query.shaping.weights import Weights
from urlyard.query.sql.percent_escapes import in_upper_case
from urlyard.query.sql.sorting import SortKey, ascending, sorted_stream
from urlyard.query.sql.templates import analysis, word
from urlyard.result import Result
from urlyard.store.statement import Sql
from urlyard.support.arguments import as_list
from urlyard.support.stream import Stream

_COLUMNS = {"host": str, "directory": str, "urls": int}
_DEEPEST = 1000
_LEVELS_SPELLED_OUT = 6
_DIRECTORIES = """(
    SELECT host_id, path, count(*) AS urls, {sums}
    FROM (SELECT host_id, {weights}, unnest({directories}) AS path
          FROM (SELECT u.host_id, {weights}, string_split({path}, '/') AS parts FROM {urls} u))
    WHERE path IS NOT NULL GROUP BY host_id, path)
"""
# One number is far quicker to sort by than two names.
_HOSTS = """(
    SELECT u.id, u.name, row_number() OVER (ORDER BY {host_order}, u.name) AS place FROM {host} u)
"""
# `ranks` has each directory's place among its siblings, from the top down, in digits of one width.
_FULLEST = """(
    WITH RECURSIVE fullest AS (
        SELECT *, regexp_replace(path, '[^/]*/$', '') AS parent,
               rank() OVER (PARTITION BY host_id, parent ORDER BY {by} DESC, path) AS rank
        FROM {directories} QUALIFY rank <= {n} OR {n} = 0),
    reached AS (
        SELECT *, {by} AS of_host, '' AS ranks FROM fullest WHERE path = '/'
        UNION ALL
        SELECT f.*, r.of_host, r.ranks || lpad(f.rank::VARCHAR, 10, '0')
        FROM fullest f JOIN reached r ON r.host_id = f.host_id AND r.path = f.parent)
    SELECT * FROM reached)
"""


def tree(scope: Scope, depth: int, n: int, by: str | None = None) -> Stream:
    """`n` keeps only the fullest subdirectories of each directory; 0 keeps all."""
    depth, weights = min(depth, _DEEPEST), Weights.of(scope, by or "urls")
    shown = analysis(
        _DIRECTORIES,
        sums=weights.sums,
        weights=weights.names,
        directories=_directories(depth),
        path=in_upper_case(word("u.path")),
        urls=scope.urls("host_id", "path", *weights.fields),
    )
    if n or by:
        shown = analysis(_FULLEST, directories=scope.keep(shown), n=n, by=weights.by)
    rows = analysis(
        "{shown} d JOIN {hosts} h ON h.id = d.host_id",
        shown=shown,
        hosts=analysis(_HOSTS, host_order=HOST_ORDER),
    )
    order = ascending("h.place", "replace(d.path, '/', chr(1))")
    if by:
        order = [SortKey(word("d.of_host"), descends=True), *ascending("h.place", "d.ranks")]
    values = analysis("h.name, d.path, d.urls, {weights}", weights=weights.names)
    columns = {**_COLUMNS, **weights.columns}
    return sorted_stream(scope, values, rows, order, scope.selection.limit, columns)


def _directories(depth: int) -> Sql:
    """A list of those that hold a path, from its `parts`. It may end in NULLs."""
    if depth > _LEVELS_SPELLED_OUT:
        return analysis(
            """list_transform(range(1, greatest(least(len(parts), {depth} + 2), 2)),
            lambda n: list_aggregate(parts[:n], 'string_agg', '/') || '/')""",
            depth=depth,
        )
    listed, start = ["'/'"], "'/'"
    for n in range(2, depth + 2):
        start += f", parts[{n}], '/'"
        listed.append(f"CASE WHEN len(parts) > {n} THEN concat({start}) END")
    return word(f"[{', '.join(listed)}]")


@Question(
    "tree",
    "Investigate",
    example="tree www.example.com --depth 3",
    columns=[*_COLUMNS, "hits"],
    reads_only_named_columns=True,
)
def ask(
    request: Request,
    root: Annotated[
        str | None, Argument("A host, or a directory's URL. Without it, every host.", "HOST")
    ] = None,
    *,
    depth: Annotated[int, Option("How many levels of directories.", "N")] = 2,
    n: Annotated[int, Option("Only the N fullest subdirectories of each; 0 for all.", "N")] = 0,
    by: Annotated[
        str | None,
        Option("Put the fullest first, by urls, hits, or a sum such as bytes:sum.", "MEASURE"),
    ] = None,
) -> Result[Any]:
    """Count URLs and hits by directory.

    A directory's count includes everything below it.
    """
    filters = dict(request.filters)
    if root is not None:
        if path := root.partition("://")[2].partition("/")[2]:
            filters["path_prefix"] = filters.get("path_prefix") or [path]
        filters["host"] = [root, *as_list(filters.get("host"))]
    query = partial(tree, depth=depth, n=n, by=by)
    return replace(request, filters=filters).rows(query, Weights.needs(by or "urls"))
