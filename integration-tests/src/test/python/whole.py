"""The Python side of WholeValueTest and SettingTest."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa

import pyferry


def descending(v: np.ndarray) -> np.ndarray:
    return np.sort(v)[::-1]


def top(v: np.ndarray, count: int) -> np.ndarray:
    return descending(v)[:count]


def median(v: np.ndarray) -> float:
    return np.median(v)


def transposed(m: np.ndarray) -> np.ndarray:
    return m.T


def halves(v: np.ndarray) -> np.ndarray:
    return v / 2


@pyferry.udf("double", pure=True)
def changes(v: pd.Series) -> pd.Series:
    return v.diff()


def forms(a: pd.Series, b: pd.DataFrame, c: list[int], d) -> str:
    return f"{a if a is None else a.dtype} {b.shape} {list(b.columns)} {c} {d}"


def totals(sales: pd.DataFrame, least: float) -> pd.DataFrame:
    return sales[sales.amount >= least].groupby("store", as_index=False).sum()


def dearest(sales: pd.DataFrame) -> pd.Series:
    return sales.loc[sales.amount.idxmax()]


def in_polars(sales: pl.DataFrame) -> pl.DataFrame:
    return sales.reverse()


def in_pyarrow(sales: pa.Table) -> pa.Table:
    return sales.slice(1)


def unchanged(rows: pd.DataFrame) -> pd.DataFrame:
    return rows


def sales_of(store: str) -> pd.DataFrame:
    return pd.DataFrame({"store": store, "amount": [1.0, 2.0]})


def counting(count: int) -> pl.Series:
    return pl.Series(range(count))


def products(columns: pd.DataFrame) -> pd.Series:
    return columns.prod(axis=1)


def shapes(rows: np.ndarray) -> np.ndarray:
    return np.array([str(rows.shape)] * len(rows))


@pyferry.udf("string", batched=True)
def batched_shapes(rows: np.ndarray) -> np.ndarray:
    return shapes(rows)


def codes(texts: pd.Series) -> np.ndarray:
    return np.array([list(text.encode()) for text in texts])


def scaled(v: np.ndarray, factor: np.ndarray) -> np.ndarray:
    return v * factor[:, None]


def share(sales: pd.DataFrame) -> pd.Series:
    return sales.amount / sales.groupby("store").amount.transform("sum")


def batch_size(rows: pa.Array) -> np.ndarray:
    return np.full(len(rows), len(rows))


class Document(NamedTuple):
    embedding: np.ndarray


def nested(rows: list[np.ndarray], document: Document) -> str:
    return f"{[(row * 2).tolist() for row in rows]} {document.embedding.dtype} {document.embedding.shape}"


@pyferry.udf("array<double>")
def weighted(v: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return v + weights * 2


def plain(x: int) -> int:
    return x


@pyferry.udf(concurrency=4)
def not_async(x: int) -> int:
    return x


def words(text: str) -> Iterator[str]:
    yield from text.split()


@pyferry.udf("double")
def discounted(sales: pd.DataFrame, rate: float = 0.1) -> pd.Series:
    return sales.x * rate
