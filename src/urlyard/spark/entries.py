"""On the driver: the three jobs of `merge`, which are a load's `EntryWriter` on Spark."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import polars as pl
from pyspark import SparkContext

from urlyard.load.files.parts import InputIds, Part
from urlyard.load.records.plan import RecordPlan
from urlyard.load.records.rows import Tally
from urlyard.load.request import LoadRequest
from urlyard.load.storing import Entered
from urlyard.spark.batches import Batch
from urlyard.spark.merge import Merger, Recorder, RecordTask, Spread, Spreader
from urlyard.spark.stored import StoredFiles
from urlyard.spark.tables import task_count
from urlyard.spark.tasks import for_each
from urlyard.store import meta
from urlyard.store.backends.parquet.writer import ParquetWriter
from urlyard.store.schema import HOST, RECORD, URL, Table
from urlyard.support.progress import Progress

_URL_BYTES_A_TASK = 150_000_000


@dataclass(frozen=True)
class EntriesOnSpark:
    spark: SparkContext
    writer: ParquetWriter
    batches: Sequence[Batch]
    request: LoadRequest

    def __call__(self, _: Sequence[Part], input_ids: InputIds, plan: RecordPlan | None) -> Entered:
        writer, total = self.writer, sum(batch.rows for batch in self.batches)
        if self.request.progress:
            self.request.progress(Progress("Storing on Spark", "URLs", 0, total))
        folder, suffixes = writer.uncommitted, meta.suffix_rules(writer)
        bounds = self._bounds(input_ids, total)
        spreader = Spreader(folder, input_ids, bounds, suffixes)
        spreads = for_each(self.spark, spreader.spread, self.batches)
        if not (filled := list(filter(None, spreads))):
            return Entered(0, 0, Tally() if plan else None)
        last_ids = {table: meta.take_ids(writer, table, total).start - 1 for table in (HOST, URL)}
        paths = {t: {writer.path_of(p): p for p in writer.filled_parts(t)} for t in (HOST, URL)}
        merger = Merger(
            folder,
            input_ids,
            [each.shares for each in filled],
            # The earliest batch has the last word.
            {name: first for each in filled[::-1] for name, first in each.bordering_hosts.items()},
            StoredFiles(writer.label, paths, last_ids[URL]),
            last_ids,
            suffixes,
            pl.Series([batch.start for batch in self.batches]) if plan and plan.to_write else None,
        )
        merged = for_each(self.spark, merger.merge, range(len(bounds) + 1))
        new: Counter[Table] = Counter()
        for table, parts in (pair for files, _ in merged for pair in files.items()):
            writer.add_parts(table, parts)
            new[table] += sum(part.rows for part in parts)
        if self.request.on_new and new[URL]:
            query = f"SELECT url FROM urls WHERE id > {last_ids[URL]} ORDER BY id"
            for frame in writer.frames(query, {"url": str}):
                self.request.on_new(frame["url"].to_list())
        answers = [path for _, path in merged if path]
        tally = self._write_records(input_ids, plan, spreads, answers) if plan else None
        return Entered(new[URL], new[HOST], tally)

    def _bounds(self, input_ids: InputIds, total: int) -> pl.Series:
        """Keys that cut the entries which are stored into even ranges."""
        sample = pl.concat(batch.shift(batch.sample) for batch in self.batches)
        keys = input_ids.attach(sample)["key"].sort()
        by_rows = task_count(self.spark, total * keys.len() // sample.height)
        url_bytes = sum(batch.url_bytes for batch in self.batches) * keys.len() // sample.height
        count = min(max(by_rows, math.ceil(url_bytes / _URL_BYTES_A_TASK)), keys.len())
        return keys.gather([keys.len() * n // count for n in range(1, count)]).unique().sort()

    def _write_records(
        self,
        input_ids: InputIds,
        plan: RecordPlan,
        spreads: Sequence[Spread | None],
        answers: Sequence[Path],
    ) -> Tally:
        tasks, tally = [], Tally()
        before: Counter[int] = Counter()
        for number, (batch, spread) in enumerate(zip(self.batches, spreads, strict=True)):
            if spread and answers:
                earlier = {input_id: before[input_id] for input_id in spread.entries}
                tasks.append(RecordTask(number, batch, spread, earlier))
                before.update(spread.entries)
        recorder = Recorder(self.writer.uncommitted, input_ids, answers, plan.to_write)
        for parts, own in for_each(self.spark, recorder.write_records, tasks):
            self.writer.add_parts(RECORD, parts)
            tally.add(own)
        return tally
