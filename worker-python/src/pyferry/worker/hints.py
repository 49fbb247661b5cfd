"""Reads type hints."""

import collections.abc
import enum
import sys
import types
import typing
from typing import Any

from pyferry.worker import annotations

_DDL = {
    "builtins.bool": "boolean",
    "builtins.int": "long",
    "builtins.float": "double",
    "builtins.str": "string",
    "builtins.bytes": "binary",
    "builtins.bytearray": "binary",
    "builtins.NoneType": "void",
    "decimal.Decimal": "decimal(38,18)",
    "datetime.date": "date",
    "datetime.time": "time",
    "datetime.datetime": "timestamp",
    "datetime.timedelta": "duration",
    "numpy.bool": "boolean",
    "numpy.bool_": "boolean",
    "numpy.float32": "float",
    "numpy.float64": "double",
    **{f"numpy.{sign}int{bits}": f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)},
}
_LISTS = (list, collections.abc.Sequence, collections.abc.Iterable, collections.abc.Collection)
_MAPS = (dict, collections.abc.Mapping)


class UnresolvedHint(TypeError):
    pass


def require(hint: Any, given: str) -> None:
    """For a place where the hint decides what a value arrives as."""
    if isinstance(kind := unwrap(hint)[0], annotations.Unresolved):
        raise UnresolvedHint(
            f"The hint {kind.__name__!r} decides what a {given} arrives as, but it cannot be resolved: "
            f"{kind.reason}. Import or define it at the top of the module, or remove the hint."
        )


def unwrap(hint: Any) -> tuple[Any, tuple[Any, ...]]:
    """The class of a hint and its arguments, without ``| None`` and aliases."""
    origin, arguments = typing.get_origin(hint), typing.get_args(hint)
    if origin in (typing.Union, types.UnionType):
        options = [option for option in arguments if option is not type(None)]
        return unwrap(options[0]) if len(options) == 1 else (None, ())
    if origin is typing.Literal:
        kinds = {type(option) for option in arguments if option is not None}
        return (kinds.pop() if len(kinds) == 1 else None), ()
    if type(hint).__name__ in ("NewType", "TypeAliasType"):
        try:
            return unwrap(getattr(hint, "__supertype__", None) or hint.__value__)
        except NameError as error:  # A ``type`` statement is evaluated when it is first used.
            module = vars(sys.modules[hint.__module__])
            return unwrap(annotations.resolve_alias(hint.__name__, module, error))
    return origin or hint, arguments


def class_fields(kind: Any) -> dict[str, tuple[Any, bool]] | None:
    """The hint of each field of a dataclass, named tuple or TypedDict, and whether it is required."""
    if not isinstance(kind, type):
        return None
    if hasattr(kind, "__dataclass_fields__"):
        from dataclasses import MISSING, fields

        found = {
            field.name: (field.type, field.init and field.default is field.default_factory is MISSING)
            for field in fields(kind)
        }
    elif hasattr(kind, "_field_defaults") and issubclass(kind, tuple):
        named: Any = kind
        given = annotations.of_class(next(base for base in kind.__mro__ if "_fields" in vars(base)))
        found = {name: (given.get(name), name not in named._field_defaults) for name in named._fields}
    elif hasattr(kind, "__required_keys__"):
        found = {
            name: (hint, name in kind.__required_keys__) for name, hint in annotations.of_class(kind).items()
        }
    else:
        return None
    return {name: (hint and _field(kind, name, hint), required) for name, (hint, required) in found.items()}


def _field(kind: type, name: str, hint: Any) -> Any:
    """An inherited field's hint has the names of the module that declared it."""
    owner = next((base for base in kind.__mro__ if name in annotations.of_class(base)), kind)
    module = getattr(sys.modules.get(owner.__module__), "__dict__", {})
    return annotations.resolve(hint, module, {owner.__name__: owner} | annotations.classes_in(owner))


def ddl(hint: Any, required_only: bool = False, enclosing: tuple[Any, ...] = ()) -> str | None:
    """The type that a hint names, or None if it does not name one in full."""
    kind, arguments = unwrap(hint)
    if (kind in enclosing and not arguments) or hint in enclosing:
        return None
    fields = class_fields(kind)
    if fields is not None:
        names = [name for name, (_, required) in fields.items() if required or not required_only]
        parts = [ddl(fields[name][0], required_only, (*enclosing, kind)) for name in names]
        members = (f"`{name.replace('`', '``')}`: {part}" for name, part in zip(names, parts))
        return None if None in parts else f"struct<{', '.join(members)}>"
    parts = [ddl(argument, required_only, (*enclosing, hint)) for argument in arguments]
    if (kind in _LISTS and len(parts) == 1) or (kind is tuple and arguments[1:] == (...,)):
        return parts[0] and f"array<{parts[0]}>"
    if kind in _MAPS and len(parts) == 2:
        return parts[0] and parts[1] and f"map<{parts[0]}, {parts[1]}>"
    # An enum stands for its names or its values, whichever the other side has.
    bases = kind.__mro__ if isinstance(kind, type) and not isinstance(kind, enum.EnumMeta) else ()
    return next(filter(None, (_DDL.get(f"{base.__module__}.{base.__name__}") for base in bases)), None)
