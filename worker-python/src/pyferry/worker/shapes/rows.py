"""Calls a function of single values once for each row. Arguments and results are converted by the column."""

import pickle
import struct
from collections.abc import Callable, Iterable
from functools import cache, partial
from itertools import chain, repeat
from typing import Any

from pyferry.worker import frames, logs
from pyferry.worker.answers import Clock, Outcome, runs
from pyferry.worker.encodings import Encoding
from pyferry.worker.errors import GENERATED, Failed
from pyferry.worker.guard import Guard
from pyferry.worker.journal import RECALLED
from pyferry.worker.plans import Function, PlanFunction
from pyferry.worker.process import leave_if_forked
from pyferry.worker.shapes.repeats import Repeats
from pyferry.worker.values import columns
from pyferry.worker.values.from_python import from_python_for
from pyferry.worker.values.place import Place
from pyferry.worker.values.snapshot import snapshot_for, snapshot_width
from pyferry.worker.values.to_python import to_python_for

_CHUNK_VALUES = 3072
"""A batch is done in chunks whose objects fit in the processor's cache, and reuse each other's memory."""
_MIN_CHUNK_ROWS = 16

PLAIN_WRITERS = {
    "dumps": pickle.dumps,
    # These write the pickle of ``[[r]]`` around its one value, in a fifth of the time that dumps takes.
    "integer": struct.Struct("<6sq3s").pack,
    "double": struct.Struct(">5sd3s").pack,
}
_PLAIN = {
    "int64": r"integer(b'\x80\x04((\x8a\x08', r, b'll.') if type(r) is int and -2**63 <= r < 2**63",
    "double": r"double(b'\x80\x04((G', r, b'll.') if type(r) is float",
    "string": "dumps([[r]], 4) if type(r) is str and r.isascii()",
    "boolean": "dumps([[r]], 4) if type(r) is bool",
}
"""For the commonest result types: code that writes the body of one row ``r``, if ``r`` needs no converting.
"""

Run = tuple[int, list[list[Any]] | Failed]
"""Some rows, with a list of values for every argument."""


