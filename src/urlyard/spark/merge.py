"""On the executors: storing the hosts, URLs, sightings and records of a load.

1. `spread` deals each batch's URLs out by ranges of their keys. That brings equal URLs together,
   cuts a huge host into even shares, and leaves the files clustered by host.
2. `merge` looks up one range's URLs in the stored files that may hold them, and writes the rest.
3. `write_records` gets the ids of one batch's URLs back, and puts them beside its cells.

A new host or URL gets its id from the number of the first entry that has it. So ids follow the
order of reading, with gaps, and the tasks need not agree on anything.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import polars as pl

from urlyard.load.files.parts import InputIds
from urlyard.load.files.parts import Part as FilePart
from urlyard.load.records.plan import PlannedColumn
from urlyard.load.records.rows import Tally
from urlyard.load.records.writer import RecordWriter
from urlyard.load.urls.distinct import find_distinct, find_few_distinct
from urlyard.load.urls.sightings import add_up, count_sightings
from urlyard.parse.hosts import describe_hosts
from urlyard.parse.parts import cut_urls, split_origins
from urlyard.parse.suffixes import SuffixRules
from urlyard.spark.batches import Batch, with_keys
from urlyard.spark.drafts import load_frames, load_share, save_frames, save_shares
from urlyard.spark.scope import WORK_MEMORY
from urlyard.spark.stored import StoredFiles
from urlyard.store.backends.parquet.files import write_parts
from urlyard.store.backends.parquet.manifest import Part
from urlyard.store.schema import HOST, RECORD, SIGHTING, URL, Table

NewFiles = dict[Table, list[Part]]


class Spread(NamedTuple):
    shares: Path
    numbers: Path
    """For each entry that is stored, the number of the batch's first entry with its URL."""
    entries: Counter[int]
    """By input id."""
    bordering_hosts: dict[str, int]
    """Those that several ranges may have, with the number of the batch's first entry on each."""


@dataclass(frozen=True)
class Spreader:
    folder: Path
    input_ids: InputIds
    bounds: pl.Series
    """The first key of each range but the first."""
    suffixes: SuffixRules

    def spread(self, batch: Batch) -> Spread | None:
        if (entries := self.input_ids.attach(batch.entries())).is_empty():
            return None
        distinct = find_distinct(entries["url"])
        urls = with_keys(entries["url", "number"].filter(distinct.is_first), self.suffixes)
        urls = urls.with_columns(taker=self.bounds.search_sorted(urls["key"], "right"))
        places = distinct.numbers()
        seen = count_sightings(entries["input_id", "line", "spelling"], distinct, places)
        seen = seen.hstack(urls["url", "number", "taker"][seen["url_id"]]).drop("url_id")
        on_a_border = self.bounds.str.extract("^[^ ]*", 0).implode()
        bordering = urls.filter(pl.col("reversed_name").is_in(on_a_border))
        return Spread(
            save_shares(self.folder, seen.drop("taker"), seen["taker"], len(self.bounds) + 1),
            save_frames(self.folder, "numbers", [urls["number"].gather(places).to_frame()]),
            Counter(dict(entries["input_id"].value_counts().rows())),
            dict(bordering.group_by("host").agg(pl.min("number")).rows()),
        )


@dataclass(frozen=True)
class Merger:
    folder: Path
    input_ids: InputIds
    shares: Sequence[Path]
    bordering_hosts: Mapping[str, int]
    stored: StoredFiles
    last_ids: Mapping[Table, int]
    suffixes: SuffixRules
    batch_starts: pl.Series | None
    """None if no records are written, so that the batches need no answer."""

    def merge(self, number: int) -> tuple[NewFiles, Path | None]:
        """Also returns shares with the `id` of each `number`, for the batches."""
        if (seen := load_share(self.shares, number)).is_empty():
            return {}, None
        distinct = find_distinct(seen["url"])
        urls, new_hosts = self._split(seen["url", "number"].filter(distinct.is_first))
        found = self.stored.url_ids(urls)
        urls = urls.with_columns(id=found.fill_null(urls["number"] + self.last_ids[URL]))
        seen = seen.drop("url").with_columns(url_id=urls["id"].gather(distinct.numbers()))
        rows = {
            HOST: new_hosts,
            URL: urls.filter(found.is_null()),
            SIGHTING: add_up(self.input_ids.uncounted(seen)),
        }
        files = {t: write_parts(self.folder, t, each) for t, each in rows.items() if each.height}
        if self.batch_starts is None:
            return files, None
        answers = seen["number", "url_id"]
        batches = self.batch_starts.search_sorted(answers["number"]) - 1
        return files, save_shares(self.folder, answers, batches, len(self.batch_starts))

    def _split(self, urls: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
        """With the columns of their file but `id`; and the new hosts that fall to this task."""
        cut = cut_urls(urls["url"])
        distinct = find_few_distinct(cut["origin"])
        origins = split_origins(cut["origin"].filter(distinct.is_first))
        names = find_distinct(origins["host"])
        hosts = describe_hosts(origins["host"].filter(names.is_first), self.suffixes)
        first_here = urls["number"].filter(distinct.is_first).filter(names.is_first)
        first = hosts["name"].replace_strict(
            self.bordering_hosts, default=first_here, return_dtype=pl.Int64
        )
        found = self.stored.host_ids(hosts)
        hosts = hosts.with_columns(id=found.fill_null(first + self.last_ids[HOST]))
        origins = origins.hstack(hosts.select("reversed_name", host_id="id")[names.numbers()])
        return (
            urls.hstack(cut.drop("origin")).hstack(origins[distinct.numbers()]),
            hosts.filter(found.is_null() & (first == first_here)),
        )


class RecordTask(NamedTuple):
    number: int
    batch: Batch
    spread: Spread
    earlier: Mapping[int, int]
    """For each of its inputs, how many records the batches before it have."""


@dataclass(frozen=True)
class Recorder:
    folder: Path
    input_ids: InputIds
    answers: Sequence[Path]
    to_write: Mapping[FilePart, Sequence[PlannedColumn]]

    def write_records(self, task: RecordTask) -> tuple[list[Part], Tally]:
        ids = load_share(self.answers, task.number).sort("number")
        (numbers,) = next(load_frames(task.spread.numbers))
        parts: list[Part] = []

        def append(rows: pl.DataFrame) -> None:
            parts.extend(write_parts(self.folder, RECORD, rows) if rows.height else ())

        records = RecordWriter(
            self.to_write,
            map(self.input_ids.attach, task.batch.cells()),
            lambda key: task.batch.labels.get(key, ()),
            append,
            WORK_MEMORY // 2,
            task.earlier,
        )
        with closing(records):
            records.write(ids["url_id"].gather(ids["number"].search_sorted(numbers)))
            return parts, records.finish()
