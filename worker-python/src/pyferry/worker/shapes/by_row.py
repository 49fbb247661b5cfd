"""The two steps that call a function once for each row: with single values, or with whole lists."""

from collections.abc import Callable, Iterable
from typing import Any, Protocol

from pyferry.worker.answers import Clock, Outcome
from pyferry.worker.encodings import Encoding
from pyferry.worker.guard import Guard
from pyferry.worker.plans import Function, PlanFunction
from pyferry.worker.shapes.rows import RowStep, Run


class ByRow(Protocol):
    """Calls a function once for each row. Async functions and generators use only its converters."""

    function: Function
    encoding: Encoding

    @property
    def arguments(self) -> Callable[[list[Any], int], Iterable[Run]]: ...
    @property
    def snapshot(self) -> Callable[[Any], Any] | None:
        """Takes a snapshot of one result, unless results cannot change."""

    def values(self, snapshots: list[Any], /) -> Iterable[Outcome]: ...
    def outcomes(self, natives: list[Any], rows: int, clock: Clock) -> Iterable[Outcome]: ...


def row_step(planned: PlanFunction, encoding: Encoding, guard: Guard) -> ByRow:
    if not planned.whole:
        return RowStep(planned, encoding, guard)
    from pyferry.worker.shapes.whole import WholeStep

    return WholeStep(planned, encoding, guard)
