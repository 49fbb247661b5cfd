"""The polars view. It shares Arrow's memory wherever polars can."""

from collections.abc import Callable
from typing import Any

import polars as pl
import pyarrow as pa

from pyferry.worker.arrow.types import arrow_type
from pyferry.worker.errors import unusable
from pyferry.worker.plans import PlanFunction
from pyferry.worker.types import Type
from pyferry.worker.values.place import Place
from pyferry.worker.views import pyarrow


def arguments(planned: PlanFunction) -> Callable[[list[Any]], list[Any]]:
    pyarrow.check(planned)
    names = [kind.name for kind in planned.arguments]
    for kind in planned.arguments:
        if "decimal256" in str(arrow_type(kind)):
            raise unusable(f"polars has no type for the column {kind.name!r}, a {kind.ddl}.")
    held = [arrow_type(_in_millis(kind)) for kind in planned.arguments]

    def convert(given: list[Any]) -> list[Any]:
        arrays = [array if array.type == kind else array.cast(kind) for array, kind in zip(given, held)]
        if planned.packs_arguments:
            return [pl.DataFrame(pa.RecordBatch.from_arrays(arrays, names))]
        series = [pl.Series(name, array) for name, array in zip(names, arrays)]
        return [
            s.struct.unnest() if hint.frame and s.dtype == pl.Struct else s
            for s, hint in zip(series, planned.hints)
        ]

    return convert


def _in_millis(kind: Type) -> Type:
    """Turns seconds into milliseconds. polars has no seconds, and its own cast overflows without an error."""
    if kind.kind in ("timestamp", "duration"):
        return kind._replace(scale=max(kind.scale, 3))
    return kind._replace(children=tuple(map(_in_millis, kind.children)))


def result(value: Any, place: Place, inputs: list[Any], rows: int | None) -> Any:
    if isinstance(value, pl.LazyFrame):
        value = value.collect()
    if isinstance(value, pl.Series | pl.DataFrame):
        value = value.to_arrow()
    return pyarrow.result(value, place, inputs, rows)
