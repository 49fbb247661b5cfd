"""Python values for a whole batch or group: a list for each column, or a list of rows for a table."""

from collections.abc import Callable
from typing import Any

import pyarrow as pa

from pyferry.worker import hints
from pyferry.worker.arrow import objects, results
from pyferry.worker.plans import PlanFunction
from pyferry.worker.types import Type
from pyferry.worker.values.place import Place


def arguments(planned: PlanFunction) -> Callable[[list[Any]], list[Any]]:
    for hint in planned.hints:
        hints.require(hint.value, "column")
    items = [next(iter(hints.unwrap(hint.value)[1]), None) for hint in planned.hints]
    if planned.packs_arguments:
        table = Type.of({"kind": "struct"})._replace(children=tuple(planned.arguments))
        rows = objects.as_list(table, items[0])
        return lambda arrays: [
            rows(pa.StructArray.from_arrays(arrays, [kind.name for kind in planned.arguments]))
        ]
    parts = list(map(objects.as_list, planned.arguments, items))
    return lambda arrays: [part(array) for part, array in zip(parts, arrays)]


def result(value: Any, place: Place, inputs: list[Any], rows: int | None) -> Any:
    results.check_rows(value, rows)
    return results.conform(value, place)
