"""Functions whose hints choose their evaluation type. The hints are all text, which has to be resolved."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, Union

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql.functions import arrow_udf, pandas_udf, udf


def series(n: pd.Series) -> pd.Series:
    return n * 2


def array(n: pa.Array) -> pa.Array:
    return n * 2


def either(n: Union[pd.Series, pd.DataFrame]) -> pd.Series:  # noqa: UP007
    return n.cumsum()


def frame_and_keyword(p: pd.DataFrame, *, by: pd.Series) -> pd.Series:
    return p.x * by


def series_and_frames(n: pd.Series, *rest: pd.Series, **named: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame({"x": n + sum(rest) + named["p"].x})


def frames_and_series(batches: Iterator[tuple[pd.DataFrame, pd.Series]]) -> Iterator[pd.Series]:
    return (p.x - n for p, n in batches)


def arrays(batches: Iterator[tuple[pa.Array, ...]]) -> Iterator[pa.Array]:
    return (pc.add(*batch) for batch in batches)


def to_numpy_scalar(n: pd.Series) -> np.float64:
    return n.mean()


def to_numpy_array(n: pd.Series) -> np.ndarray:
    return np.sort(n)


def to_anything(n: pa.Array) -> Any:
    return len(n)


def to_struct(n: pa.Array) -> dict:
    return {"x": len(n)}


def to_none(n: pd.Series) -> None:
    return None


def pairs_to_number(batches: Iterator[tuple[pd.Series, pd.Series]]) -> float:
    return sum((a * b).sum() for a, b in batches)


def arrays_to_number(batches: Iterator[tuple[pa.Array, ...]]) -> float:
    return sum(np.dot(*batch) for batch in batches)


def of_nothing() -> int:
    return 1


def value_to_series(n: int) -> pd.Series:
    return n * 2


def series_and_value(n: pd.Series, by: int) -> pd.Series:
    return n * by


def partly_hinted(n: pd.Series, by) -> pd.Series:
    return n * by


def without_result(n: pd.Series):
    return n * 2


def series_to_tuple(n: pd.Series) -> tuple[int, int]:
    return n, n


def series_and_array(a: pd.Series, b: pa.Array) -> pd.Series:
    return a + b


def any_series(*columns: pd.Series) -> pd.Series:
    return sum(columns)


def ndarray(n: np.ndarray) -> np.ndarray:
    return n * 2


def misleading(n: str) -> bytes:
    return n * 2


FUNCTIONS = {name: each for name, each in globals().items() if getattr(each, "__module__", "") == __name__}
EVALUATION_TYPES = [f"{name} {udf(each).evalType}" for name, each in FUNCTIONS.items()]
evaluation_types = udf(lambda: EVALUATION_TYPES, "array<string>")


def __getattr__(name):
    """``pandas_udf__series__long`` is ``pandas_udf(series, "long")``, and so on."""
    if name.count("__") != 2 or name.startswith("__"):
        raise AttributeError(name)
    form, function, kind = name.split("__")
    if form == "pickled":
        return udf(FUNCTIONS[function], kind, useArrow=False)
    return {"udf": udf, "pandas_udf": pandas_udf, "arrow_udf": arrow_udf}[form](FUNCTIONS[function], kind)
