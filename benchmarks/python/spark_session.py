"""Spark's settings, which are the same for PySpark and for pyferry on Spark, and a session that has them."""

import os
import sys

from pyspark.sql import SparkSession

_ARROW_CACHE = "org.apache.spark.sql.execution.columnar.ArrowCachedBatchSerializer"

os.environ.update(PYSPARK_PYTHON=sys.executable, SPARK_LOCAL_IP="127.0.0.1", TZ="UTC")


def settings(cores: int, cached_rows: int = 0) -> dict[str, str]:
    """With a number of rows, the cache is Spark's opt-in Arrow cache, in batches of that many."""
    chosen = {
        "spark.master": f"local[{cores}]",
        "spark.buffer.size": 1 << 20,
        "spark.driver.memory": "4g",
        "spark.log.level": "WARN",
        "spark.python.unix.domain.socket.enabled": True,
        "spark.shuffle.compress": False,
        "spark.sql.adaptive.enabled": False,
        # Each file is one partition.
        "spark.sql.files.maxPartitionBytes": "2g",
        "spark.sql.files.openCostInBytes": "2g",
        "spark.sql.inMemoryColumnarStorage.compressed": False,
        "spark.sql.parquet.outputTimestampType": "TIMESTAMP_MICROS",
        "spark.sql.shuffle.partitions": cores,
        "spark.ui.enabled": False,
        "spark.ui.showConsoleProgress": False,
    }
    if cached_rows:
        chosen |= {
            "spark.sql.cache.serializer": _ARROW_CACHE,
            "spark.sql.execution.arrow.maxRecordsPerBatch": cached_rows,
            "spark.sql.execution.arrow.maxBytesPerBatch": "1g",
            # The cache would keep the vectorised reader's own small batches.
            "spark.sql.parquet.enableVectorizedReader": False,
        }
    return {key: str(value) for key, value in chosen.items()}


def start(cores: int, cached_rows: int = 0) -> SparkSession:
    return SparkSession.builder.config(map=settings(cores, cached_rows)).getOrCreate()
