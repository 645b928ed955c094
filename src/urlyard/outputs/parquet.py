"""Parquet, written by DuckDB, which can bound a row group in bytes."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import BinaryIO

import duckdb
import polars as pl

from urlyard.errors import StoreError
from urlyard.outputs.arrow import arrow_reader
from urlyard.store.backends.duckdb.errors import cause_of
from urlyard.support.frames import frames_of
from urlyard.support.private_database import private_database, quote
from urlyard.support.stream import Stream
from urlyard.support.temporary_paths import temporary_folder

WRITER_MEMORY = 1_000_000_000
"""A ceiling for a few huge rows. Ordinary ones take a tenth of it."""
_OPTIONS = "FORMAT parquet, COMPRESSION zstd, COMPRESSION_LEVEL 1, ROW_GROUP_SIZE_BYTES '32MB'"


def write_parquet(stream: Stream, out: BinaryIO) -> None:
    with temporary_folder(Path(tempfile.gettempdir())) as folder:
        _write_file(stream, folder / "result.parquet")
        with (folder / "result.parquet").open("rb") as written:
            shutil.copyfileobj(written, out)


def _write_file(stream: Stream, path: Path) -> None:
    failures: list[BaseException] = []

    def frames() -> Iterator[pl.DataFrame]:
        # An error would reach us through DuckDB as mere text.
        try:
            yield from frames_of(stream)
        except (Exception, KeyboardInterrupt, SystemExit) as error:
            failures.append(error)

    try:
        with closing(private_database(WRITER_MEMORY)) as writer:
            # A bound in bytes needs the second setting. One thread keeps the order all the same.
            writer.execute("SET threads = 1; SET preserve_insertion_order = false")
            writer.register("result", arrow_reader(stream.columns, frames()))
            writer.execute(f"COPY result TO {quote(str(path))} ({_OPTIONS})")
        if failures:
            raise failures[0]
    except duckdb.OutOfMemoryException as error:
        raise StoreError(
            "Ran out of memory while writing Parquet. "
            "Export fewer fields, or to a .csv or .jsonl file."
        ) from error
    except duckdb.IOException as error:
        raise StoreError(
            f"Cannot draft the Parquet file in {tempfile.gettempdir()}: "
            f"{cause_of(error).rpartition(': ')[2]}. "
            "Free some space there, or set TMPDIR to a folder that has room."
        ) from error
    except RuntimeError as error:
        if str(error) == "Query interrupted":
            raise KeyboardInterrupt from None
        raise
