"""Loads and questions that run on Apache Spark, over a Parquet store. See docs/spark.md."""

from urlyard.errors import StoreError

try:
    import pyarrow  # noqa: F401
    import pyspark  # noqa: F401
except ImportError as error:
    raise StoreError(
        "--spark needs pyspark and pyarrow, which come with an extra: pip install 'urlyard[spark]'."
    ) from error
