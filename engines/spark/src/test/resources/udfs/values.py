"""Functions that show what they are given, or return what is hard to hold."""

from datetime import datetime, time, timedelta

import numpy as np
import pandas as pd
import pyarrow as pa
from pyspark.sql.functions import udf

import pyferry


def same(value):
    return value


def same_array(values: pa.Array) -> pa.Array:
    return values


def same_table(table: pa.Table) -> pa.Table:
    return table


def show(value) -> str:
    return str(value)


@udf
def show_as_pyspark(value):
    return str(value)


def next_hour(moment: datetime) -> datetime:
    return moment + timedelta(hours=1)


@pyferry.udf("small uint8, large uint64, pair array<float, 2>, at timestamp(9), span duration(3)")
def foreign(nanoseconds: pa.Array) -> pa.Table:
    rows = len(nanoseconds)
    return pa.table(
        {
            "small": pa.array([255] * rows, pa.uint8()),
            "large": pa.array([2**64 - 1] * rows, pa.uint64()),
            "pair": pa.array([[1, 2]] * rows, pa.list_(pa.float32(), 2)),
            "at": nanoseconds.cast(pa.timestamp("ns", "UTC")),
            "span": pa.array([1500] * rows, pa.duration("ms")),
        }
    )


def noon() -> time:
    return time(12, 0, 0, 1)


def narrow(number: int) -> np.uint8:
    return number


@pyferry.udf("long")
def batch_size(values: pd.Series) -> pd.Series:
    return pd.Series(len(values), index=values.index)


def tagged(n: int) -> dict[str, set[int]]:
    return {"ids": {n, 1}}
