"""Python values to and from the binary form of a variant, which Parquet's "Variant Binary Encoding" defines.

A variant is two strings of bytes. The *metadata* lists every key once. The *value* starts with a header
byte, whose two low bits say what follows, and whose other six give its details::

    primitive     code                           | the bytes of that kind of value
    short string  length                         | UTF-8
    object        large, id size, offset size    | count | ids of the keys | offsets | values
    array         large, offset size             | count | offsets | values
"""

import base64
import json
import re
import struct
from collections.abc import Callable, Mapping
from datetime import date, datetime, time, timedelta, timezone
from decimal import Decimal
from itertools import accumulate, pairwise
from typing import Any
from uuid import UUID

_PRIMITIVE, _SHORT_STRING, _OBJECT, _ARRAY = range(4)
_NULL, _TRUE, _FALSE, _INT8, _, _, _INT64, _DOUBLE, _DECIMAL4, _, _DECIMAL16, _DATE = range(12)
_INSTANT, _NAIVE, _FLOAT, _BINARY, _STRING, _TIME, _INSTANT_NANOS, _NAIVE_NANOS, _UUID = range(12, 21)
_MAX_DIGITS = 38
_EPOCH = datetime(1970, 1, 1)
_EPOCH_UTC = _EPOCH.replace(tzinfo=timezone.utc)
_MICROSECOND = timedelta(microseconds=1)


def _signed(data: bytes) -> int:
    return int.from_bytes(data, "little", signed=True)


def _decimal(data: bytes) -> Decimal:
    return Decimal(f"{_signed(data[1:])}e-{data[0]}")


def _from_nanos(start: datetime, data: bytes) -> datetime:
    micros, rest = divmod(_signed(data), 1000)
    if rest:
        raise ValueError("it holds nanoseconds, and Python's times end at microseconds")
    return start + micros * _MICROSECOND


_FIXED: dict[int, tuple[int, Callable[[bytes], Any]]] = {
    _NULL: (0, lambda _: None),
    _TRUE: (0, lambda _: True),
    _FALSE: (0, lambda _: False),
    **{_INT8 + step: (1 << step, _signed) for step in range(4)},
    **{_DECIMAL4 + step: (1 + (4 << step), _decimal) for step in range(3)},
    _DOUBLE: (8, lambda data: struct.unpack("<d", data)[0]),
    _FLOAT: (4, lambda data: struct.unpack("<f", data)[0]),
    _DATE: (4, lambda data: _EPOCH.date() + timedelta(_signed(data))),
    _INSTANT: (8, lambda data: _EPOCH_UTC + _signed(data) * _MICROSECOND),
    _NAIVE: (8, lambda data: _EPOCH + _signed(data) * _MICROSECOND),
    _TIME: (8, lambda data: (_EPOCH + _signed(data) * _MICROSECOND).time()),
    _INSTANT_NANOS: (8, lambda data: _from_nanos(_EPOCH_UTC, data)),
    _NAIVE_NANOS: (8, lambda data: _from_nanos(_EPOCH, data)),
    _UUID: (16, lambda data: UUID(bytes=data)),
}
"""For each primitive of a fixed size: its bytes, and how to read them."""


class _Bytes:
    """Reads no more bytes than there are. Offsets that share a value could make a small variant huge."""

    def __init__(self, data: bytes) -> None:
        self._data = data
        self._unread = len(data)

    def take(self, start: int, size: int) -> bytes:
        self._unread -= size
        if self._unread < 0 or size < 0 or start + size > len(self._data):
            raise ValueError("it is cut short or damaged")
        return self._data[start : start + size]

    def numbers(self, start: int, size: int, count: int) -> bytes | list[int]:
        data = self.take(start, size * count)
        return (
            data
            if size == 1
            else [int.from_bytes(data[at : at + size], "little") for at in range(0, len(data), size)]
        )


