"""What filters become: conditions on URLs, on their groups, on records and on values."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from urlyard.errors import UrlyardError
from urlyard.query.fields.names import Names
from urlyard.query.fields.value import Prefix, Value
from urlyard.query.scope.sameness import Sameness
from urlyard.query.sql.engine import Engine
from urlyard.query.sql.templates import among, portable
from urlyard.store.statement import Sql


class SomeHits(NamedTuple):
    """Which hits count, where a URL may be selected for the sake of only some of its records."""

    sightings: Sql
    """A test of a row `s`, for the URLs whose every hit counts."""
    other_records: Sql
    """A test of a row `r`, for the records that count of the other URLs."""
    records: Sql
    """A test of a row `r`, for those of both kinds."""


class OnUrl(NamedTuple):
    """A test of a row `u`, which is never NULL. It is applied before sameness."""

    sql: Sql
    opposite: Sql | None = None
    """Where a database plans it better than NOT."""
    reversed_prefixes: Sequence[str] = ()
    """If there are any, every selected host's `reversed_name` starts with one."""
    source_ids: Sequence[int] = ()
    """The sources whose URLs it looks at, selected or not."""
    address_ids: Sql | None = None
    """For a filter on addresses, a query for those that it matches."""
    needs_lookup: Sql | None = None
    """For a DNS filter, the rows `u` that it can judge only once their host is resolved."""
    some_hits: SomeHits | None = None
    ids: Sequence[int] | None = None
    """Where they are few and known: no other URL passes."""

    def negated(self) -> OnUrl:
        opposite = self.opposite or portable("NOT ({test})", test=self.sql)
        return OnUrl(opposite, source_ids=self.source_ids, needs_lookup=self.needs_lookup)


class OnGroup(NamedTuple):
    """The URL, or one that is the same under --ignore, is among the `url_id` of a query."""

    url_ids: Sql
    source_ids: Sequence[int]
    """Those that the query's URLs are in."""
    is_wanted: bool = True
    narrows: tuple[Prefix, Sql] | None = None
    """For a prefix's conditions, the test of a row `r` that its values must pass too."""

    def negated(self) -> OnGroup:
        return self._replace(is_wanted=not self.is_wanted, narrows=None)


class OnRecord(NamedTuple):
    """A test of a row `r`. NULL fails."""

    sql: Sql
    is_start: bool = False
    """Whether it is --since, which a question may look back past."""
    opposite: Sql | None = None
    """Where some records meet neither the test nor its opposite."""
    bound: datetime | None = None
    """The instant that --since or --until came to."""

    def negated(self) -> OnRecord:
        return OnRecord(self.opposite or portable("NOT coalesce({test}, false)", test=self.sql))


class OnValue(NamedTuple):
    """A test of an aggregate, in a row `u` that has these fields. NULL fails."""

    fields: Sequence[Value]
    sql: Sql

    def negated(self) -> OnValue:
        return self._replace(sql=portable("NOT coalesce({test}, false)", test=self.sql))


Condition = OnUrl | OnGroup | OnRecord | OnValue


class Probe(NamedTuple):
    """A condition that something in the store should meet, or else the user is told."""

    condition: Condition
    typed: str = ""
    """The filter, for a notice."""
    values: Sql | None = None
    """A query for each `value` that the filter tests, to show the commonest."""
    is_applied: bool = True
    """Whether all that is selected meets it, so that any answer settles the matter."""
    slip: UrlyardError | None = None
    """Raised in place of the notice."""
    values_are_escaped: bool = False
    name: str = ""
    """Of the value that it tests, which may show that the `values` are secret."""

    def negated(self) -> Probe:
        return self._replace(is_applied=False)


class SourceOnly(NamedTuple):
    """Marks a "not" that holds for no URL which its source lacks, as few people expect."""

    condition: Condition
    source_id: int
    instead: str
    """The filter that would keep those URLs."""
    is_applied: bool = True
    """If not, it is about the condition's opposite."""

    def negated(self) -> SourceOnly:
        return self._replace(condition=self.condition.negated(), is_applied=not self.is_applied)


Planned = Condition | Probe | SourceOnly


class Context(NamedTuple):
    """What a filter may consult once the store is open."""

    engine: Engine
    names: Names
    given: Mapping[str, Any]
    sameness: Sameness


Plan = Callable[[Context], Sequence[Planned]]


class Selection(NamedTuple):
    """Filters that have been checked as far as they can be without a store."""

    given: Mapping[str, Any] = {}
    plans: Sequence[Plan] = ()
    select_saved: Callable[[Mapping[str, Any]], Selection] | None = None
    """Makes the same of a view's filters."""

    @property
    def limit(self) -> int | None:
        return self.given.get("limit")


def member(subject: Sql, query: Sql) -> OnUrl:
    """`query` has one column, named `member`."""
    # For NOT IN, PostgreSQL may scan the query for each row, and Spark gathers it on the driver.
    return OnUrl(
        portable("{subject} IN ({query})", subject=subject, query=query),
        portable(
            "NOT EXISTS (SELECT 1 FROM ({query}) listed WHERE listed.member = {subject})",
            subject=subject,
            query=query,
        ),
    )


def in_sources(input_id: Sql, source_ids: Sequence[int]) -> Sql:
    return portable(
        "{input_id} IN (SELECT id FROM {input} WHERE {chosen})",
        input_id=input_id,
        chosen=among(portable("source_id"), source_ids),
    )


def sighted_in(source_ids: Sequence[int]) -> OnGroup:
    chosen = in_sources(portable("{s.input_id}"), source_ids)
    return OnGroup(portable("SELECT {s.url_id} FROM sighting s WHERE {c}", c=chosen), source_ids)


def exactly(condition: OnGroup) -> OnUrl:
    """The condition where each URL is a group of its own."""
    query = portable("SELECT g.url_id AS member FROM ({ids}) g", ids=condition.url_ids)
    test = member(portable("{u.id}"), query)
    return test if condition.is_wanted else test.negated()
