"""The things that pandas' private methods do several times as fast as its public ones.

Each is done for every group, where the public way costs nearly as much as a simple aggregate. A private way
is used only if it gives what the public way gives on a small sample, when this module is imported.
"""

import warnings
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
import pandas as pd

Way = TypeVar("Way", bound=Callable[..., Any])


def _labels(count: int) -> Any:
    """Each part needs a new index. Views of one index share an array of labels that a function can change."""
    return pd.RangeIndex._simple_new(range(count))


def _public_rows(whole: Any, start: int, end: int) -> Any:
    return whole.iloc[start:end].reset_index(drop=True)


def _private_rows(whole: Any, start: int, end: int) -> Any:
    part = whole._slice(slice(start, end))
    part._mgr.axes[-1] = _labels(end - start)
    return part


def _public_copied_rows(whole: Any, start: int, end: int) -> Any:
    return rows(whole, start, end).copy()


def _private_copied_rows(whole: Any, start: int, end: int) -> Any:
    if whole.ndim > 1:
        return _public_copied_rows(whole, start, end)
    manager = whole._mgr.from_array(whole._values[start:end].copy(), _labels(end - start))
    part = whole._constructor_from_mgr(manager, manager.axes)
    part._name = whole._name
    return part


def _public_columns(frame: Any) -> list[Any]:
    return [each.to_numpy() if isinstance(each.dtype, np.dtype) else each.array for _, each in frame.items()]


def _private_columns(frame: Any) -> list[Any]:
    return list(frame._iter_column_arrays())


def _sample() -> Any:
    return pd.DataFrame({"a": [1, 2, 3], "b": ["x", "y", None], "c": pd.array([None, 5, 6]), "d": [7, 8, 9]})


def _slices_alike(rows: Callable[[Any, int, int], Any]) -> bool:
    """Whether a part equals the public one, and no change to it reaches the whole or another part."""
    for make in _sample, lambda: _sample()["a"]:
        whole = make()
        changed, other = rows(whole, 1, 3), rows(whole, 1, 3)
        changed.iloc[0] = changed.iloc[1]
        changed.index.name = "renamed"
        wanted = _public_rows(make(), 1, 3)
        has_labels = isinstance(other.index, pd.RangeIndex) and other.index.name is None
        has_name = getattr(other, "name", None) == getattr(wanted, "name", None)
        if not (has_labels and has_name and other.equals(wanted) and whole.equals(make())):
            return False
    return True


def _copies_alike(copied_rows: Callable[[Any, int, int], Any]) -> bool:
    """Whether a part also has its own memory, whatever its dtype."""
    for _, whole in _sample().items():
        part, wanted = copied_rows(whole, 1, 3), whole.copy()
        if not part.equals(_public_rows(whole, 1, 3)):
            return False
        part.array[0] = part.array[1]
        if not whole.equals(wanted):
            return False
    return _slices_alike(copied_rows)


def _lists_alike(columns: Callable[[Any], list[Any]]) -> bool:
    given, wanted = columns(_sample()), _public_columns(_sample())
    return list(map(type, given)) == list(map(type, wanted)) and all(
        pd.Series(one).equals(pd.Series(other)) for one, other in zip(given, wanted)
    )


def _checked(private: Way, public: Way, works: Callable[[Way], bool]) -> Way:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("error")
            return private if works(private) else public
    except Exception:
        return public


rows = _checked(_private_rows, _public_rows, _slices_alike)
"""Some rows of a Series or DataFrame, labelled from 0."""

copied_rows = _checked(_private_copied_rows, _public_copied_rows, _copies_alike)
"""The same rows in memory of their own, so that not even a write through ``.array`` reaches the whole."""

columns = _checked(_private_columns, _public_columns, _lists_alike)
"""The values of each column of a DataFrame, as a numpy array or one of pandas' own."""
