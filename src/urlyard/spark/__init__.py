"""Loads and questions that run on Apache Spark, over a Parquet store. See docs/spark.md."""

import warnings

from urlyard.errors import StoreError

# pyspark gives it on import and on mapInArrow, neither of which hands us anything of pandas.
warnings.filterwarnings("ignore", "PySpark does not yet fully support pandas")

try:
    import pyarrow  # noqa: F401
    import pyspark  # noqa: F401
except ImportError as error:
    raise StoreError(
        "--spark needs pyspark and pyarrow. Install urlyard[spark]: "
        "in a checkout, pip install '.[spark]'."
    ) from error
