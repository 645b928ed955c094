"""The kept columns of the selected records: their types, and how full and varied each is."""

from collections.abc import Iterator
from typing import Any

from urlyard.query.declaring.question import Question
from urlyard.query.declaring.request import Request
from urlyard.query.fields.kept_columns import Cell, alike_sources, read_together
from urlyard.query.scope.asking import Needs
from urlyard.query.scope.hit_rows import from_sources
from urlyard.query.scope.relations import Scope
from urlyard.query.sql.templates import among, analysis, portable
from urlyard.result import Result
from urlyard.store.statement import Sql, joined
from urlyard.support.escape import escape
from urlyard.support.stream import Stream, row_batches
from urlyard.support.unescaping import unescaped

_COLUMNS = {"source": str, "name": str, "type": str, "filled": int, "distinct": int, "example": str}
_COUNTS = """
    SELECT source_id, n, sum(cells), count(*), min(first)
    FROM (SELECT i.source_id, v.n, v.value, count(*) AS cells, min(v.id) AS first
          FROM ({values}) v JOIN {input} i ON i.id = v.input_id
          WHERE v.value IS NOT NULL GROUP BY i.source_id, v.n, v.value) c
    GROUP BY source_id, n
"""
_Counts = tuple[int, int, str | None]
"""The filled cells, the distinct ones, and the first."""


def columns(scope: Scope) -> Stream:
    kept = scope.names.columns()[: scope.selection.limit]
    counts = {
        key: found
        for group in alike_sources(kept)
        for key, found in _counted(scope, [*map(scope.names.cell, group.values())])
    }
    rows = (
        (
            escape(scope.names.source_name(column.source_id)),
            column.name,
            column.type,
            *counts.get((column.source_id, column.name), (0, 0, None)),
        )
        for column in kept
    )
    return unescaped(Stream(_COLUMNS, row_batches(rows), holds={"example": 1}), _COLUMNS)


def _counted(scope: Scope, cells: list[Cell]) -> Iterator[tuple[tuple[int, str], _Counts]]:
    """By source and name."""
    records = portable(
        "(SELECT r.* FROM {records} r WHERE {own})",
        records=scope.records(),
        own=from_sources(sorted({n for cell in cells for n in cell.source_ids})),
    )
    counts = [
        row
        for values in _numbered_values(cells, records)
        for row in scope.rows(portable(_COUNTS, values=values))
    ]
    firsts = portable(
        "(SELECT r.* FROM record r WHERE {chosen})",
        chosen=among(portable("{r.id}"), {row[-1] for row in counts}),
    )
    parsed, firsts = read_together(cells, firsts)
    texts = joined(", ", (cell.text for cell in parsed))
    query = portable("SELECT r.id, {texts} FROM {firsts} r", texts=texts, firsts=firsts)
    examples = {number: row for number, *row in scope.rows(query)}
    for source_id, n, filled, distinct, first in counts:
        yield (source_id, cells[n].name), (int(filled), distinct, examples[first][n])


def _numbered_values(cells: list[Cell], records: Sql) -> Iterator[Sql]:
    """Queries for each cell's `value`, its record's `id` and `input_id`, and its column's `n`."""
    in_json = [n for n, cell in enumerate(cells) if cell.is_json and not cell.misfit]
    for n, cell in enumerate(cells):
        if n not in in_json:
            query = "SELECT {n} AS n, {value} AS value, {r.id}, {r.input_id} FROM {records} r"
            value = cell.text if cell.misfit else cell.stored
            yield portable(query, n=n, value=value, records=records)
    if in_json:
        parsed, records = read_together([cells[n] for n in in_json], records)
        yield analysis(
            """SELECT unnest([{ns}]) AS n, unnest([{values}]) AS value, {r.id}, {r.input_id}
            FROM {records} r""",
            ns=joined(", ", in_json),
            values=joined(", ", (cell.stored for cell in parsed)),
            records=records,
        )


@Question("columns", "Records", example="columns --source logs", columns=_COLUMNS)
def ask(request: Request) -> Result[Any]:
    """List the columns that were kept beside the URLs.

    Each has its type, the number of filled and of distinct cells, and an example.
    """
    return request.rows(columns, Needs(always_has_rows=True))
