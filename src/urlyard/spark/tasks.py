"""Running a function on each partition, and the files that it writes.

A task writes under names that only its own attempt uses, and reports them. Spark hands back one
attempt's report for each partition, so what failed or repeated attempts wrote is never counted.
"""

import pickle
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TypeVar

import polars as pl
import pyarrow as pa
from pyspark import TaskContext
from pyspark.sql import DataFrame

from urlyard.errors import StoreError
from urlyard.store.backends.parquet.files import write_parts
from urlyard.store.backends.parquet.manifest import Part
from urlyard.store.schema import Table

Report = TypeVar("Report")
Task = Callable[[Iterator[pa.RecordBatch]], Report]


def run_tasks(*jobs: tuple[DataFrame, Task[Report]]) -> list[Report]:
    """Run all as one Spark job, and collect a small report from each partition."""
    frames = [frame.mapInArrow(_reporting(task), "report binary") for frame, task in jobs]
    for frame in frames[1:]:
        frames[0] = frames[0].union(frame)
    return [pickle.loads(row.report) for row in frames[0].collect()] if frames else []


def _reporting(
    task: Task[Report],
) -> Callable[[Iterable[pa.RecordBatch]], Iterator[pa.RecordBatch]]:
    def run(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        report = pickle.dumps(task(iter(batches)))
        yield pa.record_batch([pa.array([report], pa.binary())], ["report"])

    return run


def context() -> TaskContext:
    current = TaskContext.get()
    assert current is not None
    return current


def whole_partition(batches: Iterable[pa.RecordBatch]) -> pl.DataFrame:
    frames = [pl.DataFrame(batch) for batch in batches]
    return pl.concat(frames, rechunk=True) if frames else pl.DataFrame()


def require_shared(folder: Path) -> None:
    if not folder.is_dir():
        raise StoreError(
            f"An executor cannot see {folder}. Mount that file system at the same path "
            "on the driver and on every worker."
        )


def write_part(uncommitted: Path, table: Table, rows: pl.DataFrame) -> list[Part]:
    """One file of a table, or none if there are no rows."""
    return write_parts(uncommitted, table, rows) if rows.height else []
