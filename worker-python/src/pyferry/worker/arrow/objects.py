"""Arrow arrays as Python objects, for the columns that a view has no better form for."""

from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np
import pyarrow as pa

from pyferry.worker.answers import whole
from pyferry.worker.arrow import lists
from pyferry.worker.errors import mismatch
from pyferry.worker.types import CODES, Type
from pyferry.worker.values.to_python import to_python_for

_PAGE_DAYS = 1024
_PAGES = range(-32, 48)
"""The calendar's pages, counted from 1970. They reach from 1880 to 2104, and take at most 3 MB."""


def as_list(kind: Type, hint: Any = None) -> Callable[[Any], list[Any]]:
    to_python = to_python_for(kind, hint)
    return lambda array: whole(
        lambda start, end: to_python(lists.to_column(array[start:end], kind)), len(array)
    )


def as_ndarray(kind: Type) -> Callable[[Any], Any]:
    if kind.kind == "date":
        return partial(_dates, as_list(kind))
    is_numbers = kind.kind in ("list", "fixed_list") and kind.children[0].kind in CODES
    objects = partial(_vectors, kind) if is_numbers else as_list(kind)
    if kind.spark_zone and kind.children and not is_numbers:
        from pyferry.worker.spark.objects import for_pandas

        convert = for_pandas(kind)
        return lambda array: np.fromiter(map(convert, objects(array)), object, len(array))
    return lambda array: np.fromiter(objects(array), object, len(array))


def _dates(one_by_one: Callable[[Any], list[Any]], array: Any) -> Any:
    """Dates cannot change, so a large column takes them from a calendar that is kept between batches."""
    import pyarrow.compute as pc

    if len(array) >= _PAGE_DAYS and array.null_count < len(array):
        days = array.view(pa.int32())
        low, high = (int(each.as_py()) for each in pc.min_max(days).values())
        first, last = low // _PAGE_DAYS, high // _PAGE_DAYS
        if first in _PAGES and last in _PAGES:
            calendar = np.concatenate([*map(_page, range(first, last + 1)), [None]])
            return calendar[days.fill_null((last + 1) * _PAGE_DAYS).to_numpy() - first * _PAGE_DAYS]
    return np.fromiter(one_by_one(array), object, len(array))


@cache
def _page(number: int) -> Any:
    return np.arange(number * _PAGE_DAYS, (number + 1) * _PAGE_DAYS).astype("M8[D]").astype(object)


def numbers(array: Any) -> Any:
    """Numbers or booleans as a numpy array of their own dtype, which is masked if one of them is null."""
    if not array.null_count:
        return array.to_numpy(zero_copy_only=False, writable=True)
    # Code that ignores the mask should at least see NaN.
    filler = np.nan if pa.types.is_floating(array.type) else False if array.type == pa.bool_() else 0
    values = array.fill_null(filler).to_numpy(zero_copy_only=False, writable=True)
    return np.ma.MaskedArray(values, np.array(array.is_null()))


def _vectors(kind: Type, array: Any) -> list[Any]:
    """Each list of numbers as a numpy array. Only a list that has a null item itself is masked."""
    items = array.flatten()
    flat = np.array(items.to_pylist(), object) if items.null_count and kind.spark_zone else numbers(items)
    sizes = array.value_lengths().to_pylist()
    ends = np.cumsum([size or 0 for size in sizes]).tolist()
    vectors: list[Any] = [None if size is None else flat[end - size : end] for size, end in zip(sizes, ends)]
    if isinstance(flat, np.ma.MaskedArray):
        return [each if each is None or each.mask.any() else each.data for each in vectors]
    return vectors


def times(array: Any, kind: Type, library: str) -> Any:
    """Times as a numpy array. It refuses -2**63, which is a valid time in Arrow but NaT in numpy."""
    values = array.to_numpy(zero_copy_only=False, writable=True)
    if np.count_nonzero(np.isnat(values)) != array.null_count:
        failure = mismatch(f"was given {-(2**63)} as a {kind.ddl}", f"{library} would take that for NaT.")
        failure.error["row"] = array.view(pa.int64()).to_pylist().index(-(2**63))
        raise failure
    return values
