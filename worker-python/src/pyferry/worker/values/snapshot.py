"""Takes a snapshot of a nested or mutable result, before the next row's call can change it.

A function may return the same list every time. Its rows must not depend on how many share a batch. After
this step a list is a list or an ``array``, a map is a list of pairs, a struct is a tuple in declared order,
and a missing one is None.
"""

from array import array
from collections.abc import Callable, Mapping, MappingView, Sequence, Set
from functools import cache, lru_cache
from operator import attrgetter, itemgetter
from typing import Any

from pyferry.row import Row
from pyferry.worker import classes, spark
from pyferry.worker.types import CODES
from pyferry.worker.values.place import Place, in_order, plain, table_rows

Snapshot = Callable[[Any], Any]

_MUTABLE_BYTES = (bytearray, memoryview)
_TEXT = (str, bytes, *_MUTABLE_BYTES)


@cache
def snapshot_for(place: Place) -> Snapshot | None:
    """Returns None for a type whose values cannot change."""
    rules = place.type.spark
    is_sparks_row = rules is not None and rules.view == "values"
    if place.type.is_encoded:
        from pyferry.worker.values import encoded

        return encoded.writer(place)
    if place.type.kind == "struct":
        snapshot = _struct(place)
        if rules and is_sparks_row and rules.shape == "table" and not place.path:
            row = spark.results().table_row(place.type, rules)
            return lambda value: snapshot(row(value))
        return snapshot
    if place.type.children:
        return _list(place)
    if rules and is_sparks_row and place.type.kind == "string" and not place.type.detail:
        text: Snapshot = spark.results().leaf(place, rules)  # Spark prints any object, even a mutable one.
        return text
    if place.type.is_free_form:
        from pyferry.worker.values import free_form

        return free_form.writer(place)
    if place.type.kind == "binary":
        return lambda value: bytes(value) if isinstance(value, _MUTABLE_BYTES) else value
    return None


def snapshot_width(place: Place) -> int | None:
    """The length of a plain tuple that is its own snapshot, if there is such a thing."""
    is_flat = place.type.kind == "struct" and not any(map(snapshot_for, place.children()))
    return len(place.type.children) if is_flat else None


def _list(place: Place) -> Snapshot:
    item = snapshot_for(place.children()[0])
    is_map = place.type.kind == "map"
    size = place.type.size if place.type.kind == "fixed_list" else None

    code = CODES.get(place.type.children[0].kind)
    flat_entries = is_map and snapshot_width(place.children()[0]) is not None

    def items(given: Any) -> Any:
        value = plain(given)
        if is_map and (named := _named(value)) is not None:
            return named
        if type(value).__name__ == "Series":
            return value.to_list()
        if value is None or (isinstance(value, Sequence | MappingView) and not isinstance(value, _TEXT)):
            return value
        if place.type.spark and spark.results().is_array(value, place.type):
            return value
        if isinstance(value, Set) and place.type.detail == "set":
            return in_order(value)
        if not is_map and (rows := table_rows(value)) is not None:
            record = place.type.children[0]
            for field in record.children if rows and record.is_record else ():
                if not any(name in rows[0] for name in field.spellings):
                    raise place.refuse(given, f"Add the column {field.name!r}, even if only as nulls.")
            return rows
        # The order of a set differs from one pool to the next.
        raise place.refuse(given, "Return sorted(...) of it." if isinstance(value, Set) else "")

    def snapshot(value: Any) -> Any:
        kind = type(value)
        if value is None:
            return None
        if kind is dict and flat_entries:
            return list(value.items())
        if kind is not list and code and _is_vector(value, code):
            copied: Any = array(code, value.tobytes())
        elif kind is not list and (value := items(value)) is None:
            return None
        else:
            copied = list(map(item, value)) if item else list(value)
        if size is not None and len(copied) != size:
            raise place.refuse(list(copied), f"It has {len(copied)} items.")
        return copied

    return snapshot


def _is_vector(value: Any, code: str) -> bool:
    """Whether it is a plain numpy array whose numbers are of the declared type already."""
    return type(value).__name__ == "ndarray" and value.ndim == 1 and value.dtype == code


def _struct(place: Place) -> Snapshot:
    fields = place.type.children
    count = len(fields)
    positions = {spelling: position for position, field in enumerate(fields) for spelling in field.spellings}
    mutable = [
        (position, part) for position, child in enumerate(place.children()) if (part := snapshot_for(child))
    ]
    names = [field.name for field in fields]
    by_name = itemgetter(*names) if count > 1 else lambda value: tuple(value[name] for name in names)

    def ordered(given: Any) -> Any:
        value = plain(given)
        named = _named(value)
        if place.type.spark:
            named = spark.results().fields(value, named, positions)
        if named is None:
            if value is not None and not isinstance(value, tuple | list):
                raise place.refuse(given)
            if value is not None and len(value) != count:
                raise place.refuse(given, f"It has {len(value)} values for {count} fields.")
            return value if value is None else tuple(value)
        row = [None] * count
        for name, item in named:
            if name not in positions:
                raise place.refuse(given, f"There is no field {name!r}.")
            row[positions[name]] = item
        return tuple(row)

    @lru_cache(maxsize=16)
    def getter(kind: Any) -> Snapshot:
        """The quickest way to order the fields of one class."""
        if issubclass(kind, Row):
            return of_dict
        own = {positions.get(name): field.attribute for name, field in (classes.fields(kind) or {}).items()}
        is_whole = len(classes.fields(kind) or ()) == count and own.keys() == set(range(count))
        if count > 1 and is_whole and not classes.keeps_extras(kind):
            return attrgetter(*(own[position] for position in range(count)))
        return ordered

    def of_dict(value: Any) -> Any:
        try:
            return by_name(value) if len(value) == count else ordered(value)
        except KeyError:
            return ordered(value)

    def snapshot(value: Any) -> Any:
        kind: Any = type(value)
        if value is None:
            return None
        if kind is dict:
            value = of_dict(value)
        elif kind is not tuple or len(value) != count:
            value = getter(kind)(value)
        if mutable and value is not None:
            row = list(value)
            for position, part in mutable:
                row[position] = part(row[position])
            return tuple(row)
        return value

    return snapshot


def _named(value: Any) -> Any:
    """The names and values of whatever has named fields, else None."""
    if isinstance(value, dict):
        return dict.items(value)  # A Row may have a field called "items".
    if isinstance(value, Mapping) or type(value).__name__ == "Series":
        return value.items()
    if isinstance(value, tuple):  # A named tuple, or PySpark's Row.
        names = getattr(value, "__fields__", None) or getattr(value, "_fields", None)
        return zip(names, value) if names else None
    return classes.named_values(value)
