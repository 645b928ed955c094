"""The one resolver, from a name that a user writes to the value that it means.

A name is `[PREFIX.]STEM[:AGGREGATE]`. A new kind of stem is a new entry in `_FINDERS`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import product
from typing import TYPE_CHECKING, Any
from zoneinfo import ZoneInfo

from urlyard.errors import NoSourceError, UsageError
from urlyard.query.fields.aggregates import AGGREGATES, Aggregate, DistinctCount, aggregated
from urlyard.query.fields.built_in import DIMENSIONS, FIELDS, TIMES
from urlyard.query.fields.column_values import ColumnValue
from urlyard.query.fields.dns_values import DNS_VALUES
from urlyard.query.fields.kept_columns import Cell
from urlyard.query.fields.sighting_values import HITS
from urlyard.query.fields.url_values import Parameter, UrlValue, numbered_or_named
from urlyard.query.fields.value import Prefix, Slice, Summary, Value
from urlyard.query.sql.definitions import Definitions
from urlyard.store.backend import Session
from urlyard.store.catalogue import BUILT_IN_NAMES, KeptColumn, column_name, kept_columns
from urlyard.store.sources import find_sources, source_ids
from urlyard.store.views import saved_views
from urlyard.support.escape import escape, unescape_text
from urlyard.support.stream import ZonedTime
from urlyard.support.wording import listed

if TYPE_CHECKING:
    from urlyard.query.sql.engine import Engine

ViewReader = Callable[["Names", Mapping[str, Any]], tuple[Slice, ...]]
"""Applies a view's filters, given the names for them."""

_COLUMNS_LISTED = 100
_NO_COLUMNS = "has no columns. Load with --keep to store them"


