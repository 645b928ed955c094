"""The selected URLs and hits by the values of a dimension, for `top` and `timeline`.

Nothing that is selected is left out: what lacks the dimension has its empty value.
"""

from functools import cached_property

from urlyard.query.fields.aggregates import DistinctCount
from urlyard.query.fields.column_values import ColumnValue
from urlyard.query.fields.dns_values import DnsValue
from urlyard.query.fields.sighting_values import SOURCE, Hits, SightingValue
from urlyard.query.fields.url_values import HostName, UrlValue
from urlyard.query.fields.value import Prefix, Summary, Value
from urlyard.query.scope import hit_rows
from urlyard.query.scope.doubts import require_one_record
from urlyard.query.scope.relations import Scope
from urlyard.query.sql.templates import NOTHING, all_of, analysis, portable, word
from urlyard.store.statement import Sql

# A source's records are some of its hits, so what remains is the hits that have no such cell.
_OTHER_HITS = """(
    SELECT h.url_id, sum(h.hits) AS hits
    FROM (SELECT s.url_id, s.hits FROM {sightings} s
          UNION ALL SELECT r.url_id, -1 FROM {records} r WHERE {has_cell}) h
    GROUP BY h.url_id HAVING sum(h.hits) > 0)
"""


class Grouping:
    def __init__(self, scope: Scope, dimension: Value) -> None:
        self._scope, self.dimension = scope, dimension
        self.type = dimension.type
        self.of_hosts = dimension.of_hosts if isinstance(dimension, HostName | DnsValue) else None
        """For a dimension of hosts, a query for each `host_id` with each `value` that it has."""
        self.is_source = dimension == SOURCE
        self.is_kept = isinstance(dimension, Summary) and not self.is_source
        """Whether it comes from a kept column. Then `pairs` has `hits`."""
        self._column = dimension if isinstance(dimension, ColumnValue) else None

    @property
    def url_value(self) -> UrlValue:
        """For a dimension that a URL has by itself, its `value`."""
        assert isinstance(self.dimension, UrlValue)
        return UrlValue("value", self.type, self._or_empty(self.dimension.compared))

    @cached_property
    def pairs(self) -> Sql:
        """Each `value` with each `url_id` that has it, once."""
        scope = self._scope
        if self._column:
            # Filters are best left to the server, which may then have few rows to group.
            is_copied = scope.session.groups_slowly and not scope.is_filtered
            hits = self._hits_by_cell(self._column, None)
            return scope.keep(hits) if is_copied else scope.reusable(hits)
        if self.is_source:
            query = "SELECT DISTINCT value, url_id FROM {rows} r"
            rows = self.with_values(scope.sightings())
        elif self.is_kept:
            value = self._or_empty(portable("u.{alias}", alias=self.dimension.alias))
            query = "SELECT {value} AS value, u.id AS url_id, u.hits FROM {urls} u"
            urls = scope.urls("hits", self.dimension)
            return scope.reusable(portable(query, value=value, urls=urls))
        elif self.of_hosts:
            query = "SELECT v.value, u.id AS url_id FROM {rows} u JOIN ({values}) v USING (host_id)"
            rows = scope.urls("host_id")
        else:
            query = "SELECT u.value, u.id AS url_id FROM {rows} u"
            rows = scope.urls(self.url_value)
        return scope.reusable(portable(query, rows=rows, values=self.of_hosts))

    def with_values(self, hits: Sql) -> Sql:
        """Rows of selected hits, each with its `value`, or once for each that its host has."""
        if self.is_source:
            return portable(
                """(SELECT r.*, o.name AS value FROM {hits} r
                JOIN {input} i ON i.id = r.input_id JOIN {source} o ON o.id = i.source_id)""",
                hits=hits,
            )
        return self._with_cells(self._column, hits) if self._column else self.by_url(hits)

    def rows_behind(self, value: Summary, *, by_value: bool = True) -> Sql:
        """What an aggregate is worked out from. With `by_value`, each row has its `value`."""
        if isinstance(value, DistinctCount):
            query = "(SELECT u.*, p.value FROM {pairs} p JOIN {every_url} u ON u.id = p.url_id)"
            return analysis(query, pairs=self.pairs)
        rows, column = self._scope.rows_behind(value), self._column
        if not by_value:
            return rows
        if self.goes_by_url(value):
            return self.by_url(rows)
        if column and isinstance(value, Hits):
            return portable("({hits})", hits=self._hits_by_cell(column, value.prefix))
        return self.with_values(rows)

    def goes_by_url(self, value: Summary) -> bool:
        """Whether its rows lack the dimension, and so go to every value that their URL has."""
        column = self._column
        if value.prefix and not (column and self._has_own_cells(column, value.prefix)):
            return True
        return bool(column) and isinstance(value, SightingValue) and not isinstance(value, Hits)

    def _has_own_cells(self, column: ColumnValue, prefix: Prefix) -> bool:
        is_selected = self._scope.names.are_selected(prefix.source_ids)
        return is_selected and not {*prefix.source_ids}.isdisjoint(column.cell.source_ids)

    def _hits_by_cell(self, column: ColumnValue, prefix: Prefix | None) -> Sql:
        """A query for each `value` and `url_id`, with their `hits`: the selected, or a prefix's."""
        scope, records = self._scope, self._scope.records(prefix=prefix)
        has_cell = hit_rows.from_sources(column.cell.source_ids)
        own = portable(
            """SELECT value, url_id, count(*) AS hits
            FROM (SELECT {value} AS value, r.url_id FROM {records} r WHERE {has_cell}) r
            GROUP BY value, url_id""",
            value=self._or_empty(scope.own_cell(column, column.cell.shown)),
            records=records,
            # A needless test would have a server fetch each record through an index.
            has_cell=all_of([]) if self._has_every_cell and not prefix else has_cell,
        )
        if self._has_every_cell:
            return own
        others = portable(
            _OTHER_HITS,
            sightings=scope.sightings(prefix=prefix),
            records=records,
            has_cell=has_cell,
        )
        value, join = self._of_url(column, portable("SELECT r.url_id FROM {rows} r", rows=others))
        return portable(
            """SELECT value, url_id, sum(hits) AS hits
            FROM ({own} UNION ALL SELECT {value}, r.url_id, r.hits FROM {others} r {join}) r
            GROUP BY value, url_id""",
            own=own,
            value=self._or_empty(value),
            others=others,
            join=join,
        )

    def _with_cells(self, column: ColumnValue, records: Sql) -> Sql:
        value, join = self._scope.own_cell(column, column.cell.shown), NOTHING
        if not self._has_every_cell:
            # A hit of a file that was loaded without --keep has no id.
            has_cell = all_of(
                [hit_rows.from_sources(column.cell.source_ids), portable("{r.id} IS NOT NULL")]
            )
            query = "SELECT r.url_id FROM {records} r WHERE NOT {has_cell}"
            other, join = self._of_url(column, portable(query, records=records, has_cell=has_cell))
            choice = "CASE WHEN {has_cell} THEN {own} ELSE {other} END"
            value = portable(choice, has_cell=has_cell, own=value, other=other)
        query = "(SELECT r.*, {value} AS value FROM {records} r {join})"
        return portable(query, value=self._or_empty(value), records=records, join=join)

    def _of_url(self, column: ColumnValue, url_ids: Sql) -> tuple[Sql, Sql]:
        """The value for a hit `r` that has no such cell, and the join that it needs.

        Under a prefix, that is its URL's value there.
        """
        if not column.prefix:
            return word("NULL"), NOTHING
        require_one_record(self._scope, [column], among=url_ids)
        urls = self._scope.urls_that([], column)
        join = portable(
            "JOIN (SELECT id AS of_url, {alias} FROM {urls} u) g ON g.of_url = r.url_id",
            alias=column.alias,
            urls=urls,
        )
        return portable("g.{alias}", alias=column.alias), join

    @cached_property
    def _has_every_cell(self) -> bool:
        """Whether every selected hit is a record of a source that has the column."""
        assert self._column
        names = self._scope.names
        if not {*names.selected_ids} <= {*self._column.cell.source_ids}:
            return False
        files = hit_rows.files_without_records(names.selected_ids)
        return not self._scope.count(portable("SELECT count(*) FROM ({files}) f", files=files))

    def _or_empty(self, value: Sql) -> Sql:
        return portable("coalesce({value}, '')", value=value) if self.type is str else value

    def by_url(self, rows: Sql) -> Sql:
        query = "(SELECT r.*, p.value FROM {rows} r JOIN {pairs} p ON p.url_id = r.url_id)"
        return analysis(query, rows=rows, pairs=self.pairs)
