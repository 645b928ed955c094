"""Turning cells, as they were read, into rows of the record table."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

import polars as pl

from urlyard.load.records.column_names import ColumnKey
from urlyard.load.records.plan import PlannedColumn
from urlyard.load.records.stacks import stacks
from urlyard.readers.values.cell_types import TIME_TEXT, as_text, read_cells
from urlyard.store.catalogue import AS_WRITTEN, slot_of
from urlyard.store.schema import RECORD
from urlyard.support.frames import frame_schema

_JSON_ESCAPES = {each: json.dumps(each)[1:-1] for each in ('"', "\\", *map(chr, range(32)))}
_SCHEMA = frame_schema(RECORD.types)


@dataclass
class ColumnCounts:
    """In the order of `kept_column`."""

    scale: int = 0
    """The most digits after the point."""
    filled: int = 0
    misfits: int = 0


@dataclass
class Tally:
    """Of the records made so far."""

    records: Counter[int] = field(default_factory=Counter)
    """By input id."""
    columns: dict[tuple[int, str], ColumnCounts] = field(
        default_factory=lambda: defaultdict(ColumnCounts)
    )
    """By input id and name."""
    span: list[datetime] = field(default_factory=list)
    """The first and last of their times, if they have any."""

    def add(self, other: "Tally") -> None:
        self.records += other.records
        for key, more in other.columns.items():
            own = self.columns[key]
            own.scale = max(own.scale, more.scale)
            own.filled, own.misfits = own.filled + more.filled, own.misfits + more.misfits
        self.include(other.span)

    def include(self, times: Sequence[datetime]) -> None:
        if times:
            self.span = [min(*self.span, *times), max(*self.span, *times)]


class _Stored(NamedTuple):
    """A column's cells. Any text that is bound for JSON is escaped."""

    values: pl.Series
    unfit: pl.Series | None
    written: pl.Series | None = None
    decimals: pl.Series | None = None

    def slice(self, start: int, count: int) -> "_Stored":
        others = (None if each is None else each.slice(start, count) for each in self[1:])
        return _Stored(self.values.slice(start, count), *others)


class RecordRows:
    def __init__(self, labels: Callable[[ColumnKey], Sequence[str]]) -> None:
        self._labels = labels
        self.tally = Tally()

    def of(self, frame: pl.DataFrame, columns: Sequence[PlannedColumn]) -> pl.DataFrame:
        """The records of a frame of pending cells. `row` is kept, and `url_id` is left empty."""
        slots: dict[str, pl.Series] = {}
        cells, misfits, measures = {}, {}, {}
        stored = self._stored(frame, columns)
        for column in filter(stored.__contains__, columns):
            name, (values, unfit, written, decimals) = column.name, stored[column]
            if slot := slot_of(name, column.type):
                slots[slot] = values
            else:
                cells[name] = values
            measures[f"filled {name}"] = values.is_not_null()
            if unfit is not None and unfit.count():
                misfits[name], measures[f"misfits {name}"] = unfit, unfit.is_not_null()
            if written is not None and written.count():
                cells[name + AS_WRITTEN] = written
            if decimals is not None:
                measures[f"scale {name}"] = decimals
        self._count(frame["input_id"], measures)
        if "time" in slots and slots["time"].count():
            self.tally.include([*slots["time"].top_k(1), *slots["time"].bottom_k(1)])
        slots |= {
            name: _json(parts) for name, parts in (("cells", cells), ("misfits", misfits)) if parts
        }
        records = frame.select("row", "id", "input_id", "line", **slots)
        absent = (
            pl.lit(None, kind).alias(name) for name, kind in _SCHEMA.items() if name not in records
        )
        return records.with_columns(absent).select("row", *_SCHEMA)

    def _stored(
        self, frame: pl.DataFrame, columns: Sequence[PlannedColumn]
    ) -> dict[PlannedColumn, _Stored]:
        """Of the columns that have cells in the frame."""
        pending, height = frame.to_dict(), frame.height
        read = {
            column: found
            for column in columns
            if (found := [pending[each] for each in self._labels(column.key) if each in pending])
        }
        stored = {}
        for stack in stacks(read, lambda column: _way_of_storing(column, read[column]), height):
            by_label = zip(*(read[column] for column in stack), strict=True)
            whole = _store([pl.concat(each, rechunk=True) for each in by_label], stack[0])
            for at, column in enumerate(stack):
                stored[column] = whole.slice(at * height, height)
        return stored

    def _count(self, input_ids: pl.Series, measures: dict[str, pl.Series]) -> None:
        totals = [
            pl.col(name).max() if name.startswith("scale") else pl.col(name).sum()
            for name in measures
        ]
        frame = pl.DataFrame({"input_id": input_ids, **measures})
        if input_ids[0] == input_ids[-1]:
            frame = frame.select(pl.first("input_id"), *totals)
        else:
            frame = frame.group_by("input_id").agg(totals)
        for row in frame.fill_null(0).iter_rows(named=True):
            input_id = row.pop("input_id")
            for label, total in row.items():
                measure, _, name = label.partition(" ")
                counts = self.tally.columns[input_id, name]
                if measure == "scale":
                    counts.scale = max(counts.scale, total)
                else:
                    counts.filled += total
                    counts.misfits += total * (measure == "misfits")


