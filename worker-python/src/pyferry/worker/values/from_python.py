"""Converts a function's results to a column. A value arrives unchanged, or is refused.

Each step first tests a whole column at C speed, and looks at single values only if that test fails.
"""

import enum
import math
import struct
from array import array
from collections.abc import Callable
from functools import cache, lru_cache, partial
from itertools import chain, repeat
from operator import itemgetter
from types import NoneType
from typing import Any

from pyferry.worker import spark
from pyferry.worker.errors import Cancelled, Failed, described
from pyferry.worker.types import CODES
from pyferry.worker.values.columns import Column, spread
from pyferry.worker.values.place import Place, plain

FromPython = Callable[[list[Any]], Column]
Convert = Callable[[Any], Any]
Pack = Callable[[list[Any]], bytes | None]

SPARSE = "sparse"
"""Stands in ``packs`` beside the kinds, if their packed columns may have nulls."""
_MIN_PACKED_ROWS = 16
_LONG_TEXT_BYTES = 48
_ALSO_PACKED: dict[type, frozenset[str]] = {
    int: frozenset({"numpy.int64", "numpy.int32"}),
    float: frozenset({"builtins.int", "numpy.float64", "numpy.float32"}),
}
"""Other classes for which ``struct`` gives the same number as the converter of single values does."""


@cache
def from_python_for(place: Place, packs: frozenset[str] = frozenset()) -> FromPython:
    """The values must have been through ``snapshot``. Columns of the kinds in ``packs`` may come packed."""
    kind = place.type
    if kind.kind == "null" and kind.detail == "ignored":
        return lambda values: [None] * len(values)
    if kind.kind == "struct" or kind.children:
        return _nested(place, packs)
    if code := CODES.get(kind.kind):
        convert, native = (_floating(place, code), float) if code in "fd" else (_integer(place, code), int)
        careful = _leaves(place, convert, native, partial(_in_range, code))
        others = frozenset() if kind.spark else _ALSO_PACKED[native]  # Spark has its own rules for these.
        return _packing(place, packs, partial(_pack_numbers, code, native, others), native(), careful)
    if kind.kind == "string" and (kind.detail in ("", "enum") or kind.is_free_form):
        careful = _leaves(place, _string(place), str, _encodable)
        return careful if kind.detail else _packing(place, packs, _pack_strings, "", careful)
    simple = {"boolean": bool, "binary": bytes, "null": type(None)}.get(kind.kind)
    if simple:
        careful = _leaves(place, _instance(place, simple), simple, lambda values: values)
        # For the kind null, ``simple`` is NoneType itself.
        allowed = {simple, NoneType} if kind.nullable else {simple} - {NoneType}
        return lambda values: values if allowed.issuperset(map(type, values)) else careful(values)
    from pyferry.worker.values import exact

    return _leaves(place, exact.writer(place), *exact.bulk_writer(kind) or (type(None), list))


@lru_cache(maxsize=64)
def _packer(code: str, count: int) -> Callable[..., bytes]:
    # Only the standard size of "f" reports an overflow.
    return struct.Struct(f"<{count}f" if code == "f" else f"{count}{code}").pack


def _in_range(code: str, numbers: list[Any]) -> Column:
    """Returns the numbers, or raises if one is out of the type's range. Packing is the fastest such test."""
    _packer(code, len(numbers))(*numbers)
    return numbers


def _encodable(values: list[str]) -> Column:
    "".join(values).encode()
    return values


def _packing(place: Place, packs: frozenset[str], pack: Pack, blank: Any, careful: FromPython) -> FromPython:
    """Packs a column if ``pack`` takes it with ``blank`` for each None, and else leaves it to ``careful``."""
    if place.type.kind not in packs:
        return careful
    takes_nulls = SPARSE in packs and place.type.nullable

    def from_python(values: list[Any]) -> Any:
        if len(values) < _MIN_PACKED_ROWS:
            return careful(values)
        if (packed := pack(values)) is not None:
            return packed
        if takes_nulls and (null_rows := [row for row, value in enumerate(values) if value is None]):
            filled = values.copy()
            for row in null_rows:
                filled[row] = blank
            if (packed := pack(filled)) is not None:
                return len(values), packed, array("i", null_rows).tobytes()
        return careful(values)

    return from_python


def _pack_numbers(code: str, native: type, others: frozenset[str], values: list[Any]) -> bytes | None:
    # A column with many nulls shows one early, which spares it the test of every type.
    if NoneType in map(type, values[:_MIN_PACKED_ROWS]):
        return None
    if not all_are(native, values):
        classes = set(map(type, values)) - {native}
        if not others.issuperset(f"{each.__module__}.{each.__name__}" for each in classes):
            return None
    try:
        return _packer(code, len(values))(*values)
    except (struct.error, OverflowError):
        return None


def _pack_strings(values: list[Any]) -> bytes | None:
    """Returns None if a value is no string or has a NUL. ``join`` itself refuses any other type."""
    try:
        packed = "\0".join(values).encode()
    except (TypeError, UnicodeError):
        return None
    if not all_are(str, values) and any(map(_has_other_values, set(map(type, values)))):
        return None
    # Counting looks at every byte in turn. A search takes many at a time, but costs a call for each string.
    if len(packed) > _LONG_TEXT_BYTES * len(values):
        return None if any(map(str.__contains__, values, repeat("\0"))) else packed
    return packed if packed.count(0) == len(values) - 1 else None


