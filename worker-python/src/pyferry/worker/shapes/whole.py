"""Calls a function once for each row, with each of the row's lists as a whole column or table of its view.

This is how a single call from Java passes a ``double[]`` as a 1-D array, or a list of records as a DataFrame.
The items of a list are converted just as the rows of a batch are, and so are the items of a list result.
"""

from collections.abc import Callable, Iterable
from typing import Any

import pyarrow as pa

from pyferry.worker import hints, logs
from pyferry.worker.answers import Clock, Outcome
from pyferry.worker.arrow import objects, results
from pyferry.worker.arrow.types import arrow_type
from pyferry.worker.encodings import Encoding
from pyferry.worker.errors import Failed, Locating, mismatch
from pyferry.worker.guard import Guard
from pyferry.worker.plans import PlanFunction
from pyferry.worker.shapes.rows import Run
from pyferry.worker.signatures import Hint
from pyferry.worker.types import Type
from pyferry.worker.values.place import Place
from pyferry.worker.views import View, copied

_LISTS = ("list", "fixed_list")

Convert = Callable[[list[Any]], Any]
"""Makes one argument from arrays of one row."""

_WITHOUT_ROW = Locating(lambda: {"row": None})
"""Removes the row from a view's error. Here it counts a list's items, and not the rows of the call."""


class WholeStep:
    def __init__(self, planned: PlanFunction, encoding: Encoding, guard: Guard) -> None:
        self._planned = planned
        self.function = planned.function
        self.encoding = encoding
        self._guard = guard
        self._place = Place(planned.result)
        if planned.packs_arguments:
            self._parameters = [(_columns(planned, planned.arguments, planned.hints[0]), slice(None))]
        else:
            self._parameters = [
                (_parameter(planned, kind, hint), slice(position, position + 1))
                for position, (kind, hint) in enumerate(zip(planned.arguments, planned.hints))
            ]
        self._items = View(planned._replace(arguments=[], hints=[], packs_arguments=False))
        if planned.result.kind in _LISTS:
            self._items.place = self._place.children()[0]

    def outcomes(self, natives: list[Any], rows: int, clock: Clock) -> Iterable[Outcome]:
        call = self._guard.call
        for row in range(rows):
            logs.positions[call] = row, ()
            try:
                outcome = self._outcome([array[row : row + 1] for array in natives], clock)
            finally:
                del logs.positions[call]
            yield 1, outcome

    def _outcome(self, arrays: list[Any], clock: Clock) -> Any:
        if self._planned.skip_nulls and any(array.null_count for array in arrays):
            return pa.nulls(1, arrow_type(self._planned.result))
        try:
            arguments = self._convert(arrays)
            clock.decode += clock.lap()
            value = self._guard.run(self.function, *arguments)
            clock.function += clock.lap()
            array = self.snapshot(value)
            clock.encode += clock.lap()
            return array
        except Failed as failure:
            return failure.with_traceback(None)

    def arguments(self, natives: list[Any], rows: int) -> Iterable[Run]:
        for row in range(rows):
            try:
                arguments = self._convert([array[row : row + 1] for array in natives])
            except Failed as failure:
                yield 1, failure.with_traceback(None)
            else:
                yield 1, [[argument] for argument in arguments]

    def _convert(self, arrays: list[Any]) -> list[Any]:
        with _WITHOUT_ROW:
            return [convert(arrays[part]) for convert, part in self._parameters]

    def snapshot(self, value: Any) -> Any:
        """Makes a result an array of one row, in memory of its own."""
        with _WITHOUT_ROW:
            return self._result(value)

    def values(self, snapshots: list[Any]) -> Iterable[Outcome]:
        return [(1, array) for array in snapshots]

    def _result(self, value: Any) -> Any:
        kind = self._planned.result
        if kind.kind not in _LISTS or not _is_column_or_table(value):
            return results.from_values([value], self._place)
        if hasattr(value, "columns") and _may_be_map(kind.children[0]):
            if hints.library(type(value)) == "pandas":  # NaN is null here, as it is in a list of records.
                value = value.astype(object).where(value.notna(), None)
            return results.from_values([value], self._place)
        items = copied(self._items.result(value, [], None))
        if kind.kind == "list":
            return pa.ListArray.from_arrays([0, len(items)], items, arrow_type(kind))
        if len(items) != kind.size:
            raise self._place.refuse(value, f"It has {len(items)} items.")
        return pa.Array.from_buffers(arrow_type(kind), 1, [None], children=[items])


def _is_column_or_table(value: Any) -> bool:
    """Anything else, such as a Python list, is converted as the result of any row function is."""
    shape: tuple[int, ...] = getattr(value, "shape", ())
    return (
        bool(shape)
        or isinstance(value, dict | pa.Array | pa.ChunkedArray)
        or type(value).__name__ == "LazyFrame"
    )


def _may_be_map(item: Type) -> bool:
    """Only the values tell the columns of a table of such items, so no view can convert it from Arrow."""
    return item.kind == "map" or item.is_free_form


def _parameter(planned: PlanFunction, kind: Type, hint: Hint) -> Convert:
    # Where no parameter names a view, the view was chosen for those that have no hint at all.
    follows_view = hint.value is None and not any(each.view for each in planned.hints)
    is_column = kind.kind in _LISTS and (hint.view or (follows_view and planned.signature.view != "values"))
    # The plain conversion makes a table of a list of maps, and refuses to make one of a list of lists.
    if is_column and not (hint.frame and (_may_be_map(item := kind.children[0]) or item.kind in _LISTS)):
        columns = _columns(planned, [kind], hint)
        return lambda arrays: None if arrays[0].null_count else columns(arrays)
    values = objects.as_list(kind, hint.value)
    return lambda arrays: values(arrays[0])[0]


def _columns(planned: PlanFunction, kinds: list[Type], hint: Hint) -> Convert:
    """Makes one list a column or, if its items are records, a table. Several lists are the columns of one."""
    items = [kind.children[0]._replace(name=kind.name) for kind in kinds]
    packs = hint.frame and [item.kind for item in items] != ["struct"]
    view = View(
        planned._replace(arguments=items, hints=[hint] * len(items), packs_arguments=packs, pure=False)
    )

    def convert(arrays: list[Any]) -> Any:
        columns = [array.flatten() for array in arrays]
        if any(array.null_count or len(column) != len(columns[0]) for array, column in zip(arrays, columns)):
            sizes = ["null" if array.null_count else str(len(each)) for array, each in zip(arrays, columns)]
            raise mismatch(
                f"was given lists of the sizes [{', '.join(sizes)}]",
                "they are the columns of one table, and must have one size.",
            )
        return view.arguments(columns)[0]

    return convert