class Names:
    """The names that one question may use, given its store and its selected sources."""

    def __init__(
        self,
        session: Session | None,
        given: Mapping[str, Any],
        definitions: Definitions[Engine] | None = None,
        read_view: ViewReader | None = None,
        within: tuple[str, ...] = (),
    ) -> None:
        """Without a session, only the built-in names are known.

        Without `read_view`, a view's filters are not applied, so names can only be checked.
        `within` has the views whose filters are being read.
        """
        self._session, self._read_view, self._within = session, read_view, within
        self.definitions = definitions or Definitions()
        self.used_views: dict[str, Prefix] = {}
        self._zone: str | None = given.get("timezone")
        chosen = self.origin(given["source"]) if "source" in given else None
        self.selected = [*chosen.source_ids] if chosen else None
        """The ids of the selected sources; None for all."""
        self.slices = chosen.slices if chosen else ()
        """If a view is selected, the parts of those sources that are."""
        self.uses_times = False
        """Whether the question goes by the times of the selected records."""
        self.uses_zone = False
        self.lists_records = False
        """Whether the question's rows are records."""
        self.resolved: dict[str, Value] = {}
        """Each name that has been looked up so far."""

    @cached_property
    def sources(self) -> dict[str, int]:
        return source_ids(self._session) if self._session else {}

    @cached_property
    def views(self) -> dict[str, dict[str, Any]]:
        return saved_views(self._session) if self._session else {}

    @cached_property
    def catalogue(self) -> list[KeptColumn]:
        return kept_columns(self._session) if self._session else []

    @property
    def selected_ids(self) -> list[int]:
        return [*self.sources.values()] if self.selected is None else self.selected

    @property
    def times(self) -> ZonedTime:
        """The type of a time, which is in --timezone."""
        self.uses_zone = True
        return ZonedTime(ZoneInfo(self._zone)) if self._zone else ZonedTime()

    def source_ids(self, names: Sequence[str]) -> list[int]:
        """For what needs whole sources. `origin` takes views too."""
        for name in filter(self.is_view, names):
            raise UsageError(f"{name!r} is a view, and this needs a source. Name its source.")
        try:
            return find_sources(self._session, names) if self._session else []
        except NoSourceError as error:
            if self._within or not self.views:
                raise
            raise NoSourceError(f"{error} Its views are {listed([*self.views], 8)}.") from error

    def is_view(self, name: str) -> bool:
        return escape(name) not in self.sources and escape(name) in self.views

    def origin(self, names: Sequence[str]) -> Prefix:
        """The hits of these sources and views together."""
        source_ids = tuple(self.source_ids([name for name in names if not self.is_view(name)]))
        slices = [each for name in filter(self.is_view, names) for each in self._view(name).slices]
        if slices and source_ids:
            slices.append(Slice(source_ids))
        every_id = dict.fromkeys([*source_ids, *(n for each in slices for n in each.source_ids)])
        return Prefix(",".join(names), tuple(every_id), tuple(slices))

    def _view(self, name: str) -> Prefix:
        if name in self._within:
            raise UsageError(f"It leads back to {name!r}, and a view cannot refer to itself.")
        if name not in self.used_views:
            filters, within = self.views[escape(name)], (*self._within, name)
            try:
                own = Names(self._session, filters, self.definitions, self._read_view, within)
                ids = tuple(own.selected_ids)
                slices = self._read_view(own, filters) if self._read_view else (Slice(ids),)
            except (UsageError, NoSourceError) as error:
                raise type(error)(self._about_view(name, error)) from error
            self.used_views[name] = Prefix(name, ids, slices)
        return self.used_views[name]

    def _about_view(self, name: str, error: Exception) -> str:
        dropped = " If it was dropped, load it again, or save the view anew."
        is_own_source = isinstance(error, NoSourceError) and dropped not in str(error)
        return f"The view {name!r} cannot be used. {error}{dropped * is_own_source}"

    def source_name(self, source_id: int) -> str:
        """As a user would type it."""
        return unescape_text(self._source_names[source_id])

    @cached_property
    def _source_names(self) -> dict[int, str]:
        return {number: name for name, number in self.sources.items()}

    def are_selected(self, ids: Sequence[int]) -> bool:
        return self.selected is None or {*ids} <= {*self.selected}

    def columns(self, of: int | Prefix | None = None) -> list[KeptColumn]:
        """One source's, a prefix's, or the selected sources'."""
        wanted = {of} if isinstance(of, int) else {*(of.source_ids if of else self.selected_ids)}
        return [column for column in self.catalogue if column.source_id in wanted]

    def require_records(self) -> None:
        if not self.columns():
            raise UsageError(f"The selection {_NO_COLUMNS}.")
        self.lists_records = True

    def field(self, name: str) -> Value:
        """A value of one URL."""
        value = self._find(name, FIELDS, "field")
        if isinstance(value, DistinctCount):
            raise UsageError(f"{name!r} counts over several URLs. Use it with `top`.")
        return value

    def total(self, name: str) -> Summary:
        """A value of several URLs."""
        value = self._find(name, FIELDS, "field")
        if isinstance(value, ColumnValue) or not isinstance(value, Summary):
            is_number = isinstance(value, ColumnValue) and value.cell.kind == "number"
            raise UsageError(
                f"{name!r} has many values here, so it needs an aggregate, as in "
                f"{name}:{'sum' if is_number else 'distinct'}. "
                f"A column has {', '.join(AGGREGATES)}, and a part of the URL has distinct."
            )
        return value

    def dimension(self, name: str) -> Value:
        """A value to group URLs or hits by."""
        if name in DNS_VALUES and (name in BUILT_IN_NAMES or not _named(self.columns(), name)):
            return DNS_VALUES[name]
        value = self._find(name, DIMENSIONS, "dimension")
        is_of_urls = isinstance(value, UrlValue) and value.dimension
        if is_of_urls or isinstance(value, ColumnValue | Aggregate) or value in DIMENSIONS.values():
            return value
        raise self._unknown(name, DIMENSIONS, "dimension")

    def cell(self, columns: Sequence[KeptColumn]) -> Cell:
        kinds = {column.type for column in columns if column.filled} or {columns[0].type}
        if len(kinds) > 1:
            choices = (f"{self.source_name(c.source_id)}.{c.name} ({c.type})" for c in columns)
            raise UsageError(
                f"The sources disagree on the type of {columns[0].name!r}. "
                f"Name one of {', '.join(choices)}, or give --source."
            )
        return Cell.of(columns, self.times if "time" in kinds else ZonedTime())

    def beside(self, cell: Cell, name: str) -> Cell | None:
        """Another column of the same records."""
        columns = [c for c in self.catalogue if c.name == name and c.source_id in cell.source_ids]
        return self.cell(columns) if columns else None

    def time(self, prefix: Prefix | None = None) -> Cell:
        """The time of a record, which --since, `first_seen` and `timeline` go by."""
        columns = self.columns(prefix)
        if timed := [column for column in columns if column.slot == "time"]:
            self.uses_times |= prefix is None
            return self.cell(timed)
        remedy = "Load with --keep, naming the column of times as in --keep time=HEADER"
        if any(column.name == "time" for column in columns):
            remedy = "Its `time` column holds no times: load it again with --time-format"
        elif other := next((column for column in columns if column.type == "time"), None):
            remedy = f"Load it again with --keep time={other.name}"
        raise UsageError(f"T{_owner(prefix)[1:]} has no times. {remedy}.")

    def _find(self, name: str, built_in: Mapping[str, Value], noun: str) -> Value:
        if name not in self.resolved:
            if not (value := self._resolve(name)):
                raise self._unknown(name, built_in, noun)
            if value not in FIELDS.values() and not isinstance(value, UrlValue):
                value = replace(value, name=name, column=f"value_{len(self.resolved)}")
            self.resolved[name] = value
        return self.resolved[name]

    def _resolve(self, name: str) -> Value | None:
        stem, colon, function = name.rpartition(":")
        function = function.strip().lower()
        if not colon or function not in AGGREGATES:
            stem, function = name, ""
        refusals = []
        # Parts come last, since under any reading a column's header may have a dot.
        for finders, (prefix, rest) in product((_FINDERS, [_part]), self._readings(stem.strip())):
            for find in finders:
                try:
                    if value := find(self, prefix, rest):
                        return aggregated(name, value, function) if function else value
                except UsageError as refusal:
                    # `first_seen:min` makes no sense for the built-in value, but a column may
                    # have that header.
                    if not function or find is _column:
                        raise
                    refusals.append(refusal)
        if refusals:
            raise refusals[0]
        return None

    def _readings(self, name: str) -> Iterator[tuple[Prefix | None, str]]:
        """A prefix and what follows it. A prefix yields to `param.`, and a header's dot to it."""
        if not Parameter.named(name):
            yield from self._prefixed(name)
        yield None, name

    def _prefixed(self, name: str) -> Iterator[tuple[Prefix, str]]:
        for dot in (n for n in reversed(range(len(name))) if name[n] == "."):
            if source_id := self.sources.get(escape(name[:dot])):
                yield Prefix(name[:dot], (source_id,)), name[dot + 1 :]
            elif self.is_view(name[:dot]):
                yield self._view(name[:dot]), name[dot + 1 :]

    def _unknown(self, name: str, built_in: Mapping[str, Value], noun: str) -> UsageError:
        stem, colon, aggregate = name.rpartition(":")
        if colon and stem.rpartition(".")[2] == "dir" and self._resolve(stem):
            return UsageError(f"{name!r} needs a number of path segments from 1, as in dir:2.")
        if colon and aggregate not in AGGREGATES and self._resolve(stem):
            return UsageError(
                f"{aggregate!r} is no known aggregate. Choose from {', '.join(AGGREGATES)}."
            )
        for prefix, rest in self._readings(stem if aggregate in AGGREGATES else name):
            for whole, part in _columns_before_a_dot(self, prefix, rest):
                return _unknown_part(whole.cell, part)
        prefix = next((prefix for prefix, _ in self._prefixed(name)), None)
        kept = list(dict.fromkeys(column.name for column in self.columns(prefix)))
        shown = ", ".join(kept[:_COLUMNS_LISTED]) + ", ..." * (len(kept) > _COLUMNS_LISTED)
        has = f"has the columns {shown}" if kept else _NO_COLUMNS
        if elsewhere := _named(self.catalogue, stem if aggregate in AGGREGATES else name):
            other = self.source_name(elsewhere[0].source_id)
            has = f"lacks it, but there is {other}.{elsewhere[0].name}"
        choices = [*built_in]
        if built_in is FIELDS:
            choices = [*(["hits"] if prefix else FIELDS), *TIMES]
        ranks_urls = " To rank URLs, use `export --sort hits`." * (name in ("url", "path"))
        return UsageError(
            f"{name!r} is no known {noun}. Choose from {', '.join(choices)}; "
            f"{_owner(prefix)} {has}.{ranks_urls}"
        )