class Arguments:
    """Converts the columns of a body to the values that a function receives."""

    def __init__(self, planned: PlanFunction, encoding: Encoding) -> None:
        self.kinds = planned.arguments
        self._encoding = encoding
        self.converters = [
            to_python_for(kind, hint.value) for kind, hint in zip(planned.arguments, planned.hints)
        ]

    def __call__(self, natives: list[Any], rows: int, with_columns: bool = False) -> Iterable[Run]:
        """``with_columns`` adds, after the values of the arguments, the columns that they were made from."""
        given = list(map(self._encoding.to_column, natives, self.kinds))
        to_python = partial(self._to_python, with_columns)
        if rows < 2 * _MIN_CHUNK_ROWS or not given:
            return to_python(rows, *given)
        if rows > _CHUNK_VALUES:
            _pin_arenas()
        weight = max(rows, *map(columns.weight, given, self.kinds))
        chunks = min(weight // _CHUNK_VALUES, rows // _MIN_CHUNK_ROWS)
        if chunks < 2:
            return to_python(rows, *given)
        counts = [(rows + i) // chunks for i in range(chunks)]
        return chain.from_iterable(
            map(to_python, counts, *map(columns.split, given, self.kinds, repeat(counts)))
        )

    def _to_python(self, with_columns: bool, rows: int, *packed: Any) -> Iterable[Run]:
        given = list(map(columns.unpack, packed, self.kinds))

        def to_python(start: int, end: int) -> list[list[Any]]:
            parts = given
            if end - start != rows:
                parts = [columns.cut(column, kind, start, end) for column, kind in zip(given, self.kinds)]
            values = [convert(part) for convert, part in zip(self.converters, parts)]
            return values + parts if with_columns else values

        return runs(to_python, 0, rows)


class RowStep:
    def __init__(self, planned: PlanFunction, encoding: Encoding, guard: Guard) -> None:
        self._result = Place(planned.result._replace(nullable=True) if planned.skip_nulls else planned.result)
        self.function = _skipping_nulls(planned.function) if planned.skip_nulls else planned.function
        self.arguments = Arguments(planned, encoding)
        self.snapshot = snapshot_for(self._result)
        self.encoding = encoding
        self.guard = guard
        self.from_python = from_python_for(self._result, encoding.packs)
        self._pure = planned.pure
        self._arity = len(planned.arguments)
        reuses = planned.pure and Repeats.can_compare(planned.arguments)
        self._repeats = Repeats(planned.arguments) if reuses else None
        self._loop = partial(
            _loop, len(planned.arguments), self.snapshot is not None, _snapshot_test(self._result)
        )
        self._entry = partial(_entry, from_python_for(self._result))
        self.plain = None if planned.result.detail else _PLAIN.get(planned.result.kind)

    def outcomes(self, natives: list[Any], rows: int, clock: Clock) -> Iterable[Outcome]:
        """The outcomes end early if the host recalls the call. The remaining rows have then not started."""
        journal = self.guard.journal
        care = journal.flags & (frames.RECALLABLE | frames.JOURNALED)
        call, end, repeats = self.guard.call, 0, self._repeats if journal.series else None
        for left, arguments in self.arguments(natives, rows, repeats is not None):
            end += left
            if isinstance(arguments, Failed):
                yield left, arguments
                if care and self._note_failure(arguments):
                    return
                continue
            arguments, given = arguments[: self._arity], arguments[self._arity :]
            function, known = self.function, None
            memo = repeats.memo(journal.series, given) if repeats else None
            if repeats and memo:
                function, known = memo.remembering(function, self.snapshot), memo.results.get
                arguments.insert(0, repeats.keys(given))
            loop = self._loop(care, self._pure, self.plain, memo is not None)
            # One iterator, so that the loop goes on after the row that failed.
            remaining = iter(
                arguments[0] if len(arguments) == 1 else zip(*arguments) if arguments else range(left)
            )
            while left:
                results: list[Any] = []
                failure = None
                clock.decode += clock.lap()
                logs.positions[call] = end - left, results
                try:
                    stops = self.guard.run(
                        loop, function, remaining, results, self.snapshot, known, journal, self._entry
                    )
                except Failed as error:
                    failure = error
                finally:
                    del logs.positions[call]
                clock.function += (nanos := clock.lap())
                if repeats and failure is None:
                    repeats.note_time(nanos, len(results), memo)
                journal.rows += len(results)
                if failure is not None:
                    stops = bool(care) and self._note_failure(failure)
                yield from self.values(results)
                clock.encode += clock.lap()
                left -= len(results)
                if failure is not None:
                    yield 1, failure
                    left -= 1
                if stops:
                    return

    def _note_failure(self, failure: Failed) -> bool:
        return self.guard.journal.finish_row(b"" if self._pure else frames.to_json(failure.error))

    def values(self, results: list[Any]) -> Iterable[Outcome]:
        def from_python(start: int, end: int) -> Any:
            column = self.from_python(results if end - start == len(results) else results[start:end])
            return self.encoding.from_column(column, self._result.type)

        return runs(from_python, 0, len(results)) if results else ()


@cache
def _pin_arenas() -> list[bytes]:
    """Keeps one small object alive in each of about 12 MB of CPython's arenas.

    An arena that empties goes back to the kernel, and faulting it in again for the next batch's objects takes
    a third of a cheap function's time.
    """
    return [bytes(400) for _ in range(28_000)][::200]


def _skipping_nulls(function: Function) -> Function:
    return lambda *row: None if any(value is None for value in row) else function(*row)


def _entry(from_python: Callable[[list[Any]], Any], result: Any) -> bytes:
    """A row's entry in the journal: its result as a body, or its error."""
    try:
        return pickle.dumps([from_python([result])], 4)
    except Failed as failure:
        return frames.to_json(failure.error)


_LOOP = """
def loop(function, rows, results, snapshot, known, journal, entry):
    words, marks, write, call = journal.words, journal.marks, journal.file.write, journal.call
    row, end = journal.rows, journal.file.tell()
    for {names} in rows:
        results.append({result})
"""
_BETWEEN_ROWS = """
        try:
            {note}
            if words[{recalled}] >= call: return True
        except ValueError:
            leave_if_forked()
            return True
"""


def _snapshot_test(result: Place) -> str | None:
    """Code that follows ``type(r)`` to test whether a result is its own snapshot, which saves a call."""
    if result.type.kind == "string" and not result.type.detail and snapshot_for(result):
        return "is str"
    if result.type.kind == "binary":
        return "is bytes"
    width = snapshot_width(result)
    return None if width is None else f"is tuple and len(r) == {width}"


@cache
def _loop(
    arity: int,
    takes_snapshots: bool,
    is_snapshot: str | None,
    care: int,
    pure: bool,
    plain: str | None,
    has_memo: bool,
) -> Callable[..., bool | None]:
    """Writes the loop for one kind of function and of call. It returns True if the call has to stop.

    ``f(*row)`` costs half as much again as ``f(a, b)``, and ``map`` would take a StopIteration from the
    function for the end of the rows. What it does between rows is ``Journal.finish_row``, in line.
    """
    names = ", ".join(f"a{position}" for position in range(arity))
    result = f"snapshot(function({names}))" if takes_snapshots else f"function({names})"
    if is_snapshot:
        result = f"r if type(r := function({names})) {is_snapshot} else snapshot(r)"
    if has_memo:  # No result is the memo's own function, so that can stand for a key that is not known.
        names = f"key, {names}"
        result = f"r if (r := known(key, function)) is not function else function({names})"
    note = ""
    if care & frames.JOURNALED and pure:
        note = "marks[row] = end; row += 1"
    elif care & frames.JOURNALED:
        result = f"r := ({result})"
        note = f"end += write({plain + ' else ' if plain else ''}entry(r)); marks[row] = end; row += 1"
    source = _LOOP.format(names=names or "_", result=result)
    if care:
        source += _BETWEEN_ROWS.format(note=note, recalled=RECALLED)
    scope: dict[str, Any] = {**PLAIN_WRITERS, "leave_if_forked": leave_if_forked}
    exec(compile(source, GENERATED, "exec"), scope)
    loop: Callable[..., bool | None] = scope["loop"]
    return loop
