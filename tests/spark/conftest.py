import os
import shutil
import sys

import pytest


@pytest.fixture(scope="package")
def java():
    if not shutil.which("java") and "JAVA_HOME" not in os.environ:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("Java is absent")
    with pytest.MonkeyPatch.context() as patch:
        # For every JVM, which then starts sooner.
        patch.setenv("JAVA_TOOL_OPTIONS", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC")
        yield


@pytest.fixture(scope="package")
def cluster(java):
    """Two executor processes on loopback."""
    sql = pytest.importorskip("pyspark.sql")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYSPARK_PYTHON", sys.executable)
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        session = (
            sql.SparkSession.builder.master("local-cluster[2,1,2048]")
            .config("spark.ui.enabled", "false")
            .config("spark.ui.showConsoleProgress", "false")
            .config("spark.sql.shuffle.partitions", "2")
            .getOrCreate()
        )
        yield session
        session.stop()
