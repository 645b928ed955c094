"""Reaching Spark: the caller's session, or one that lasts for one command."""

import logging
import os
import re
import shutil
import signal
import socket
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from py4j.protocol import Py4JError  # type: ignore[import-untyped]
from pyspark import SparkConf, SparkContext
from pyspark.errors import PySparkException
from pyspark.java_gateway import launch_gateway
from pyspark.logger import PySparkLogger
from pyspark.sql import SparkSession

from urlyard.errors import StoreError, UsageError
from urlyard.spark.failures import root_cause, translated
from urlyard.store.store import Store
from urlyard.support.settings import Settings
from urlyard.support.stopping import StoppableCalls
from urlyard.support.temporary_paths import folder_for

_MASTER = re.compile(
    r"local(\[(\*|[1-9]\d*)(, *\d+)?\])?|local-cluster\[[\d, ]+\]|yarn|k8s://.+"
    r"|spark://(?P<addresses>[^,/@]+:\d{1,5}(,[^,/@]+:\d{1,5})*)"
)
_CONNECT_SECONDS = 5
_LEAST_HEAP_MB = 1024
_DRIVER_AND_ONE_EXECUTOR = 2
_JAVA_REMEDY = "Install Java 17 or later, and put it on PATH or set JAVA_HOME."


def shared_folder(store: Store) -> Path:
    if store.backend.shared_folder is None:
        raise UsageError(
            f"--spark works only on a Parquet store, and {store.label} is not one. "
            "Give --db parquet:DIR; `copy` moves a store there."
        )
    return store.backend.shared_folder


@contextmanager
def connected(spark: str | SparkSession, settings: Settings) -> Iterator[SparkContext]:
    """A context whose errors are ours. It is stopped afterwards only if it was started here."""
    with translated():
        if not isinstance(spark, str):
            if not isinstance(spark, SparkSession) or not hasattr(spark, "_jsc"):
                raise UsageError(
                    "spark= takes a master such as 'local[*]' or a classic SparkSession. "
                    "Spark Connect is not supported: run with spark-submit."
                )
            yield spark.sparkContext
        elif running := SparkContext._active_spark_context:
            if running.master != spark:
                raise UsageError(
                    f"This process already runs Spark on {running.master}. "
                    "Pass that session as spark=, or stop it first."
                )
            yield running
        else:
            context = _start(spark, settings)
            try:
                if spark.startswith("spark://"):
                    _await_executors(context, spark, settings.wait)
                yield context
            finally:
                with suppress(Py4JError, ConnectionError):
                    context.stop()


def sql_session(spark: str | SparkSession) -> SparkSession:
    """Call it while `connected`. It takes seconds to start, and most loads need none."""
    return SparkSession.builder.getOrCreate() if isinstance(spark, str) else spark


def _start(master: str, settings: Settings) -> SparkContext:
    found = _MASTER.fullmatch(master)
    if not found:
        raise UsageError(
            "That is no Spark master. Give --spark local[*], spark://HOST:PORT, yarn or k8s://URL."
        )
    if found["addresses"] and not any(map(_answers, found["addresses"].split(","))):
        raise StoreError(
            f"No Spark master answers at {master}. Check the address and that the master runs, "
            "or use --spark local[*]."
        )
    os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
    options = {"spark.ui.showConsoleProgress": "false"}
    if master.startswith("local"):
        os.environ.setdefault("SPARK_LOCAL_IP", "127.0.0.1")
        options["spark.ui.enabled"] = "false"
        options["spark.driver.memory"] = f"{max(settings.memory >> 20, _LEAST_HEAP_MB)}m"
        # Spark's own folders for shuffled rows can be read by every user.
        options["spark.local.dir"] = str(folder_for(SparkContext, Path(tempfile.gettempdir())))
    if SparkContext._gateway is None:
        _launch_java(master, options)
    conf = SparkConf().setMaster(master).setAppName("urlyard")
    for name, value in options.items():
        conf.setIfMissing(name, value)
    # These log a trace before they raise. py4j does so on the root logger.
    for name in ("SQLQueryContextLogger", "DataFrameQueryContextLogger"):
        PySparkLogger.getLogger(name).setLevel(logging.CRITICAL)
    logging.getLogger().addFilter(_is_not_from_py4j)
    on_interrupt = signal.getsignal(signal.SIGINT)
    context = SparkContext(conf=conf)
    # pyspark's own handler calls Java in the middle of another call. Stopping cancels the jobs.
    if on_interrupt is not None and signal.getsignal(signal.SIGINT) is not on_interrupt:
        signal.signal(signal.SIGINT, on_interrupt)
    return context


def _is_not_from_py4j(record: logging.LogRecord) -> bool:
    return "py4j" not in Path(record.pathname).parts


def _answers(address: str) -> bool:
    host, _, port = address.rpartition(":")
    try:
        socket.create_connection((host.strip("[]"), int(port)), _CONNECT_SECONDS).close()
    except (OSError, OverflowError, UnicodeError):
        return False
    return True


def _launch_java(master: str, options: dict[str, str]) -> None:
    """Start the JVM with its log kept off the terminal. Under spark-submit it runs already."""
    home = os.environ.get("JAVA_HOME")
    java = shutil.which("java", path=Path(home, "bin") if home else None)
    if java is None and "PYSPARK_GATEWAY_PORT" not in os.environ:
        place = f"in JAVA_HOME ({home})" if home else "on PATH"
        raise StoreError(f"Spark needs Java, and there is none {place}. {_JAVA_REMEDY}")
    conf = SparkConf(loadDefaults=False).setMaster(master).setAll(list(options.items()))
    # If pyspark's wait for the JVM were interrupted, the JVM would never end.
    aside = StoppableCalls(lambda: None)
    with tempfile.TemporaryFile() as log:
        try:
            gateway = aside.run(partial(launch_gateway, conf, {"stdout": log, "stderr": log}))
        except PySparkException as error:
            log.seek(0)
            report = log.read().decode(errors="replace")
            if "UnsupportedClassVersion" in report:
                raise StoreError(f"{java} is too old for Spark. {_JAVA_REMEDY}") from error
            raise StoreError(
                f"Spark did not start: {root_cause(report)}. Check Java and Spark's settings."
            ) from error
        finally:
            aside.end()
    SparkContext._ensure_initialized(gateway=gateway)


def _await_executors(context: SparkContext, master: str, wait: float) -> None:
    """A job on a cluster with no room would wait for ever, and say nothing."""
    if context.getConf().get("spark.dynamicAllocation.enabled", "false") == "true":
        return
    java = context._jsc.sc()
    deadline = time.monotonic() + wait
    while java.getExecutorMemoryStatus().size() < _DRIVER_AND_ONE_EXECUTOR:
        if java.isStopped() or time.monotonic() > deadline:
            raise StoreError(
                f"{master} gave no executor in {wait:g} s. Check that it is a Spark master "
                "with free workers that can reach this machine, or raise --wait."
            )
        time.sleep(0.2)
