"""Spark casts a vectorised result to its declared type. These are the casts that lose nothing."""

from typing import Any

import pyarrow as pa

from pyferry.worker.types import SparkRules

_is = pa.types


def cast(array: Any, target: Any, rules: SparkRules) -> Any:
    """Returns None if the values have to be looked at one by one. It may raise pyarrow's errors."""
    source = array.type
    if source.num_fields or isinstance(source, pa.BaseExtensionType):
        return None
    if _is.is_string(target):
        return array.cast(target) if rules.view == "pyarrow" else None
    if _is_number(target) and (_is_number(source) or _is_text(source)):
        return None  # pyarrow rounds these in its own way.
    if _is.is_timestamp(source) and getattr(target, "tz", None) and rules.view != "pyarrow":
        return None  # pyarrow would take a naive time for UTC, where pandas means the pool's zone.
    converted = array.cast(target)
    return converted if _is_text(source) or converted.cast(source).equals(array) else None


def _is_number(kind: Any) -> bool:
    return bool(_is.is_integer(kind) or _is.is_floating(kind) or _is.is_decimal(kind))


def _is_text(kind: Any) -> bool:
    return kind in (pa.string(), pa.large_string(), pa.string_view())
