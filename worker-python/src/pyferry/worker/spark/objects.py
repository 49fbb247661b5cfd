"""Nested values as Spark puts them into pandas, and takes them out."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from pyferry.worker.arrow import lists
from pyferry.worker.types import CODES, NESTED, Type
from pyferry.worker.values.columns import Column


def for_pandas(kind: Type) -> Callable[[Any], Any]:
    """Converts one Python value: every list becomes a numpy array, and every struct a dict."""
    convert = _present(kind)
    return lambda value: None if value is None else convert(value)


def _present(kind: Type) -> Callable[[Any], Any]:
    if kind.is_encoded:
        return lambda value: value
    if kind.kind == "struct":
        fields = [(child.name, for_pandas(child)) for child in kind.children]
        return lambda row: {name: field(value) for (name, field), value in zip(fields, row)}
    if kind.kind == "map":
        keys, values = map(for_pandas, kind.children[0].children)
        return lambda entries: {keys(key): values(value) for key, value in entries.items()}
    if kind.children:
        item = for_pandas(kind.children[0])
        dtype = (CODES | {"boolean": "?"}).get(kind.children[0].kind)
        return lambda items: (
            np.array(items, dtype)
            if dtype and None not in items
            else np.fromiter(map(item, items), object, len(items))
        )
    times: dict[str, Callable[[Any], Any]] = {"timestamp": pd.Timestamp, "duration": pd.Timedelta}
    return times.get(kind.kind, lambda value: value)


def nan_as_null(array: Any, kind: Type) -> Any:
    """Spark takes NaN in a pandas result for a missing value even inside a list."""
    if not _has_nan(array, kind):
        return array
    return lists.to_array(_without_nan(lists.to_column(array, kind), kind), kind)


def _has_nan(array: Any, kind: Type) -> bool:
    if kind.is_encoded:
        return False
    if kind.kind == "struct":
        return any(map(_has_nan, array.flatten(), kind.children))
    if kind.children:
        return _has_nan(array.values, kind.children[0])
    return kind.kind in ("float", "double") and bool(pc.any(pc.is_nan(array)).as_py())


def _without_nan(column: Column, kind: Type) -> Column:
    if kind.is_encoded:
        return column
    if kind.kind in NESTED:
        return [column[0], *map(_without_nan, column[1:], kind.children)]
    return [value if value == value else None for value in column] if kind.nullable else column
