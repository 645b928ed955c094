"""An export written by the executors.

Spark selects the URLs, gives each its sightings and cuts the order into ranges. Each task then
runs the ordinary export on its range, so the files, one after another, are the local export.
"""

import os
import re
import shutil
from collections.abc import Iterable
from contextlib import closing, nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path

import polars as pl
import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as sql

from urlyard.errors import UsageError
from urlyard.outputs.files import save, shard_paths, writing_errors
from urlyard.outputs.redacting import redacted
from urlyard.query.declaring.request import not_on_spark
from urlyard.query.fields.built_in import FIELDS
from urlyard.query.fields.sighting_values import SIGHTING_VALUES
from urlyard.query.questions.count import count as count_urls
from urlyard.query.questions.export import Export, export
from urlyard.query.scope.asking import EXACT, NO_MORE, prepared
from urlyard.query.scope.conditions import Selection
from urlyard.query.scope.relations import Scope
from urlyard.query.shaping.ordering import HOST_ORDER
from urlyard.query.shaping.shape import Shape
from urlyard.query.sql.templates import portable, word
from urlyard.spark.scope import WORK_MEMORY
from urlyard.spark.session import SparkReader
from urlyard.spark.tables import task_count
from urlyard.spark.tasks import context, for_each_partition, require_shared
from urlyard.store.backends.duckdb.session import DuckDBSession
from urlyard.store.schema import INPUT, SOURCE, Table
from urlyard.store.statement import numbered
from urlyard.support.file_modes import make_drafts_folder
from urlyard.support.private_database import private_database

_URL_COLUMNS = (
    "url", "scheme", "userinfo", "host", "port", "path", "query", "fragment", "host_id",
    "idn_flag", "idn_name", "kind", "suffix", "domain", "site", "mixed_script", "reversed_name",
)  # fmt: skip
_FIELDS = (*_URL_COLUMNS, "id", "ext", "depth", "hits", "sources", "source", "file", "line")
_WITH_SIGHTINGS = """
    SELECT * FROM {urls} u JOIN (
        SELECT s.url_id AS id, {spelling} AS spelled, sum(s.hits) AS hits,
               min(struct(s.input_id, coalesce(s.line, 0) AS line)) AS first,
               collect_list(struct(input_id, url_id, spelling, s.hits, line)) AS seen
        FROM {sightings} s GROUP BY 1, 2) USING (id)
"""


def require_spark_shape(shape: Shape) -> None:
    unsupported = [
        f"The field {name!r}" for name in shape.shown if name not in FIELDS.keys() & _FIELDS
    ]
    if shape.sort not in ((), ("id",), ("host",), ("hits",)):
        unsupported.append(f"--sort {','.join(shape.sort)}")
    if shape.reverse:
        unsupported.append("--reverse")
    if unsupported:
        raise not_on_spark(unsupported[0])


def output_folder(folder: str) -> Path:
    if re.match(r"[A-Za-z][A-Za-z0-9+.-]+:/", folder):
        raise UsageError("-o takes a folder that the driver and the workers share, not an address.")
    return Path(folder).absolute()


def write_shards(
    reader: SparkReader,
    scope: Scope,
    request: Export,
    folder: Path,
    format: str | None,
    exact: bool,
) -> None:
    count = task_count(reader.spark.sparkContext, count_urls(scope))
    catalogue = [
        (table, frame)
        for table in (SOURCE, INPUT)
        for frame in reader.local.frames(f"FROM {table.name}", table.types)
    ]
    writer = _ShardWriter(folder / f".{os.urandom(6).hex()}", catalogue, request, format, exact)
    with writing_errors(folder):
        paths = shard_paths(folder, count, format, bare=request.is_bare)
        is_new = not folder.exists()
        folder.mkdir(parents=True, exist_ok=True)
        make_drafts_folder(writer.unfinished)
        try:
            empty = writer.write("empty", [])
            written = dict(for_each_partition(_ranges(reader, scope, request, count), writer))
            for number, path in enumerate(paths):
                if number in written:
                    written[number].replace(path)
                else:
                    shutil.copyfile(empty, path)
        finally:
            shutil.rmtree(writer.unfinished, ignore_errors=True)
            if is_new:
                with suppress(OSError):
                    folder.rmdir()


def _ranges(reader: SparkReader, scope: Scope, request: Export, count: int) -> DataFrame:
    """A row for each row of the export, with the sightings behind it in `seen`."""
    (sort,) = request.shape.sort or ("id",)
    urls = scope.urls(*_URL_COLUMNS)
    query = portable("SELECT * FROM {urls} u", urls=urls)
    by_host = sql.expr(numbered(HOST_ORDER, ":")[0])
    order = {
        "id": [sql.col("id")],
        "host": [by_host, *map(sql.col, ("host", "path", "query", "url"))],
        "hits": [sql.desc("hits"), sql.col("url")],
    }[sort]
    if request.original or SIGHTING_VALUES.keys() & request.shape.values:
        spelling = word("s.spelling" if request.original else "CAST(NULL AS STRING)")
        query = portable(_WITH_SIGHTINGS, urls=urls, spelling=spelling, sightings=scope.sightings())
        order += [sql.col("first"), sql.col("spelled")]
    rows = reader.frame(query).alias("u")
    if scope.selection.limit is not None and scope.selection.limit < 2**31:
        rows = rows.orderBy(*order).limit(scope.selection.limit)
    return rows.repartitionByRange(count, *order).drop("spelled", "hits", "first")


@dataclass(frozen=True)
class _ShardWriter:
    unfinished: Path
    catalogue: list[tuple[Table, pl.DataFrame]]
    request: Export
    format: str | None
    exact: bool

    def __call__(self, batches: Iterable[pa.RecordBatch]) -> tuple[int, Path]:
        require_shared(self.unfinished)
        return context().partitionId(), self.write(str(context().taskAttemptId()), list(batches))

    def write(self, name: str, batches: list[pa.RecordBatch]) -> Path:
        with closing(private_database(WORK_MEMORY)) as connection:
            session = DuckDBSession(connection, "An executor")
            session.create_tables()
            for table, frame in self.catalogue:
                session.append(table, frame)
            if batches:
                connection.register("given", pa.Table.from_batches(batches))
                urls = "FROM given"
                if "seen" in batches[0].schema.names:
                    session.execute(
                        "INSERT INTO sighting SELECT unnest(seen, recursive := true) FROM given"
                    )
                    # Under --original, a URL comes once for each spelling.
                    urls = (
                        f"SELECT {'DISTINCT' * self.request.original} * EXCLUDE (seen) FROM given"
                    )
                session.execute(f"CREATE OR REPLACE VIEW urls AS {urls}")
                session.execute("DROP TABLE url; CREATE VIEW url AS FROM urls")
            scope = prepared(Scope(session, WORK_MEMORY), Selection(), EXACT, NO_MORE, session)
            stream = export(scope, self.request)
            save(
                nullcontext(redacted(stream) if self.request.redact else stream),
                self.unfinished / name,
                self.format,
                exact=self.exact,
            )
        return self.unfinished / name
