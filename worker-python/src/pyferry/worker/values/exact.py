"""Converts decimals, times and the strings that stand for Java's values, in both directions."""

import decimal
import re
from array import array
from collections.abc import Callable
from contextlib import suppress
from datetime import date, datetime, time, timedelta, timezone, tzinfo
from decimal import Decimal
from functools import cache, partial
from itertools import repeat
from operator import sub
from typing import Any
from uuid import UUID

from pyferry.worker.types import Type
from pyferry.worker.values.columns import Column, each_present
from pyferry.worker.values.place import Place

_EPOCH = datetime(1970, 1, 1)
_EPOCH_UTC = _EPOCH.replace(tzinfo=timezone.utc)
_EPOCH_DAY = _EPOCH.toordinal()
_MICROSECOND = timedelta(microseconds=1)
_DAY_NANOS = 86_400 * 10**9
_NUMPY_NANOS = {
    **{"W": 7 * _DAY_NANOS, "D": _DAY_NANOS, "h": 3600 * 10**9, "m": 60 * 10**9},
    **{"s": 10**9, "ms": 10**6, "us": 10**3, "ns": 1},
}
JAVA_NAMES = {
    "decimal": "BigDecimal",
    "integer": "BigInteger",
    "uuid": "UUID",
    "zoned": "a time with a zone",
    "json": "a free-form value",
    "object": "a sealed or recursive type",
}


@cache
def _context(digits: int, rounding: str = decimal.ROUND_HALF_UP) -> decimal.Context:
    """Every field is given, since a function may have changed the default context."""
    traps: list[Any] = [decimal.InvalidOperation]
    return decimal.Context(digits, rounding, -999_999, 999_999, clamp=0, traps=traps)


def _unit(kind: Type) -> Decimal:
    return Decimal((0, (1,), -kind.scale))


def reader(kind: Type) -> Callable[[Column], list[Any]]:
    """Converts a column. It raises ValueError or OverflowError if Python cannot hold a value."""
    if kind.kind.startswith("decimal"):
        return partial(_all_scaled, _unit(kind))
    if kind.kind == "date":
        day = date.fromordinal
        return lambda column: [None if each is None else day(each + _EPOCH_DAY) for each in column]
    if kind.kind == "string":
        return each_present(TEXT_READERS[kind.detail])
    unit_of_time = _MICROSECOND * 10 ** max(0, 6 - kind.scale)

    def since(start: Any, column: Column) -> list[Any]:
        if kind.scale > 6:
            column = each_present(_micros)(column)
        return [None if count is None else start + unit_of_time * count for count in column]

    if kind.kind == "duration":
        return partial(since, timedelta())
    if kind.kind == "time":
        return lambda column: each_present(_time_of_day)(since(timedelta(), column))
    if not kind.detail or kind.spark_zone == "UTC":
        return partial(since, _EPOCH)

    def zoned(column: Column) -> list[Any]:
        # ``astimezone`` and ``replace`` would give the same as these steps, and take twice as long.
        zone = zone_named(kind.spark_zone or kind.detail)
        moments = since(datetime(1970, 1, 1, tzinfo=zone), column)
        if zone is not timezone.utc:
            from_utc = zone.fromutc
            moments = [each and from_utc(each) for each in moments]
        if kind.spark_zone:
            combine = datetime.combine
            moments = [each and combine(each, each.time()) for each in moments]
        return moments

    return zoned


def _all_scaled(unit: Decimal, column: Column) -> list[Any]:
    # The operator takes half as long as a context's own method, but it rounds as the current context says.
    with decimal.localcontext(_context(80)):
        return [None if each is None else unit * each for each in column]


def _micros(nanos: int) -> int:
    if nanos % 1000:
        raise ValueError("its times end at microseconds. Take the column as pandas or pyarrow")
    return nanos // 1000


def _time_of_day(elapsed: timedelta) -> time:
    if elapsed.days:
        raise ValueError("it is not a time of day")
    return (_EPOCH + elapsed).time()


@cache
def zone_named(name: str) -> tzinfo:
    if name in ("UTC", "Z"):
        return timezone.utc
    if re.match(r"[+-]\d\d:?\d\d", name):
        return timezone(datetime.strptime(name, "%z").utcoffset() or timedelta())
    from zoneinfo import ZoneInfo

    return ZoneInfo(name)


