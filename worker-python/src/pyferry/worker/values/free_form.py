"""Values that no column type describes, as text (SPEC.md, "Free-form values").

The text is JSON with NaN and the infinities, in which ``{"$": [tag, ...]}`` stands for whatever JSON lacks.
"""

import binascii
import enum
import json
import os
from collections.abc import Callable, ItemsView, KeysView, Mapping, Sequence, Set, ValuesView
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from functools import lru_cache
from typing import Any
from uuid import UUID

from pyferry.row import Row, row_class
from pyferry.worker import classes
from pyferry.worker.errors import Cancelled, Failed, brief, described, mismatch, show
from pyferry.worker.types import Type
from pyferry.worker.values import exact, hinted
from pyferry.worker.values.place import Place, in_order, plain, table_rows

_MAX_DEPTH = 200
_MAX_DECIMAL_BITS = 2000
"""A reader may refuse an integer of more than 640 decimal digits."""
_AS_THEY_ARE = frozenset({type(None), bool, float, str})
_READERS: dict[str, Callable[[Any], Any]] = {
    **exact.TEXT_READERS,
    "binary": binascii.a2b_base64,
    "date": date.fromisoformat,
    "time": time.fromisoformat,
    "timestamp": datetime.fromisoformat,
    "duration": lambda text: timedelta(microseconds=int(text)),
    "map": hinted.as_dict,
    "enum": str,
}
_MICROSECONDS = Type.of({"kind": "duration", "scale": 6})


def _untagged(fields: dict[str, Any]) -> Any:
    if "$" not in fields:
        return fields
    tag, content, *more = fields.pop("$")
    if tag != "record":
        return _READERS[tag](content)
    aliases, tag_field = more or ({}, None)
    return _record_class(content, tag_field, tuple(fields), tuple(aliases.items()))(fields)


@lru_cache(1024)
def _record_class(name: str, tag: str | None, names: tuple[str, ...], aliases: tuple[Any, ...]) -> type[Row]:
    """A Row that remembers its Java class, and which of its fields names the variant, for ``hinted``."""
    row = row_class((*zip(names, names), *aliases))
    return type("Row", (row,), {"__slots__": (), "_class": name, "_tag": tag})


_decode = json.JSONDecoder(object_hook=_untagged).decode
_encode = json.JSONEncoder(ensure_ascii=False, check_circular=False, separators=(",", ":")).encode


def reader(hint: Any) -> Callable[[list[Any]], list[Any]]:
    """Converts a column. It raises ValueError or OverflowError if Python cannot hold a value."""

    def read(column: list[Any]) -> list[Any]:
        try:
            values: list[Any] = _decode(f"[{','.join(text or 'null' for text in column)}]")
            if len(values) != len(column):
                raise ValueError("it is not one JSON value")
            return [hinted.convert(value, hint) for value in values] if hint else values
        except RecursionError:
            raise mismatch("was given a value", "it is nested too deep for Python's stack.") from None

    return read


