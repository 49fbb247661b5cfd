"""Functions that look at where they run."""

import asyncio
import sys
import time
from collections.abc import Iterator

import pandas as pd

import pyferry


def _task():
    from pyspark import TaskContext

    return TaskContext.get()


def facts(_: int) -> str:
    task = _task()
    numbers = task.partitionId(), task.stageId(), task.attemptNumber(), task.taskAttemptId(), task.cpus()
    return " ".join(map(str, [*numbers, task.getLocalProperty("owner"), task.resources()]))


async def partition_after_a_wait(_: int) -> int:
    await asyncio.sleep(0.01)
    return _task().partitionId()


@pyferry.udf("int")
def partition_of_each_batch(batches: Iterator[pd.Series]) -> Iterator[pd.Series]:
    for batch in batches:
        yield pd.Series(_task().partitionId(), index=batch.index)


def partition_of_group(values: pd.Series) -> int:
    return _task().partitionId()


def scale(number: int, by: list[int]) -> int:
    return number * by[0]


def surroundings() -> str:
    return f"{sys.flags.hash_randomization} {time.localtime(0).tm_hour}"
