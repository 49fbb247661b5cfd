"""The results and failures that a shape produces, before they are put into frames."""

from collections.abc import Callable, Iterable
from time import perf_counter_ns
from typing import Any, NamedTuple, TypeVar

from pyferry.worker.errors import Failed

T = TypeVar("T")


class Unwritten(NamedTuple):
    """A large body, to be written straight to wherever there is room for it."""

    size: int
    write: Callable[[memoryview], None]


Body = bytes | Unwritten
Outcome = tuple[int, Any]
"""A number of rows, and their values in the encoding's native form, or their Failed."""
Answer = tuple[int, Body | Failed]
"""An ``Outcome`` whose values have been encoded as a body."""


def size_of(body: Body) -> int:
    return body.size if isinstance(body, Unwritten) else len(body)


class Clock:
    """Splits the time of one DATA frame into steps."""

    __slots__ = ("_last", "decode", "encode", "function")

    def __init__(self) -> None:
        self.decode = self.function = self.encode = 0
        self._last = perf_counter_ns()

    def lap(self) -> int:
        """The nanoseconds since the last lap."""
        before, self._last = self._last, perf_counter_ns()
        return self._last - before


def runs(attempt: Callable[[int, int], T], start: int, end: int) -> Iterable[tuple[int, T | Failed]]:
    """Calls ``attempt`` on a range of rows, and halves a range that fails until one row is to blame.

    So a fast path can convert a whole column without tracking which row it is on. The result is pairs of a
    row count and an outcome. A half is tried only when the caller iterates as far as it.
    """
    try:
        return [(end - start, attempt(start, end))]
    except Failed as failure:
        if end - start <= 1:
            return [(end - start, failure.with_traceback(None))]
    middle = (start + end) // 2
    return (run for half in [(start, middle), (middle, end)] for run in runs(attempt, *half))


def whole(attempt: Callable[[int, int], T], rows: int) -> T:
    """Calls ``attempt`` on all rows. If that fails, it raises the first bad row's failure with its number."""
    done = 0
    for count, outcome in runs(attempt, 0, rows):
        if isinstance(outcome, Failed):
            outcome.error["row"] = done
            raise outcome
        if count == rows:
            return outcome
        done += count
    return attempt(0, rows)
