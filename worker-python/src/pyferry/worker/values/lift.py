"""Columns to the objects that a function receives."""

import enum
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from itertools import accumulate, islice, repeat, starmap
from operator import setitem
from typing import Any

from pyferry.row import row_class
from pyferry.worker import annotations, hints, spark
from pyferry.worker.errors import Cancelled, described, mismatch, show
from pyferry.worker.types import CODES, Type
from pyferry.worker.values.columns import Column, each_present, spread

Lift = Callable[[Column], list[Any]]


def lifter(kind: Type, hint: Any = None) -> Lift:
    """The hint picks among the forms that a value can take, such as a dataclass for a struct."""
    wanted, arguments = hints.unwrap(hint)
    if kind.children or kind.kind == "string":
        hints.require(hint, kind.kind)
    if kind.kind == "struct":
        return _structs(kind, wanted)
    if kind.kind == "map":
        maps = _maps(kind, arguments if len(arguments) == 2 else (None, None))
        if hints.class_fields(wanted) is None:
            return maps
        return lambda column: spread(
            _instances(wanted, [m for m in maps(column) if m is not None]), column[0]
        )
    if kind.children:
        if getattr(wanted, "__name__", "") == "ndarray" and (code := _innermost_code(kind)):
            lists, arrays = lifter(kind), each_present(partial(_ndarray, code))
            return lambda column: arrays(lists(column))
        items = lifter(kind.children[0], arguments[0] if arguments else None)
        return lambda column: _split(column[0], items(column[1]))
    convert = _leaf(kind, wanted)
    if convert is None:
        return lambda column: column

    def leaves(column: Column) -> list[Any]:
        try:
            return convert(column)
        except (ArithmeticError, ValueError, LookupError) as error:
            if len(column) > 1:  # One of the halves raises, with the value to blame.
                return leaves(column[: len(column) // 2]) + leaves(column[len(column) // 2 :])
            raise mismatch(
                f"was given {column[0]!r} as a {kind.ddl}", f"Python cannot hold that: {error}."
            ) from None

    return leaves


def _leaf(kind: Type, wanted: Any) -> Lift | None:
    if kind.kind == "string" and isinstance(wanted, enum.EnumMeta):
        members: Any = wanted
        return each_present(lambda text: members[text] if text in members.__members__ else members(text))
    if kind.kind in CODES or kind.kind in ("null", "boolean", "binary"):
        return None
    if kind.kind == "string" and (kind.detail in ("", "enum") or (kind.detail == "uuid" and wanted is str)):
        return None
    from pyferry.worker.values import exact

    return exact.reader(kind)


def _innermost_code(kind: Type) -> str | None:
    """numpy's code for the numbers or booleans in a list, or in lists of lists."""
    if kind.kind in ("list", "fixed_list"):
        return _innermost_code(kind.children[0])
    return "?" if kind.kind == "boolean" else CODES.get(kind.kind)


def _ndarray(code: str, items: list[Any]) -> Any:
    import numpy as np

    # numpy would take a null for NaN or for False.
    if not _has_null(items):
        with suppress(ValueError):
            return np.array(items, code)
    raise mismatch(
        f"was given {show(items)}",
        "its hint is an ndarray, which has no nulls and no rows of different lengths. Hint a list.",
    )


def _has_null(items: list[Any]) -> bool:
    return None in items or (bool(items) and isinstance(items[0], list) and any(map(_has_null, items)))


def _split(sizes: list[Any], items: list[Any]) -> list[Any]:
    if None in sizes:
        return spread(_split([size for size in sizes if size is not None], items), sizes)
    return [items[end - size : end] for size, end in zip(sizes, accumulate(sizes))]


def _maps(kind: Type, wanted: tuple[Any, ...]) -> Lift:
    keys, values = (lifter(part, hint) for part, hint in zip(kind.children[0].children, wanted))

    def as_dict(pairs: list[tuple[Any, Any]]) -> dict[Any, Any]:
        try:
            entries = dict(pairs)
        except TypeError:
            raise mismatch(f"was given the map {show(pairs)}", "a dict cannot have such keys.") from None
        if len(entries) != len(pairs):
            raise mismatch(f"was given the map {show(pairs)}", "a dict cannot hold a key twice.")
        return entries

    def lift(column: Column) -> list[Any]:
        sizes, (_, key_column, value_column) = column
        pairs = keys(key_column), values(value_column)
        present = [size for size in sizes if size is not None]
        with suppress(TypeError):
            maps = list(map(dict, map(islice, repeat(zip(*pairs)), present)))
            if list(map(len, maps)) == present:
                return maps if len(present) == len(sizes) else spread(maps, sizes)
        return each_present(as_dict)(_split(sizes, list(zip(*pairs))))

    return lift


def _instances(wanted: Any, rows: Iterable[Any], positional: bool = False) -> list[Any]:
    """The rows are dicts, or tuples in the order of the class's parameters."""
    values = None
    try:
        if positional:
            return [wanted(*(values := each)) for each in rows]
        return [wanted(**(values := each)) for each in rows]
    except Cancelled:
        raise
    except BaseException as error:
        why = f"{wanted.__name__} refuses that. {described(error)}"
        raise mismatch(f"was given {show(values)}", why) from None


def _dicts(kind: type, names: list[str], parts: list[list[Any]], count: int) -> list[Any]:
    """Filling them a column at a time takes half as long as a row at a time."""
    rows = list(starmap(kind, repeat((), count)))
    for name, part in zip(names, parts):
        any(map(setitem, rows, repeat(name), part))
    return rows


def _takes_by_position(wanted: Any, names: list[str]) -> bool:
    try:
        parameters = list(annotations.signature(wanted).parameters.values())[: len(names)]
    except ValueError:  # A TypedDict.
        return False
    return bool(names) and [p.name for p in parameters if p.kind == p.POSITIONAL_OR_KEYWORD] == names


def _structs(kind: Type, wanted: Any) -> Lift:
    fields = hints.class_fields(wanted)
    if fields and hasattr(wanted, "__dataclass_fields__"):
        fields = {name: field for name, field in fields.items() if wanted.__dataclass_fields__[name].init}
    # A class takes the fields that it names, under its own spelling. A Row takes them all.
    taken = [
        (position, name, lifter(child, fields[name][0] if fields else None))
        for position, child in enumerate(kind.children, 1)
        for name in ([child.name] if fields is None else [s for s in child.spellings if s in fields][:1])
    ]
    if fields:
        order = {name: place for place, name in enumerate(fields)}
        taken.sort(key=lambda each: order[each[1]])
    names = [name for _, name, _ in taken]
    positional = fields is not None and _takes_by_position(wanted, names)
    row = row_class(tuple((spelling, child.name) for child in kind.children for spelling in child.spellings))

    def build(parts: list[list[Any]], count: int) -> list[Any]:
        if kind.spark_zone:
            return spark.rows(tuple(names), zip(*parts) if parts else repeat((), count))
        if fields is None:
            return _dicts(row, names, parts, count)
        return _instances(
            wanted, zip(*parts) if positional else _dicts(dict, names, parts, count), positional
        )

    def lift(column: Column) -> list[Any]:
        sizes = column[0]
        count = sizes if isinstance(sizes, int) else sizes.count(1)
        present = build([each(column[position]) for position, _, each in taken], count)
        return present if isinstance(sizes, int) else spread(present, sizes)

    return lift
