"""Running a function on the executors, and collecting a small report from each task.

A task writes under names that only its own attempt uses, and reports them. Spark hands back one
attempt's report for each task, so what failed or repeated attempts wrote is never counted.
"""

import pickle
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import TypeVar

import pyarrow as pa
from pyspark import SparkContext, TaskContext
from pyspark.sql import DataFrame

from urlyard.errors import StoreError

Item = TypeVar("Item")
Report = TypeVar("Report")


def for_each(
    spark: SparkContext, task: Callable[[Item], Report], items: Sequence[Item]
) -> list[Report]:
    return spark.parallelize(items, len(items)).map(task).collect() if items else []


def for_each_partition(
    frame: DataFrame, task: Callable[[Iterable[pa.RecordBatch]], Report]
) -> list[Report]:
    def run(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        yield pa.record_batch([pa.array([pickle.dumps(task(batches))], pa.binary())], ["report"])

    return [pickle.loads(row.report) for row in frame.mapInArrow(run, "report binary").collect()]


def context() -> TaskContext:
    current = TaskContext.get()
    assert current is not None
    return current


def require_shared(folder: Path) -> None:
    if not folder.is_dir():
        raise StoreError(
            f"An executor cannot see {folder}. Mount that file system at the same path "
            "on the driver and on every worker."
        )
