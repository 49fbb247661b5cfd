"""The vectorised functions that pyferry, its peers and the floor all run."""

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc


def celsius(fahrenheit: pd.Series) -> pd.Series:
    return (fahrenheit - 32) * 5 / 9


def shout(words: pd.Series) -> pd.Series:
    return words.str.upper()


def echo(a: pa.Array, b: pa.Array, c: pa.Array, d: pa.Array) -> pa.Array:
    return pa.StructArray.from_arrays([a, b, c, d], names=["a", "b", "c", "d"])


def increment(numbers: pa.Array) -> pa.Array:
    return pc.add(numbers, 1)


def rank(group: pd.DataFrame) -> pd.DataFrame:
    return group.assign(rank=group["double1"].rank())


def median(values: pd.Series) -> float:
    return float(values.median())
