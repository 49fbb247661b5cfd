"""Makes a bound value or a broadcast read-only, since every call on the worker is given the same object.

A copy for each call would cost as much as the value is large. So each container becomes an instance of a
subclass that inherits all the reading methods and refuses the writing ones. Whatever is made from it, by
``copy``, ``pickle``, slicing or ``type(value)(...)``, is of the ordinary class and belongs to its maker.
"""

import copy
import heapq
import sys
from collections.abc import Callable, Iterable
from enum import Enum
from functools import cache, lru_cache, wraps
from typing import Any, NoReturn

from pyferry.row import Row
from pyferry.worker import classes, hints, importer

_SEQUENCE = "__setitem__ __delitem__ __iadd__ __imul__ append clear extend insert pop remove reverse"
_WRITERS: dict[type, str] = {
    list: f"{_SEQUENCE} sort",
    bytearray: _SEQUENCE,
    dict: "__setitem__ __delitem__ __ior__ clear pop popitem setdefault update",
    set: "__iand__ __ior__ __isub__ __ixor__ add clear difference_update discard intersection_update pop "
    "remove symmetric_difference_update update",
}
_SCALARS = frozenset({type(None), bool, int, float, str, bytes})


class Shared:
    """Gives each call the value. A Series or DataFrame cannot be made read-only, so then each gets a copy."""

    def __init__(self, value: Any) -> None:
        frames: list[Any] = []
        self.value = read_only(value, frames.append)
        self.copies = bool(frames)

    def __call__(self) -> Any:
        return copy.deepcopy(self.value) if self.copies else self.value


def read_only(value: Any, found_frame: Callable[[Any], None] = lambda _: None) -> Any:
    """An equal value that refuses writes at every depth.

    ``to_python`` makes containers, rows, arrays and the classes that stand for a struct. Those may derive
    other containers from their fields.
    """
    # By id, since a dataclass may link its parts back to itself.
    instances: dict[int, Any] = {}

    def each(items: Iterable[Any]) -> Iterable[Any]:
        return items if _SCALARS.issuperset(map(type, items)) else map(protect, items)

    def cells(series: Any) -> Any:
        if series.dtype != object:
            return series
        return type(series)(list(each(series.tolist())), series.index, object)

    def protect(value: Any) -> Any:
        kind: Any = type(value)
        if kind is dict or isinstance(value, Row):
            items = dict.values(value)
            return _filled(kind, dict, value if (parts := each(items)) is items else zip(value, parts))
        if kind in _WRITERS:
            if kind is list:
                _guard_heapq()
            return _filled(kind, kind, each(value))
        if isinstance(value, tuple):
            return value if (parts := each(value)) is value else tuple.__new__(kind, parts)
        if classes.fields(kind) is not None and not isinstance(value, Enum):
            if id(value) not in instances:
                instances[id(value)] = object.__new__(_dataclass(kind))
                for name, field in _state(value).items():
                    object.__setattr__(instances[id(value)], name, protect(field))
            return instances[id(value)]
        if kind.__name__ == "ndarray":
            if value.dtype == object:
                value = sys.modules["numpy"].frompyfunc(protect, 1, 1)(value, out=value.copy())
            value = value.view()
            value.flags.writeable = False
        elif (library := hints.library(kind)) in ("pandas", "polars"):
            found_frame(value)
            if library == "pandas":  # Even a deep copy shares the objects in the cells.
                return cells(value) if value.ndim == 1 else kind({name: cells(value[name]) for name in value})
        return value

    return protect(value)


def _refuse(value: Any, *arguments: Any, **keywords: Any) -> NoReturn:
    raise TypeError(
        f"This {type(value).__base__.__name__} came from with() or a Broadcast. "  # type: ignore[union-attr]
        "All calls share it, so none may change it. Change a copy, such as copy.deepcopy(value)."
    )


@cache
def _guard_heapq() -> None:
    """heapq writes to a list from C, without calling its methods, so its own functions have to refuse.

    That adds a Python call to each of them, which only a worker that holds a shared list has to pay.
    """

    def guarded(write: Any) -> Any:
        @wraps(write)
        def guard(heap: Any, /, *item: Any) -> Any:
            if type(heap) is not list and getattr(type(heap), "append", None) is _refuse:
                _refuse(heap)
            return write(heap, *item)

        return guard

    writers = [getattr(heapq, name) for name in heapq.__all__ if name.startswith("heap")]
    guards = {id(write): guarded(write) for write in writers}
    # The user's modules may hold the functions already, after "from heapq import heappush".
    for module in filter(None, [heapq, *map(sys.modules.get, importer.executed)]):
        names = vars(module)
        names.update({name: guards[id(value)] for name, value in names.items() if id(value) in guards})


def _filled(kind: type, builtin: Any, items: Any) -> Any:
    container = builtin.__new__(_container(kind, builtin))
    builtin.__init__(container, items)
    return container


@lru_cache(1024)
def _container(kind: Any, builtin: type) -> type:
    # A Row may have a field called "update", which is not the dict's method.
    writers = [name for name in _WRITERS[builtin].split() if not isinstance(getattr(kind, name), property)]
    members: dict[str, Any] = dict.fromkeys(writers, _refuse)
    if kind is builtin:
        members["__reduce_ex__"] = lambda self, _: (kind, (kind(self),))
    return _subclass(kind, f"ReadOnly{kind.__name__.title()}", members)


@lru_cache(1024)
def _dataclass(kind: type) -> type:
    members = {
        "__setattr__": _refuse,
        "__delattr__": _refuse,
        "__reduce_ex__": lambda self, _: (_restore, (kind, _state(self))),
        # A dataclass equals only objects of the very same __class__, and prints the name of that.
        "__class__": property(lambda _: kind),
        "__module__": kind.__module__,
    }
    return _subclass(kind, kind.__name__, members)


def _subclass(kind: Any, name: str, members: dict[str, Any]) -> type:
    def ordinary(_: type, /, *arguments: Any, **keywords: Any) -> Any:
        # pydantic copies a model by filling in a blank one.
        is_blank = classes.is_model(kind) and not arguments and not keywords
        return object.__new__(kind) if is_blank else kind(*arguments, **keywords)

    return type(name, (kind,), {**members, "__slots__": (), "__new__": ordinary})


def _state(instance: Any) -> dict[str, Any]:
    """The attributes of an object, whether they are in slots or in its ``__dict__``."""
    kind = type(instance)
    if classes.is_model(kind):
        slots = ["__pydantic_fields_set__", "__pydantic_extra__", "__pydantic_private__"]
    else:
        slots = [field.attribute for field in (classes.fields(kind) or {}).values()]
    named = {name: getattr(instance, name) for name in slots if hasattr(instance, name)}
    return named | getattr(instance, "__dict__", {})


def _restore(kind: type, state: dict[str, Any]) -> Any:
    instance: Any = object.__new__(kind)
    for name, field in state.items():
        object.__setattr__(instance, name, field)
    return instance
