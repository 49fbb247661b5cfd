"""The pandas view. A function owns what it is given: it may write to it, or keep it."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cache, partial
from itertools import chain, groupby, islice, pairwise, starmap
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from pyferry.worker.arrow import objects, results
from pyferry.worker.errors import mismatch
from pyferry.worker.plans import PlanFunction
from pyferry.worker.types import CODES, NESTED, Type
from pyferry.worker.values.exact import zone_named
from pyferry.worker.values.place import Place
from pyferry.worker.views import Span, pandas_internals

Convert = Callable[[Any], Any]

_SLICES_AT_ONCE = 64
_ROWS_AT_ONCE = 16_384

_ExtensionArray = pd.api.extensions.ExtensionArray


class _Masks(NamedTuple):
    """Which columns get a masked dtype even where a plain one would hold their values."""

    integers: bool
    """Booleans go with these."""
    floats: bool | None
    """None masks only a column that has both a null and a NaN, which a plain dtype cannot tell apart."""


def arguments(planned: PlanFunction) -> Callable[[list[Any]], list[Any]]:
    if planned.result.spark and not planned.masked:
        return _arguments(planned, _Masks(False, False))
    if planned.masked or not planned.pure:
        return _arguments(planned, _Masks(planned.masked, planned.masked or None))
    # A float column of a pure function is never masked, as it would not be for any one of its rows.
    plain, masked = (_arguments(planned, _Masks(integers, False)) for integers in (False, True))
    return lambda arrays: (masked if _has_null_integer(planned.arguments, arrays) else plain)(arrays)


def _has_null_integer(kinds: Iterable[Type], arrays: list[Any]) -> bool:
    for kind, array in zip(kinds, arrays):
        if kind.is_record:
            if _has_null_integer(kind.children, array.flatten()):
                return True
        elif array.null_count and _is_number(kind) and not pa.types.is_floating(array.type):
            return True
    return False


def _arguments(planned: PlanFunction, masks: _Masks) -> Callable[[list[Any]], list[Any]]:
    if planned.packs_arguments:
        frame = _frame(planned.arguments, masks)
        return lambda arrays: [frame(arrays, len(arrays[0]))]
    parts = [_argument(kind, hint.name, masks) for kind, hint in zip(planned.arguments, planned.hints)]
    return lambda arrays: [part(array) for part, array in zip(parts, arrays)]


def _argument(kind: Type, hinted: str, masks: _Masks) -> Convert:
    if kind.is_record and hinted != "Series":
        frame = _frame(list(kind.children), masks)
        return lambda array: frame(array.flatten(), len(array))
    return _series(kind, masks)


def _frame(kinds: list[Type], masks: _Masks) -> Callable[[list[Any], int], Any]:
    if any(map(_makes_spark_mask_integers, kinds)):
        kinds = [kind._replace(spark=None) if kind.kind in CODES else kind for kind in kinds]
    parts = [partial(_numbers, kind, masks) if _is_number(kind) else _series(kind, masks) for kind in kinds]
    names = pd.Index([kind.name for kind in kinds])

    def convert(arrays: list[Any], rows: int) -> Any:
        # Keyed by position, since a column may be passed twice.
        columns = {position: part(array) for position, (part, array) in enumerate(zip(parts, arrays))}
        # Copying puts the columns of a dtype in one block, which makes a wide frame far faster to use.
        frame = pd.DataFrame(columns, index=None if columns else pd.RangeIndex(rows), copy=True)
        frame.columns = names.copy(deep=True)
        return frame

    return convert


def _makes_spark_mask_integers(kind: Type) -> bool:
    """Whether this column makes Spark give the frame's integer columns with nulls a masked dtype."""
    if not kind.spark or kind.spark.shape == "grouped_map":
        return False
    return kind.kind in NESTED or kind.kind in ("string", "decimal", "duration")


def _is_number(kind: Type) -> bool:
    return kind.kind in CODES or kind.kind == "boolean"


def _series(kind: Type, masks: _Masks) -> Convert:
    if _is_number(kind):
        return lambda array: pd.Series(_numbers(kind, masks, array), name=kind.name, copy=True)
    if kind.kind in ("timestamp", "duration"):
        return lambda array: _times(array, kind)
    if kind.kind == "string" and kind.detail in ("", "enum"):
        return lambda array: _strings(array, kind.name)
    convert = objects.as_ndarray(kind)
    return lambda array: pd.Series(convert(array), dtype=object, name=kind.name, copy=False)