def writer(place: Place) -> Callable[[Any], str | None]:
    """Converts one result. The text is a snapshot too, which later changes to the value cannot reach."""
    names_classes = place.type.detail == "object"

    def refuse(value: Any, why: str) -> Failed:
        return mismatch(f"returned {show(value)}" + (f" in result{place.path}" if place.path else ""), why)

    def tree(value: Any, depth: int) -> Any:
        kind = type(value)
        if kind in _AS_THEY_ARE:
            return value
        if kind is int:
            return value if value.bit_length() < _MAX_DECIMAL_BITS else _tagged("integer", format(value, "x"))
        if depth > _MAX_DEPTH:
            raise refuse(value, f"it is nested more than {_MAX_DEPTH} deep, or contains itself.")
        depth += 1
        if kind is list or kind is tuple:
            return [each if type(each) in _AS_THEY_ARE else tree(each, depth) for each in value]
        if isinstance(value, dict):
            if "$" not in dict.keys(value) and all(type(key) is str for key in value):
                return {key: tree(item, depth) for key, item in dict.items(value)}
            pairs = [[tree(key, depth + 1), tree(item, depth + 1)] for key, item in dict.items(value)]
            named = {key: item for key, item in pairs if type(key) is str and key != "$"}
            return named if len(named) == len(pairs) else _tagged("map", pairs)
        if isinstance(value, enum.Enum):
            return (
                _tagged("enum", value.name, _member(value, depth)) if names_classes else _member(value, depth)
            )
        if (fields := classes.named_values(value)) is not None:
            # A Java class names the fields that it wants. A Map would take them all, and may be sent on.
            hidden = () if names_classes else classes.excluded(value)
            record = tree({name: item for name, item in fields if name not in hidden}, depth - 1)
            return _tagged("record", kind.__name__) | record if names_classes else record
        if (simpler := _simpler(value)) is not value:
            return tree(simpler, depth)
        if (leaf := _leaf(value, place)) is None:
            raise refuse(value, "no Java value stands for that. Return a dict, a list or a single value.")
        return leaf

    def _member(member: enum.Enum, depth: int) -> Any:
        return tree(member.value, depth) if isinstance(member.value, str | int | float) else member.name

    def write(value: Any) -> str | None:
        # The values of a map come one by one, and setting up the encoder costs more than a number does.
        if (type(value) is int or type(value) is float) and -1e300 < value < 1e300:
            return repr(value)
        try:
            ready = tree(value, 0)
            text = None if ready is None else _encode(ready)
            if text and not text.isascii():
                text.encode()
            return text
        except (Failed, Cancelled):
            raise
        except UnicodeError:
            raise refuse(value, "a lone surrogate is not text.") from None
        except BaseException as error:  # A result is the user's object, and any of its methods may raise.
            raise refuse(value, f"reading it raised {described(error)}") from None

    return write


def _tagged(*parts: Any) -> dict[str, Any]:
    return {"$": parts}


def _simpler(value: Any) -> Any:
    """The value in one of Python's own classes, or else the value itself."""
    if type(value).__name__ == "DataFrame" and _has_labels(value):
        raise mismatch(
            f"returned a DataFrame with the index {brief(list(value.index[:5]))}",
            "a list of its rows would lose that. Call reset_index() or to_dict(...) on it.",
        )
    if (rows := table_rows(value)) is not None:
        return rows
    if type(value).__name__ == "Series":
        return hinted.as_dict(list(value.items())) if _has_labels(value) else value.to_list()
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if type(python := plain(value)) is not type(value):
        return python
    if isinstance(value, str):
        return str.encode(value).decode()
    if isinstance(value, int | float):
        return int(value) if isinstance(value, int) else float(value)
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, Sequence | ValuesView) and not isinstance(value, bytes | bytearray | memoryview):
        return list(value)
    if isinstance(value, KeysView | ItemsView):
        return list(value)
    return in_order(value) if isinstance(value, Set) else value


def _has_labels(value: Any) -> bool:
    """Whether a pandas index holds data, as the keys of a groupby do, and not just the numbers of rows."""
    index = getattr(value, "index", None)
    if index is None:
        return False
    return index.name is not None or (len(index) > 0 and index.dtype.kind not in "iu")


def _leaf(value: Any, place: Place) -> Any:
    if isinstance(value, bytes | bytearray | memoryview):
        return _tagged("binary", binascii.b2a_base64(value, newline=False).decode())
    if isinstance(value, Decimal) and value.is_finite():
        return _tagged("decimal", str(value))
    if isinstance(value, UUID):
        return _tagged("uuid", str(value))
    numpy_kind = getattr(getattr(value, "dtype", None), "kind", "")
    if isinstance(value, timedelta) or numpy_kind == "m":
        return _tagged("duration", str(exact.writer(place._replace(type=_MICROSECONDS))(value)))
    if numpy_kind == "M":
        return _tagged("timestamp" if "T" in str(value) else "date", str(value))
    if isinstance(value, datetime):
        return (
            _tagged("zoned", exact.zoned_text(value))
            if value.tzinfo
            else _tagged("timestamp", value.isoformat())
        )
    if isinstance(value, date):
        return _tagged("date", value.isoformat())
    return _tagged("time", value.isoformat()) if isinstance(value, time) and not value.tzinfo else None
