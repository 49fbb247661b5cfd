"""Groups and windows as Spark gives them to a pandas function."""

from collections.abc import Iterator
from typing import Any

import pandas as pd
import pyarrow as pa

from pyferry.worker import spark
from pyferry.worker.plans import PlanFunction
from pyferry.worker.signatures import Hint
from pyferry.worker.types import Type
from pyferry.worker.views import Span, View, pandas_internals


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


def sliding(
    planned: PlanFunction, view: View, arrays: list[Any], partitions: list[Span], windows: list[Span]
) -> Iterator[list[Any]]:
    """The arguments for each row's window, which Spark cuts from the Series of the row's whole partition.

    So the index counts from the start of the partition, and a null anywhere in it decides the dtype.
    """
    has_containers = any(kind.children or kind.is_free_form for kind in planned.arguments)
    if any(array.null_count for array in arrays) and not has_containers:
        each: Iterator[list[Any]] = (
            [cut(first - start, after - start) for cut in cuts]
            for (start, end), whole in zip(partitions, view.split(arrays, partitions))
            for cuts in [[pandas_internals.cutter(series, True) for series in whole]]
            for first, after in windows[start:end]
        )
    else:  # A copy of a Series would still share its lists and dicts with the other windows.
        each = view.split(arrays, windows)
    labels = (first - start for start, end in partitions for first, _ in windows[start:end])
    return map(_labelled, each, labels)


def _labelled(window: list[Any], first: int) -> list[Any]:
    for series in window:
        series.index = pd.RangeIndex(first, first + len(series))
    return window
