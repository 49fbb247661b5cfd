"""Functions that misbehave on request, and count their runs where a crash cannot erase it."""

import asyncio
import dataclasses
import mmap
import os
import sys
import time
from collections.abc import Iterator

import numpy as np
import plain

from pyferry import udf

with open(os.environ["RUNS"], "r+b") as file:
    runs = mmap.mmap(file.fileno(), 0)


@dataclasses.dataclass
class Pair:
    id: int
    text: str


def _act(x: int, action: str) -> None:
    runs[x] += 1
    if action == "exit":
        os._exit(3)
    elif action == "segfault":
        plain.segfault()
    elif action == "sleep":
        time.sleep(3600)
    elif action == "native":
        sum(range(1 << 60))  # Holds the GIL, and looks for no signal.
    elif action == "raise":
        raise ValueError(x)


def number(x: int, action: str) -> int:
    _act(x, action)
    return x + 1


def trivial(x: int) -> int:
    if x < 0:
        _act(0, ["exit", "sleep", "native"][-x - 1])
    return x + 1


def pair(x: int, action: str) -> Pair:
    _act(x, action)
    return Pair(x, "é" * (x % 300))


@udf("long", pure=True)
def column(xs: np.ndarray, actions: np.ndarray) -> np.ndarray:
    for x, action in zip(xs, actions):
        _act(int(x), action)
    return xs + 1


async def _quit() -> None:
    sys.exit("no credentials")


async def later(x: int, action: str) -> int:
    if action == "wait":
        runs[x] += 1
        await asyncio.sleep(3600)
    elif action == "quit":
        await asyncio.wait_for(_quit(), 60)
    _act(x, action)
    return x + 1


def slow_rows(x: int) -> int:
    """Instant at first, so that the pace promises far too much."""
    if x >= 100_000:
        runs[0] = 1
        time.sleep(0.01)
    return x


@udf("long")
def held(batches: Iterator[np.ndarray]) -> Iterator[np.ndarray]:
    yield from batches
