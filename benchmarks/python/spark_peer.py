"""PySpark as a side, at whichever of its settings is fastest for the function.

Usage: spark_peer.py CORES usual|arrow, which is the kind of cache
"""

import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial, reduce
from typing import NamedTuple, TypeVar

import pyarrow.parquet as pq
import pyspark
from py4j.protocol import Py4JJavaError
from pyspark.sql import DataFrame

import shares
import spark_queries
import spark_session
from exchange import Request, serve, write_table
from timing import mean_seconds, seconds

T = TypeVar("T")


class Setting(NamedTuple):
    pickled: bool
    batch_rows: int
    pipelined: bool


def _candidates(request: Request) -> list[Setting]:
    """A quick trial tries only the first two: the usual winner, and one that is unlike it."""
    if request.shape in ("PARTITIONS", "NESTED"):
        return [Setting(True, 10_000, False), Setting(False, 10_000, False), Setting(False, 10_000, True)]
    if shares.is_grouped(request):
        # Each group is a batch of its own, so a larger size changes nothing.
        return [Setting(False, 10_000, pipelined) for pipelined in (False, True)]
    if request.view != "VALUES":
        pairs = ((131_072, True), (10_000, False), (131_072, False), (10_000, True))
        return [Setting(False, rows, pipelined) for rows, pipelined in pairs]
    # Pipelining makes a pickle UDF many times slower, so it is not worth the wait.
    pickled = [Setting(True, rows, False) for rows in (10_000, 1000)]
    if request.thorough and request.mode == "PICKLE_BATCH":
        return pickled
    arrow = [Setting(False, rows, pipelined) for rows in (10_000, 1000) for pipelined in (True, False)]
    return [pickled[0], *arrow, pickled[1]]


def _retried(job: Callable[[], T]) -> T:
    """In PySpark 4.3.0 a pipelined task now and then finds its socket closed. Only a good run counts."""
    for _ in range(3):
        with suppress(Py4JJavaError):
            return job()
    return job()


def _seconds(query: DataFrame) -> float:
    return _retried(partial(seconds, lambda: query.write.format("noop").mode("overwrite").save()))


class Spark:
    _request: Request
    _input: DataFrame
    _query: DataFrame
    _rows: int

    def __init__(self, cores: int, arrow_cache: bool = False) -> None:
        # Each request sets the size of the Arrow cache's batches to that of its own partitions.
        self._cached_rows = int(arrow_cache)
        self._session = spark_session.start(cores, self._cached_rows)

    def load(self, text: str) -> str:
        request = Request.parse(text)
        self.cache(request)
        # PySpark 4.3.0 fails when a UDF reads a second batch from the Arrow cache.
        candidates = [Setting(False, self._cached_rows, False)] if self._cached_rows else _candidates(request)
        best = self.use(min(candidates if request.thorough else candidates[:2], key=self._trial))
        return f"PySpark {pyspark.__version__} ({best}{', Arrow cache' if self._cached_rows else ''})"

    def cache(self, request: Request) -> None:
        """Holds the rows in their order, with a partition for each file."""
        self._session.catalog.clearCache()
        self._request = request
        if self._cached_rows:
            self._cached_rows = max(pq.read_metadata(file).num_rows for file in request.partitions)
            self._session.conf.set("spark.sql.execution.arrow.maxRecordsPerBatch", self._cached_rows)
        parts = map(self._session.read.parquet, request.partitions)
        self._input = reduce(lambda head, tail: head.union(tail), parts).cache()
        self._rows = self._input.count()

    def use(self, setting: Setting) -> str:
        """Returns the setting in words."""
        for key in ("arrow.maxRecordsPerBatch", "python.udf.maxRecordsPerBatch"):
            self._session.conf.set(f"spark.sql.execution.{key}", setting.batch_rows)
        # Not a session setting, but in local mode each task reads it from the driver's own copy.
        self._session.sparkContext._conf.set("spark.python.udf.pipelined.enabled", str(setting.pipelined))
        self._query = spark_queries.query(self._input, self._request, setting.pickled)
        kind = spark_queries.kind(self._request, setting.pickled)
        return f"{kind}, batches of {setting.batch_rows:,}{', pipelined' if setting.pipelined else ''}"

    def measure(self, least_seconds: str) -> float:
        def timed_pass() -> float:
            return _seconds(self._query) - (0 if self._request.whole_job else _seconds(self._input))

        return self._rows / mean_seconds(float(least_seconds), timed_pass)

    def write(self, file: str) -> str:
        return write_table(file, _retried(self._query.toArrow))

    def _trial(self, setting: Setting) -> float:
        self.use(setting)
        # The first run of a setting may have to start workers, or to compile its code.
        return min(_seconds(self._query) for _ in range(2))


if __name__ == "__main__":
    spark = Spark(int(sys.argv[1]), sys.argv[2] == "arrow")
    serve("PySpark", spark.load, spark.measure, spark.write)