def _has_other_values(kind: type) -> bool:
    """Whether a subclass of str is an enum with a member whose value is not the text that joining reads."""
    return issubclass(kind, enum.Enum) and any(member != member.value for member in kind)


def _nested(place: Place, packs: frozenset[str]) -> FromPython:
    parts = [from_python_for(child, packs) for child in place.children()]
    is_struct = place.type.kind == "struct"
    packs_items = not is_struct and place.type.children[0].kind in packs

    def from_python(values: list[Any]) -> Column:
        present = values if all(values) else [value for value in values if value is not None]
        whole = len(present) == len(values)
        if not whole and not place.type.nullable:
            raise place.refuse(None)
        if is_struct:
            sizes = len(values) if whole else [None if value is None else 1 for value in values]
            return [sizes, *(part(list(map(itemgetter(i), present))) for i, part in enumerate(parts))]
        sizes = (
            list(map(len, values)) if whole else [None if value is None else len(value) for value in values]
        )
        if packs_items and present and type(present[0]) is array and all_are(array, present):
            return [sizes, b"".join(present) or []]
        return [sizes, parts[0](list(chain.from_iterable(present)))]

    return from_python


def all_are(kind: type, values: list[Any]) -> bool:
    return list(map(type, values)).count(kind) == len(values)


def _leaves(place: Place, convert: Convert, native: type, bulk: FromPython) -> FromPython:
    """Values of exactly the ``native`` class go through ``bulk``, unless that raises."""
    read: Convert = plain
    if place.type.spark:
        lenient = spark.results().leaf(place, place.type.spark)

        def read(value: Any) -> Any:
            return plain(lenient(value))

    def ready(values: list[Any]) -> Column | None:
        try:
            return bulk(values) if all_are(native, values) else None
        except Exception:
            return None

    def converted(values: list[Any]) -> list[Any]:
        given = None
        try:
            return [None if (value := read(given := each)) is None else convert(value) for each in values]
        except (Failed, Cancelled):
            raise
        except BaseException as error:  # A result is the user's object, and any of its methods may raise.
            raise place.refuse(given, f"Reading it raised {described(error)}") from None

    def from_python(values: list[Any]) -> Column:
        column = ready(values) if native is not type(None) else None
        if column is not None:
            return column
        present = [value for value in values if value is not None]
        column = ready(present)
        if column is None:
            values = _once_for_each_object(converted, values)
        elif column is not present:
            values = spread(column, values)
        if not place.type.nullable and None in values:
            raise place.refuse(None)
        return values

    return from_python


def _once_for_each_object(convert: FromPython, values: list[Any]) -> Column:
    """Converts each distinct object once, if a few fill the column, as the members of an enum do."""
    sample = values[:64]
    if len(values) < _MIN_PACKED_ROWS or 2 * len(set(map(id, sample))) > len(sample):
        return convert(values)
    values = list(values)  # A tensor makes new objects each time that it is read, and their ids would recur.
    objects = {id(value): value for value in values}
    converted = dict(zip(objects, convert(list(objects.values()))))
    return [converted[id(value)] for value in values]


def _is_number(value: Any) -> bool:
    return not isinstance(value, bool) and (
        isinstance(value, int | float) or hasattr(value, "as_integer_ratio")
    )


def _integer(place: Place, code: str) -> Convert:
    bits = 8 * struct.calcsize(code)
    least, most = (0, 2**bits - 1) if code.isupper() else (-(2 ** (bits - 1)), 2 ** (bits - 1) - 1)

    def convert(value: Any) -> int:
        value = value.value if isinstance(value, enum.Enum) else value
        if not _is_number(value) or value != value:
            raise place.refuse(value)
        if not least <= value <= most:
            raise place.refuse(value, f"That holds {least} to {most}.")
        if isinstance(value, float) and abs(value) >= 2**53:
            raise place.refuse(value, "A float this large is not an exact integer. Compute with ints.")
        if int(value) != value:
            raise place.refuse(value, 'Round the value, or declare "double".')
        return int(value)

    return convert


def _floating(place: Place, code: str) -> Convert:
    def convert(value: Any) -> float:
        value = value.value if isinstance(value, enum.Enum) else value
        if not _is_number(value):
            raise place.refuse(value)
        try:
            number = float(value)
            struct.pack(f"<{code}", number)
            if not math.isinf(number) or number == value:
                return number
        except (OverflowError, ValueError):
            pass
        raise place.refuse(value, "The value is out of its range.")

    return convert


def _string(place: Place) -> Convert:
    def convert(value: Any) -> str:
        if isinstance(value, enum.Enum):
            by_name = place.type.detail == "enum" or not isinstance(value.value, str)
            value = value.name if by_name else value.value
        elif str(type(value).__module__).startswith(("uuid", "pathlib")):
            value = str(value)
        if not isinstance(value, str):
            raise place.refuse(value, "Use str() on it, or declare another type.")
        try:
            return str.encode(value).decode()
        except UnicodeError:
            raise place.refuse(value, "A lone surrogate is not text.") from None

    return convert


def _instance(place: Place, kind: type) -> Convert:
    def convert(value: Any) -> Any:
        if not isinstance(value, kind):
            raise place.refuse(value)
        return kind(value)

    return convert
