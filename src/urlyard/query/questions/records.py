"""A row for each selected record, in reading order."""

from dataclasses import replace
from functools import partial
from itertools import chain, pairwise
from typing import Any

from urlyard.query.declaring.options import Arranging, Fields, Ignoring, Spelling, Stripping
from urlyard.query.declaring.question import Question
from urlyard.query.declaring.request import Request
from urlyard.query.fields.column_values import ColumnValue
from urlyard.query.fields.url_values import stored
from urlyard.query.scope.asking import Needs
from urlyard.query.scope.relations import Scope
from urlyard.query.shaping.ordering import Ordering
from urlyard.query.shaping.record_rows import record_values, usual_values
from urlyard.query.shaping.shape import Shape
from urlyard.query.sql.sorting import SortKey, order_by, sorted_stream
from urlyard.query.sql.templates import NOTHING, analysis, portable, word
from urlyard.result import Result
from urlyard.store.statement import Sql, joined
from urlyard.support.stream import Stream

_WIDE_COLUMNS = 50
_BYTES_A_CELL = 150
"""While it is sorted, with room to spare for printing."""


def records(scope: Scope, shape: Shape) -> Stream:
    names = scope.names
    shown = [*map(names.field, shape.shown)] or usual_values(names)
    ordering = Ordering([names.field(name) for name in shape.sort], shape.reverse)
    needs = [stored(each) if isinstance(each, str) else each for each in ordering.needs]
    fields = list({field.alias: field for field in (*shown, *needs)}.values())
    order = [*ordering.keys, SortKey(word("u.record_id"), shape.reverse and not shape.sort)]
    limit = scope.selection.limit
    # Where the records alone settle which are shown, only those are joined to their URLs.
    are_own = all(isinstance(each, ColumnValue) and not each.prefix for each in needs)
    early_cut = order_by(order, limit) if limit is not None and are_own else NOTHING
    rows = portable("{rows} u", rows=record_values(scope, fields, scope.records(), early_cut))
    values = joined(", ", (portable("u.{alias}", alias=field.alias) for field in shown))
    columns = {field.name: field.type for field in shown}
    parts = [rows]
    if len(columns) > _WIDE_COLUMNS and limit is None and not shape.sort:
        parts = _runs_of_records(scope, rows, len(columns))[:: -1 if shape.reverse else 1]
    streams = (sorted_stream(scope, values, each, order, limit, columns) for each in parts)
    batches = chain(next(streams).batches, (each for rest in streams for each in rest.batches))
    stream = shape.finish(Stream(columns, batches), shown)
    return replace(stream, bare=len(stream.columns) == 1)


def _runs_of_records(scope: Scope, rows: Sql, width: int) -> list[Sql]:
    """Wide rows are sorted a run at a time, so that memory does not grow with their number."""
    query = analysis(
        """SELECT {r.id} FROM {records} r
        QUALIFY row_number() OVER (ORDER BY r.id) % {count} = 0 ORDER BY r.id""",
        records=scope.records(),
        count=max(1, scope.memory // _BYTES_A_CELL // width),
    )
    bounds = [-1, *(last for (last,) in scope.rows(query)), 2**63 - 1]
    run = "{rows} WHERE u.record_id > {after} AND u.record_id <= {last}"
    return [portable(run, rows=rows, after=after, last=last) for after, last in pairwise(bounds)]


@Question(
    "records",
    "Records",
    example="records --where status=404",
    columns=["source", "file", "line", "url"],
    shares=[Arranging, Spelling, Stripping, Ignoring],
)
def ask(request: Request, fields: Fields = None) -> Result[Any]:
    """List the records, in the order that they were read.

    Each row says where its record was read, and then has the URL and every kept column.
    """
    shape = request.shape(fields)
    return request.rows(partial(records, shape=shape), Needs(shape.values, records=True))
