"""A Parquet store's tables as Spark sees them."""

import math
import re
from pathlib import Path

from pyspark import SparkContext
from pyspark.sql import DataFrame, SparkSession

from urlyard.store.backends.parquet.files import ROWS_A_FILE
from urlyard.store.backends.parquet.manifest import Manifest, in_files
from urlyard.store.schema import ColumnType, Table

_TYPES = {
    ColumnType.BIGINT: "BIGINT",
    ColumnType.INTEGER: "INT",
    ColumnType.BOOLEAN: "BOOLEAN",
    ColumnType.TIME: "TIMESTAMP_NTZ",
    ColumnType.PRECISE_TIME: "TIMESTAMP_NTZ",
}
_LEAST_ROWS_A_TASK = 50_000


def quoted(name: str) -> str:
    return "`" + name.replace("`", "``") + "`"


def task_count(spark: SparkContext, rows: int) -> int:
    """Enough that a task's rows fit in its memory, and that every core has work."""
    busy = min(spark.defaultParallelism, rows // _LEAST_ROWS_A_TASK)
    return max(1, busy, math.ceil(rows / ROWS_A_FILE))


def read_table(spark: SparkSession, folder: Path, manifest: Manifest, table: Table) -> DataFrame:
    columns = in_files(table).columns
    types = {quoted(column.name): _TYPES.get(column.kind, "STRING") for column in columns}
    if patterns := [_literal(folder / part.path) for part in manifest[table.name] if part.rows]:
        schema = ", ".join(f"{name} {kind}" for name, kind in types.items())
        # Whatever the session says, a file that cannot be read must fail the job.
        reader = spark.read.options(ignoreCorruptFiles=False, ignoreMissingFiles=False)
        return reader.schema(schema).parquet(*patterns)
    nulls = (f"CAST(NULL AS {kind}) AS {name}" for name, kind in types.items())
    return spark.range(0).selectExpr(*nulls).limit(0)


def _literal(path: Path) -> str:
    """Spark reads every path as a pattern, and one with no scheme from its default file system."""
    return re.sub(r"[\\*?\[\]{}]", r"\\\g<0>", f"file:{path}")
