"""Makes what a vectorised function returned into an array of the declared type.

pyarrow's own casts are too forgiving to be the rule. They are used only where they are known to give what
the converter for single values would. Everything else, and every refusal, goes through that converter.
"""

from collections.abc import Callable, Sequence
from datetime import date
from typing import Any

import numpy as np
import pyarrow as pa

from pyferry.worker import spark
from pyferry.worker.answers import whole
from pyferry.worker.arrow import lists
from pyferry.worker.arrow.types import arrow_type
from pyferry.worker.errors import mismatch, show
from pyferry.worker.types import CODES, Type
from pyferry.worker.values.from_python import all_are, from_python_for
from pyferry.worker.values.place import Place, plain
from pyferry.worker.values.snapshot import snapshot_for

_is = pa.types
_SHARED_DTYPES = frozenset(
    map(np.dtype, [*"?bhiqBHIQfd", *(f"{k}8[{u}]" for k in "mM" for u in ("s", "ms", "us", "ns"))])
)
"""The dtypes that Arrow has too."""


def check_rows(value: Any, rows: int | None) -> int:
    if not isinstance(value, (list, tuple, pa.Array, pa.ChunkedArray)) and getattr(value, "shape", ()) == ():
        raise mismatch(f"returned {show(value)}", "a vectorised function must return a value for each row.")
    count = len(value)
    if rows not in (None, count):
        raise mismatch(f"returned {count:,} values", f"it was given {rows:,} rows.")
    return count


def conform(value: Any, place: Place) -> Any:
    """Takes a pyarrow array or table, a numpy array or a list."""
    if (ready := as_declared(value, place.type)) is not None:
        return ready
    if isinstance(value, (pa.RecordBatch, pa.Table)):
        return from_columns(list(zip(value.schema.names, value.columns)), place, len(value), conform)
    if isinstance(value, np.ndarray):
        return _from_numpy(value, place)
    if isinstance(value, pa.ChunkedArray):
        value = value.chunk(0) if value.num_chunks == 1 else value.combine_chunks()
    if not isinstance(value, pa.Array):
        return from_values(value, place)
    if _is.is_struct(value.type) and place.type.kind == "struct" and not (place.path or place.type.spark):
        names = [field.name for field in value.type]
        absent = [field for field in place.children() if set(names).isdisjoint(field.type.spellings)]
        _check_declared(names, absent, place, len(value) - value.null_count)
    array = _cast(value, place.type)
    if array is not None and _nulls_allowed(array, place.type):
        return array
    return from_values(plain(value), place)


def as_declared(value: Any, kind: Type) -> Any:
    """The commonest results, which are of the declared type already. It is None for any other.

    They are numbers, a matrix of numbers, and objects that are all dates.
    """
    if type(value) is np.ndarray and kind.kind == "date" and value.dtype == object:
        days = value.tolist()
        return pa.array(days, pa.date32()) if value.ndim == 1 and all_are(date, days) else None
    if type(value) is np.ndarray:
        is_matrix = value.ndim == 2 and kind.kind == "list" and 0 < value.size < 2**31
        code = CODES.get(kind.children[0].kind if is_matrix else kind.kind)
        if code is None or value.dtype != code or value.ndim != 1 + is_matrix:
            return None
        target, data = arrow_type(kind), pa.py_buffer(np.ascontiguousarray(value))
        if not is_matrix:
            return pa.Array.from_buffers(target, value.size, [None, data])
        items = pa.Array.from_buffers(target.value_type, value.size, [None, data])
        offsets = pa.py_buffer(np.arange(0, value.size + 1, value.shape[1], dtype=np.int32))
        return pa.Array.from_buffers(target, len(value), [None, offsets], children=[items])
    is_numbers = isinstance(value, pa.Array) and kind.kind in CODES and value.type == arrow_type(kind)
    return value if is_numbers and (kind.nullable or not value.null_count) else None


def from_values(values: Sequence[Any], place: Place) -> Any:
    snapshot, from_python = snapshot_for(place), from_python_for(place, lists.PACKS)
    column = whole(
        lambda start, end: from_python(
            list(map(snapshot, values[start:end]) if snapshot else values[start:end])
        ),
        len(values),
    )
    return lists.to_array(column, place.type)


