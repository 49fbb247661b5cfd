"""Gives a plain value the form that a hint asks for, one value at a time.

``to_python`` does the same for a whole column, where the type says what each value is. It comes here for
the rest: free-form values, unions, and the containers that are made from a list.
"""

import enum
import typing
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import Any

from pyferry.row import Row
from pyferry.worker import classes, hints
from pyferry.worker.errors import Cancelled, Failed, described, mismatch, show, unusable
from pyferry.worker.values import tables


def convert(value: Any, hint: Any) -> Any:
    if value is None or hint is None or hint is Any:
        return value
    options = _options(hint)
    if len(options) == 1 and (root := _root_hint(options[0][0])):
        return instances(options[0][0], [(convert(value, root),)], positional=True)[0]
    if isinstance(value, dict):
        kind, arguments = _for_dict(value, options)
        if classes.fields(kind) is not None:
            return instances(kind, [_keywords(value, kind)])[0]
        if hints.library(kind):
            return tables.of_dict(kind, value)
        if hints.is_fixed_tuple(kind, arguments) or (kind is tuple and isinstance(value, Row)):
            value = list(dict.values(value))
        elif len(arguments) == 2:
            key, item = arguments
            return as_dict([(convert(k, key), convert(v, item)) for k, v in dict.items(value)])
        else:
            return value
    if isinstance(value, list):
        kind, arguments = next((each for each in options if _takes_list(each[0])), (None, ()))
        if hints.library(kind):
            return tables.of_list(kind, arguments, value)
        if hints.is_fixed_tuple(kind, arguments):
            if len(value) != len(arguments):
                raise mismatch(f"was given {show(value)}", f"its hint is a tuple of {len(arguments)}.")
            return tuple(map(convert, value, arguments))
        items = [convert(each, arguments[0]) for each in value] if arguments else value
        return collection(kind, items)
    if any(kind is type(value) for kind, _ in options):
        return value
    make = next(filter(None, (scalar(kind) for kind, _ in options)), None)
    if make is None and type(value).__name__ == "UUID" and (str, ()) in options:
        return str(value)
    return make(value) if make else value


_root_hint = lru_cache(1024)(classes.root_hint)


@lru_cache(1024)
def _options(hint: Any) -> list[tuple[Any, tuple[Any, ...]]]:
    try:
        hints.require(hint, "free-form value")
    except hints.UnresolvedHint as error:
        raise unusable(str(error)) from None
    return [hints.unwrap(option) for option in hints.options(hint)]


def _takes_list(kind: Any) -> bool:
    return isinstance(kind, type) and (
        bool(hints.library(kind))
        or kind in (tuple, *hints.SETS)
        or (
            kind is not object
            and kind.__module__ in ("builtins", "collections.abc")
            and issubclass(list, kind)
        )
    )


@lru_cache(1024)
def scalar(kind: Any) -> Callable[[Any], Any] | None:
    """Makes an enum's member, a UUID or a path from a single value. It is None for any other class."""
    if isinstance(kind, enum.EnumMeta):
        members: Any = kind
        return _refusing(kind, lambda v: members[v] if v in members.__members__ else members(v))
    if getattr(kind, "__module__", "").partition(".")[0] in ("uuid", "pathlib"):
        return _refusing(kind, lambda value: kind(str(value) if kind.__name__ == "UUID" else value))
    return None


def _refusing(kind: Any, make: Callable[[Any], Any]) -> Callable[[Any], Any]:
    def checked(value: Any) -> Any:
        try:
            return make(value)
        except (Exception, Cancelled) as error:
            raise _refusal(kind, value, error) from None

    return checked


def _refusal(kind: Any, value: Any, error: BaseException) -> BaseException:
    if isinstance(error, Cancelled | Failed):
        return error
    return mismatch(f"was given {show(value)}", f"{kind.__name__} refuses that. {described(error)}")


def collection(kind: Any, items: list[Any]) -> Any:
    """The items as a tuple or a set, if that is the hint."""
    if kind not in hints.SETS:
        return tuple(items) if kind is tuple else items
    try:
        members = frozenset(items) if kind is frozenset else set(items)
    except TypeError:
        raise mismatch(f"was given {show(items)}", "a set cannot have such items.") from None
    if len(members) != len(items):
        raise mismatch(f"was given {show(items)}", "a set cannot hold an item twice.")
    return members


