"""The numpy view. A column with nulls is a masked array, and a table is a dict of columns."""

from collections.abc import Callable
from datetime import datetime
from typing import Any

import numpy as np
import pyarrow as pa

from pyferry.worker import hints
from pyferry.worker.answers import whole
from pyferry.worker.arrow import lists, objects, results
from pyferry.worker.arrow.types import arrow_type
from pyferry.worker.errors import Failed
from pyferry.worker.plans import PlanFunction
from pyferry.worker.signatures import Hint
from pyferry.worker.types import CODES, VECTOR, Type
from pyferry.worker.values.place import Place
from pyferry.worker.values.tables import as_dtype

Convert = Callable[[Any], Any]


def arguments(planned: PlanFunction) -> Callable[[list[Any]], list[Any]]:
    parts = [_as_hinted(_column(kind), hint) for kind, hint in zip(planned.arguments, planned.hints)]
    if planned.packs_arguments:
        return lambda arrays: [
            {kind.name: part(array) for kind, part, array in zip(planned.arguments, parts, arrays)}
        ]
    return lambda arrays: [part(array) for part, array in zip(parts, arrays)]


def _as_hinted(convert: Convert, hint: Hint) -> Convert:
    dtype = hints.item(hint.value) if hint.view else None
    return convert if dtype is None else lambda array: as_dtype(convert(array), dtype)


def _column(kind: Type) -> Convert:
    if kind.kind in CODES or kind.kind == "boolean":
        return objects.numbers
    if kind.kind in ("date", "timestamp", "duration"):
        return lambda array: objects.times(array, kind, "numpy")
    ragged = objects.as_ndarray(kind)
    if kind.is_encoded and kind.detail == VECTOR:
        return lambda array: _stacked(ragged(array))
    if kind.kind not in ("list", "fixed_list") or _is_zoned(kind.children[0]):
        return ragged
    items = _column(kind.children[0])

    def matrix(array: Any) -> Any:
        size = None if array.null_count else lists.common_size(array, kind)
        if size is None:
            return ragged(array)
        try:
            flat = items(lists.items(array, kind))
        except Failed:  # It counts items. The other way tells the row.
            return ragged(array)
        return flat.reshape(len(array), size, *flat.shape[1:])

    return matrix


def _stacked(vectors: Any) -> Any:
    """A matrix, as for lists, if all vectors are there and have one size."""
    sizes = {None if vector is None else len(vector) for vector in vectors}
    return np.stack(vectors) if len(sizes) == 1 and None not in sizes else vectors


def _is_zoned(kind: Type) -> bool:
    return kind.kind == "timestamp" and bool(kind.detail)


def _are_times(value: Any) -> bool:
    """An array of numpy's times, or the list of them that an aggregate gives."""
    if isinstance(value, list):
        return any(isinstance(item, np.datetime64) for item in value)
    return isinstance(value, np.ndarray) and value.dtype.kind == "M"


def result(value: Any, place: Place, inputs: list[Any], rows: int | None) -> Any:
    if isinstance(value, dict):
        for column in value.values():
            rows = results.check_rows(column, rows)
        return results.from_columns(list(value.items()), place, rows or 0, _conform)
    results.check_rows(value, rows)
    return _conform(value, place)


def _conform(value: Any, place: Place) -> Any:
    if isinstance(value, np.ma.MaskedArray) and value.ndim == 1 and value.dtype.kind in "biuf":
        value = pa.array(value.data, mask=np.ma.getmaskarray(value)) if value.dtype.itemsize <= 8 else value
    elif _is_zoned(place.type) and _are_times(value):
        if isinstance(value, list) and any(isinstance(item, datetime) for item in value):
            # These are the results of several groups, and Python's own times must not be taken for numpy's.
            return whole(
                lambda start, end: pa.concat_arrays([_conform([item], place) for item in value[start:end]]),
                len(value),
            )
        # numpy has no zones, so a zoned column is UTC in both directions.
        naive = results.conform(value, place._replace(type=place.type._replace(detail="")))
        return naive.view(arrow_type(place.type))
    return results.conform(value, place)
