"""What `patterns`, `params` and `tree` add up beside their URLs: hits, and any sum in --by."""

from collections.abc import Sequence
from typing import NamedTuple

from urlyard.errors import UsageError
from urlyard.query.fields.aggregates import Aggregate
from urlyard.query.fields.sighting_values import HITS, Hits
from urlyard.query.fields.value import Summary
from urlyard.query.scope.asking import Needs
from urlyard.query.scope.relations import Scope
from urlyard.query.sql.templates import analysis, word
from urlyard.store.statement import Sql, joined
from urlyard.support.stream import Columns


class Weights(NamedTuple):
    fields: Sequence[Summary]
    """Values of a URL, whose sum over URLs is that over their hits."""
    by: Sql
    """The column to rank by."""

    @staticmethod
    def needs(by: str, counts: Sequence[str] = ("urls", "hits")) -> Needs:
        return Needs(() if by in counts else (by,))

    @classmethod
    def of(cls, scope: Scope, by: str, counts: Sequence[str] = ("urls", "hits")) -> "Weights":
        """`counts` are the question's own columns."""
        if by in counts:
            return cls([HITS], word(f'"{by}"'))
        field = scope.names.field(by)
        if not (
            isinstance(field, Hits) or (isinstance(field, Aggregate) and field.function == "sum")
        ):
            raise UsageError(
                f"{by!r} cannot be added up. Give --by one of {', '.join(counts)}, "
                "a source's hits such as logs.hits, or a sum such as bytes:sum."
            )
        return cls([HITS, field], field.alias)

    @property
    def columns(self) -> Columns:
        return {field.name: field.type for field in self.fields}

    @property
    def names(self) -> Sql:
        return joined(", ", (field.alias for field in self.fields))

    def terms(self, scope: Scope) -> Sql:
        """Rows to take `sums` of, with the `id` of any URL. Hits need no adding up by URL first."""
        if self.fields != [HITS]:
            return scope.urls_that([], *self.fields)
        return analysis("(SELECT url_id AS id, hits FROM {s})", s=scope.sightings_of(None))

    @property
    def sums(self) -> Sql:
        """Of rows that have the fields, under the same names."""
        return joined(", ", (joined(" AS ", [_sum(each), each.alias]) for each in self.fields))


def _sum(field: Summary) -> Sql:
    if isinstance(field, Aggregate) and field.type is float:
        # As decimals, so that it does not depend on the order of its terms.
        exact = f"coalesce(sum({{alias}}::VARCHAR::DECIMAL(38, {field.cell.scale})), 0)"
        return analysis(f"{exact}::VARCHAR::DOUBLE", alias=field.alias)
    return analysis("coalesce(sum({alias}), 0)", alias=field.alias)
