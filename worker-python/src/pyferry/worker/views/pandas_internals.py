"""The things that pandas' private methods do several times as fast as its public ones.

Each is done for every group, where the public way costs nearly as much as a simple aggregate. A private way
is used only if it gives what the public way gives on a small sample, when this module is imported.
"""

import warnings
from collections.abc import Callable
from functools import partial
from itertools import product
from typing import Any, TypeVar

import numpy as np
import pandas as pd

Cut = Callable[[int, int], Any]
Way = TypeVar("Way", bound=Callable[..., Any])


def _labels(count: int) -> Any:
    """Each part needs a new index. Views of one index share an array of labels that a function can change."""
    return pd.RangeIndex._simple_new(range(count))


def _public_cutter(whole: Any, copies: bool) -> Cut:
    def cut(start: int, end: int) -> Any:
        part = whole.iloc[start:end].reset_index(drop=True)
        if whole.ndim > 1:
            part.columns = whole.columns.copy(deep=True)
        return part.copy() if copies else part

    return cut


def _frame_cutter(whole: Any, copies: bool) -> Cut:
    # Once the whole has worked out which block holds each column, its slices inherit that.
    whole._mgr.blknos  # noqa: B018
    # A function can write to labels that are objects, through ``columns.values``. Others are read-only.
    labels_can_change = whole.columns.dtype == object

    def cut(start: int, end: int) -> Any:
        manager = whole._mgr.get_slice(slice(start, end), 1)
        manager.axes[1] = _labels(end - start)
        if labels_can_change:
            manager.axes[0] = whole.columns.copy(deep=True)
        part = whole._from_mgr(manager, manager.axes)
        return part.copy() if copies else part

    return cut


def _series_cutter(whole: Any, copies: bool) -> Cut:
    """Every part is a copy, since copying a group costs less than pandas' bookkeeping for a view."""
    (block,) = whole._mgr.blocks
    values, name, from_manager = block.values, whole.name, whole._from_mgr
    new_manager, new_block, new_placement = type(whole._mgr), type(block), type(block.mgr_locs)

    def cut(start: int, end: int) -> Any:
        own = new_block(values[start:end].copy(), new_placement(slice(0, end - start)), 1)
        manager = new_manager(own, _labels(end - start))
        part = from_manager(manager, manager.axes)
        object.__setattr__(part, "_name", name)
        return part

    return cut


def _public_columns(frame: Any) -> list[Any]:
    return [each.to_numpy() if isinstance(each.dtype, np.dtype) else each.array for _, each in frame.items()]


def _private_columns(frame: Any) -> list[Any]:
    return list(frame._iter_column_arrays())


def _sample() -> Any:
    return pd.DataFrame({"a": [1, 2, 3], "b": ["x", "y", None], "c": pd.array([None, 5, 6]), "d": [7, 8, 9]})


def _cuts_alike(labels: list[Any], cutter: Callable[[Any, bool], Cut]) -> bool:
    """Whether a part equals the public one, and no change to it reaches the whole or another part.

    Each label picks a whole from the sample: one column, or a frame.
    """
    for copies, label in product([False, True], labels):
        whole, original = _sample().loc[:, label], _sample().loc[:, label]
        changed, other = map(cutter(whole, copies), [1, 1], [3, 3])
        if copies and whole.ndim == 1:  # This comes first, since the next write makes a copy of its own.
            changed.array[1] = original.array[0]
        changed.iloc[0] = changed.iloc[1]
        changed.index.name = "renamed"
        wanted = _public_cutter(original, False)(1, 3)
        has_labels = isinstance(other.index, pd.RangeIndex) and other.index.name is None
        has_name = getattr(other, "name", None) == getattr(wanted, "name", None)
        if not (has_labels and has_name and other.equals(wanted) and whole.equals(original)):
            return False
    return True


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


_cut_series = _checked(_series_cutter, _public_cutter, partial(_cuts_alike, ["a", "b", "c"]))
_cut_frame = _checked(_frame_cutter, _public_cutter, partial(_cuts_alike, [slice(None)]))


def cutter(whole: Any, copies: bool) -> Cut:
    """Makes the function that gives some rows of a Series or DataFrame, labelled from 0.

    With ``copies`` a part has its own memory, so not even a write through ``.array`` reaches the whole.
    """
    return (_cut_frame if whole.ndim > 1 else _cut_series)(whole, copies)


columns = _checked(_private_columns, _public_columns, _lists_alike)
"""The values of each column of a DataFrame, as a numpy array or one of pandas' own."""
