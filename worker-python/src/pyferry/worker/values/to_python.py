"""Converts columns to the objects that a function receives."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from itertools import accumulate, islice, repeat, starmap
from operator import setitem
from typing import Any

from pyferry.row import row_class
from pyferry.worker import annotations, classes, hints, spark
from pyferry.worker.errors import mismatch
from pyferry.worker.types import CODES, Type
from pyferry.worker.values import hinted, tables
from pyferry.worker.values.columns import Column, each_present, spread

ToPython = Callable[[Column], list[Any]]


def unchanged(column: Column) -> list[Any]:
    return column


def to_python_for(kind: Type, hint: Any = None) -> ToPython:
    """The hint picks among the forms that a value can take, such as a dataclass for a struct."""
    if kind.children or kind.kind == "string":
        hints.require(hint, kind.kind)
    if kind.is_encoded:
        return _encoded(kind, hint)
    if kind.kind == "struct" and kind.detail:
        hint = hinted.namesake(hint, kind.detail) or hint
    wanted, arguments = hints.unwrap(hint)
    if not kind.is_free_form and _needs_each_value(kind, hint):
        plain, shaped = to_python_for(kind), each_present(partial(hinted.convert, hint=hint))
        return lambda column: shaped(plain(column))
    if kind.kind == "struct":
        return _structs(kind, wanted)
    if kind.kind == "map":
        return _maps(kind, arguments if len(arguments) == 2 else (None, None))
    if kind.children:
        return _lists(kind, wanted, arguments)
    convert = _leaf(kind, hint)
    if convert is None:
        return unchanged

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


def _needs_each_value(kind: Type, hint: Any) -> bool:
    """Whether the hint asks for another form than the type has, or leaves a choice that the value decides."""
    wanted, arguments = hints.unwrap(hint)
    if classes.root_hint(wanted):
        return True
    if len(hints.options(hint)) > 1:
        return bool(kind.children) or any(hinted.scalar(hints.unwrap(o)[0]) for o in hints.options(hint))
    if kind.kind == "struct":
        return wanted is tuple or bool(hints.library(wanted))
    if kind.kind == "map":
        return classes.fields(wanted) is not None or bool(hints.library(wanted))
    return bool(kind.children) and hints.is_fixed_tuple(wanted, arguments)


def _leaf(kind: Type, hint: Any) -> ToPython | None:
    wanted = hints.unwrap(hint)[0]
    if kind.is_free_form:
        from pyferry.worker.values import free_form

        return free_form.reader(hint)
    is_text = kind.kind == "string" and kind.detail in ("", "enum")
    if is_text or kind.kind in CODES or kind.kind in ("null", "boolean", "binary"):
        make = hinted.scalar(wanted) if isinstance(wanted, type) else None
        return make and each_present(make)
    if kind.detail == "uuid" and wanted is str:
        return None
    from pyferry.worker.values import exact

    return exact.reader(kind)


def _lists(kind: Type, wanted: Any, arguments: tuple[Any, ...]) -> ToPython:
    is_table = hints.library(wanted)
    items = to_python_for(kind.children[0], arguments[0] if arguments and not is_table else None)
    if is_table:
        make = each_present(partial(tables.of_list, wanted, arguments, kind=kind.children[0]))
    elif wanted in (tuple, *hints.SETS):
        make = each_present(partial(hinted.collection, wanted))
    else:
        return lambda column: _split(column[0], items(column[1]))
    return lambda column: make(_split(column[0], items(column[1])))


def _split(sizes: list[Any], items: list[Any]) -> list[Any]:
    if None in sizes:
        return spread(_split([size for size in sizes if size is not None], items), sizes)
    return [items[end - size : end] for size, end in zip(sizes, accumulate(sizes))]


def _maps(kind: Type, wanted: tuple[Any, ...]) -> ToPython:
    keys, values = (to_python_for(part, hint) for part, hint in zip(kind.children[0].children, wanted))

    def to_python(column: Column) -> list[Any]:
        sizes, (_, key_column, value_column) = column
        pairs = keys(key_column), values(value_column)
        present = [size for size in sizes if size is not None]
        with suppress(TypeError):
            maps = list(map(dict, map(islice, repeat(zip(*pairs)), present)))
            if list(map(len, maps)) == present:
                return maps if len(present) == len(sizes) else spread(maps, sizes)
        return each_present(hinted.as_dict)(_split(sizes, list(zip(*pairs))))

    return to_python


def _dicts(kind: type, names: list[str], parts: list[list[Any]], count: int) -> list[Any]:
    """Builds a dict for each row. Unless the rows are few, filling them by column takes half as long."""
    if parts and count < 8:
        return [kind(zip(names, row)) for row in zip(*parts)]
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


def _encoded(kind: Type, hint: Any) -> ToPython:
    from pyferry.worker.values import encoded

    structs, read = _structs(kind._replace(spark=None), None), encoded.reader(kind, hint)
    return lambda column: each_present(read)(structs(column))


def _structs(kind: Type, wanted: Any) -> ToPython:
    fields = classes.fields(wanted)
    # A class takes the fields that it names, under its own spelling. A Row takes them all.
    taken = []
    for position, child in enumerate(kind.children, 1):
        name = next((each for each in child.spellings if each in (fields or ())), None)
        if fields and name and fields[name].init:
            taken.append((position, name, to_python_for(child, fields[name].hint)))
        elif fields is None or (name is None and classes.keeps_extras(wanted)):
            taken.append((position, child.name, to_python_for(child)))
    if fields:
        order = {name: place for place, name in enumerate(fields)}
        taken.sort(key=lambda each: order.get(each[1], len(order)))
    names = [name for _, name, _ in taken]
    positional = fields is not None and _takes_by_position(wanted, names)
    row = row_class(tuple((spelling, child.name) for child in kind.children for spelling in child.spellings))

    def build(parts: list[list[Any]], count: int) -> list[Any]:
        if kind.spark_zone:
            return spark.rows(tuple(names), zip(*parts) if parts else repeat((), count))
        if fields is None:
            return _dicts(row, names, parts, count)
        return hinted.instances(
            wanted, zip(*parts) if positional else _dicts(dict, names, parts, count), positional
        )

    def to_python(column: Column) -> list[Any]:
        sizes = column[0]
        count = sizes if isinstance(sizes, int) else sizes.count(1)
        present = build([each(column[position]) for position, _, each in taken], count)
        return present if isinstance(sizes, int) else spread(present, sizes)

    return to_python
