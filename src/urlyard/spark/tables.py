"""A Parquet store's tables as Spark sees them."""

import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import pyarrow as pa
from pyspark.sql import DataFrame, DataFrameReader, SparkSession

from urlyard.spark.tasks import Task, run_tasks, whole_partition, write_part
from urlyard.store.backends.parquet.files import ROWS_A_FILE
from urlyard.store.backends.parquet.manifest import Manifest, Part, in_files, order_of
from urlyard.store.schema import ColumnType, Table

# For a url file, in Spark or DuckDB: in both, `||` with a NULL is NULL.
WHOLE_URL = """scheme || '://' || coalesce(userinfo || '@', '') || host
    || coalesce(':' || CAST(port AS STRING), '') || path
    || coalesce('?' || query, '') || coalesce('#' || fragment, '')"""
_TYPES = {
    ColumnType.BIGINT: "BIGINT",
    ColumnType.INTEGER: "INT",
    ColumnType.BOOLEAN: "BOOLEAN",
    ColumnType.TIME: "TIMESTAMP_NTZ",
    ColumnType.PRECISE_TIME: "TIMESTAMP_NTZ",
}
_LEAST_ROWS_A_TASK = 50_000


def literal_path(path: str | Path) -> str:
    """Spark reads every path as a pattern, and one with no scheme from its default file system."""
    return re.sub(r"[\\*?\[\]{}]", r"\\\g<0>", f"file:{path}" if isinstance(path, Path) else path)


def quoted(name: str) -> str:
    return "`" + name.replace("`", "``") + "`"


def strict_reader(spark: SparkSession) -> DataFrameReader:
    """Whatever the session says, a file that cannot be read must fail the job."""
    return spark.read.options(ignoreCorruptFiles=False, ignoreMissingFiles=False)


def read_files(spark: SparkSession, table: Table, paths: Iterable[Path]) -> DataFrame:
    types = {quoted(column.name): _TYPES.get(column.kind, "STRING") for column in table.columns}
    if patterns := [literal_path(path) for path in paths]:
        schema = ", ".join(f"{name} {kind}" for name, kind in types.items())
        return strict_reader(spark).schema(schema).parquet(*patterns)
    nulls = (f"CAST(NULL AS {kind}) AS {name}" for name, kind in types.items())
    return spark.range(0).selectExpr(*nulls).limit(0)


@dataclass(frozen=True)
class Tables:
    spark: SparkSession
    folder: Path
    manifest: Manifest
    uncommitted: Path
    """Where new files wait for the commit. A reader gives the store's own folder."""

    def rows(self, table: Table) -> int:
        return sum(part.rows for part in self.manifest[table.name])

    def path(self, part: Part) -> Path:
        is_new = Path(part.path).name.startswith(f"{self.uncommitted.name}-")
        return (self.uncommitted if is_new else self.folder) / part.path

    def read(self, table: Table) -> DataFrame:
        parts = (part for part in self.manifest[table.name] if part.rows)
        return read_files(self.spark, in_files(table), map(self.path, parts))

    def task_count(self, rows: int) -> int:
        """Enough that a task's rows fit in its memory, and that every core has work."""
        busy = min(self.spark.sparkContext.defaultParallelism, rows // _LEAST_ROWS_A_TASK)
        return max(1, busy, math.ceil(rows / ROWS_A_FILE))

    def add(self, table: Table, frame: DataFrame, task: Task[list[Part]]) -> list[Part]:
        parts = [part for report in run_tasks((frame, task)) for part in report]
        self.manifest[table.name] += parts
        return parts

    def rewrite(self, table: Table, kept: DataFrame) -> int:
        """Make these rows the whole table, in one sorted run. Returns how many rows went."""
        before = self.rows(table)
        if not before:
            return 0
        ranges = kept.repartitionByRange(self.task_count(before), *order_of(table))
        self.manifest[table.name] = self.add(
            table, ranges, partial(_write, self.uncommitted, table)
        )
        return before - self.rows(table)


def _write(uncommitted: Path, table: Table, batches: Iterator[pa.RecordBatch]) -> list[Part]:
    return write_part(uncommitted, table, whole_partition(batches))