def _times(array: Any, kind: Type) -> Any:
    values = objects.times(array, kind, "pandas")
    if kind.kind == "timestamp" and kind.detail:
        # Integers are taken for UTC, where numpy's times would be taken for the zone's own clocks.
        values = pd.array(values.view(np.int64), _zoned_dtype(array.type), copy=False)
    series = pd.Series(values, name=kind.name, copy=False)
    if kind.spark_zone and kind.kind == "timestamp":
        if kind.detail:
            series = series.dt.tz_convert(zone_named(kind.spark_zone)).dt.tz_localize(None)
        return series.dt.as_unit("ns")
    return series


@cache
def _zoned_dtype(stored: Any) -> Any:
    return pa.array([], stored).to_pandas().dtype


def _strings(array: Any, name: str) -> Any:
    series = array.to_pandas()
    series.name = name
    return series


def _numbers(kind: Type, masks: _Masks, array: Any) -> Any:
    """A numpy array, which may be a view of the Arrow array, or one of pandas' masked arrays."""
    is_float, is_boolean = kind.kind in ("float", "double"), kind.kind == "boolean"
    masked = masks.floats if is_float else masks.integers
    if not array.null_count and not masked:
        return array.to_numpy(zero_copy_only=False)
    values = array.fill_null(False if is_boolean else 0).to_numpy(zero_copy_only=False, writable=True)
    mask = array.is_null().to_numpy(zero_copy_only=False, writable=True)
    if is_float:
        if masked or (masked is None and np.isnan(values).any()):
            return pd.arrays.FloatingArray(values, mask)
        values[mask] = np.nan
        return values
    # A PySpark function gets Spark's objects for booleans, and its floats for integers if they are exact.
    if kind.spark_zone and not masked and int(values.min()) > -(2**53) and int(values.max()) < 2**53:
        return array.to_numpy(zero_copy_only=False)
    return (pd.arrays.BooleanArray if is_boolean else pd.arrays.IntegerArray)(values, mask)


def result(value: Any, place: Place, inputs: list[Any], rows: int | None) -> Any:
    count = results.check_rows(value, rows)
    if rows is not None and isinstance(value, (pd.Series, pd.DataFrame)):
        _check_order(value.index)
    if isinstance(value, pd.DataFrame):
        columns = list(zip(value.columns.tolist(), pandas_internals.columns(value)))
        return results.keeping_null_structs(
            lambda relaxed: results.from_columns(columns, relaxed, count, _column), place, inputs
        )
    return _column(value, place)


def _check_order(index: Any) -> None:
    if type(index) is pd.RangeIndex and index.step > 0:
        return
    # groupby puts its keys in front of the index that it was given.
    level = "level=-1" if index.nlevels > 1 else ""
    index = index.get_level_values(-1) if level else index
    if index.dtype.kind != "i" or index.is_monotonic_increasing:
        return
    if index.min() == 0 and index.max() == len(index) - 1 and index.is_unique:
        raise mismatch(
            "returned its rows in another order",
            f"they are taken by position. Call sort_index({level}) on the result to put each value back on "
            "its row, or to_numpy() to keep this order.",
        )


def _column(value: Any, place: Place) -> Any:
    """NaN is pandas' missing value, so it is null wherever the declared type allows one."""
    nan_is_null = place.type.nullable
    if isinstance(value, (pd.Series, pd.Index, _ExtensionArray)):
        value = value.to_numpy() if isinstance(value.dtype, np.dtype) else getattr(value, "array", value)
    if isinstance(value, (list, tuple)):
        value = np.fromiter(value, object, len(value))
    if isinstance(value, _ExtensionArray):
        value = _unwrapped(value, place.type)
        if nan_is_null and not isinstance(value, np.ndarray) and pa.types.is_floating(value.type):
            value = pc.if_else(pc.is_nan(value), None, value)
    if type(value) is np.ndarray and value.ndim == 2 and place.type.is_record:
        return results.from_columns(list(enumerate(value.T)), place, len(value), _column)
    if type(value) is np.ndarray and value.ndim == 1:
        if value.dtype.kind == "O":
            if (ready := results.as_declared(value, place.type)) is not None:
                return ready
            missing = pd.isna(value) if nan_is_null else None
            if missing is not None and missing.any():
                value = value.copy()
                value[missing] = None
        elif value.dtype.kind == "M" and place.type.spark_zone and place.type.detail:
            with suppress(Exception):  # The slow way tells which value is at fault.
                local = pd.DatetimeIndex(value).tz_localize(zone_named(place.type.spark_zone))
                value = pa.array(local.tz_convert("UTC"))
        elif value.dtype.kind == "f" and nan_is_null and np.isnan(value.min(initial=0)):
            value = pa.array(value, mask=np.isnan(value))
    array = results.conform(value, place)
    if place.type.spark_zone and place.type.children:
        from pyferry.worker.spark.objects import nan_as_null

        return nan_as_null(array, place.type)
    return array


