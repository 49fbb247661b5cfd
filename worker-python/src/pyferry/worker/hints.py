"""Reads type hints."""

import collections
import collections.abc
import enum
import sys
import types
import typing
from typing import Any, NamedTuple

from pyferry.worker import annotations, classes

_DDL = {
    "builtins.bool": "boolean",
    "builtins.int": "long",
    "builtins.float": "double",
    "builtins.str": "string",
    "builtins.bytes": "binary",
    "builtins.bytearray": "binary",
    "builtins.NoneType": "void",
    "decimal.Decimal": "decimal(38,18)",
    "uuid.UUID": "uuid",
    "pydantic.networks._BaseUrl": "string",
    "pydantic.networks.EmailStr": "string",
    "pydantic.types.AwareDatetime": "timestamp",
    "pydantic.types.NaiveDatetime": "timestamp_ntz",
    **{f"pydantic.types.{when}Date": "date" for when in ("Past", "Future")},
    **{f"pydantic.types.{when}Datetime": "timestamp" for when in ("Past", "Future")},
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
SETS = (set, frozenset, collections.abc.Set, collections.abc.MutableSet)
_LISTS = (list, collections.abc.Sequence, collections.abc.Iterable, collections.abc.Collection, *SETS)
_MAPS = (dict, collections.abc.Mapping, collections.abc.MutableMapping)
LIBRARIES = ("numpy", "pandas", "polars", "pyarrow")
_ANY = "json"


class UnresolvedHint(TypeError):
    pass


def require(hint: Any, given: str) -> None:
    """Refuses a hint that cannot be resolved, where the hint decides the form in which a value arrives."""
    for kind in options(hint):
        if isinstance(kind, annotations.Unresolved):
            raise UnresolvedHint(
                f"The hint {kind.__name__!r} decides what a {given} arrives as, but it cannot be resolved: "
                f"{kind.reason}. Import or define it at the top of the module, or remove the hint."
            )


def options(hint: Any) -> list[Any]:
    """The members of a union without None, or else the hint alone. Aliases are followed."""
    origin, arguments = typing.get_origin(hint), typing.get_args(hint)
    if origin in (typing.Union, types.UnionType):
        return [each for option in arguments if option is not type(None) for each in options(option)]
    if origin is typing.Annotated:
        return options(arguments[0])
    if type(hint).__name__ in ("NewType", "TypeAliasType"):
        try:
            return options(getattr(hint, "__supertype__", None) or hint.__value__)
        except NameError as error:  # A ``type`` statement is evaluated when it is first used.
            return options(
                annotations.resolve_alias(hint.__name__, vars(sys.modules[hint.__module__]), error)
            )
    if type(origin).__name__ == "TypeAliasType":  # As NDArray[np.float32] is in a recent numpy.
        return options(origin.__value__[arguments])
    return [hint]


def unwrap(hint: Any) -> tuple[Any, tuple[Any, ...]]:
    """The class of a hint and its arguments, without ``| None`` and aliases."""
    found = options(hint)
    if len(found) != 1:
        return None, ()
    origin, arguments = typing.get_origin(found[0]), typing.get_args(found[0])
    if origin is typing.Literal:
        kinds = {type(option) for option in arguments if option is not None}
        return (kinds.pop() if len(kinds) == 1 else None), ()
    return origin or found[0], arguments


def library(kind: Any) -> str | None:
    """The library of a class such as ``pd.Series``, whose objects are columns or tables."""
    name = str(getattr(kind, "__module__", "")).partition(".")[0]
    is_batch = getattr(kind, "__name__", "").endswith(
        ("ndarray", "Series", "Frame", "Array", "Table", "Batch")
    )
    return name if name in LIBRARIES and is_batch else None


def item(hint: Any) -> Any:
    """The hint of each item of a list, an iterator, a Series or an ``NDArray``, or None."""
    kind, arguments = unwrap(hint)
    if library(kind) == "numpy":
        return next(iter(typing.get_args(arguments[1])), None) if len(arguments) == 2 else None
    return arguments[0] if arguments and kind not in _MAPS and not is_fixed_tuple(kind, arguments) else None


def is_fixed_tuple(kind: Any, arguments: tuple[Any, ...]) -> bool:
    return kind is tuple and bool(arguments) and arguments[1:] != (...,)


def named(hint: Any) -> str:
    """A hint much as it was written, with the reason if a part of it cannot be resolved."""
    text = hint.__name__ if isinstance(hint, type) and not typing.get_args(hint) else str(hint)
    for part in (parts := [hint]):
        if isinstance(part, annotations.Unresolved):
            return f"{text} (which cannot be resolved: {part.reason})"
        parts += typing.get_args(part)
    return text


def unusable(hint: Any, enclosing: tuple[Any, ...] = ()) -> str | None:
    """The name of a class in the hint that no value from the host is, and that cannot be built from one."""
    if hint in enclosing:
        return None
    if len(found := options(hint)) > 1:
        problems = [unusable(option, (*enclosing, hint)) for option in found]
        return problems[0] if all(problems) else None
    kind, arguments = unwrap(hint)
    if classes.is_model(kind):  # pydantic has ways of its own to make a value of any class.
        return None
    if (fields := classes.fields(kind)) is not None:
        arguments = tuple(field.hint for field in fields.values() if field.required)
    elif isinstance(kind, type) and not _is_usable(kind):
        return named(kind)
    elif kind not in (tuple, *_LISTS, *_MAPS):
        return None
    return next(filter(None, (unusable(each, (*enclosing, hint)) for each in arguments)), None)


def _is_usable(kind: type) -> bool:
    """Whether a value from the host may fit the class.

    An abstract class or a protocol says too little to be refused, and a base class may have subclasses that
    fit.
    """
    return (
        kind in (object, Any, memoryview)
        or type(kind) is not type
        or issubclass(kind, dict | list | tuple | set | frozenset | collections.deque)
        or kind.__module__.partition(".")[0] in (*LIBRARIES, "pathlib")
        or _scalar(kind) is not None
        or any(classes.fields(each) is not None for each in classes.family(kind))
    )


def _scalar(kind: Any) -> str | None:
    bases = kind.__mro__ if isinstance(kind, type) else ()
    return next(filter(None, (_DDL.get(f"{base.__module__}.{base.__name__}") for base in bases)), None)


class Naming(NamedTuple):
    """One way to turn a hint into DDL."""

    argument: bool
    """Whether the function receives the value, so that only the fields which a class requires count."""
    outline: bool = False
    """Whether the DDL is only compared with a Java type. Then ``json`` stands for whatever has many forms."""

    def ddl(self, hint: Any) -> str | None:
        """The type that a hint names, or None if it names none, as ``Any`` does."""
        if library(unwrap(hint)[0]) and (self.argument or self.outline):
            return None
        found = self._ddl(hint, ())
        says_nothing = self.outline or hint in (Any, object)
        return None if found == _ANY and says_nothing else found

    def _ddl(self, hint: Any, enclosing: tuple[Any, ...]) -> str | None:
        found = self._exact(hint, enclosing)
        if self.outline:
            return found or _ANY
        # An engine casts a column to the type of its parameter, and it has no cast to a free-form value.
        return None if self.argument and found == _ANY else found

    def _exact(self, hint: Any, enclosing: tuple[Any, ...]) -> str | None:
        kind, arguments = unwrap(hint)
        if kind in (Any, object) or (kind in enclosing and not arguments) or hint in enclosing:
            return _ANY
        inner = (*enclosing, hint)
        if len(found := options(hint)) > 1:
            names = {None if library(unwrap(each)[0]) else self._ddl(each, inner) for each in found}
            if names == {"long", "double"} and not (self.outline or self.argument):
                return "double"
            return None if None in names else _ANY
        if root := classes.root_hint(kind):
            return self._ddl(root, inner)
        if (fields := classes.fields(kind)) is not None:
            wanted = {name: f.hint for name, f in fields.items() if f.required or not self.argument}
            return self._struct(wanted, (*enclosing, kind))
        if is_fixed_tuple(kind, arguments):
            parts = {f"_{place}": each for place, each in enumerate(arguments, 1)}
            return None if self.argument and not self.outline else self._struct(parts, inner)
        if library(kind):
            # The hint does not tell how many axes an array has, so one is assumed where a type is needed.
            each = None if self.outline or self.argument else _scalar(item(hint))
            return (each and library(kind) == "numpy" and f"array<{each}>") or None
        if kind in (tuple, *_LISTS):
            each = self._ddl(arguments[0] if arguments else Any, inner)
            # A bare tuple may as well stand for a record.
            return (
                _ANY
                if kind is tuple and not arguments
                else each and f"{'set' if kind in SETS else 'array'}<{each}>"
            )
        if kind in _MAPS:
            key, value = (
                (self._ddl(each, inner) for each in arguments) if len(arguments) == 2 else (_ANY, _ANY)
            )
            return _ANY if key == _ANY and not self.outline else key and value and f"map<{key}, {value}>"
        if isinstance(kind, enum.EnumMeta):
            return _ANY if self.outline else "long" if issubclass(kind, int | enum.Flag) else "string"
        return _scalar(kind)

    def _struct(self, fields: dict[str, Any], enclosing: tuple[Any, ...]) -> str | None:
        parts = [self._ddl(hint, enclosing) for hint in fields.values()]
        members = (f"`{name.replace('`', '``')}`: {part}" for name, part in zip(fields, parts))
        return None if None in parts else f"struct<{', '.join(members)}>"


def ddl(hint: Any) -> str | None:
    """The type of a result with this hint."""
    return Naming(argument=False).ddl(hint)
