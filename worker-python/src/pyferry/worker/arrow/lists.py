"""Arrow arrays to list form and back. Nothing is checked here: the values are already exact."""

import array as packed
from contextlib import suppress
from itertools import accumulate
from operator import sub
from struct import iter_unpack
from typing import Any

import numpy as np
import pyarrow as pa

from pyferry.worker.arrow.types import arrow_type
from pyferry.worker.errors import Failed, mismatch
from pyferry.worker.types import CODES, NESTED, Type
from pyferry.worker.values.columns import Column, spread

PACKS = frozenset(CODES)
"""A packed column of numbers is an Arrow buffer already."""

_COUNTS = ("date", "time", "timestamp", "duration")


def _stored_as(kind: Type, target: Any) -> tuple[Any, str | None]:
    """The Arrow type whose Python values are those of the list form, and its format character."""
    if kind.kind in _COUNTS:
        return (pa.int32(), "i") if target.bit_width == 32 else (pa.int64(), CODES["int64"])
    if kind.kind.startswith("decimal"):
        return pa.binary(target.byte_width), None
    return target, CODES.get(kind.kind)


def _numbers(array: Any, code: Any, count: int) -> Any:
    """A view of the first numbers of an array, or of the offsets of a list array."""
    start, width = array.offset, packed.array(code).itemsize
    return memoryview(array.buffers()[1] if count else b"")[start * width : (start + count) * width].cast(
        code
    )


def offsets(array: Any, kind: Type) -> Any:
    """Where each list or map starts among ``array.values``, and where the last ends."""
    if kind.kind == "fixed_list" and kind.size:
        return range(array.offset * kind.size, (array.offset + len(array) + 1) * kind.size, kind.size)
    if kind.kind == "fixed_list" or not len(array):
        return [0] * (len(array) + 1)
    return _numbers(array, "i", len(array) + 1)


def items(array: Any, kind: Type) -> Any:
    """The items of a column of lists or maps, with any that lie under its nulls."""
    bounds = offsets(array, kind)
    return array.values.slice(bounds[0], bounds[-1] - bounds[0])


def common_size(array: Any, kind: Type) -> int | None:
    """The length of every list, or None if they differ or there is none."""
    if kind.kind == "fixed_list" or not len(array):
        return kind.size if kind.kind == "fixed_list" else None
    bounds = np.frombuffer(offsets(array, kind), np.int32)
    sizes = (bounds[1:] - bounds[:-1]).tobytes()
    # Comparing bytes costs a fraction of one of numpy's reductions.
    return int(bounds[1] - bounds[0]) if sizes[4:] == sizes[:-4] else None


def selectable(array: Any) -> Any:
    """An array that ``take`` and ``filter`` are safe on: they misread a slice of nested fixed-size lists."""
    return pa.concat_arrays([array]) if str(array.type).count("fixed_size_list") > 1 else array


def to_column(array: Any, kind: Type) -> Column:
    if kind.kind in NESTED:
        return _nested_column(array, kind)
    stored, code = _stored_as(kind, array.type)
    if code and not array.null_count:
        numbers: Column = _numbers(array, code, len(array)).tolist()
        return numbers
    if kind.kind.startswith("decimal"):
        return _unscaled(array)
    values: Column = (array if stored == array.type else array.view(stored)).to_pylist()
    return values


def _unscaled(array: Any) -> Column:
    if array.null_count:
        return spread(_unscaled(array.drop_null()), _presence(array))
    width = array.type.byte_width
    data = memoryview(array.buffers()[1] or b"")[array.offset * width : (array.offset + len(array)) * width]
    words = np.frombuffer(data, np.int64).reshape(-1, width // 8)
    # A decimal of up to 18 digits fits in its first word, and its other words only repeat the sign.
    if (words[:, 1:] == words[:, :1] >> 63).all():
        short: Column = words[:, 0].tolist()
        return short
    number = int.from_bytes
    return [number(value, "little", signed=True) for (value,) in iter_unpack(f"{width}s", data)]


def _presence(array: Any) -> list[Any]:
    return [flag or None for flag in array.is_valid().to_pylist()]


def _nested_column(array: Any, kind: Type) -> Column:
    if array.null_count:
        sizes, *children = _nested_column(selectable(array).filter(array.is_valid()), kind)
        present = [1] * sizes if isinstance(sizes, int) else sizes
        return [spread(present, _presence(array)), *children]
    if kind.kind == "struct":
        return [len(array), *(to_column(array.field(i), child) for i, child in enumerate(kind.children))]
    bounds = list(offsets(array, kind))
    return [list(map(sub, bounds[1:], bounds)), to_column(items(array, kind), kind.children[0])]


def too_large() -> Failed:
    return mismatch(
        "returned more than 2 GiB of text or bytes", "that is the limit for one batch. Pass smaller batches."
    )


def to_array(column: Column, kind: Type, target: Any = None) -> Any:
    target = arrow_type(kind) if target is None else target
    if kind.kind in NESTED:
        return _nested_array(column, kind, target)
    stored, code = _stored_as(kind, target)
    if isinstance(column, bytes):
        return pa.Array.from_buffers(target, len(column) // target.byte_width, [None, pa.py_buffer(column)])
    if code:
        try:
            return pa.Array.from_buffers(
                target, len(column), [None, pa.py_buffer(packed.array(code, column))]
            )
        except TypeError:  # There is a None.
            pass
    if kind.kind.startswith("decimal"):
        width = stored.byte_width
        with suppress(TypeError, OverflowError):  # There is a None, or a number that needs more than a word.
            first = np.frombuffer(packed.array("q", column), np.int64)
            words = np.column_stack([first, *[first >> 63] * (width // 8 - 1)])
            return pa.Array.from_buffers(target, len(column), [None, pa.py_buffer(words)])
        column = [None if value is None else value.to_bytes(width, "little", signed=True) for value in column]
    array = pa.array(column, stored)
    if isinstance(array, pa.ChunkedArray):
        raise too_large()
    return array if stored == target else array.view(target)


def _nested_array(column: Column, kind: Type, target: Any) -> Any:
    sizes: Any = column[0]
    if not isinstance(sizes, int) and None in sizes:
        present = [size for size in sizes if size is not None]
        array = _nested_array([present, *column[1:]], kind, target)
        return array.take(pa.array(spread(range(len(present)), sizes), pa.int32()))
    children = [to_array(column[i + 1], child, target.field(i).type) for i, child in enumerate(kind.children)]
    buffers = [None]
    if kind.kind in ("list", "map"):
        buffers.append(pa.py_buffer(packed.array("i", accumulate(column[0], initial=0))))
    rows = sizes if isinstance(sizes, int) else len(sizes)
    return pa.Array.from_buffers(target, rows, buffers, children=children)