def _read_zoned(text: str) -> datetime:
    moment, _, zone = text.rstrip("]").partition("[")
    parsed = datetime.fromisoformat(moment)
    if not zone:
        return parsed
    from zoneinfo import ZoneInfo

    return parsed.astimezone(ZoneInfo(zone))


TEXT_READERS: dict[str, Callable[[str], Any]] = {
    "decimal": Decimal,
    "integer": lambda text: int(text, 16),
    "uuid": UUID,
    "zoned": _read_zoned,
}


def zoned_text(moment: datetime) -> str:
    name = getattr(moment.tzinfo, "key", None) or getattr(moment.tzinfo, "zone", None)
    return moment.isoformat() + (f"[{name}]" if name else "")


def writer(place: Place) -> Callable[[Any], Any]:
    """Converts one result that is not None. It raises Failed if the declared type cannot hold it."""
    kind = place.type
    if kind.kind.startswith("decimal"):
        return lambda value: _unscaled(place, value)
    if kind.kind == "string":
        # Messages name what Java expects, not the string that carries it.
        java = place._replace(type=kind._replace(ddl=JAVA_NAMES[kind.detail]))
        return lambda value: _text(java, value)
    unit = _DAY_NANOS if kind.kind == "date" else 10 ** (9 - kind.scale)
    limit = 2**31 if kind.kind == "date" else 2**63

    def convert(value: Any) -> int:
        count, rest = divmod(_nanos(place, value), unit)
        if rest:
            raise place.refuse(value, "The value is finer than that. Round it, or declare a finer type.")
        if not -limit <= count < limit:
            raise place.refuse(value, "The value is out of its range.")
        return int(count)

    return convert


def bulk_writer(kind: Type) -> tuple[type, Callable[[list[Any]], Column]] | None:
    """The usual class of a type's values, and a converter for many of exactly that class.

    The converter raises if ``writer`` might not give the same.
    """
    if kind.kind.startswith("decimal"):
        return Decimal, partial(_all_unscaled, kind)
    if kind.kind == "string" and kind.detail == "decimal":
        return Decimal, _all_texts
    if kind.kind == "date":
        return date, lambda days: [day.toordinal() - _EPOCH_DAY for day in days]
    if kind.kind == "duration" and kind.scale == 6:
        return timedelta, lambda spans: array("q", _all_micros(timedelta(), spans)).tolist()
    if kind.kind == "timestamp" and kind.scale == 6:
        if kind.detail and kind.spark:
            return datetime, partial(_all_local_micros, _zone_of_results(kind))
        return datetime, partial(_all_micros, _EPOCH_UTC if kind.detail else _EPOCH)
    return None


def _all_texts(numbers: list[Decimal]) -> Column:
    if not all(map(Decimal.is_finite, numbers)):
        raise ValueError
    return list(map(str, numbers))


def _all_micros(start: Any, values: list[Any]) -> Column:
    spans = map(sub, values, repeat(start))
    return [(span.days * 86_400 + span.seconds) * 1_000_000 + span.microseconds for span in spans]


def _all_local_micros(zone: str, moments: list[datetime]) -> Column:
    """Raises near a change of the clocks, and if only some of the times have a zone of their own."""
    if moments and moments[0].tzinfo:
        return _all_micros(_EPOCH_UTC, moments)
    if zone != "UTC":
        offset = zone_named(zone).utcoffset
        offsets: list[Any] = list(map(offset, moments))
        if offsets != [offset(each.replace(fold=1 - each.fold)) for each in moments]:
            raise ValueError
        moments = list(map(sub, moments, offsets))
    return _all_micros(_EPOCH, moments)


def _all_unscaled(kind: Type, numbers: list[Decimal]) -> Column:
    """Raises if a number is not finite, or has too many digits."""
    # Spark rounds a tie to the even digit, except in a pickled function's result.
    to_even = kind.spark and not kind.spark.pickled
    context = _context(kind.size, decimal.ROUND_HALF_EVEN if to_even else decimal.ROUND_HALF_UP)
    unit, scale = _unit(kind), Decimal(kind.scale)
    return list(map(int, map(context.scaleb, map(context.quantize, numbers, repeat(unit)), repeat(scale))))