def from_columns(
    columns: list[tuple[Any, Any]], place: Place, rows: int, convert: Callable[[Any, Place], Any]
) -> Any:
    """A struct from named columns, or from ones that are numbered 0, 1, ... by position."""
    names = [name for name, _ in columns]
    fields = place.children()
    if not place.type.is_record:
        if len(columns) == 1:
            return convert(columns[0][1], place)
        raise mismatch(f"returned the columns {names}", f"its declared type is {place.type.ddl}.")
    if place.type.spark:
        columns = spark.results().columns(columns, place.type, place.type.spark)
    elif names == list(range(len(fields))):
        columns = [(field.type.name, column) for field, (_, column) in zip(fields, columns)]
    named = dict(columns)
    found = [[named[name] for name in field.type.spellings if name in named] for field in fields]
    _check_declared(names, [field for field, matches in zip(fields, found) if not matches], place, rows)
    if sum(map(bool, found)) != len(columns):
        raise mismatch(f"returned the columns {names}", f"its declared type is {place.type.ddl}.")
    children = [
        convert(matches[0], field) if matches else conform(pa.nulls(rows), field)
        for field, matches in zip(fields, found)
    ]
    return pa.Array.from_buffers(arrow_type(place.type), rows, [None], children=children)


def _check_declared(names: list[Any], absent: list[Place], place: Place, rows: int) -> None:
    """A table with no rows needs no columns, so that ``pd.DataFrame()`` can stand for an empty result."""
    if absent and rows:
        lacking = " and ".join(repr(field.type.name) for field in absent)
        raise mismatch(
            f"returned the columns {names}",
            f"its declared type is {place.type.ddl}. Add {lacking}, even if only as nulls. "
            "An index is no column until reset_index().",
        )


def _arrow_can_hold(values: Any) -> bool:
    if type(values) is not np.ndarray:  # Masked arrays and the like mean more than their buffer.
        return False
    if values.dtype == "M8[D]":  # pyarrow would wrap these around to 32 bits.
        return bool((np.isnat(values) | (np.abs(values.view("i8")) < 2**31)).all())
    return values.dtype in _SHARED_DTYPES


def _from_numpy(values: Any, place: Place) -> Any:
    kind = place.type
    if values.dtype.names and values.ndim == 1 and kind.is_record:
        return from_columns(
            [(name, values[name]) for name in values.dtype.names], place, len(values), conform
        )
    if not _arrow_can_hold(values):
        return from_values(plain(values), place)
    if values.ndim == 1:
        if values.dtype.kind in "bmM":
            return conform(pa.array(values), place)
        data = pa.py_buffer(np.ascontiguousarray(values))
        return conform(
            pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), [None, data]), place
        )
    if values.ndim == 2 and kind.is_record:
        return from_columns(list(enumerate(values.T)), place, len(values), conform)
    if values.ndim == 2 and values.shape[1]:
        return conform(pa.FixedSizeListArray.from_arrays(pa.array(values.ravel()), values.shape[1]), place)
    return from_values(plain(values), place)


def _cast(array: Any, kind: Type) -> Any:
    """The array in the declared type, or None if only the slow way can tell."""
    if _is.is_dictionary(array.type):
        array = lists.selectable(array.dictionary).take(array.indices)
    source, target = array.type, arrow_type(kind)
    if _stands_for_java(kind) or kind.detail == "ignored":
        return None
    if source == target:
        return array
    try:
        if _is.is_null(source):
            return pa.nulls(len(array), target)
        if _casts_exactly(source, target):
            return array.cast(target)
        if _is.is_floating(source) and source.bit_width > 16 and _is.is_integer(target):
            return array.cast(target) if _within(array, 2**53) else None
        if source == pa.float64() and target == pa.float32():
            return array.cast(target) if _within(array, 3.4e38) else None
        if _is_list(source) and kind.kind in ("list", "fixed_list"):
            return _cast_items(array, kind)
        if _is.is_struct(source) and kind.kind == "struct":
            return _cast_fields(array, kind)
        if kind.spark and not kind.children:
            from pyferry.worker.spark.casts import cast

            return cast(array, target, kind.spark)
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError, pa.ArrowTypeError):
        pass
    return None


