"""Keeps apart the rows that would change each other's dtype or array shape.

What a library makes of a column follows the whole column. One null turns int64 into a masked dtype, or into
floats at the next ``to_numpy()`` or ``str.len()``, and one short list turns a matrix into objects. The result
of a pure function must not depend on such a neighbour, so it is called once for each set of rows that are
alike: null in the same places and, for numpy, with lists of the same lengths. Each set then has the dtypes
and axes that any of its rows would have alone.

A *trait* is an array with a number for each row, such as whether one column is null there. Rows are alike if
they agree in every trait.
"""

from collections import deque
from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from functools import reduce
from typing import Any

import numpy as np
import pyarrow as pa

from pyferry.worker.arrow import lists
from pyferry.worker.errors import Locating
from pyferry.worker.plans import PlanFunction
from pyferry.worker.types import VECTOR, Type
from pyferry.worker.views import copied

Rows = tuple[Any, int]
"""Columns, or the values for them, and their number of rows."""

_MIXED = -1
"""The trait of a list whose items differ in it."""


class Partition:
    """The rows of one batch, as sets of rows that are alike."""

    def __init__(self, arrays: list[Any], traits: list[Any]) -> None:
        self._arrays = arrays
        self._order = np.lexsort(traits)
        ordered = (trait[self._order] for trait in traits)
        changes = reduce(np.logical_or, (trait[1:] != trait[:-1] for trait in ordered))
        self._ends = [*(np.flatnonzero(changes) + 1).tolist(), len(self._order)]

    def __iter__(self) -> Iterator[Rows]:
        """The columns of each set, and its number of rows. Within a set, the rows keep their order."""
        arrays = list(map(lists.selectable, self._arrays))
        for start, end in zip([0, *self._ends], self._ends):
            rows = pa.array(self._order[start:end])
            yield [array.take(rows) for array in arrays], end - start

    def restore(self, results: list[Any]) -> Any:
        """Puts the results of the sets, given end to end, back in the order of the batch."""
        places = np.empty_like(self._order)
        places[self._order] = np.arange(len(places))
        try:
            return pa.concat_arrays(results).take(places)
        except pa.ArrowInvalid:
            raise lists.too_large() from None


def partition(planned: PlanFunction, arrays: list[Any], rows: int) -> Partition | None:
    """Returns None if the batch can go to the function as it is."""
    if not planned.pure or rows < 2:
        return None
    is_numpy = planned.view == "numpy"
    traits: list[Any] = []
    floats: list[Any] = []
    for kind, array in zip(planned.arguments, arrays):
        if array.null_count or kind.children:
            for part, trait in _nulls(kind, array):
                (floats if part.kind in ("float", "double") and not is_numpy else traits).append(trait)
            if is_numpy:
                traits += _lengths(kind, array)
    if floats:
        # Outside numpy a null leaves a column of floats as it is, so it does not matter which one has it.
        # That spares a wide table of sparse measurements a call for each pattern of gaps.
        traits.append(reduce(np.logical_or, floats))
    traits = [trait for trait in traits if trait.min() != trait.max()]
    return Partition(arrays, traits) if traits else None


def _nulls(kind: Type, array: Any) -> Iterator[tuple[Type, Any]]:
    """A trait for each part of the type that has a null, with that part."""
    if array.null_count:
        yield kind, np.asarray(array.is_null()).view(np.int8)
    if kind.kind == "struct":
        for child, field in zip(kind.children, array.flatten()):
            yield from _nulls(child, field)
    elif kind.children and len(array) and (kind.children[0].children or array.values.null_count):
        offsets, items = _items(kind, array)
        for _, trait in _nulls(kind.children[0], items):
            yield kind, _shared(trait, offsets)


def _lengths(kind: Type, array: Any) -> Iterator[Any]:
    """A trait for each level of lists, since each may become an axis."""
    if kind.is_encoded and kind.detail == VECTOR:
        _, size, _, values = array.flatten()
        yield np.maximum(size.fill_null(0), values.value_lengths().fill_null(0))
    if kind.kind in ("list", "fixed_list") and len(array):
        if not kind.children[0].children and lists.common_size(array, kind) is not None:
            return
        offsets, items = _items(kind, array)
        yield np.diff(offsets)
        for trait in _lengths(kind.children[0], items):
            yield _shared(trait, offsets)


def _items(kind: Type, array: Any) -> tuple[Any, Any]:
    """The items of a column of lists or maps, after the offsets of its rows among them."""
    offsets = np.asarray(lists.offsets(array, kind))
    return offsets - offsets[0], lists.items(array, kind)


def _shared(trait: Any, offsets: Any) -> Any:
    """Turns a trait of items into one of their lists. A list gets the number that its items agree on."""
    filled = offsets[1:] > offsets[:-1]
    starts = offsets[:-1][filled]
    least, most = np.minimum.reduceat(trait, starts), np.maximum.reduceat(trait, starts)
    shared = np.zeros(len(filled), trait.dtype)
    shared[filled] = np.where(least == most, least, _MIXED)
    return shared


def in_parts(
    planned: PlanFunction,
    run: Callable[[Iterator[Rows]], Generator[Rows, None, None]],
    inputs: Iterator[Rows],
) -> Generator[Rows, None, None]:
    """Runs a function of an iterator over the sets of each batch, and gives its values in the input's order.

    It may yield its values in batches of other sizes, so they are matched to the input by count.
    """
    unanswered: deque[tuple[Partition | None, int]] = deque()
    latest = None

    def sets() -> Iterator[Rows]:
        nonlocal latest
        for arrays, rows in inputs:
            latest = partition(planned, arrays, rows)
            unanswered.append((latest, rows))
            yield from latest or [(arrays, rows)]

    held, answered = [], 0
    # A row's number within a set is not its number in the input.
    with Locating(lambda: {"row": None} if latest else {}), closing(run(sets())) as outputs:
        for values, _ in outputs:
            while len(values):
                parts, rows = unanswered[0]
                own, values = values[: rows - answered], values[rows - answered :]
                answered += len(own)
                if parts is None:
                    yield own, len(own)
                else:
                    held.append(copied(own))
                if answered == rows:
                    if parts is not None:
                        yield parts.restore(held), rows
                    unanswered.popleft()
                    held, answered = [], 0
