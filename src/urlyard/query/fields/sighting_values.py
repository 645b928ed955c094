"""Values that come from where, and how often, a URL was read."""

from dataclasses import KW_ONLY, dataclass

from urlyard.query.fields.value import Summary, or_zero
from urlyard.query.sql.definitions import constant
from urlyard.query.sql.templates import analysis, portable, word
from urlyard.store.statement import Sql


@dataclass(frozen=True)
class SightingValue(Summary):
    sql: Sql
    """An aggregate of rows `s`."""
    _: KW_ONLY
    finish: str = "{value}"
    """A template that turns the aggregate into the value."""

    row = word("s")

    @property
    def aggregate(self) -> Sql:
        return self.sql

    def finished(self, aggregate: Sql) -> Sql:
        return portable(self.finish, value=aggregate, **_LOOK_UPS)


@dataclass(frozen=True)
class Hits(SightingValue):
    def finished(self, aggregate: Sql) -> Sql:
        return or_zero(aggregate) if self.prefix else aggregate

    @property
    def has_share(self) -> bool:
        return True


def _by_id(table: str, column: str) -> Sql:
    """A list to index by id. For a correlated subquery, DuckDB would hold every outer row."""
    query = analysis(
        """SELECT list(t.{column} ORDER BY n)
        FROM (SELECT unnest(range(1, max(id) + 1)) AS n FROM {table})
        LEFT JOIN {table} t ON t.id = n""",
        column=word(column),
        table=portable(f"{{{table}}}"),
    )
    return constant(f"{table}_{column}s", query)


_LOOK_UPS = {
    "source_names": _by_id("source", "name"),
    "input_names": _by_id("input", "name"),
    "input_sources": _by_id("input", "source_id"),
}


FIRST_PLACE = analysis("min(({s.input_id}::HUGEINT << 64) + coalesce({s.line}, 0))")
"""Input and line as one number, since DuckDB cannot spill a min() over a struct."""
_FIRST_INPUT = analysis("min({s.input_id})")

HITS = Hits("hits", int, portable("sum({s.hits})"), help="How often it was read.")
SOURCE = SightingValue(
    "source",
    str,
    _FIRST_INPUT,
    help="The source that it was first read into.",
    finish="{source_names}[{input_sources}[{value}]]",
)
_DECLARED = (
    HITS,
    SightingValue(
        "sources",
        list,
        analysis("list(DISTINCT {s.source_id})"),
        help="The sources that have it.",
        finish="list_sort(list_select({source_names}, {value}))",
    ),
    SOURCE,
    SightingValue(
        "file",
        str,
        _FIRST_INPUT,
        help="The file that it was first read from.",
        finish="{input_names}[{value}]",
    ),
    SightingValue(
        "line",
        int,
        FIRST_PLACE,
        help="Its first line in that file.",
        finish="CAST(nullif({value} % (1::HUGEINT << 64), 0) AS BIGINT)",
    ),
)
SIGHTING_VALUES = {value.name: value for value in _DECLARED}
