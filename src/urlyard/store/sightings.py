"""Counting a load's entries into one row for each input, URL and spelling."""

from collections.abc import Collection

import polars as pl

from urlyard.spool import Spool
from urlyard.store.backend import Session
from urlyard.store.distinct import Distinct
from urlyard.store.schema import SIGHTING

_IDS_A_BUCKET = 1_000_000


def count_sightings(entries: pl.DataFrame, distinct: Distinct, url_ids: pl.Series) -> pl.DataFrame:
    """`entries` has `input_id`, `spelling` and `line`; `url_ids` numbers its `distinct` URLs."""
    entries = entries.with_columns(url_id=url_ids.gather(distinct.numbers()))
    first_rows = distinct.first.filter(~distinct.is_first).rename("first")
    repeats, firsts = (
        entries.filter(~distinct.is_first),
        entries["input_id", "spelling"][first_rows],
    )
    # Most repeats only add a hit to the URL's first sighting, which needs no grouping by text.
    is_echo = (repeats["input_id"] == firsts["input_id"]) & repeats["spelling"].eq_missing(
        firsts["spelling"]
    )
    echoes = first_rows.filter(is_echo).value_counts()
    hits = pl.repeat(1, entries.height, dtype=pl.Int64, eager=True)
    hits.scatter(echoes["first"], echoes["count"].cast(pl.Int64) + 1)
    others = _add_up(repeats.filter(~is_echo).with_columns(hits=pl.lit(1, pl.Int64)))
    return pl.concat(
        [entries.with_columns(hits=hits).filter(distinct.is_first), others], how="diagonal"
    )


class SightingWriter:
    """Writes sightings. Those of inputs that span segments are added up on disk first."""

    def __init__(self, session: Session, spanning_inputs: Collection[int]) -> None:
        self._session = session
        self._spanning = list(spanning_inputs)
        self._held: Spool[tuple[int, ...]] = Spool()

    def write(self, sightings: pl.DataFrame) -> None:
        if self._spanning:
            spans = pl.col("input_id").is_in(self._spanning)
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
                    parts = [_join_parts(parts)]
                parts.append(part)
            self._session.append(SIGHTING, _join_parts(parts))

    def close(self) -> None:
        self._held.close()


def _join_parts(parts: list[pl.DataFrame]) -> pl.DataFrame:
    """Add up one input's sightings. Most URLs have just one, which needs no grouping by text."""
    rows = pl.concat(parts, how="diagonal").rechunk()
    offsets = rows["url_id"] % _IDS_A_BUCKET
    places = pl.int_range(rows.height, eager=True)
    # Each URL's slot ends up naming one of its rows, so any other row marks it as repeated.
    slots = pl.zeros(_IDS_A_BUCKET, dtype=pl.Int64, eager=True).scatter(offsets, places)
    repeated = offsets.filter(slots.gather(offsets) != places)
    is_repeated = (
        pl.repeat(False, _IDS_A_BUCKET, eager=True).scatter(repeated, True).gather(offsets)
    )
    return pl.concat([rows.filter(~is_repeated), _add_up(rows.filter(is_repeated))], how="diagonal")


def _add_up(sightings: pl.DataFrame) -> pl.DataFrame:
    return (
        sightings.group_by("input_id", "url_id", "spelling")
        .agg(pl.col("line").min(), pl.col("hits").sum())
        .sort("input_id", "url_id")
    )
