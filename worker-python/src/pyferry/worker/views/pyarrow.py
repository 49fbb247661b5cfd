"""The pyarrow view: the arrays as they lie in the body, with no copy."""

from collections.abc import Callable
from typing import Any

import pyarrow as pa

from pyferry.worker.arrow import results
from pyferry.worker.arrow.types import arrow_type
from pyferry.worker.errors import unusable
from pyferry.worker.plans import PlanFunction
from pyferry.worker.signatures import Hint
from pyferry.worker.types import Type
from pyferry.worker.values.exact import JAVA_NAMES
from pyferry.worker.values.place import Place


def arguments(planned: PlanFunction) -> Callable[[list[Any]], list[Any]]:
    check(planned)
    convert = _arguments(planned)
    shown = list(map(in_sparks_zone, planned.arguments))
    if shown == planned.arguments:
        return convert
    return lambda arrays: convert([array.view(arrow_type(kind)) for array, kind in zip(arrays, shown)])


def in_sparks_zone(kind: Type) -> Type:
    if kind.kind == "timestamp" and kind.detail:
        return kind._replace(detail=kind.spark_zone or kind.detail)
    return kind._replace(children=tuple(map(in_sparks_zone, kind.children)))


def _arguments(planned: PlanFunction) -> Callable[[list[Any]], list[Any]]:
    hints = planned.hints
    if planned.packs_arguments:
        names = [kind.name for kind in planned.arguments]
        return lambda arrays: [_as_hinted(pa.RecordBatch.from_arrays(arrays, names), hints[0])]
    return lambda arrays: [_as_hinted(array, hint) for array, hint in zip(arrays, hints)]


def check(planned: PlanFunction) -> None:
    """Refuses Java values that travel as strings, since the function would take those for its data."""
    kinds = list(planned.arguments)
    for kind in kinds:
        if kind.kind == "string" and kind.detail in ("decimal", "integer", "zoned", "json", "object"):
            raise unusable(
                f"{planned.view} has no type for {JAVA_NAMES[kind.detail]}. Take it as pandas or as values."
            )
        kinds += kind.children


def _as_hinted(value: Any, hint: Hint) -> Any:
    if hint.frame and isinstance(value, pa.StructArray):
        value = pa.RecordBatch.from_arrays(value.flatten(), [field.name for field in value.type])
    if hint.name == "Table" and isinstance(value, pa.RecordBatch):
        return pa.Table.from_batches([value])
    return pa.chunked_array([value]) if hint.name == "ChunkedArray" else value


def result(value: Any, place: Place, inputs: list[Any], rows: int | None) -> Any:
    results.check_rows(value, rows)
    if isinstance(value, (pa.RecordBatch, pa.Table)):
        return results.keeping_null_structs(lambda relaxed: results.conform(value, relaxed), place, inputs)
    return results.conform(value, place)
