"""One function of each shape."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
import pyarrow as pa
from units import FREEZING

import pyferry


@pyferry.udf(pure=True)
def cube(number: int) -> int:
    return number**3


def shout(word: str | None) -> str | None:
    return word and word.upper()


@pyferry.udf("double", pure=True)
def celsius(fahrenheit: pd.Series) -> pd.Series:
    return (fahrenheit - FREEZING) * 5 / 9


def bonus(salary: float, *, rate: float = 0.0) -> float:
    return salary * rate


def answer() -> int:
    return 42


@pyferry.udf("long")
def running_total(batches: Iterator[pd.Series]) -> Iterator[pd.Series]:
    total = 0
    for batch in batches:
        yield total + batch.cumsum()
        total += batch.sum()


@pyferry.udf("string")
def column_names(rows: pd.DataFrame) -> pd.Series:
    return pd.Series("|".join(rows.columns), index=rows.index)


@pyferry.udf("id long")
def evens(batches: Iterator[pd.DataFrame]) -> Iterator[pd.DataFrame]:
    for batch in batches:
        yield batch[batch.id % 2 == 0][["id"]]


@pyferry.udf("store long, price double, rank double")
def rank(group: pd.DataFrame) -> pd.DataFrame:
    return group.assign(rank=group.price.rank())


@pyferry.udf("key string, size long")
def size(key: tuple, group: pa.Table) -> pa.Table:
    return pa.table({"key": [repr([part.as_py() for part in key])], "size": [len(group)]})


def median(prices: pd.Series) -> float:
    return prices.median()


def count(values: pa.Array) -> int:
    return len(values)


def total(values: pa.Array) -> int:
    """Raises if a value is null."""
    return sum(values.to_pylist())


def largest(values: pa.Array) -> int:
    return max(values.to_pylist())


@dataclass
class Summary:
    size: int
    texts: list[str]


def summary(values: pa.Array) -> Summary:
    return Summary(len(values), ["ids", *map(str, values)])


def zero_if_empty(values: pa.Array) -> int | None:
    return None if len(values) else 0


def lines_in(values: pa.Array, file: str) -> int:
    """A call on no rows adds a line to the file, and raises while that is missing."""
    if len(values):
        return -1
    before = Path(file).read_text()
    Path(file).write_text(before + "called\n")
    return before.count("\n")


def words(text: str | None) -> Iterator[tuple[int, str]]:
    yield from enumerate((text or "").split())


@pyferry.udf("store long, left long, right long")
def sizes(key: tuple, left: pd.DataFrame, right: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame({"store": [key[0]], "left": [len(left)], "right": [len(right)]})


def counted(number: int, *, name: str) -> int:
    pyferry.counter(name).add()
    return number
