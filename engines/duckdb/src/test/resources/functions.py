import dataclasses
import itertools
import os
import pathlib
import time
from collections.abc import Iterator
from datetime import date, datetime
from decimal import Decimal

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

import pyferry

_tickets = itertools.count()


def same(x):
    return x


def plus_one(x: int | None) -> int:
    return -1 if x is None else x + 1


def halve(x: float) -> float:
    return x / 2


def add(a: str, b: str = "!", c: int = 1) -> str:
    return a + b * c


def exact(x: Decimal) -> Decimal:
    return x


def moment(x: datetime | None) -> datetime | None:
    return x


def year(x: date) -> int:
    return x.year


def ticket() -> int:
    return next(_tickets)


@pyferry.udf("string")
def kinds(a: pa.Array, b: pa.Array) -> pa.Array:
    return pa.array([f"{a.type}, {b.type}"] * len(a))


@pyferry.udf("long")
def batch_rows(x: pa.Array) -> pa.Array:
    return pa.array([len(x)] * len(x))


@pyferry.udf("long", pure=True)
def double(x: pa.Array) -> pa.Array:
    return pc.multiply(x, 2)


@pyferry.udf("double")
def total(rows: pd.DataFrame) -> pd.Series:
    return rows.price * rows.quantity


@pyferry.udf("double")
def three(a, b, c):
    return a + b + c


def counted(x: int) -> int:
    pyferry.counter("calls").add()
    return x


def reject(x: int, bad: int) -> int:
    if x == bad:
        raise ValueError(f"not {x}")
    return x


def wrong(x: int) -> int:
    return x + 0.5


def crash(x: int) -> int:
    os._exit(3)


def hang(started: str) -> int:
    pathlib.Path(started).touch()
    time.sleep(600)


def digest(data: bytes) -> int:
    return len(data)


def split(text: str) -> list[str]:
    return text.split()


@dataclasses.dataclass
class Word:
    position: int
    word: str


def words(text: str) -> Iterator[Word]:
    for position, word in enumerate(text.split()):
        yield Word(position, word)


def median(values: pd.Series) -> float:
    return values.median()


def twin(x: int) -> int:
    return 1


def Twin(x: int) -> int:
    return 2
