"""Arrow arrays as Python objects, for the columns that a view has no better form for."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pyarrow as pa

from pyferry.worker.answers import whole
from pyferry.worker.arrow import lists
from pyferry.worker.errors import Failed, mismatch
from pyferry.worker.types import CODES, Type
from pyferry.worker.values.lift import lifter


def as_list(kind: Type, hint: Any = None) -> Callable[[Any], list[Any]]:
    lift = lifter(kind, hint)
    return lambda array: whole(lambda start, end: lift(lists.to_column(array[start:end], kind)), len(array))


def as_ndarray(kind: Type) -> Callable[[Any], Any]:
    if kind.kind == "decimal":
        return lambda array: array.to_numpy(zero_copy_only=False, writable=True)
    is_numbers = kind.kind in ("list", "fixed_list") and kind.children[0].kind in CODES
    objects = _vectors if is_numbers else as_list(kind)
    if kind.spark_zone and kind.children and not is_numbers:
        from pyferry.spark.objects import for_pandas

        convert = for_pandas(kind)
        return lambda array: np.fromiter(map(convert, objects(array)), object, len(array))
    return lambda array: np.fromiter(objects(array), object, len(array))


def _vectors(array: Any) -> list[Any]:
    """Each list of numbers as a numpy array: of objects in a batch with a null item, to keep it exact."""
    items = array.flatten()
    flat = np.array(items.to_pylist(), object) if items.null_count else items.to_numpy().copy()
    sizes = array.value_lengths().to_pylist()
    ends = np.cumsum([size or 0 for size in sizes]).tolist()
    return [None if size is None else flat[end - size : end] for size, end in zip(sizes, ends)]


def taken_for_null(array: Any, kind: Type, library: str) -> Failed:
    """numpy and pandas mark a missing time with the least count, which Arrow allows as a value."""
    failure = mismatch(f"was given {-(2**63)} as a {kind.ddl}", f"{library} would take that for NaT.")
    failure.error["row"] = array.view(pa.int64()).to_pylist().index(-(2**63))
    return failure
