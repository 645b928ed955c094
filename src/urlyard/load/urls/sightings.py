"""Counting a load's entries into one row for each input, URL and spelling."""

from collections.abc import Collection

import polars as pl

from urlyard.load.urls.distinct import Distinct
from urlyard.store.backend import Session
from urlyard.store.schema import SIGHTING
from urlyard.support.spill_file import SpillFile

_IDS_A_BUCKET = 1_000_000


def count_sightings(entries: pl.DataFrame, distinct: Distinct, url_ids: pl.Series) -> pl.DataFrame:
    """`entries` has `input_id`, `spelling` and `line`; `distinct` is of its URLs."""
    entries = entries.with_columns(url_id=url_ids)
    first_rows = distinct.first.filter(~distinct.is_first).rename("first")
    repeats, firsts = (
        entries.filter(~distinct.is_first),
        entries["input_id", "spelling"][first_rows],
    )
    # Most repeats only add a hit to the URL's first sighting, which needs no grouping by text.
    is_like_first = (repeats["input_id"] == firsts["input_id"]) & repeats["spelling"].eq_missing(
        firsts["spelling"]
    )
    more_hits = first_rows.filter(is_like_first).value_counts()
    hits = pl.repeat(1, entries.height, dtype=pl.Int64, eager=True)
    hits.scatter(more_hits["first"], more_hits["count"].cast(pl.Int64) + 1)
    others = add_up(repeats.filter(~is_like_first).with_columns(hits=pl.lit(1, pl.Int64)))
    return pl.concat(
        [entries.with_columns(hits=hits).filter(distinct.is_first), others], how="diagonal"
    )


class SightingWriter:
    """Writes sightings. Those that another segment may add to are added up on disk first."""

    def __init__(self, session: Session, spanning_inputs: Collection[int]) -> None:
        self._session = session
        self._spanning = list(spanning_inputs)
        self._held: SpillFile[tuple[int, ...]] = SpillFile()

    def write(self, sightings: pl.DataFrame, shared_ids: pl.Series) -> None:
        if self._spanning:
            spans = sightings["input_id"].is_in(self._spanning)
            spans &= sightings["url_id"].is_in(shared_ids.implode())
            held = sightings.filter(spans).with_columns(bucket=pl.col("url_id") // _IDS_A_BUCKET)
            for key, part in held.partition_by("input_id", "bucket", as_dict=True).items():
                self._held.put(key, part.drop("bucket"))
            sightings = sightings.filter(~spans)
        self._session.append(SIGHTING, sightings)

    def finish(self) -> None:
        for key in sorted(self._held):
            parts: list[pl.DataFrame] = []
            for part in self._held.take(key):
                if sum(map(len, parts)) > 2 * _IDS_A_BUCKET:
                    parts = [add_up(pl.concat(parts, how="diagonal"))]
                parts.append(part)
            self._session.append(SIGHTING, add_up(pl.concat(parts, how="diagonal")))

    def close(self) -> None:
        self._held.close()


def add_up(sightings: pl.DataFrame) -> pl.DataFrame:
    return (
        sightings.group_by("input_id", "url_id", "spelling")
        .agg(pl.col("line").min(), pl.col("hits").sum())
        .sort("input_id", "url_id")
    )
