"""What a shape says of its rows, before it is put into frames."""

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
"""The same, encoded."""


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
    """Does rows in bulk, halving where that fails until each failure has one row to blame.

    This is why no fast path needs to know which row it is on. It gives row counts with their outcomes, and
    tries a half only when its turn comes.
    """
    try:
        return [(end - start, attempt(start, end))]
    except Failed as failure:
        if end - start <= 1:
            return [(end - start, failure.with_traceback(None))]
    middle = (start + end) // 2
    return (run for half in [(start, middle), (middle, end)] for run in runs(attempt, *half))


def whole(attempt: Callable[[int, int], T], rows: int) -> T:
    """Does all rows, or raises the failure of the first bad one, with its number."""
    done = 0
    for count, outcome in runs(attempt, 0, rows):
        if isinstance(outcome, Failed):
            outcome.error["row"] = done
            raise outcome
        if count == rows:
            return outcome
        done += count
    return attempt(0, rows)
