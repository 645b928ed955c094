"""A read-only session in Spark SQL, so that the portable questions run on a cluster unchanged."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import date, datetime
from itertools import islice
from typing import Any, NoReturn, cast

from pyspark.errors import AnalysisException, ParseException
from pyspark.sql import DataFrame, SparkSession

from urlyard.errors import StoreError, UsageError
from urlyard.query.declaring.request import not_on_spark
from urlyard.query.sql.deadline import time_limit
from urlyard.spark.cluster import connected, shared_folder, sql_session
from urlyard.spark.tables import read_table
from urlyard.store.backend import Session
from urlyard.store.backends.parquet.manifest import parts_under
from urlyard.store.backends.parquet.session import ParquetReader
from urlyard.store.backends.server.session import retyped
from urlyard.store.schema import TABLES, URL, VIEWS, tables_in_view
from urlyard.store.statement import Sql, Statement, numbered
from urlyard.store.store import Store
from urlyard.support.stream import Columns, Stream, distinct_names

_BATCH_ROWS = 4096
_PYTHON_TYPES: dict[str, type] = {
    **dict.fromkeys(("tinyint", "smallint", "int", "bigint"), int),
    "float": float,
    "double": float,
    "boolean": bool,
    "string": str,
    "array<string>": list,
    "date": date,
    "timestamp_ntz": datetime,
}
_RAW_LITERALS = "spark.sql.parser.escapedStringLiterals"
_ONLY_LOOKS = re.compile(r"(?i)\s*(desc(ribe)?|show|explain)\s")


class SparkReader(Session):
    def __init__(self, spark: SparkSession, local: ParquetReader) -> None:
        self.local = local
        """The same state of the store, for the small tables."""
        # A session of its own keeps our views out of the caller's.
        self.spark = spark.newSession()
        self.spark.conf.set("spark.sql.adaptive.forceOptimizeSkewedJoin", "true")
        # It would garble bound values. Spark warns whenever it is set, even to its default.
        if self.spark.conf.get(_RAW_LITERALS, "false") != "false":
            self.spark.conf.set(_RAW_LITERALS, "false")
        self._manifest = dict(local.manifest)
        self.tag = f"urlyard-{os.urandom(6).hex()}"
        self._shown: set[str] = set()

    def show(self, name: str, frame: DataFrame) -> None:
        frame.createOrReplaceTempView(name)
        self._shown.add(name)

    def frame(self, statement: Statement) -> DataFrame:
        if isinstance(statement, Sql):
            self._show_tables({table for table, _ in statement.reads})
        return self.spark.sql(*numbered(statement, ":"))

    def stream(self, statement: Statement, columns: Columns | None = None) -> Stream:
        return retyped(_fetch(self.frame(statement)), columns)

    def user_query(self, sql: str) -> Stream:
        sql = sql.strip().rstrip(";")
        parser = self.spark._jsparkSession.sessionState().sqlParser()
        try:
            parser.parsePlan(sql)
            try:
                if not _ONLY_LOOKS.match(sql):
                    parser.parseQuery(sql)
            except ParseException:
                raise UsageError(
                    "`sql` is read-only and runs one query. Give one SELECT; "
                    "change the store with `load`."
                ) from None
            self._show_tables(self.table_names())
            return _fetch(self.spark.sql(sql))
        except AnalysisException as error:
            cause = re.split(r" SQLSTATE|\n", str(error).strip())[0].rstrip(".;")
            raise StoreError(f"{cause}. With --spark the dialect is Spark SQL.") from error

    def narrow(self, reversed_prefixes: Sequence[str]) -> None:
        self._manifest[URL.name] = parts_under(self._manifest[URL.name], reversed_prefixes)

    def interrupt(self) -> None:
        self.spark.sparkContext.cancelJobsWithTag(self.tag)

    def table_names(self) -> set[str]:
        return {*VIEWS, *(table.name for table in TABLES)}

    def _unsupported(self, *_: Any, **__: Any) -> NoReturn:
        raise not_on_spark("That")

    frames = execute = append = stage = find_urls = _unsupported
    create_tables = add_column = stand_in = qualified = _unsupported

    def _show_tables(self, names: set[str]) -> None:
        """Only those that are read, since Spark looks at each file of a table that it opens."""
        names = names.union(*map(tables_in_view, names & VIEWS.keys()))
        for table in TABLES:
            if table.name in names - self._shown:
                rows = read_table(self.spark, self.local.folder, self._manifest, table)
                self.show(table.name, rows.select(*table.types))
        for name, query in VIEWS.items():
            if name in names - self._shown:
                self.show(name, self.frame(query))


@contextmanager
def spark_reader(store: Store, spark: str | SparkSession) -> Iterator[SparkReader]:
    shared_folder(store)
    with store.read() as local, connected(spark, store.settings) as context:
        reader = SparkReader(sql_session(spark), cast(ParquetReader, local))
        context.addJobTag(reader.tag)
        try:
            with time_limit(store.settings.timeout, [reader]):
                yield reader
        finally:
            context.removeJobTag(reader.tag)


def _fetch(frame: DataFrame) -> Stream:
    kinds = [_PYTHON_TYPES.get(kind, object) for _, kind in frame.dtypes]
    columns = dict(zip(distinct_names(frame.columns), kinds, strict=True))
    # One partition at a time, so the driver never holds a large result.
    rows = map(tuple, frame.toLocalIterator())
    return Stream(columns, iter(lambda: list(islice(rows, _BATCH_ROWS)), []))