def _unwrapped(values: Any, kind: Type) -> Any:
    """An Arrow array, or objects where Arrow has no such type: a Period must not pass for its ordinal."""
    if isinstance(values.dtype, pd.DatetimeTZDtype) and kind.kind == "timestamp" and kind.detail:
        # Only the instants matter, and pyarrow takes long to find the name of a zone.
        instants = pa.array(values.to_numpy(f"M8[{values.unit}]"))
        return instants.view(pa.timestamp(values.unit, kind.detail))
    with suppress(pa.ArrowException, TypeError, UnicodeError):
        array = pa.array(values)
        if not isinstance(getattr(array.type, "value_type", array.type), pa.BaseExtensionType):
            return array
    return np.asarray(values, object)


def split(
    planned: PlanFunction, convert: Callable[[list[Any]], list[Any]], arrays: list[Any], spans: list[Span]
) -> Iterator[list[Any]] | None:
    """Converts many spans at once and slices them apart. It returns None where each has to go by itself.

    A span must get the dtypes that its rows alone would, so only spans that agree in them go together.
    """
    if any(kind.children for kind in planned.arguments):
        return None
    # Windows that slide have rows in common, and a write through ``.array`` gets past copy-on-write.
    overlap = any(end > start for (_, end), (start, _) in pairwise(spans))
    if overlap and any(kind.is_free_form for kind in planned.arguments):
        return None  # A copy of a Series would still share its dicts and lists with the other windows.
    causes = [] if planned.masked else list(chain(*map(_dtype_causes, planned.arguments, arrays)))
    if not causes:
        return _slices(convert(arrays), spans, overlap)
    if overlap:
        return None
    starts, ends = np.array(spans).T
    totals = (np.concatenate([[0], np.cumsum(rows)]) for rows in causes)
    labels = list(zip(*((total[ends] > total[starts]).tolist() for total in totals)))
    members = defaultdict(list)
    for position, label in enumerate(labels):
        members[label].append(position)

    def gathered(positions: list[int]) -> Iterator[list[Any]]:
        sizes = ends[positions] - starts[positions]
        new_ends = np.cumsum(sizes)
        rows = pa.array(np.repeat(ends[positions] - new_ends, sizes) + np.arange(new_ends[-1]))
        whole = convert([array.take(rows) for array in arrays])
        return _slices(whole, list(pairwise([0, *new_ends.tolist()])), copies=False)

    sets = {label: gathered(positions) for label, positions in members.items()}
    return (next(sets[label]) for label in labels)


def _dtype_causes(kind: Type, array: Any) -> list[Any]:
    """For each thing that ``_numbers`` looks for when it picks a column's dtype, the rows that have it."""
    if not array.null_count or not _is_number(kind):
        return []
    is_null = np.asarray(array.is_null())
    if kind.kind in ("float", "double"):
        is_nan = np.isnan(array.fill_null(0).to_numpy())
        return [is_null, is_nan] if is_nan.any() else []
    if kind.spark_zone and kind.kind != "boolean":
        return [is_null, np.abs(array.fill_null(0).to_numpy().astype(float)) >= 2**53]
    return [is_null]


def _slices(arguments: list[Any], spans: list[Span], copies: bool) -> Iterator[list[Any]]:
    parts = map(list, zip(*(starmap(pandas_internals.cutter(whole, copies), spans) for whole in arguments)))
    # Cutting several in a row is faster than taking turns with the function, since the processor's cache then
    # holds one piece of code at a time. The limit on rows bounds the memory of the parts that wait.
    longest = max((end - start for start, end in spans), default=0)
    count = max(1, min(_SLICES_AT_ONCE, _ROWS_AT_ONCE // (longest + 1)))
    return chain.from_iterable(iter(lambda: list(islice(parts, count)), []))


class _Kept:
    """A copy of a frame's columns. pd.concat would cost more, and would turn ints into floats."""

    def __init__(self, frame: Any) -> None:
        self.columns = [column.copy() for column in pandas_internals.columns(frame)]
        self.layout = frame.columns.tolist(), [column.dtype for column in self.columns]
        self._rows = len(frame)

    def __len__(self) -> int:
        return self._rows


def keep(value: Any) -> Any:
    return _Kept(value) if type(value) is pd.DataFrame and len(value) else None


def join(kept: list[Any], place: Place) -> list[Any]:
    arrays: list[Any] = []
    for layout, run in groupby(kept, lambda each: getattr(each, "layout", None)):
        if layout is None:
            arrays += run
            continue
        frames = list(run)
        columns = [
            np.concatenate(each) if isinstance(each[0], np.ndarray) else each[0]._concat_same_type(each)
            for each in zip(*(frame.columns for frame in frames))
        ]
        arrays.append(
            results.from_columns(list(zip(layout[0], columns)), place, sum(map(len, frames)), _column)
        )
    return arrays
