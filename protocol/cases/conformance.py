"""The functions that the cases call, for a worker that runs Python. SPEC.md defines them."""

import logging
import os
import sys
import threading
import time
from collections.abc import AsyncIterator, Callable, Iterator
from typing import Any

_LOADED_IN = os.getpid()


def _say(line: str) -> None:
    print(line, file=sys.stderr, flush=True)


def identity(x: Any) -> Any:
    return x


def add(a: int, b: int) -> int:
    return a + b


def checked(x: int) -> int:
    if x < 0:
        raise ValueError("negative")
    return x


def stream(batches: Any) -> Any:
    yield from batches


def repeat(n: int) -> Iterator[tuple[int]]:
    for _ in range(checked(n)):
        yield (n,)


def countdown(n: int) -> Iterator[int]:
    yield from range(abs(n), 0, -1)
    checked(n)


async def async_countdown(n: int) -> AsyncIterator[int]:
    for item in countdown(n):
        yield item


def count(column: Any) -> int:
    return len(column)


def counts(left: Any, right: Any) -> list[tuple[int, int]]:
    return [(len(left), len(right))]


def apply_twice(x: int, f: Callable[[int], int]) -> int:
    return f(f(x))


def held(gate: str) -> int:
    if not os.path.exists(gate):
        _say("held")
    while not os.path.exists(gate):
        time.sleep(0.002)
    return 1


async def async_held(gate: str) -> int:
    import asyncio  # It is slow to import, and most workers that load this module never need it.

    while not os.path.exists(gate):
        await asyncio.sleep(0.002)
    return 1


def trickle(gate: str) -> Iterator[int]:
    try:
        yield 0
        yield held(gate)
    finally:
        _say("closed")


def counted(x: int) -> int:
    import pyferry  # A worker without the capability "counters" need not have this package.

    pyferry.counter("total").add(x)
    return x


def logged(x: int) -> int:
    logging.getLogger("conformance").info("about to warn")
    logging.getLogger("conformance").warning("got %d", x)
    return x


def inherited(x: int) -> bool:
    return os.getpid() != _LOADED_IN


class Tally:
    def __init__(self) -> None:
        self.rows = 0

    def eval(self, column: Any) -> None:
        self.rows += len(column)

    def terminate(self) -> Iterator[list[tuple[int]]]:
        yield [(self.rows,)]


class _Split:
    def __init__(self, analysis: Any) -> None:
        self.name = analysis.partitionBy[0].name

    @staticmethod
    def analyze(name: Any, table: Any) -> Any:
        from pyferry.spark.tables import AnalyzeResult, PartitioningColumn
        from pyferry.spark.types import StringType, StructType

        by = [PartitioningColumn(name.value)] if name.isConstantExpression and table.isTable else []
        return AnalyzeResult(StructType().add("name", StringType()), partitionBy=by)

    def eval(self, name: str, row: Any) -> Iterator[tuple[str]]:
        yield (self.name,)


def __getattr__(name: str) -> Any:
    """Makes Split on demand, since a worker without the capability "analyze" need not have pyferry."""
    if name != "Split":
        raise AttributeError(name)
    from pyferry.spark.functions import udtf

    return udtf(_Split)


class Threaded:
    def __init__(self) -> None:
        threading.Thread(target=threading.Event().wait, daemon=True).start()


class Total:
    def __init__(self, start: int) -> None:
        self.total = checked(start)

    def close(self) -> None:
        _say(f"closed at {self.total}")

    def add(self, x: int) -> int:
        self.total += x
        return self.total
