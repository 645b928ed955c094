"""From the paths that a user names to files that every executor can open."""

import os
import re
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from pyspark.sql import SparkSession

from urlyard.errors import InputError, UsageError
from urlyard.load.files.finding import File, find_files, is_server_address
from urlyard.spark.cluster import sql_session

# A web address is a URL given by mistake, which the local rules answer. It is never fetched.
_ADDRESS = re.compile(r"(?!https?:)[a-z][a-z0-9+.-]+:/", re.IGNORECASE)
_PASSWORD = re.compile(r"(?<=//)[^/@:]*:[^@]*@")
_HADOOPS_OWN_ENDINGS = (".lz4", ".snappy", ".deflate")
_COPIES_AT_ONCE = 16
_COPY_BYTES = 1 << 20


def find_inputs(paths: Sequence[str], source: str | None, store: Path) -> list[File | str]:
    """Files, and the addresses that only Spark can look at. It need not have started."""
    found: list[File | str] = []
    for typed in paths:
        if is_server_address(typed) or not _ADDRESS.match(typed):
            found += map(_for_executors, find_files([typed], source, {store}))
        elif _PASSWORD.search(typed):
            raise UsageError(
                f"{_PASSWORD.sub('', typed)} was given with a password, which would be stored as "
                "part of its name. Put credentials in Spark's settings."
            )
        else:
            found.append(typed)
    return found


def fetch_inputs(
    spark: str | SparkSession, found: Sequence[File | str], source: str | None, folder: Path
) -> list[File]:
    """Python cannot use Hadoop's connectors and codecs, so the driver copies such files."""
    files: list[File | Future[File]] = []
    pool = ThreadPoolExecutor(_COPIES_AT_ONCE)
    try:
        for each in found:
            if isinstance(each, File) and not each.name.endswith(_HADOOPS_OWN_ENDINGS):
                files.append(each)
                continue
            session = sql_session(spark)
            copy = partial(_copy, session, folder)
            if isinstance(each, File):
                files.append(pool.submit(copy, each.name, each.source, f"file:{each.path}"))
            else:
                names = _addresses(session, each)
                files += (pool.submit(copy, name, source or each, name) for name in names)
        return [each if isinstance(each, File) else each.result() for each in files]
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def _for_executors(file: File) -> File:
    if file.path is None or file.size is None:
        kind = "on a server" if file.database else "a stream"
        raise UsageError(
            f"Spark cannot read {file.name}, which is {kind}. Load it without --spark."
        )
    # A link such as /dev/stdin would lead elsewhere on an executor.
    path = file.path.resolve()
    return replace(file, path=path, database=file.database and path)


def _hadoop_path(spark: SparkSession, address: str) -> tuple[Any, Any]:
    java: Any = spark._jvm
    path = java.org.apache.hadoop.fs.Path(address)
    return path.getFileSystem(spark._jsparkSession.sessionState().newHadoopConf()), path


def _addresses(spark: SparkSession, typed: str) -> list[str]:
    system, pattern = _hadoop_path(spark, typed)

    def walk(statuses: Sequence[Any]) -> Iterator[str]:
        for address, status in sorted((each.getPath().toString(), each) for each in statuses):
            # Spark's readers pass over these, such as _SUCCESS.
            if address.rpartition("/")[2].startswith((".", "_")):
                continue
            if status.isDirectory():
                yield from walk(system.listStatus(status.getPath()))
            else:
                yield address

    if not (found := list(walk(system.globStatus(pattern) or ()))):
        raise InputError(
            f"Spark finds no file at {typed}. Check the path; names that start with . or _ are "
            "passed over."
        )
    return found


def _copy(spark: SparkSession, folder: Path, name: str, source: str, address: str) -> File:
    java: Any = spark._jvm
    hadoop, (system, path) = java.org.apache.hadoop.io, _hadoop_path(spark, address)
    stream, copy = system.open(path), folder / f"input-{os.urandom(8).hex()}"
    if address.endswith(_HADOOPS_OWN_ENDINGS):
        codecs = hadoop.compress.CompressionCodecFactory(system.getConf())
        stream = codecs.getCodec(path).createInputStream(stream)
    hadoop.IOUtils.copyBytes(stream, java.java.io.FileOutputStream(str(copy)), _COPY_BYTES, True)
    # A log whose times name no year takes it from there.
    written = system.getFileStatus(path).getModificationTime() / 1000
    os.utime(copy, (written, written))
    (file,) = find_files([str(copy)], source, ())
    return replace(file, name=name)