def _owner(prefix: Prefix | None) -> str:
    if not prefix:
        return "the selection"
    return f"the {'view' if prefix.slices else 'source'} {prefix.name!r}"


def _built_in(names: Names, prefix: Prefix | None, stem: str) -> Value | None:
    if stem in TIMES:
        time = names.time(prefix)
        function = "min" if stem == "first_seen" else "max"
        return Aggregate(stem, time.value_type, time, function, prefix=prefix)
    if prefix:
        return replace(HITS, prefix=prefix) if stem == "hits" else None
    return FIELDS.get(stem) or numbered_or_named(stem)


def _reserved(names: Names, prefix: Prefix | None, stem: str) -> Value | None:
    """The built-in names that are as old as kept columns, so that no column has one."""
    is_reserved = stem in BUILT_IN_NAMES or Parameter.named(stem)
    return _built_in(names, prefix, stem) if is_reserved else None


def _column(names: Names, prefix: Prefix | None, stem: str) -> Value | None:
    if not (columns := _named(names.columns(prefix), stem)):
        return None
    cell = names.cell(columns)
    return ColumnValue(stem, cell.shown_type, cell, prefix=prefix)


def _part(names: Names, prefix: Prefix | None, stem: str) -> Value | None:
    for whole, part in _columns_before_a_dot(names, prefix, stem):
        from urlyard.query.fields.parts.finding import part_cell

        if cell := part_cell(names, whole.cell, part):
            return ColumnValue(stem, cell.shown_type, cell, prefix=prefix)
    return None


