"""Python values for a whole batch or group: a list for each column, or a list of rows for a table."""

from collections.abc import Callable
from typing import Any

import pyarrow as pa

from pyferry.worker import hints
from pyferry.worker.arrow import objects, results
from pyferry.worker.plans import Use
from pyferry.worker.types import Type
from pyferry.worker.values.place import Place


def arguments(use: Use) -> Callable[[list[Any]], list[Any]]:
    for hint in use.hints:
        hints.require(hint.value, "column")
    items = [next(iter(hints.unwrap(hint.value)[1]), None) for hint in use.hints]
    if use.packs_arguments:
        table = Type.of({"kind": "struct"})._replace(children=tuple(use.arguments))
        rows = objects.as_list(table, items[0])
        return lambda arrays: [
            rows(pa.StructArray.from_arrays(arrays, [kind.name for kind in use.arguments]))
        ]
    parts = list(map(objects.as_list, use.arguments, items))
    return lambda arrays: [part(array) for part, array in zip(parts, arrays)]


def result(value: Any, place: Place, inputs: list[Any], rows: int | None) -> Any:
    results.check_rows(value, rows)
    return results.conform(value, place)
