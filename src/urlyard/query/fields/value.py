"""What every kind of value has in common. Each kind has a file of its own in this folder."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass, replace
from datetime import datetime
from typing import ClassVar, NamedTuple, Self

from urlyard.query.sql.templates import portable, word
from urlyard.store.statement import Sql
from urlyard.support.stream import ValueType


class Slice(NamedTuple):
    """The hits of some sources that pass some tests."""

    source_ids: tuple[int, ...]
    url_ids: tuple[Sql, ...] = ()
    """Queries, each of which must give the hit's URL."""
    record_tests: tuple[Sql, ...] = ()
    """Of a row `r`. With any, a hit that has no record fails."""
    starts: tuple[datetime, ...] = ()
    """The instants that any --since among those tests came to."""


class Prefix(NamedTuple):
    """What stands before the dot in `logs.hits`: whose hits to use, in place of the selected."""

    name: str
    source_ids: tuple[int, ...]
    slices: tuple[Slice, ...] = ()
    """For a view, the parts of those sources that it has. A hit may be in several."""


@dataclass(frozen=True)
class Value:
    """Something that a question can show, sort by, test or group by."""

    name: str
    """As the user wrote it, which is also the heading of its column in a result."""
    type: ValueType
    _: KW_ONLY
    help: str = ""
    column: str = ""
    """Its name in SQL, if `name` is a user's text."""
    prefix: Prefix | None = None

    @property
    def is_escaped(self) -> bool:
        """Whether its text is stored under `support.escape`."""
        return True

    @property
    def speller(self) -> Callable[[str], str] | None:
        """Gives its spelling under --unicode."""
        return None

    @property
    def alias(self) -> Sql:
        return word(self.column or self.name)

    @property
    def prefix_ids(self) -> tuple[int, ...]:
        """The sources that its prefix reaches."""
        return self.prefix.source_ids if self.prefix else ()

    @property
    def meaning(self) -> Value:
        """Equal for two names of one value, such as `last_seen` and `time:max`."""
        return replace(self, name="", column="")

    @property
    def comparable(self) -> Self:
        """What to compare and sort, where that is not what is shown."""
        return self


@dataclass(frozen=True)
class Summary(Value):
    """A value that is worked out from several rows: a URL's, or those behind one row of `top`."""

    row: ClassVar[Sql]
    """What `aggregate` calls each of the rows."""

    @property
    def aggregate(self) -> Sql:
        raise NotImplementedError

    def finished(self, aggregate: Sql) -> Sql:
        """The value, given the aggregate, which is NULL where there were no rows."""
        return aggregate

    @property
    def has_share(self) -> bool:
        """Whether its value for a part of the selection is a share of its value for all."""
        return False


def or_zero(count: Sql) -> Sql:
    return portable("coalesce({count}, 0)", count=count)
