"""What the filters select, as relations that a question's statements are written over."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence

from urlyard.query.fields.built_in import FIELDS
from urlyard.query.fields.column_values import ColumnValue
from urlyard.query.fields.names import Names
from urlyard.query.fields.sighting_values import SightingValue
from urlyard.query.fields.url_values import UrlValue, stored
from urlyard.query.fields.value import Prefix, Slice, Summary, Value
from urlyard.query.scope import hit_rows
from urlyard.query.scope.conditions import (
    Condition,
    Context,
    OnGroup,
    OnRecord,
    OnUrl,
    OnValue,
    Probe,
    Selection,
    SourceOnly,
    exactly,
    member,
    sighted_in,
)
from urlyard.query.scope.groups import Groups, find_groups
from urlyard.query.scope.sameness import Sameness
from urlyard.query.sql.engine import Engine
from urlyard.query.sql.templates import (
    NOTHING,
    WHOLE_URLS,
    all_of,
    among,
    analysis,
    any_of,
    portable,
    word,
)
from urlyard.store.statement import Sql, joined

_ID = portable("{u.id}")


class Scope(Engine):
    """`asking.prepared` makes one ready. Under sameness, a "URL" is a whole group."""

    def select(self, selection: Selection, sameness: Sameness, names: Names) -> None:
        self.selection, self.sameness, self.names = selection, sameness, names
        context = Context(self, names, selection.given, sameness)
        planned = [each for plan in selection.plans for each in plan(context)]
        self.probes = [each for each in planned if isinstance(each, Probe)]
        self.conditions = conditions = [each for each in planned if isinstance(each, Condition)]
        self.source_only = [each for each in planned if isinstance(each, SourceOnly)]
        self.has_found_urls = False
        self.on_urls = [each for each in conditions if isinstance(each, OnUrl)]
        self.on_records = [each for each in conditions if isinstance(each, OnRecord)]
        self._some_hits = next((each.some_hits for each in self.on_urls if each.some_hits), None)
        self._on_groups = [each for each in conditions if isinstance(each, OnGroup)]
        self._on_values = [each for each in conditions if isinstance(each, OnValue)]
        self._narrowing: dict[Prefix, list[Sql]] = defaultdict(list)
        """Each prefix's tests of a row `r`, from the conditions that have it."""
        for each in self._on_groups:
            if each.narrows:
                self._narrowing[each.narrows[0]].append(each.narrows[1])
        if not sameness:
            self.on_urls += map(exactly, self._on_groups)
            self._on_groups = []
        self.implied: list[Sql] = []
        """Tests of `u` that the URL of any selected sighting or record passes."""
        if self.on_records:
            ids = portable("SELECT {r.url_id} AS member FROM record r WHERE {c}", c=self._chosen())
            self.implied.append(member(_ID, ids).sql)
        elif self._some_hits:
            ids = portable("SELECT s.url_id AS member FROM {s} s", s=self._selected_sightings())
            self.implied.append(member(_ID, ids).sql)
        elif names.slices:
            selected = Prefix("", tuple(names.selected_ids), names.slices)
            self.implied.append(exactly(hit_rows.held_by(selected)).sql)
        elif names.selected is not None and not names.are_selected([*names.sources.values()]):
            self.implied.append(exactly(sighted_in(names.selected)).sql)
        self._groups: Groups | None = None
        self._group_tests: list[Sql] = []

    def settle(self, other_sources: Iterable[int], *, narrow: bool = True) -> None:
        """Form the groups. The question will look at `other_sources` beside what is selected."""
        looked_at = {number for each in self.on_urls for number in each.source_ids}
        if self.sameness:
            looked_at |= {*other_sources, *(n for g in self._on_groups for n in g.source_ids)}
            looked_at |= {number for field in self.tested_values for number in field.prefix_ids}
        companions = [exactly(sighted_in(sorted(looked_at))).sql] if looked_at else []
        tests = [*self.url_tests, *self.implied]
        # Not by DNS, since the hosts that it cannot judge are counted.
        narrowing = [e.sql for e in self.on_urls if e.sql.portable and not e.needs_lookup]
        narrowing += [test for test in self.implied if test.portable]
        if narrow and narrowing:
            self.needed_urls = any_of([all_of(narrowing), *companions])
        prefixes = [each.reversed_prefixes for each in self.on_urls if each.reversed_prefixes]
        if narrow and prefixes and not companions:
            self.narrow(min(prefixes, key=len))
        few = [each.ids for each in self.on_urls if each.ids is not None]
        if narrow and few and not companions:
            self.few_url_ids = min(few, key=len)
            self.session.expect_few_urls(True)
        if self.sameness:
            self._groups = find_groups(self, self.sameness.key, all_of(tests), any_of(companions))
        for each in self._on_groups:
            grouped = self._grouped(portable("({ids})", ids=each.url_ids), whole=True)
            ids = analysis("SELECT g.url_id FROM {grouped} g", grouped=grouped)
            self._group_tests.append(exactly(each._replace(url_ids=ids)).sql)

    def test_values(self) -> None:
        """Apply the conditions on aggregates, which need the groups."""
        if self._on_values:
            passing = analysis(
                "SELECT u.id FROM {urls} u WHERE {tests}",
                urls=self.urls(*self.tested_values),
                tests=all_of(each.sql for each in self._on_values),
            )
            self._group_tests = [analysis("{id} IN (FROM {ids})", id=_ID, ids=self.keep(passing))]

    @property
    def tested_values(self) -> list[Value]:
        """Those that conditions test in a URL's row."""
        return [field for each in self._on_values for field in each.fields]

    @property
    def url_tests(self) -> list[Sql]:
        return [each.sql for each in self.on_urls]

    @property
    def is_filtered(self) -> bool:
        return bool(self.on_urls or self.implied or self._group_tests)

    @property
    def has_whole_sources(self) -> bool:
        """Whether no filter chooses among a source's URLs. Rejects belong only to whole sources."""
        has_no_more = self.selection.given.keys() <= {"source", "not_source", "limit", "timezone"}
        return has_no_more and not self.names.used_views

    def as_slices(self) -> tuple[Slice, ...]:
        """The selected hits, for a view to stand for."""
        tests = [*self.url_tests, *self._group_tests]
        url_ids = [portable("SELECT u.id FROM {urls} u", urls=self.urls_that(tests))] * bool(tests)
        record_tests = [each.sql for each in self.on_records]
        starts = [each.bound for each in self.on_records if each.is_start and each.bound]
        return tuple(
            Slice(
                each.source_ids,
                (*each.url_ids, *url_ids),
                (*each.record_tests, *record_tests),
                (*each.starts, *starts),
            )
            for each in self.names.slices or [Slice(tuple(self.names.selected_ids))]
        )

    def urls(self, *fields: Value | str) -> Sql:
        """A row for each selected URL: `id`, and these fields or columns of the urls view."""
        tests = [*self.url_tests, *self.implied, *self._group_tests]
        if self._groups:
            tests.append(member(_ID, self._groups.hidden).negated().sql)
        return self.urls_that(tests, *fields)

    def sightings(self, *url_fields: Value | str, prefix: Prefix | None = None) -> Sql:
        """The selected rows of `sighting`, each with these fields of its URL.

        With a `prefix`, its rows for the selected URLs, selected or not.
        """
        return self._beside_urls(self._sightings(prefix), url_fields, prefix)

    def selected_sightings_in(self, view: Prefix) -> Sql:
        """Those of a view's hits that the filters on URLs and on records select too."""
        tests = tuple(each.sql for each in self.on_records)
        slices = tuple(
            each._replace(record_tests=each.record_tests + tests) for each in view.slices
        )
        return self.sightings(prefix=view._replace(slices=slices))

    def sightings_of(self, kept_urls: Sql | None) -> Sql:
        """As `sightings`, of the URLs once kept or else of any, so that no filter runs again."""
        rows = self._sightings(None)
        return hit_rows.of_urls(rows, kept_urls) if kept_urls else rows

    def records(self, *url_fields: Value | str, prefix: Prefix | None = None) -> Sql:
        """As `sightings`, for `record`. Name the columns that are read, as `{r.time}`."""
        return self._beside_urls(self._records(prefix), url_fields, prefix)

    def rows_behind(self, value: Summary) -> Sql:
        """The sightings or records of the selected URLs that a value is worked out from."""
        return self._beside_urls(self._rows_behind(value), (), value.prefix)

    def own_cell(self, column: ColumnValue, cell: Sql) -> Sql:
        """A record's `cell`, or NULL if it fails the conditions on the column's prefix."""
        prefix = column.prefix
        if not (prefix and (prefix.slices or self._narrowing_of(prefix))):
            return cell
        passes = self._chosen(prefix)
        if prefix.slices and self._groups:
            # A view tests the record's own URL, which its row has swapped for the group's.
            passes = portable("{r.id} IN (SELECT r.id FROM record r WHERE {p})", p=passes)
        return portable("CASE WHEN {passes} THEN {cell} END", passes=passes, cell=cell)

    def earlier_records(self) -> Sql:
        """Those that only --since leaves out. Its `Needs` must have `other_records`."""
        tests = [each.negated().sql if each.is_start else each.sql for each in self.on_records]
        has_start = any(each.is_start for each in self.on_records)
        tests.append(portable("{r.time} IS NOT NULL") if has_start else any_of([]))
        tests += self._in_selected_sources()
        rows = hit_rows.records_that(all_of(tests))
        if self.on_urls:
            rows = self._joined(rows, self.url_tests, ())
        return self._grouped(rows, whole=True)

    def memberships(self, origin: Prefix, *url_fields: Value) -> Sql:
        """The `input_id` and `url_id` of its sightings of the selected URLs.

        Conditions on records do not hide any. Its `Needs` must have `other_records`.
        """
        rows = hit_rows.sightings_of_prefix(origin)
        if url_fields or self.on_urls:
            rows = self._joined(rows, self.url_tests, url_fields)
        rows = self._grouped(rows, whole=True)
        is_selected = self.names.are_selected(origin.source_ids) and not self.names.slices
        if self.on_records or self._group_tests or not is_selected:
            return hit_rows.of_urls(rows, self.urls())
        return rows

    def members(self) -> Sql:
        """Under sameness, each selected `url_id` in a group of several, with the group's `id`."""
        assert self._groups
        return self._groups.members(self.urls())

    def picks_source(self, column: str) -> Sql:
        """A test of a source's id, for what belongs to sources and not to URLs."""
        left_out = self.selection.given.get("not_source", ())
        unwanted = self.names.source_ids([n for n in left_out if not self.names.is_view(n)])
        tests = [portable("NOT {test}", test=among(word(column), unwanted))]
        if self.names.selected is not None:
            tests.append(among(word(column), self.names.selected))
        return all_of(tests)

    def most_rows(self, most: int | None = None) -> int | None:
        """--limit or a question's own `most`, whichever is less."""
        return min((n for n in (self.selection.limit, most or None) if n is not None), default=None)

    def limit(self, most: int | None = None) -> Sql:
        """The same as a LIMIT clause."""
        n = self.most_rows(most)
        return NOTHING if n is None else portable("LIMIT {n}", n=n)

    def urls_that(self, tests: Sequence[Sql], *fields: Value | str) -> Sql:
        """As `urls`, under other tests of a row `u`."""
        wanted = {field.alias: field for field in map(_as_value, ("id", *fields))}
        values = {}
        by_rows: dict[Sql, list[Summary]] = defaultdict(list)
        for alias, value in wanted.items():
            if isinstance(value, Summary):
                by_rows[self._rows_behind(value)].append(value)
            values[alias] = value.sql if isinstance(value, UrlValue) else NOTHING
        summaries = []
        for n, (behind, summed) in enumerate(by_rows.items()):
            name = word(f"summary_{n}")
            summaries.append(hit_rows.summary(name, behind, summed))
            values |= {
                each.alias: each.finished(joined(".", [name, each.alias])) for each in summed
            }
        columns = joined(", ", (joined(" AS ", [value, alias]) for alias, value in values.items()))
        rows, test = self._url_rows(columns, tests)
        return portable(
            "(SELECT {columns} FROM {rows} u {summaries} WHERE {test})",
            columns=columns,
            rows=rows,
            summaries=joined(" ", summaries),
            test=test,
        )

    def _url_rows(self, columns: Sql, tests: Sequence[Sql]) -> tuple[Sql, Sql]:
        """The relation to start from, and the test that is still to be made."""
        test = all_of(tests)
        if self.sameness.stripped:
            return self.sameness.stripped.rewritten(test), all_of([])
        return word("urls" if WHOLE_URLS in columns.reads | test.reads else "url"), test

    def _beside_urls(self, rows: Sql, fields: Sequence[Value | str], prefix: Prefix | None) -> Sql:
        if not (fields or self.on_urls or self._group_tests or (prefix and self.implied)):
            return rows
        tests = [*self.url_tests, *self._group_tests]
        return self._joined(rows, [*tests, *self.implied] if prefix else tests, fields)

    def _joined(self, rows: Sql, tests: Sequence[Sql], fields: Sequence[Value | str]) -> Sql:
        aliases = dict.fromkeys(_as_value(field).alias for field in fields)
        return portable(
            "(SELECT {columns} FROM {urls} u JOIN {rows} x ON x.url_id = u.id)",
            columns=joined(", u.", [word("x.*"), *aliases]),
            urls=self.urls_that(tests, *fields),
            rows=rows,
        )

    def _rows_behind(self, value: Summary) -> Sql:
        """As `rows_behind`, for any URL. So are the three below."""
        if isinstance(value, SightingValue):
            return self._sightings(value.prefix)
        if isinstance(value, ColumnValue) and not value.prefix:
            return self._candidates(value.cell.source_ids)
        return self._records(value.prefix)

    def _sightings(self, prefix: Prefix | None) -> Sql:
        if self._narrowing_of(prefix) if prefix else self.on_records:
            rows = hit_rows.records_as_sightings(self._chosen(prefix))
        elif prefix:
            rows = hit_rows.sightings_of_prefix(prefix)
        else:
            rows = self._selected_sightings()
        if needed := self._of_few_urls("s.url_id"):
            rows = portable("(SELECT s.* FROM {rows} s WHERE {test})", rows=rows, test=needed[0])
        return self._grouped(rows, whole=prefix is not None)

    def _selected_sightings(self) -> Sql:
        if self.names.slices:
            rows = hit_rows.sightings_in_slices(self.names.slices)
        else:
            rows = hit_rows.sightings_in(self.names.selected)
        if self._some_hits:
            return hit_rows.some_sightings(rows, self._some_hits, self._chosen())
        return rows

    def _records(self, prefix: Prefix | None) -> Sql:
        return self._grouped(hit_rows.records_that(self._chosen(prefix)), whole=prefix is not None)

    def _candidates(self, source_ids: Sequence[int]) -> Sql:
        """The selected records of which a URL's row shows one, for a column of these sources."""
        rows = self._records(None)
        if not {column.source_id for column in self.names.columns()} <= {*source_ids}:
            query = "(SELECT r.* FROM {rows} r WHERE {has_it})"
            rows = portable(query, rows=rows, has_it=hit_rows.from_sources(source_ids))
        # A URL that `crawl.status!=200` selects must not show a `status` of 200.
        tests = {
            prefix.source_ids[0]: all_of(narrowing)
            for prefix, narrowing in self._narrowing.items()
            if not prefix.slices and prefix.source_ids[0] in source_ids
        }
        return hit_rows.preferring(rows, tests) if tests else rows

    def _chosen(self, prefix: Prefix | None = None) -> Sql:
        """A test of a row `r`: it is selected, or it is one of the prefix's."""
        needed = self._of_few_urls("{r.url_id}")
        if prefix:
            return all_of([*needed, hit_rows.of_prefix(prefix), *self._narrowing_of(prefix)])
        tests = [*needed, *self._in_selected_sources(), *(each.sql for each in self.on_records)]
        return all_of([*tests, self._some_hits.records] if self._some_hits else tests)

    def _of_few_urls(self, url_id: str) -> list[Sql]:
        """A test that changes no answer, and lets a server find the rows by index."""
        return [] if self.few_url_ids is None else [among(portable(url_id), self.few_url_ids)]

    def _in_selected_sources(self) -> list[Sql]:
        if self.names.slices:
            return [hit_rows.in_slices(self.names.slices)]
        return [] if self.names.selected is None else [hit_rows.from_sources(self.names.selected)]

    def _narrowing_of(self, prefix: Prefix | None) -> list[Sql]:
        return self._narrowing.get(prefix, []) if prefix else []

    def _grouped(self, rows: Sql, *, whole: bool) -> Sql:
        """With the group's id in `url_id`: for selected URLs, or for the `whole` group."""
        return self._groups.grouped(rows, whole=whole) if self._groups else rows


def _as_value(field: Value | str) -> Value:
    """A name is that of a built-in field, or of another column of the urls view."""
    return field if isinstance(field, Value) else FIELDS.get(field) or stored(field)