def decode(value: bytes, metadata: bytes) -> Any:
    """Raises ValueError, LookupError, OverflowError or RecursionError for what cannot be read."""
    names, data = _Bytes(metadata), _Bytes(value)
    header = names.take(0, 1)[0]
    if header & 15 != 1:
        raise ValueError(f"its version is {header & 15}, and only 1 is known")
    size = (header >> 6) + 1
    count = names.numbers(1, size, 1)[0]
    text = 1 + size * (count + 2)
    keys = [
        names.take(text + start, end - start).decode()
        for start, end in pairwise(names.numbers(1 + size, size, count + 1))
    ]

    def read(at: int) -> Any:
        details, basic = divmod(data.take(at, 1)[0], 4)
        at += 1
        if basic == _SHORT_STRING:
            return data.take(at, details).decode()
        if basic == _PRIMITIVE:
            if details in (_BINARY, _STRING):
                content = data.take(at + 4, data.numbers(at, 4, 1)[0])
                return content if details == _BINARY else content.decode()
            width, convert = _FIXED[details]
            return convert(data.take(at, width))
        is_object = basic == _OBJECT
        count_size = 4 if details & (16 if is_object else 4) else 1
        id_size, offset_size = (details >> 2 & 3) + 1 if is_object else 0, (details & 3) + 1
        count = data.numbers(at, count_size, 1)[0]
        offsets = at + count_size + count * id_size
        first = offsets + (count + 1) * offset_size
        items = [read(first + offset) for offset in data.numbers(offsets, offset_size, count)]
        if is_object:
            return dict(zip(map(keys.__getitem__, data.numbers(at + count_size, id_size, count)), items))
        return items

    return read(0)


def encode(given: Any, plain: Callable[[Any], Any] = lambda value: value) -> tuple[bytes, bytes]:
    """The value and the metadata. Raises ValueError for what a variant cannot hold exactly.

    ``plain`` turns another library's value, such as numpy's, into Python's own.
    """
    ids: dict[str, int] = {}

    def write(value: Any) -> bytes:
        value = value.toPython() if isinstance(value, VariantVal) else plain(value)
        if isinstance(value, Mapping):
            fields = dict.items(value) if isinstance(value, dict) else value.items()
            if not all(isinstance(key, str) for key, _ in fields):
                raise ValueError("The keys of its objects must be strings.")
            parts = [(key, ids.setdefault(key, len(ids)), write(item)) for key, item in fields]
            offsets = list(accumulate((len(item) for *_, item in parts), initial=0))
            # The keys are listed in order, so that a reader can search them. The values stay as they came.
            order = sorted(range(len(parts)), key=lambda place: parts[place][0])
            return _container(
                [parts[place][1] for place in order],
                [*(offsets[place] for place in order), offsets[-1]],
                [item for *_, item in parts],
            )
        if isinstance(value, list | tuple):
            items = list(map(write, value))
            return _container(None, list(accumulate(map(len, items), initial=0)), items)
        return _scalar(value)

    value = write(given)
    keys = [key.encode() for key in ids]
    offsets = list(accumulate(map(len, keys), initial=0))
    size = _size_of(max(offsets[-1], len(keys)))
    return value, b"".join([bytes([1 | (size - 1) << 6]), _packed([len(keys), *offsets], size), *keys])


