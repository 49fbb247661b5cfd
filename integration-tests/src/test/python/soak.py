"""Triples a row's id in every form of call. An impure function also counts its runs, in the ledger."""

import asyncio
import ctypes
import mmap
import os
import time
from collections.abc import Iterator

import numpy as np

from pyferry import udf

# A shared mapping, so that a count outlives a worker that is killed straight after it.
with open(os.environ["LEDGER"], "r+b") as file:
    ledger = mmap.mmap(file.fileno(), 0)


def poison(x: int) -> int:
    """A negative id stands for a call that exits, crashes or hangs."""
    if x % 3 == 0:
        os._exit(7)
    while x % 3 == 1:
        time.sleep(0.001)
    return len(ctypes.string_at(0))


@udf(pure=True)
def pure(x: int) -> int:
    if x < 0:
        return poison(-x)
    if x % 10_007 == 0:
        raise ValueError(x)
    return 3 * x


def impure(x: int) -> int:
    ledger[abs(x)] += 1
    return pure(x)


def shifted(x: int, by: int) -> int:
    return impure(x + by)


async def later(x: int) -> int:
    await asyncio.sleep(0)
    return impure(x)


def endless(x: int) -> int:
    ledger[x] += 1
    while True:
        time.sleep(0.001)


def table(x: int) -> Iterator[int]:
    yield impure(x)


@udf("long", pure=True)
def pure_batch(xs: np.ndarray) -> np.ndarray:
    if len(bad := xs[xs % 10_007 == 0]):
        raise ValueError(int(bad[0]))
    return 3 * xs


@udf("long")
def batch(xs: np.ndarray) -> np.ndarray:
    np.frombuffer(ledger, np.uint8)[xs] += 1
    return pure_batch(xs)


@udf("long")
def iterator(batches: Iterator[np.ndarray]) -> Iterator[np.ndarray]:
    yield from map(batch, batches)


def group(xs: np.ndarray) -> int:
    return impure(int(xs[0]))
