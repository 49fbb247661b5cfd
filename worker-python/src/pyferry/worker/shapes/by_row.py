"""The two steps that call a function once for each row: with single values, or with whole lists."""

from collections.abc import Callable, Iterable
from typing import Any, Protocol

from pyferry.worker.answers import Clock, Outcome
from pyferry.worker.encodings import Encoding
from pyferry.worker.guard import Guard
from pyferry.worker.plans import Function, Use
from pyferry.worker.shapes.rows import RowStep, Run


class ByRow(Protocol):
    """Calls a function once for each row. Async functions and generators use only its converters."""

    function: Function
    encoding: Encoding

    @property
    def arguments(self) -> Callable[[list[Any], int], Iterable[Run]]: ...
    @property
    def freeze(self) -> Callable[[Any], Any] | None:
        """Takes a snapshot of one result, unless results cannot change."""

    def values(self, frozen: list[Any], /) -> Iterable[Outcome]: ...
    def outcomes(self, natives: list[Any], rows: int, clock: Clock) -> Iterable[Outcome]: ...


def row_step(use: Use, encoding: Encoding, guard: Guard) -> ByRow:
    if not use.whole:
        return RowStep(use, encoding, guard)
    from pyferry.worker.shapes.whole import WholeStep

    return WholeStep(use, encoding, guard)
