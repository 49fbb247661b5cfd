"""A function of each shape that stops at a given stage, says so in a file, and waits to be ended."""

import os
import re
import threading
import time
from collections.abc import Iterator
from contextlib import suppress

import numpy as np
import pyarrow as pa

from pyferry import udf


def reach(stage, trap):
    if os.path.basename(trap) == str(stage):
        open(trap, "w").close()
        while True:
            time.sleep(0.001)


def scalar(x: int, trap) -> int:
    reach(x, trap)
    return x


@udf("long")
def iterator(batches: Iterator[np.ndarray], trap) -> Iterator[np.ndarray]:
    reach("start", trap)
    for x in batches:
        reach(x[0], trap)
        yield x
    reach("end", trap)


@udf("x long")
def table(rows: pa.RecordBatch, trap) -> pa.RecordBatch:
    reach(rows[0][0].as_py(), trap)
    return rows


@udf("x long")
def pair(left: pa.RecordBatch, right: pa.RecordBatch, trap) -> pa.RecordBatch:
    return table(left, trap)


def rows(x: int, trap) -> Iterator[int]:
    yield x
    reach(x, trap)


@udf("long")
class Rows:
    def eval(self, x: int, trap):
        self.trap = trap
        return rows(x, trap)

    def terminate(self):
        reach("end", self.trap)


@udf("long")
def first(x: np.ndarray, trap) -> int:
    reach(x[0], trap)
    return x[0]


def streamed(batches: Iterator[np.ndarray], trap) -> int:
    return sum(first(x, trap) for x in batches)


def generators() -> int:
    return sum(thread.name == "pyferry-stream" for thread in threading.enumerate())


@udf("x long")
def yields_much(rows: pa.RecordBatch, trap) -> Iterator[pa.RecordBatch]:
    yield pa.record_batch({"x": np.zeros(250_000, np.int64)})
    reach("end", trap)


importing, imported = "", False


@udf("x long")
def imports(rows: pa.RecordBatch, trap) -> pa.RecordBatch:
    global importing
    importing = trap
    import slow_import  # noqa: F401

    while True:
        time.sleep(0.001)


@udf("x long")
def imports_in_a_stream(batches: Iterator[pa.RecordBatch], trap) -> Iterator[pa.RecordBatch]:
    yield imports(next(batches), trap)


def warm_up() -> None:
    """pyarrow imports pandas on demand. A cancel waits for an import, and may then outlast the grace."""
    import pandas  # noqa: F401


def has_imported() -> bool:
    return imported


def shared_bytes() -> int:
    """How much of the shared memory has ever been in use at once."""
    for descriptor in os.listdir("/proc/self/fd"):
        with suppress(OSError):
            if re.search("memfd:pyferry|/shared-memory", os.readlink(f"/proc/self/fd/{descriptor}")):
                return 512 * os.stat(int(descriptor)).st_blocks
    return 0
