"""What Spark accepts as a result beyond pyferry's own rules.

Each function only turns such a result into one that those rules know. They then check it as usual, so a
value that Spark would cut or lose is still refused.
"""

import math
from collections.abc import Callable, Container, Iterable, Mapping
from contextlib import suppress
from datetime import date, datetime, timedelta, timezone
from decimal import Decimal
from functools import partial
from typing import Any

from pyferry.worker.types import CODES, SparkRules, Type
from pyferry.worker.values.place import Place, plain

Convert = Callable[[Any], Any]
Named = list[tuple[Any, Any]]

_EPOCH = datetime(1970, 1, 1)
_TRUTHS = {0: False, 1: True, "0": False, "1": True, "false": False, "true": True}


def leaf(place: Place, rules: SparkRules) -> Convert:
    """Converts a value of a type that has no parts. It leaves alone what it has no rule for."""
    kind = place.type.kind
    if kind == "string" and not place.type.detail:
        return _string(place, rules)
    if kind in ("float", "double"):
        return _number
    if kind in CODES:
        return _integer if rules.pickled else {"int32": _int, "int64": _long}.get(kind, _integer)
    if kind == "timestamp" and rules.view == "pandas":
        return partial(_timestamp, _EPOCH.replace(tzinfo=timezone.utc) if place.type.detail else _EPOCH)
    if kind.startswith("decimal"):
        return _number if rules.view == "values" else _exact_decimal
    return {"boolean": _boolean, "binary": _binary, "date": _date, "duration": _duration}.get(kind, plain)


def _number(given: Any) -> Any:
    value = plain(given)
    if isinstance(value, str):
        with suppress(ValueError):
            float(value)  # Whether Decimal raises depends on the function's own context.
            return Decimal(value)
    return int(value) if isinstance(value, bool) else value


def _integer(given: Any) -> Any:
    value = _number(given)
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _int(value: Any) -> Any:
    """Arrow stores a date as an int of days, and Spark takes it for that number."""
    return (value - _EPOCH.date()).days if type(value) is date else _integer(value)


def _long(value: Any) -> Any:
    """Likewise, a time is a long of microseconds."""
    if type(value) is not datetime:
        return _integer(value)
    return (value.replace(tzinfo=None) - _EPOCH - (value.utcoffset() or timedelta())) // timedelta.resolution


def _is_whole(value: Any) -> bool:
    return type(value) in (int, float, Decimal) and math.isfinite(value) and value == int(value)


def _timestamp(epoch: datetime, given: Any) -> Any:
    value = plain(given)
    return (
        epoch + timedelta(microseconds=int(value)) if type(value) is not float and _is_whole(value) else value
    )


def _exact_decimal(given: Any) -> Any:
    """Arrow rounds the binary value of a float, not its printed digits, so 2.675 goes down."""
    value = _number(given)
    return Decimal.from_float(value) if isinstance(value, float) else value


def _boolean(given: Any) -> Any:
    value = plain(given)
    if isinstance(value, str):
        return _TRUTHS.get(value.lower(), value)
    return _TRUTHS.get(value, value) if isinstance(value, int | float | Decimal) else value


def _binary(value: Any) -> Any:
    return value.encode() if isinstance(value, str) else value


def _date(given: Any) -> Any:
    value = plain(given)
    if isinstance(value, str):
        with suppress(ValueError):
            return date.fromisoformat(value)
    return _EPOCH.date() + timedelta(int(value)) if _is_whole(value) else value


def _duration(given: Any) -> Any:
    value = plain(given)
    return timedelta(microseconds=value) if type(value) is int else value


def _string(place: Place, rules: SparkRules) -> Convert:
    """Each kind of UDF has its own way to print a value."""
    printers: dict[str, Convert] = {"pandas": _pandas_text, "pyarrow": _arrow_text}
    text = _java_text if rules.pickled else printers.get(rules.view, _python_text)

    def convert(value: Any) -> Any:
        if type(value) is str or value is None:
            return value
        if plain(value) is None:
            return None
        printed = text(value)
        if getattr(value, "ndim", 0) and isinstance(printed, str) and "..." in printed:
            raise place.refuse(value, "Its text leaves some of it out. Print a list of its values.")
        return printed

    return convert


