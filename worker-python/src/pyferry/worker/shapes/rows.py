"""Calls a function of single values. Rows are converted by the column; only the calls are by the row."""

from collections.abc import Callable, Iterable
from functools import cache
from itertools import chain, repeat
from typing import Any

from pyferry.worker.answers import Clock, Outcome, runs
from pyferry.worker.encodings import Encoding
from pyferry.worker.errors import GENERATED, Failed
from pyferry.worker.guard import Guard
from pyferry.worker.plans import Function, Use
from pyferry.worker.values import columns
from pyferry.worker.values.freeze import freezer, frozen_width
from pyferry.worker.values.lift import lifter
from pyferry.worker.values.lower import lowerer
from pyferry.worker.values.place import Place

_CHUNK_VALUES = 3072
"""A batch is done in chunks whose objects fit in the processor's cache, and reuse each other's memory."""
_MIN_CHUNK_ROWS = 16

Run = tuple[int, list[list[Any]] | Failed]
"""Some rows, with a list of values for every argument."""


class Arguments:
    """Lifts the columns of a body to the values that a function receives."""

    def __init__(self, use: Use, encoding: Encoding) -> None:
        self._kinds = use.arguments
        self._encoding = encoding
        self._lifts = [lifter(kind, hint.value) for kind, hint in zip(use.arguments, use.hints)]

    def __call__(self, natives: list[Any], rows: int) -> Iterable[Run]:
        given = list(map(self._encoding.to_column, natives, self._kinds))
        if rows < 2 * _MIN_CHUNK_ROWS or not given:
            return self._lift(rows, *given)
        if rows > _CHUNK_VALUES:
            _pin_arenas()
        weight = max(rows, *map(columns.weight, given, self._kinds))
        chunks = min(weight // _CHUNK_VALUES, rows // _MIN_CHUNK_ROWS)
        if chunks < 2:
            return self._lift(rows, *given)
        counts = [(rows + i) // chunks for i in range(chunks)]
        return chain.from_iterable(
            map(self._lift, counts, *map(columns.split, given, self._kinds, repeat(counts)))
        )

    def _lift(self, rows: int, *packed: Any) -> Iterable[Run]:
        given = list(map(columns.unpack, packed, self._kinds))

        def lift(start: int, end: int) -> list[list[Any]]:
            if end - start == rows:
                return [each(column) for each, column in zip(self._lifts, given)]
            return [
                each(columns.cut(c, kind, start, end))
                for each, c, kind in zip(self._lifts, given, self._kinds)
            ]

        return runs(lift, 0, rows)


class RowStep:
    def __init__(self, use: Use, encoding: Encoding, guard: Guard) -> None:
        self._result = Place(use.result._replace(nullable=True) if use.skip_nulls else use.result)
        self.function = _skipping_nulls(use.function) if use.skip_nulls else use.function
        self.arguments = Arguments(use, encoding)
        self.freeze = freezer(self._result)
        self.encoding = encoding
        self.guard = guard
        self._lower = lowerer(self._result, encoding.packs)
        self._loop = _loop(len(use.arguments), self.freeze is not None, frozen_width(self._result))

    def outcomes(self, natives: list[Any], rows: int, clock: Clock) -> Iterable[Outcome]:
        for left, arguments in self.arguments(natives, rows):
            if isinstance(arguments, Failed):
                yield left, arguments
                continue
            # One iterator, so that the loop goes on after the row that failed.
            remaining = iter(
                arguments[0] if len(arguments) == 1 else zip(*arguments) if arguments else range(left)
            )
            while left:
                results: list[Any] = []
                failure = None
                clock.decode += clock.lap()
                try:
                    self.guard.run(self._loop, self.function, remaining, results, self.freeze)
                except Failed as error:
                    failure = error
                clock.function += clock.lap()
                yield from self.values(results)
                clock.encode += clock.lap()
                left -= len(results)
                if failure is not None:
                    yield 1, failure
                    left -= 1

    def values(self, results: list[Any]) -> Iterable[Outcome]:
        def lower(start: int, end: int) -> Any:
            column = self._lower(results if end - start == len(results) else results[start:end])
            return self.encoding.from_column(column, self._result.type)

        return runs(lower, 0, len(results)) if results else ()


@cache
def _pin_arenas() -> list[bytes]:
    """Keeps one small object alive in each of about 12 MB of CPython's arenas.

    An arena that empties goes back to the kernel, and faulting it in again for the next batch's objects takes
    a third of a cheap function's time.
    """
    return [bytes(400) for _ in range(28_000)][::200]


def _skipping_nulls(function: Function) -> Function:
    return lambda *row: None if any(value is None for value in row) else function(*row)


@cache
def _loop(arity: int, freezes: bool, width: int | None) -> Callable[..., None]:
    """Writes the loop for one number of arguments.

    ``f(*row)`` costs half as much again as ``f(a, b)``, and ``map`` would take a StopIteration from the
    function for the end of the rows.
    """
    names = ", ".join(f"a{position}" for position in range(arity))
    result = f"freeze(function({names}))" if freezes else f"function({names})"
    if width is not None:
        result = f"r if type(r := function({names})) is tuple and len(r) == {width} else freeze(r)"
    source = (
        f"def loop(function, rows, results, freeze):\n for {names or '_'} in rows: results.append({result})"
    )
    scope: dict[str, Callable[..., None]] = {}
    exec(compile(source, GENERATED, "exec"), scope)
    return scope["loop"]