def _way_of_storing(column: PlannedColumn, read: list[pl.Series]) -> Hashable:
    # Times are quick to read if they are spelled like the first.
    first = str(read[-1].first(ignore_nulls=True)) if column.type == "time" else ""
    types, slot = tuple(each.dtype for each in read), slot_of(column.name, column.type)
    return types, slot, column.type, column.spelling, column.is_blank, re.sub(r"\d", "0", first)


def _store(read: list[pl.Series], column: PlannedColumn) -> _Stored:
    slot = slot_of(column.name, column.type)
    values, unfit = _convert(read, column, slot)
    unfit = None if unfit is None else _escaped(unfit)
    if slot:
        return _Stored(values, unfit)
    if column.type == "text":
        return _Stored(_escaped(values), unfit)
    is_number = column.type == "number"
    decimals = (
        values.str.len_bytes() - values.str.find(".", literal=True) - 1 if is_number else None
    )
    return _Stored(values, unfit, _escaped(_other_spellings(read, values)), decimals)


def _convert(
    read: list[pl.Series], column: PlannedColumn, slot: str | None
) -> tuple[pl.Series, pl.Series | None]:
    """A column's values as they are stored, and the text of any cells that do not fit."""
    if column.is_blank:
        texts = pl.select(pl.coalesce(read)).to_series()
        return texts.clear(len(texts)), texts
    parts = [read_cells(each, column.type, column.spelling) for each in read]
    if slot:
        parts = [each.cast(_SCHEMA[slot], strict=False) for each in parts]
    elif column.type == "time":
        parts = [each.dt.strftime(TIME_TEXT) for each in parts]
    else:
        parts = [each.cast(pl.String) for each in parts]
    values = pl.select(pl.coalesce(parts)).to_series() if len(parts) > 1 else parts[0]
    if values.count() == sum(each.count() for each in read):
        return values, None
    text = pl.coalesce(map(as_text, read))
    return values, pl.select(
        pl.when(values.is_null() & (text.str.strip_chars() != "")).then(text)
    ).to_series()


def _other_spellings(read: list[pl.Series], values: pl.Series) -> pl.Series:
    """The text of each cell that its stored value would not give back, such as `1.10`."""
    text = pl.coalesce(map(as_text, read))
    return pl.select(pl.when(text != values).then(text)).to_series()


def _json(columns: dict[str, pl.Series]) -> pl.Series:
    """One object a row, without its empty cells. Names hold nothing that needs an escape."""
    members: Iterator[pl.Expr] = (
        pl.concat_str(pl.lit(f'"{name}":"'), values, pl.lit('"'))
        for name, values in columns.items()
    )
    inside = pl.concat_str(members, separator=",", ignore_nulls=True)
    joined_up = pl.select(inside=inside)
    whole = pl.when(pl.col("inside") != "").then(pl.concat_str(pl.lit("{"), "inside", pl.lit("}")))
    return joined_up.select(whole).to_series()


def _escaped(texts: pl.Series) -> pl.Series:
    is_plain = not texts.str.join().str.contains(r'["\\\x00-\x1f]').any()
    return texts if is_plain else texts.str.replace_many(_JSON_ESCAPES)
