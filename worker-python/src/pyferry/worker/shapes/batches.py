"""Calls a vectorised function.

Only a pure one may be given its batch in parts: to keep apart rows that would change each other's dtype or
shape, and to find a bad row.
"""

from collections.abc import Iterable
from functools import reduce
from typing import Any

import pyarrow as pa

from pyferry.worker.answers import Clock, Outcome, runs
from pyferry.worker.arrow import lists
from pyferry.worker.arrow.types import arrow_type
from pyferry.worker.errors import Failed
from pyferry.worker.guard import Guard
from pyferry.worker.plans import PlanFunction
from pyferry.worker.views import View, copied
from pyferry.worker.views.partitions import partition


class BatchStep:
    def __init__(self, planned: PlanFunction, guard: Guard) -> None:
        self._planned = planned
        self._function = planned.function
        self._guard = guard
        self._view = View(planned)

    def outcomes(self, natives: list[Any], rows: int, clock: Clock) -> Iterable[Outcome]:
        call = self._call_without_nulls if self._planned.skip_nulls else self._call

        def attempt(start: int, end: int) -> Any:
            if end - start == rows:
                return call(natives, rows, clock)
            return copied(call([array[start:end] for array in natives], end - start, clock))

        if self._planned.pure:
            return runs(attempt, 0, rows)
        try:
            return [(rows, attempt(0, rows))]
        except Failed as failure:
            return [(rows, failure.with_traceback(None))]

    def _call(self, arrays: list[Any], rows: int, clock: Clock) -> Any:
        parts = partition(self._planned, arrays, rows)
        if parts is None:
            return self._call_once(arrays, rows, clock)
        array = parts.restore([copied(self._call_once(*part, clock)) for part in parts])
        clock.encode += clock.lap()
        return array

    def _call_once(self, arrays: list[Any], rows: int, clock: Clock) -> Any:
        arguments = self._view.arguments(arrays)
        clock.decode += clock.lap()
        result = self._guard.run(self._function, *arguments)
        clock.function += clock.lap()
        array = self._view.result(result, arrays, rows)
        clock.encode += clock.lap()
        return array

    def _call_without_nulls(self, arrays: list[Any], rows: int, clock: Clock) -> Any:
        import numpy as np

        if not any(array.null_count for array in arrays):
            return self._call(arrays, rows, clock)
        keep = reduce(np.logical_and, (np.asarray(array.is_valid()) for array in arrays))
        if not keep.any():
            return pa.nulls(rows, arrow_type(self._planned.result))
        try:
            kept = self._call(
                [lists.selectable(array).filter(keep) for array in arrays], int(keep.sum()), clock
            )
        except Failed as failure:
            if "row" in failure.error:
                failure.error["row"] = int(np.flatnonzero(keep)[failure.error["row"]])
            raise
        return lists.selectable(kept).take(pa.array(np.cumsum(keep) - 1, mask=~keep))