def _nanos(place: Place, value: Any) -> int:
    """Nanoseconds since the epoch, since midnight, or of a duration."""
    kind = place.type.kind
    if kind == "time" and type(value).__name__ == "Time64Scalar":
        return int(value.value)
    numpy_kind = getattr(getattr(value, "dtype", None), "kind", "")
    aware = getattr(value, "tzinfo", None) is not None
    if kind == "time":
        fits = isinstance(value, time) and not aware
    elif kind == "duration":
        fits = isinstance(value, timedelta) or numpy_kind == "m"
    else:
        fits = isinstance(value, date if kind == "date" else datetime) or numpy_kind == "M"
        if fits and not aware and place.type.detail and place.type.spark_zone:
            return _local_nanos(place, value)
        if fits and aware != bool(place.type.detail):
            advice = 'Give it a zone, or declare "timestamp_ntz".'
            raise place.refuse(value, 'It has a zone, so declare "timestamp".' if aware else advice)
    if not fits:
        raise place.refuse(value)
    if numpy_kind or hasattr(value, "asm8"):
        return _numpy_nanos(place, getattr(value, "asm8", value))
    if isinstance(value, time):
        value = datetime.combine(_EPOCH, value)
    if isinstance(value, datetime):
        value -= _EPOCH_UTC if aware else _EPOCH
    elif isinstance(value, date):
        return (value.toordinal() - _EPOCH_DAY) * _DAY_NANOS
    return int(value // _MICROSECOND) * 1000


def _zone_of_results(kind: Type) -> str:
    """The zone of a PySpark function's naive results. For pyarrow it is UTC, since Arrow counts from UTC."""
    return "UTC" if kind.spark and kind.spark.view == "pyarrow" else kind.spark_zone


def _local_nanos(place: Place, value: Any) -> int:
    """The instant at which the clocks of a PySpark function's zone show a naive time."""
    name = _zone_of_results(place.type)
    nanos = _nanos(Place(place.type._replace(detail=""), place.path), value)
    clock = _EPOCH + timedelta(0, 0, nanos // 1000)
    offsets = [zone_named(name).utcoffset(clock.replace(fold=fold)) or timedelta() for fold in (0, 1)]
    # A datetime says by its fold which of two equal times it is, but a column of pandas has lost that.
    tells = isinstance(value, datetime) and place.type.spark and place.type.spark.view == "values"
    if offsets[0] < offsets[1] or (offsets[0] > offsets[1] and not tells):
        how = "show that time twice" if offsets[0] > offsets[1] else "skip that time"
        raise place.refuse(value, f"Clocks in {name} {how}. Give it a zone, or run the pool in UTC.")
    return nanos - offsets[value.fold if tells else 0] // _MICROSECOND * 1000


def _numpy_nanos(place: Place, value: Any) -> int:
    """Converts a numpy time to nanoseconds. numpy's own casts would truncate or overflow without an error."""
    from numpy import datetime_data

    if value.dtype.kind == "M" and datetime_data(value.dtype)[0] in ("Y", "M"):
        value = value.astype("M8[D]")
    unit, step = datetime_data(value.dtype)
    if unit not in _NUMPY_NANOS:
        raise place.refuse(value, "Give it a unit from weeks to nanoseconds.")
    return int(value.astype("int64")) * step * _NUMPY_NANOS[unit]


def _decimal(place: Place, value: Any) -> Decimal:
    if isinstance(value, Decimal | int | float) and not isinstance(value, bool):
        # A float counts as the digits that Python prints for it, so 1.005 rounds up.
        number = Decimal(float.__repr__(value) if isinstance(value, float) else value)
        if number.is_finite():
            return number
    raise place.refuse(value)


def _unscaled(place: Place, value: Any) -> int:
    try:
        return int(_all_unscaled(place.type, [_decimal(place, value)])[0])
    except decimal.InvalidOperation:
        whole = place.type.size - place.type.scale
        raise place.refuse(value, f"That has room for {whole} digits before the point.") from None


def _text(place: Place, value: Any) -> str:
    meaning = place.type.detail
    if meaning == "decimal":
        return str(_decimal(place, value))
    if meaning == "integer":
        number = _decimal(place, value) if not isinstance(value, int) or isinstance(value, bool) else value
        if number == int(number) and not (isinstance(value, float) and abs(value) >= 2**53):
            return format(int(number), "x")
    elif meaning == "uuid":
        with suppress(ValueError):
            if isinstance(value, UUID | str):
                return str(UUID(str(value)))
    elif isinstance(value, datetime) and value.tzinfo is not None:
        return zoned_text(value)
    raise place.refuse(value)
