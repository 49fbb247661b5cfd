"""An exception's attributes as JSON of a bounded size. Any step may run the user's code, and so may raise."""

import enum
import math
import numbers
import sys
from collections import deque
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any

MAX_ATTRIBUTES = 50
_MAX_CHARACTERS = 4_000
_MAX_DEPTH = 8
_COST_OF_A_VALUE = 8
_CUT = "[...]"

_class_dict = vars(type)["__dict__"].__get__
_instance_dict = vars(BaseException)["__dict__"].__get__


def names(error: BaseException, classes: tuple[type, ...]) -> list[str]:
    """The public names of the instance and then of its classes, where slots and properties are."""
    found: dict[str, None] = {}
    for owner in (_instance_dict(error), *map(_class_dict, classes)):
        public = (name for name in owner if type(name) is str and not name.startswith("_"))
        found.update(dict.fromkeys(islice(public, 4 * MAX_ATTRIBUTES)))
    return list(found)


def read(error: BaseException, name: str) -> Any:
    """Gives an attribute as plain data. A method gives None, which is left out of the JSON."""
    value = object.__getattribute__(error, name)
    return None if callable(value) else _Budget().plain(value, 0)


class _Budget:
    """Limits one attribute's size. Each has its own budget, so a huge one cannot crowd out the others."""

    def __init__(self) -> None:
        self._left = _MAX_CHARACTERS

    def plain(self, value: Any, depth: int) -> Any:
        self._left -= _COST_OF_A_VALUE
        if value is None or type(value) is bool:
            return value
        if depth > _MAX_DEPTH:
            return _CUT
        if isinstance(value, numbers.Integral) and -(2**63) <= (whole := int(value)) < 2**63:
            return whole
        if isinstance(value, float) and math.isfinite(value):
            return float(value)
        if isinstance(value, enum.Enum):
            return self._text(value.value if isinstance(value, str) else value.name)
        if isinstance(value, Mapping):
            return {
                self._text(key): self.plain(value[key], depth + 1) if key is not _CUT else _CUT
                for key in self._within(value)
            }
        if isinstance(value, list | tuple | set | frozenset | deque):
            return [self.plain(item, depth + 1) for item in self._within(value)]
        if (numpy := sys.modules.get("numpy")) and isinstance(value, numpy.bool_ | numpy.floating):
            return self.plain(value.item(), depth + 1)
        return self._text(value[:_MAX_CHARACTERS] if isinstance(value, bytes | bytearray) else value)

    def _within(self, items: Any) -> Iterator[Any]:
        for item in items:
            if self._left <= 0:
                yield _CUT
                return
            yield item

    def _text(self, value: object) -> str:
        text = str.__str__(str(value))  # A subclass of str would bring methods of its own.
        if len(text) > max(self._left, len(_CUT)):
            text = text[: max(self._left, 0)] + _CUT
        self._left -= len(text)
        return text.encode(errors="backslashreplace").decode()
