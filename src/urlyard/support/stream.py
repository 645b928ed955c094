"""Named, typed columns, and their values in batches of bounded size."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, tzinfo
from itertools import chain, islice
from operator import length_hint
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    import polars as pl

SLICE_ROWS = 4096
"""How many rows are Python objects at a time."""
_SLICE_CHARACTERS = 4_000_000
_ROWS_A_WEIGHING = 16
_ROWS_WORTH_POLARS = 500


@dataclass(frozen=True)
class ZonedTime:
    """The type of a column of instants, shown in `zone`. A value that has no zone is in UTC."""

    zone: tzinfo = UTC

    @property
    def is_utc(self) -> bool:
        return str(self.zone) in ("UTC", "Etc/UTC")

    def local(self, moment: datetime) -> datetime:
        instant = moment if moment.tzinfo else moment.replace(tzinfo=UTC)
        try:
            return instant.astimezone(self.zone)
        except OverflowError:
            # 0001-01-01 and 9999-12-31 stand for "never" in many exports.
            return instant

    def text(self, moment: datetime) -> str:
        """ISO 8601, with a fraction only if there is one."""
        text = self.local(moment).isoformat()
        return text.replace("+00:00", "Z") if self.is_utc else text


Row = tuple[Any, ...]
ValueType = type | ZonedTime
"""str, int, float, bool, date, datetime, list (of str), a ZonedTime, or object for the rest."""
Columns = Mapping[str, ValueType]


class ColumnBatch(ABC):
    """Rows that are held as columns, and become Python objects only on demand."""

    @abstractmethod
    def repays_polars(self) -> bool:
        """False if Python would be done with it before polars had started."""

    @abstractmethod
    def frame(self) -> pl.DataFrame:
        """The columns in order, under any names."""

    @abstractmethod
    def slices(self) -> Iterator[Sequence[list[Any]]]:
        """A list of values for each column, for up to SLICE_ROWS rows at a time."""

    @abstractmethod
    def __len__(self) -> int:
        """The number of rows."""

    def __iter__(self) -> Iterator[Row]:
        return chain.from_iterable(zip(*values, strict=True) for values in self.slices())


@dataclass(frozen=True)
class FrameBatch(ColumnBatch):
    held: pl.DataFrame

    def __len__(self) -> int:
        return self.held.height

    def repays_polars(self) -> bool:
        return self.held.height >= _ROWS_WORTH_POLARS

    def frame(self) -> pl.DataFrame:
        return self.held

    def slices(self) -> Iterator[Sequence[list[Any]]]:
        for part in self.held.iter_slices(SLICE_ROWS):
            yield [series.to_list() for series in part]


Batch = list[Row] | ColumnBatch


class Template(NamedTuple):
    """How a stream's lines of text are made, so that their cells can be changed first."""

    cells: Stream
    fill: Callable[[Stream], Iterable[Batch]]


@dataclass(frozen=True)
class Stream:
    """It can be read once, by `rows` or by `frames.frames_of`."""

    columns: Columns
    batches: Iterable[Batch]
    bare: bool = False
    """Whether its one column is printed as bare lines when no format is named."""
    escaped: tuple[str, ...] = ()
    """The columns that are still under `support.escape`, so that bare lines can give bytes back."""
    numbers_in_text: bool = False
    """Whether text such as `-5` is a user's own number, which the formula guard must spare."""
    hosts: str | None = None
    """A column that holds hosts, though its name does not say so."""
    holds: Mapping[str, str | int] = field(default_factory=dict)
    """For --redact: the value that a column holds, such as `param.token`, where its heading does
    not say. A number is the place of the column that names the value in each row."""
    headings: Mapping[str, str] = field(default_factory=dict)
    """The same for a heading that is itself a cell."""
    template: Template | None = None
    lists_zeros: bool = False
    """Whether it has rows of zeros where nothing is selected."""

    @classmethod
    def of_rows(cls, columns: Columns, rows: Iterable[Row]) -> Stream:
        return cls(columns, row_batches(rows))

    def rows(self) -> Iterator[Row]:
        return with_times(ZonedTime.local, chain.from_iterable(self.batches), self.columns)

    def watched(self, note: Callable[[Batch], None]) -> Stream:
        """The same, where `note` sees each batch before its reader does."""

        def passing(batches: Iterable[Batch]) -> Iterator[Batch]:
            for batch in batches:
                note(batch)
                yield batch

        if template := self.template:
            cells, fill = template
            template = Template(cells, lambda changed: passing(fill(changed)))
        return replace(self, batches=passing(self.batches), template=template)


def with_times(
    convert: Callable[[ZonedTime, datetime], Any], rows: Iterable[Row], columns: Columns
) -> Iterator[Row]:
    """The rows, with `convert` applied to each time in a column that has a zone."""
    zones = [each if isinstance(each, ZonedTime) else None for each in columns.values()]
    if not any(zones):
        return iter(rows)
    return (
        tuple(
            convert(zone, value) if zone and isinstance(value, datetime) else value
            for zone, value in zip(zones, row, strict=True)
        )
        for row in rows
    )


def row_batches(rows: Iterable[Row]) -> Iterator[list[Row]]:
    """Lists that are bounded both in rows and in text."""
    rest = iter(rows)
    batch: list[Row] = []
    characters = 0
    while more := list(islice(rest, _ROWS_A_WEIGHING)):
        batch += more
        characters += sum(map(length_hint, chain.from_iterable(more)))
        if len(batch) >= SLICE_ROWS or characters >= _SLICE_CHARACTERS:
            yield batch
            batch, characters = [], 0
    if batch:
        yield batch


def distinct_names(names: list[str]) -> list[str]:
    """Column names for a result, with repeats numbered."""
    result: dict[str, None] = {}
    for name in names:
        while name in result:
            name += "_1"
        result[name] = None
    return list(result)
