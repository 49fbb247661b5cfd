import itertools
import os
import time
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc

import pyferry
from pyferry import udf

# Streams


@udf("long")
def running_sum(batches: Iterator[pd.Series]) -> Iterator[pd.Series]:
    pyferry.counter("set up").add()
    total = 0
    for x in batches:
        yield x.cumsum() + total
        total += x.sum()


@udf("long")
def product(batches: Iterator[tuple[pa.Array, pa.Array]]) -> Iterator[pa.Array]:
    return (pc.multiply(a, b) for a, b in batches)


@udf("long")
def all_at_the_end(batches: Iterator[np.ndarray]) -> Iterator[np.ndarray]:
    yield np.concatenate(list(batches))


@udf("long")
def too_few(batches: Iterator[pd.Series]) -> Iterator[pd.Series]:
    yield next(batches)


@udf("long")
def too_many(batches: Iterator[pd.Series]) -> Iterator[pd.Series]:
    for x in batches:
        yield x
        yield x


@udf("long")
def pids(batches: Iterator[pd.Series]) -> Iterator[pd.Series]:
    for x in batches:
        yield x * 0 + os.getpid()


@udf("a long")
def same_structs(frames: Iterator[pd.DataFrame]) -> Iterator[pd.DataFrame]:
    return frames


@udf("x long")
def evens(frames):
    for frame in frames:
        yield frame[frame.x % 2 == 0]


@udf("x long")
def odds(frame: pl.DataFrame) -> pl.DataFrame:
    return frame.filter(pl.col("x") % 2 == 1)


@udf("x long")
def first_batch(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    yield next(batches)


@udf("x long")
def endless(batches: Iterator[pa.RecordBatch], marker: str) -> Iterator[pa.RecordBatch]:
    try:
        yield from itertools.repeat(next(batches))
    finally:
        open(marker, "w").close()


@udf("x long")
def stalls(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    yield next(batches)
    next(batches)
    while True:
        time.sleep(0.01)


@udf("x long")
def fails_later(batches: Iterator[pa.RecordBatch], crash: bool) -> Iterator[pa.RecordBatch]:
    yield next(batches)
    next(batches)
    if crash:
        os._exit(4)
    raise ValueError("second batch")


# Groups


@udf("k string, v long, rank long")
def rank(frame: pd.DataFrame) -> pd.DataFrame:
    frame["rank"] = frame.v.rank(method="first")
    return frame


@udf("key string, dtype string, first long")
def describe(key: tuple, frame: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame({"key": [repr(key)], "dtype": [str(frame.v.dtype)], "first": [frame.v[0]]})


@udf("size long")
def batch_sizes(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    for batch in batches:
        yield pa.record_batch({"size": [len(batch)]})


@udf("k string, left long, right long")
def both(key, left, right):
    return pd.DataFrame([[key[0], left.v.sum(), right.w.sum()]])


@udf("v long")
def halves(frame: pd.DataFrame) -> pd.DataFrame:
    return frame[["v"]] / 2


def median(v: pd.Series) -> float:
    return v.median()


def total(v: np.ndarray) -> int:
    return v.sum()


@udf("timestamp")
def latest(v: np.ndarray) -> np.datetime64:
    return v.max()


def listed(v: list[int | None]) -> list[int]:
    return v


def streamed_total(batches: Iterator[pa.Array]) -> int:
    return sum(pc.sum(batch, min_count=0).as_py() for batch in batches)


def inverse(v: pl.Series) -> float:
    return 1 / v.sum()


# Tables


@dataclass
class Word:
    position: int
    word: str


def words(text: str | None, separator: str = " ") -> Iterator[Word]:
    for position, word in enumerate(text.split(separator) if text else []):
        if word == "!":
            raise ValueError("no shouting")
        yield Word(position, word)


def count_up(start: int) -> Iterator[int]:
    yield from itertools.count(start)


@udf("total long")
class Tally:
    def __init__(self):
        self.total = 0

    def eval(self, x: int):
        self.total += x
        if x % 2:
            yield (self.total,)

    def terminate(self):
        yield (-self.total,)


@udf("total long")
class BatchTally(Tally):
    def eval(self, x: pa.Array):
        self.total += pc.sum(x).as_py()
        yield pa.table({"total": [self.total]})

    def terminate(self):
        yield pa.table({"total": [-self.total]})


# Scalars


@udf("float")
def tenth(x: int) -> float:
    return x / 10


@udf("double")
def negated(x: pd.Series) -> pd.Series:
    assert x.notna().all()
    return -x


def show(*positional, **named) -> str:
    return f"{list(positional)} {named}"


def ticket(numbers=itertools.count()) -> int:  # noqa: B008
    return next(numbers)


@udf("long")
def one() -> pa.Array:
    return pa.array([1])


def grow(items: list[int]) -> list[int]:
    items.append(len(items))
    return items


def look_up(x: int, table: dict[int, str]) -> str:
    pyferry.counter("look-ups").add()
    return f"{table.get(x)} {id(table)}"


def reciprocal(x: int) -> float:
    return 1 / x


async def reciprocal_later(x: int) -> float:
    return 1 / x


@udf("double", batched=True)
def norms(vectors: np.ndarray) -> np.ndarray:
    assert vectors.ndim == 2
    return np.linalg.norm(vectors, axis=1)