def _columns_before_a_dot(
    names: Names, prefix: Prefix | None, stem: str
) -> Iterator[tuple[ColumnValue, str]]:
    for dot in (n for n in reversed(range(len(stem))) if stem[n] == "."):
        if isinstance(whole := _column(names, prefix, stem[:dot]), ColumnValue):
            yield whole, stem[dot + 1 :].strip()


def _unknown_part(cell: Cell, part: str) -> UsageError:
    from urlyard.query.fields.parts.finding import listed_parts

    unsettled = cell.kind == "text" and cell.needed_flag
    return UsageError(
        f"{cell.name} has no part {part!r}. As a {cell.type} column, it has {listed_parts(cell)}."
        + (f" If it holds times or numbers, load it again with {unsettled}." if unsettled else "")
    )


_FINDERS: Sequence[Callable[[Names, Prefix | None, str], Value | None]] = (
    _reserved,
    _column,
    _built_in,
)
"""The first to know a stem decides. So a user's column wins over any newer built-in name."""


def _named(columns: Sequence[KeptColumn], name: str) -> list[KeptColumn]:
    """By name, else by header as written, else by either in another case or spacing."""
    for is_meant in (
        lambda column: column.name == name,
        lambda column: column.header == escape(name),
        lambda column: column_name(name) in (column.name, column_name(column.header) or None),
    ):
        if found := next(filter(is_meant, columns), None):
            return [column for column in columns if column.name == found.name]
    return []