def _cast_items(array: Any, kind: Type) -> Any:
    items = _cast(array.flatten(), kind.children[0])
    if items is None:
        return None
    lengths = array.value_lengths().fill_null(0).to_numpy()
    buffers = [_validity(array)]
    if kind.kind == "list":
        buffers.append(pa.py_buffer(np.concatenate([[0], np.cumsum(lengths)]).astype(np.int32)))
    elif (lengths != kind.size).any():
        return None
    return pa.Array.from_buffers(arrow_type(kind), len(array), buffers, children=[items])


def _cast_fields(array: Any, kind: Type) -> Any:
    given = dict(zip((field.name for field in array.type), array.flatten()))
    if array.type.num_fields != len(kind.children) or any(field.name not in given for field in kind.children):
        return None
    children = [_cast(given[field.name], field) for field in kind.children]
    if any(child is None for child in children):
        return None
    return pa.Array.from_buffers(arrow_type(kind), len(array), [_validity(array)], children=children)


def _validity(array: Any) -> Any:
    """A bitmap that starts at the array's first row, even if the array is a slice."""
    if not array.null_count:
        return None
    return pa.py_buffer(np.packbits(np.asarray(array.is_valid()), bitorder="little"))


def _stands_for_java(kind: Type) -> bool:
    return (kind.kind == "string" and kind.detail not in ("", "enum")) or any(
        map(_stands_for_java, kind.children)
    )


def _within(array: Any, bound: float) -> bool:
    import pyarrow.compute as pc

    largest = pc.max(pc.abs(array)).as_py()
    return largest is None or largest < bound


def _is_list(source: Any) -> bool:
    return bool(_is.is_list(source) or _is.is_large_list(source) or _is.is_fixed_size_list(source))


def _casts_exactly(source: Any, target: Any) -> bool:
    """Whether a safe cast either keeps every value or raises."""
    if _is.is_integer(source):
        return bool(_is.is_integer(target) or _is.is_floating(target))
    if _is.is_timestamp(source):
        return bool(_is.is_timestamp(target)) and (source.tz is None) == (target.tz is None)
    return bool(
        (source == pa.float32() and target == pa.float64())
        or (source in (pa.large_string(), pa.string_view()) and target == pa.string())
        or (source in (pa.large_binary(), pa.binary_view()) and target == pa.binary())
        or (_is.is_duration(source) and _is.is_duration(target))
        or (_is.is_time(source) and _is.is_time(target))
    )


def _nulls_allowed(array: Any, kind: Type) -> bool:
    if array.null_count and not kind.nullable:
        return False
    if not any(map(_has_required, kind.children)):
        return True
    present = lists.selectable(array).drop_null() if array.null_count else array
    if kind.kind == "struct":
        return all(_nulls_allowed(present.field(i), child) for i, child in enumerate(kind.children))
    return _nulls_allowed(present.values, kind.children[0])


def _has_required(kind: Type) -> bool:
    return not kind.nullable or any(map(_has_required, kind.children))


def keeping_null_structs(build: Callable[[Place], Any], place: Place, inputs: list[Any]) -> Any:
    """Builds a struct result from a table, which has no way to mark a whole row as null.

    A row whose fields are all null becomes null where a struct argument was null.
    """
    sources = [array for array in inputs if _is.is_struct(array.type) and array.null_count]
    if not place.type.is_record or not sources:
        return build(place)
    relaxed = place.type._replace(
        children=tuple(child._replace(nullable=True) for child in place.type.children)
    )
    children = build(place._replace(type=relaxed)).flatten()
    present = np.logical_and.reduce([np.asarray(array.is_valid()) for array in sources])
    for child in children:
        present = present | np.asarray(child.is_valid())
    validity = pa.py_buffer(np.packbits(present, bitorder="little"))
    return conform(
        pa.Array.from_buffers(arrow_type(relaxed), len(present), [validity], children=children), place
    )