def _python_text(value: Any) -> str:
    return str(value).lower() if isinstance(value, bool) else str.__str__(str(value))


def _pandas_text(value: Any) -> Any:
    if isinstance(value, bytes):
        return value.decode()
    return value if isinstance(value, Iterable) else _python_text(plain(value))


def _arrow_text(value: Any) -> Any:
    import pyarrow as pa

    return pa.array([value]).cast(pa.string())[0].as_py()


def _java_text(value: Any) -> str:
    """A pickled result becomes a Java object, which Spark then prints."""
    if isinstance(value, list | set):
        return f"[{', '.join(map(_java_text, value))}]"
    if isinstance(value, dict):
        return "{" + ", ".join("=".join(map(_java_text, entry)) for entry in dict.items(value)) + "}"
    if isinstance(value, float):
        return _java_double(float(value))
    return "null" if value is None else _python_text(value)


def _java_double(value: float) -> str:
    if value == 0 or 1e-3 <= abs(value) < 1e7:
        return repr(value)
    number = Decimal(repr(value))
    if not math.isfinite(value):
        return str(number)
    sign, digits, _ = number.as_tuple()
    rest = "".join(map(str, digits[1:])).rstrip("0")
    return f"{'-' * sign}{digits[0]}.{rest or 0}E{number.adjusted()}"


def is_array(value: Any, kind: Type) -> bool:
    """Spark takes anything that can be iterated, even where that gives only letters, keys or labels."""
    if isinstance(value, bytes | bytearray):
        return kind.children[0].kind.startswith("int")
    loses = isinstance(value, str | memoryview | Mapping) or hasattr(value, "columns")
    return isinstance(value, Iterable) and not loses


def fields(value: Any, named: Iterable[tuple[Any, Any]] | None, declared: Container[str]) -> Named | None:
    """The declared fields among those of a struct's value, or None if it cannot be taken by name.

    Spark takes every tuple by position. One whose names are all declared is still taken by name, since
    ``Row(b=1, a=2)`` would otherwise have its values swapped.
    """
    given = list(named or ())
    if isinstance(value, tuple | list):
        return given if given and all(name in declared for name, _ in given) else None
    if isinstance(value, Mapping):
        return [(name, item) for name, item in given if name in declared]
    attributes = [*getattr(value, "__dict__", {}).items(), *given]
    return [(name, item) for name, item in attributes if name in declared] or None


def columns(named: Named, kind: Type, rules: SparkRules) -> Named:
    """A table's columns under their declared names, without the surplus ones where Spark drops those."""
    declared = [field.name for field in kind.children]
    spellings = {spelling for field in kind.children for spelling in field.spellings}
    known = [(name, column) for name, column in named if name in spellings]
    if len(named) > len(declared) and rules.shape in ("grouped_map", "table"):
        return named
    if len(known) >= len(declared):
        return known
    # Only mapInArrow disregards names that are text.
    labelled = any(isinstance(name, str) for name, _ in named)
    if len(named) >= len(declared) and (not labelled or (rules.view, rules.shape) == ("pyarrow", "map")):
        return [(name, column) for name, (_, column) in zip(declared, named)]
    return named


def table_row(kind: Type, rules: SparkRules) -> Convert:
    """A table function may yield None for a row of nulls, and the value alone if there is one column."""
    width = len(kind.children)
    lone = kind.children[0] if width == 1 and not rules.pickled else None

    def convert(row: Any) -> Any:
        if row is None:
            return (None,) * width
        if lone is None or isinstance(row, tuple):
            return row
        # A list, a dict or an object with the column's name is the row itself, unless the column can hold it.
        if isinstance(row, list):
            return (row,) if lone.kind == "list" else row
        is_row = isinstance(row, Mapping) or lone.name in getattr(row, "__dataclass_fields__", ())
        return row if is_row and lone.kind not in ("map", "struct") else (row,)

    return convert
