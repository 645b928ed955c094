"""A task's worth of accepted entries, which wait in files until it is known which are new."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from urlyard.load.records.column_names import ColumnKey
from urlyard.load.urls.distinct import find_few_distinct
from urlyard.parse.hosts import describe_hosts
from urlyard.parse.parts import cut_urls, split_origins
from urlyard.parse.suffixes import SuffixRules
from urlyard.spark.drafts import load_frames, save_frames

_SAMPLED_ONE_IN = 1000
_KEY_LENGTH = 400


@dataclass(frozen=True)
class Shift:
    """From the numbers in a piece to those in the load."""

    input: int = 0
    line: int = 0

    def __call__(self, rows: pl.DataFrame) -> pl.DataFrame:
        return rows.with_columns(pl.col("input") + self.input, pl.col("line") + self.line)


@dataclass(frozen=True)
class Batch:
    rows: int
    url_bytes: int
    places_file: Path
    urls_file: Path
    cells_file: Path
    labels: Mapping[ColumnKey, Sequence[str]]
    sample: pl.DataFrame
    """The `input`, `line` and `key` of a few entries."""
    shift: Shift = Shift()
    start: int = 0
    """How many of the load's entries come before it."""

    @classmethod
    def save(
        cls,
        folder: Path,
        entries: pl.DataFrame,
        cells: Iterator[pl.DataFrame],
        labels: Mapping[ColumnKey, Sequence[str]],
        suffixes: SuffixRules,
    ) -> "Batch":
        """Takes from `cells` the frames that are row for row with these entries."""

        def own_cells() -> Iterator[pl.DataFrame]:
            rows = 0
            while rows < entries.height and (frame := next(cells, None)) is not None:
                rows += frame.height
                yield frame

        some = entries.gather_every(_SAMPLED_ONE_IN)
        # Through a list, or each key would bring along the whole buffer that it lies in.
        keys = pl.Series("key", with_keys(some, suffixes)["key"].to_list())
        return cls(
            entries.height,
            int(entries["url"].estimated_size()),
            save_frames(folder, "places", [entries["input", "line"]]),
            save_frames(folder, "urls", [entries["url", "spelling"]]),
            save_frames(folder, "cells", own_cells()),
            labels,
            some["input", "line"].with_columns(keys),
        )

    def places(self) -> pl.DataFrame:
        return self.shift(next(load_frames(self.places_file)))

    def entries(self) -> pl.DataFrame:
        """With each one's `number` in the load, from 1."""
        number = pl.int_range(self.start + 1, self.start + 1 + self.rows, dtype=pl.Int64)
        return self.places().hstack(next(load_frames(self.urls_file))).with_columns(number=number)

    def cells(self) -> Iterator[pl.DataFrame]:
        return map(self.shift, load_frames(self.cells_file))


def with_keys(urls: pl.DataFrame, suffixes: SuffixRules) -> pl.DataFrame:
    """Adds `host`, its `reversed_name`, and a `key` that orders the URLs by that."""
    origins = cut_urls(urls["url"])["origin"]
    distinct = find_few_distinct(origins)
    hosts = describe_hosts(split_origins(origins.filter(distinct.is_first))["host"], suffixes)
    key = pl.concat_str("reversed_name", pl.col("url").str.head(_KEY_LENGTH), separator=" ")
    names = hosts.select("reversed_name", host="name")[distinct.numbers()]
    return urls.hstack(names).with_columns(key=key)
