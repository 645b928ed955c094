"""A load on Spark from start to end, under the store's writer lock.

The executors read the files and write the rows. Between the two, the driver runs the second half
of an ordinary load, which settles what is new and what the columns are.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from typing import cast

from pyspark import SparkContext
from pyspark.sql import DataFrame, SparkSession, functions
from pyspark.sql.types import BinaryType, NullType, StringType

from urlyard.errors import InputError, UrlyardError, UsageError
from urlyard.load.files.finding import File
from urlyard.load.request import NO_URLS, LoadRequest
from urlyard.load.run import SEGMENTS_IN_MEMORY, history_for, reading_for, with_chosen_columns
from urlyard.load.storing import store_load
from urlyard.load.summary import LoadSummary
from urlyard.readers.faults import Faults
from urlyard.spark.cluster import connected, shared_folder
from urlyard.spark.entries import EntriesOnSpark
from urlyard.spark.files import fetch_inputs, find_inputs
from urlyard.spark.gathering import GatheredOnSpark, fit_together
from urlyard.spark.pieces import Piece, divide
from urlyard.spark.staging import Staged, Stager
from urlyard.spark.tables import quoted
from urlyard.spark.tasks import for_each, for_each_partition
from urlyard.store import meta
from urlyard.store.backends.parquet.writer import ParquetWriter
from urlyard.store.store import Store
from urlyard.support.progress import Progress

_Stage = Callable[[SparkContext, Stager, list[File]], list[list[Staged]]]


def load_on_spark(
    store: Store,
    spark: str | SparkSession,
    paths: list[str],
    source: str | None,
    request: LoadRequest,
) -> LoadSummary:
    found = find_inputs(paths, source, shared_folder(store))
    return _load(store, spark, found, source, request, _stage_files)


def load_column(
    store: Store, frame: DataFrame, column: str, source: str, request: LoadRequest
) -> LoadSummary:
    shared_folder(store)
    if not isinstance(frame, DataFrame):
        raise UsageError(
            f"That is a {type(frame).__name__}, not a Spark DataFrame. Give other values to `add`."
        )
    if frame.isStreaming or frame.columns.count(column) != 1:
        raise UsageError(
            f"Give a batch DataFrame with one column named {column!r}. "
            f"This one has: {', '.join(frame.columns)}."
        )
    kind = frame.schema[column].dataType
    if not isinstance(kind, StringType | BinaryType | NullType):
        raise UsageError(f"Column {column!r} holds {kind.simpleString()}. Give URLs as strings.")

    def stage(_: SparkContext, stager: Stager, __: list[File]) -> list[list[Staged]]:
        # As bytes, since the text need not be UTF-8.
        raw = functions.col(quoted(column)).cast("string").cast("binary").alias("text")
        return [for_each_partition(frame.select(raw), partial(stager.stage_values, source))]

    return _load(store, frame.sparkSession, [], source, request, stage)


def _load(
    store: Store,
    spark: str | SparkSession,
    found: Sequence[File | str],
    source: str | None,
    request: LoadRequest,
    stage: _Stage,
) -> LoadSummary:
    request.reading.rules(set)  # Refuses bad options before Spark starts.
    with store.write(create=True) as session, connected(spark, store.settings) as cluster:
        writer = cast(ParquetWriter, session)
        files = fetch_inputs(spark, found, source, writer.uncommitted)
        history = history_for(store, files, request)
        if request.progress:
            request.progress(Progress("Reading on Spark", "files", 0, len(files)))
        stager = Stager(
            writer.uncommitted,
            replace(request, on_new=None, progress=None),
            replace(reading_for(store, request), lengths_by_anchor=history.lengths_by_anchor),
            history,
            meta.suffix_rules(writer),
        )
        segment_bytes = store.settings.memory // SEGMENTS_IN_MEMORY
        with closing(GatheredOnSpark(segment_bytes, request, history)) as gathered:
            for pieces in stage(cluster, stager, files):
                gathered.absorb(pieces)
            # Whether a reject is new, and so counts for --strict, shows only later.
            replace(request, strict=False).refuse_bad_load(gathered.summary(), gathered.reasons)
            entries = EntriesOnSpark(cluster, writer, gathered.batches, request)
            write = partial(store_load, writer, gathered, request, write_entries=entries)
            summary = with_chosen_columns(gathered, request, write)
        writer.abandoned = NO_URLS in summary.warnings
        return summary


def _stage_files(spark: SparkContext, stager: Stager, files: list[File]) -> list[list[Staged]]:
    def run(pieces: Sequence[Piece]) -> Iterator[Staged | UrlyardError]:
        # A file's last piece takes longest, since it digests the whole file.
        return reversed(for_each(spark, stager.stage_files, pieces[::-1]))

    plan = divide(files, stager.reading, spark.defaultParallelism)
    reports = run([piece for pieces in plan for piece in pieces])
    outcomes = [[next(reports) for _ in pieces] for pieces in plan]
    # Read whole, a file gives exactly what it would on one machine, or the very same error.
    unfit = [n for n, own in enumerate(outcomes) if len(own) > 1 and not fit_together(own)]
    for number, report in zip(unfit, run([Piece(plan[n][0].files) for n in unfit]), strict=True):
        outcomes[number] = [report]
    faults = Faults()
    for report in (own[0] for own in outcomes):
        if isinstance(report, InputError):
            faults.add(report)
        elif isinstance(report, UrlyardError):
            raise report
    faults.raise_any()
    return cast(list[list[Staged]], outcomes)
