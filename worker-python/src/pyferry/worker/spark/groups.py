"""Groups and windows as Spark gives them to a pandas function."""

from typing import Any

import pandas as pd
import pyarrow as pa

from pyferry.worker import spark
from pyferry.worker.plans import PlanFunction
from pyferry.worker.signatures import Hint
from pyferry.worker.types import Type
from pyferry.worker.views import View


def pandas_keys(
    planned: PlanFunction, kinds: list[Type], arrays: list[Any], groups: int
) -> list[tuple[Any, ...]]:
    """The key of each group. Its parts are what the group's own Series of those columns would hold."""
    columns = [_scalars(planned, kind, array) for kind, array in zip(kinds, arrays)]
    return list(zip(*columns)) if columns else [()] * groups


def _scalars(planned: PlanFunction, kind: Type, array: Any) -> list[Any]:
    assert planned.result.spark
    kinds = [spark.dialect(kind, planned.result.spark)]
    view = View(planned._replace(arguments=kinds, hints=[Hint(name="Series")], packs_arguments=False))

    def scalars(part: Any) -> Any:
        return iter(view.arguments([part])[0].array)

    # A null changes the dtype of the values beside it, so it must be converted apart from them.
    if kind.children:
        return [next(scalars(array[row : row + 1])) for row in range(len(array))]
    present, null = scalars(array.drop_null()), next(scalars(pa.nulls(1, array.type)))
    return [next(present) if valid else null for valid in array.is_valid().to_pylist()]


def labelled(window: list[Any], first: int) -> list[Any]:
    """The index of a sliding window counts from the start of its partition."""
    for series in window:
        series.index = pd.RangeIndex(first, first + len(series))
    return window