def as_dict(pairs: list[Any]) -> dict[Any, Any]:
    try:
        entries = dict(pairs)
    except TypeError:
        raise mismatch(f"was given the map {show(pairs)}", "a dict cannot have such keys.") from None
    if len(entries) != len(pairs):
        raise mismatch(f"was given the map {show(pairs)}", "a dict cannot hold a key twice.")
    return entries


def instances(wanted: Any, rows: Iterable[Any], positional: bool = False) -> list[Any]:
    """The rows are dicts, or tuples in the order of the class's parameters."""
    values = None
    try:
        if positional:
            return [wanted(*(values := each)) for each in rows]
        return [wanted(**(values := each)) for each in rows]
    except BaseException as error:
        raise _refusal(wanted, values, error) from None


def _keywords(value: dict[Any, Any], kind: Any) -> dict[str, Any]:
    """A class takes the fields that it names from a record. It is given every key of a map, to judge."""
    fields = classes.fields(kind) or {}
    keywords = {name: convert(value[name], f.hint) for name, f in fields.items() if f.init and name in value}
    if isinstance(value, Row) and not classes.keeps_extras(kind):
        return keywords
    taken = {dict(getattr(value, "_spellings", ())).get(name, name) for name in fields}
    taken.add(getattr(type(value), "_tag", None))
    return keywords | {name: item for name, item in dict.items(value) if name not in taken}


def namesake(hint: Any, name: str) -> Any:
    """The class of this name among those that a hint allows, or None."""
    return next((kind for kind in _records(hint) if kind.__name__ == name), None)


@lru_cache(1024)
def _records(*hinted: Any) -> list[Any]:
    kinds = [kind for hint in hinted for kind, _ in _options(hint) if isinstance(kind, type)]
    own = [kind for kind in kinds if kind.__module__ not in ("builtins", "collections.abc", "typing")]
    return [each for kind in own for each in classes.family(kind) if classes.fields(each) is not None]


def _for_dict(value: dict[Any, Any], options: list[Any]) -> tuple[Any, tuple[Any, ...]]:
    """Chooses what a record or a map becomes: a class of its own name, or else the one that it fits."""
    records = _records(*(kind for kind, _ in options))
    name, tag = getattr(type(value), "_class", None), getattr(type(value), "_tag", None)
    for kind in records:
        if kind.__name__ == name:
            return kind, ()
    hinted = [kind for kind, _ in options if kind in records]
    if len(options) == len(hinted) == 1 and not tag:
        return hinted[0], ()
    # A variant must not pass for another class that merely has the same fields.
    fitting = [kind for kind in records if _fits(value, kind) and (not tag or tag in _fields(kind))]
    if len(fitting) > 1:
        fitting = [kind for kind in fitting if _has_literal(kind)] or _covering(value, fitting)
    if len(fitting) == 1:
        return fitting[0], ()
    for kind, arguments in options:
        if kind not in records and isinstance(kind, type) and _takes_dict(kind):
            return kind, arguments
    if not records:
        return None, ()
    names = ", ".join(kind.__name__ for kind in fitting or records)
    raise mismatch(
        f"was given {f'the {name} ' if name else ''}{show(dict(value))}",
        f"that fits {'each' if fitting else 'none'} of {names}. Give a class the name of the Java class, "
        f"or a field {tag or 'type'!r} that is hinted with a Literal.",
    )


def _takes_dict(kind: type) -> bool:
    is_mapping = kind.__module__ in ("builtins", "collections.abc") and issubclass(dict, kind)
    return is_mapping or kind in (tuple, Row, Any) or bool(hints.library(kind))


def _fields(kind: Any) -> dict[str, classes.Field]:
    return classes.fields(kind) or {}


def _literal(field: classes.Field) -> tuple[Any, ...]:
    return typing.get_args(field.hint) if typing.get_origin(field.hint) is typing.Literal else ()


def _has_literal(kind: Any) -> bool:
    return any(map(_literal, _fields(kind).values()))


def _fits(value: dict[Any, Any], kind: Any) -> bool:
    return all(
        (not _literal(field) or value[name] in _literal(field)) if name in value else not field.required
        for name, field in _fields(kind).items()
    )


def _covering(value: dict[Any, Any], kinds: list[Any]) -> list[Any]:
    """Those of the classes that take the most of a value's fields."""
    taken = [sum(name in value for name in _fields(kind)) for kind in kinds]
    return [kind for kind, count in zip(kinds, taken) if count == max(taken)]