def _size_of(largest: int) -> int:
    return max(1, (largest.bit_length() + 7) // 8)


def _packed(numbers: list[int], size: int) -> bytes:
    return bytes(numbers) if size == 1 else b"".join(number.to_bytes(size, "little") for number in numbers)


def _container(ids: list[int] | None, offsets: list[int], items: list[bytes]) -> bytes:
    large, offset_size = len(items) > 255, _size_of(offsets[-1])
    if ids is None:
        header, listed = (large << 2 | offset_size - 1) << 2 | _ARRAY, b""
    else:
        id_size = _size_of(max(ids, default=0))
        header, listed = (
            (large << 4 | (id_size - 1) << 2 | offset_size - 1) << 2 | _OBJECT,
            _packed(ids, id_size),
        )
    count = _packed([len(items)], 4 if large else 1)
    return b"".join([bytes([header]), count, listed, _packed(offsets, offset_size), *items])


def _primitive(code: int, content: bytes = b"") -> bytes:
    return bytes([code << 2]) + content


def _integer(code: int, number: int, size: int) -> bytes:
    return _primitive(code, number.to_bytes(size, "little", signed=True))


def _scalar(value: Any) -> bytes:
    if isinstance(value, str):
        text = str.encode(value)
        if len(text) < 64:
            return bytes([len(text) << 2 | _SHORT_STRING]) + text
        return _primitive(_STRING, _packed([len(text)], 4) + text)
    if value is None or isinstance(value, bool):
        return _primitive(_NULL if value is None else _TRUE if value else _FALSE)
    if isinstance(value, int) and -(2**63) <= value < 2**63:
        step = (max(value, ~value).bit_length() // 8).bit_length()
        return _integer(_INT8 + step, value, 1 << step)
    if isinstance(value, float):
        return _primitive(_DOUBLE, struct.pack("<d", value))
    if isinstance(value, int | Decimal):
        return _exact(Decimal(value))
    if isinstance(value, bytes | bytearray):
        return _primitive(_BINARY, _packed([len(value)], 4) + value)
    if isinstance(value, datetime) and not getattr(value, "nanosecond", 0):
        code, start = (_NAIVE, _EPOCH) if value.tzinfo is None else (_INSTANT, _EPOCH_UTC)
        return _integer(code, (value - start) // _MICROSECOND, 8)
    if isinstance(value, date) and not isinstance(value, datetime):
        return _integer(_DATE, (value - _EPOCH.date()).days, 4)
    if isinstance(value, time) and value.tzinfo is None:
        return _integer(_TIME, (datetime.combine(_EPOCH, value) - _EPOCH) // _MICROSECOND, 8)
    if isinstance(value, UUID):
        return _primitive(_UUID, value.bytes)
    raise ValueError(f"A variant cannot hold this {type(value).__name__}.")


def _digits(number: Decimal) -> tuple[int, int]:
    """How many digits the number needs, and how many of them are after the point."""
    _, digits, exponent = number.as_tuple()
    scale = max(0, -int(exponent))
    return max(len(digits) + int(exponent) + scale, scale), scale


def _exact(number: Decimal) -> bytes:
    if not number.is_finite() or _digits(number)[0] > _MAX_DIGITS:
        raise ValueError(f"A variant's decimals are finite, and have at most {_MAX_DIGITS} digits.")
    digits, scale = _digits(number)
    step = (digits > 9) + (digits > 18)
    numerator, denominator = number.as_integer_ratio()
    unscaled = numerator * 10**scale // denominator
    return _primitive(_DECIMAL4 + step, bytes([scale]) + unscaled.to_bytes(4 << step, "little", signed=True))


class VariantVal:
    """A variant as a PySpark function receives it."""

    def __init__(self, value: bytes, metadata: bytes) -> None:
        self.value = value
        self.metadata = metadata

    @classmethod
    def parseJson(cls, json_str: str) -> "VariantVal":
        return cls(*encode(json.loads(json_str, parse_float=_json_number, parse_int=_json_number)))

    def toPython(self) -> Any:
        return decode(self.value, self.metadata)

    def toJson(self, zone_id: str = "UTC") -> str:
        return _json(self.toPython(), zone_id)

    def __str__(self) -> str:
        return self.toJson()

    def __repr__(self) -> str:
        return f"VariantVal({self.value!r}, {self.metadata!r})"


def _json_number(text: str) -> int | Decimal | float:
    """Spark keeps a number exactly, unless it has an exponent or too many digits."""
    if not re.fullmatch(r"[-.\d]+", text) or _digits(Decimal(text))[0] > _MAX_DIGITS:
        return float(text)
    return Decimal(text) if "." in text else int(text)


def _json(value: Any, zone: str) -> str:
    """The json module would turn a decimal into a float or a string."""
    if isinstance(value, dict):
        return "{" + ",".join(f"{json.dumps(key)}:{_json(item, zone)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ",".join(_json(item, zone) for item in value) + "]"
    if isinstance(value, datetime) and value.tzinfo and zone != "UTC":
        from zoneinfo import ZoneInfo

        value = value.astimezone(ZoneInfo(zone))
    if isinstance(value, Decimal | float):
        return str(value)
    return json.dumps(base64.b64encode(value).decode() if isinstance(value, bytes) else value, default=str)
