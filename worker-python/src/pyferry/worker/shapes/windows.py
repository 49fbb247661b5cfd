"""Finds each row's window: the rows of its partition over which its aggregate is taken."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable
from itertools import pairwise
from typing import Any

import numpy as np

from pyferry.worker.arrow import lists, objects
from pyferry.worker.plans import Plan
from pyferry.worker.views import Span

Windows = Callable[[int, int], list[Span]]
"""Given where a partition starts and ends, the window of each of its rows."""


def slides(plan: Plan) -> bool:
    """Whether each row has a window of its own, and not the whole partition."""
    return any(field in plan.request for field in ("from", "to", "range"))


def windows(plan: Plan, values: Callable[[list[int]], list[Any]]) -> Windows:
    """``values`` gives columns of the rows of all partitions, by their places in the plan."""
    if "range" in plan.request:
        return _Ranges(plan, values)
    low, high = plan.request.get("from"), plan.request.get("to")

    def by_rows(start: int, end: int) -> list[Span]:
        def edges(shift: int) -> list[int]:
            return [
                start if row < start else end if row > end else row
                for row in range(start + shift, end + shift)
            ]

        rows = end - start
        return list(
            zip(
                [start] * rows if low is None else edges(low),
                [end] * rows if high is None else edges(high + 1),
            )
        )

    return by_rows


class _Ranges:
    """Windows over a range of values. Rows that the order cannot tell apart are *peers*, and share a window.

    Null and NaN are at no distance from any value, so an end that is not open reaches only their own peers.
    """

    def __init__(self, plan: Plan, values: Callable[[list[int]], list[Any]]) -> None:
        given = plan.request["range"]
        sources = list(range(len(plan.columns) - given["columns"], len(plan.columns)))
        kinds = [plan.columns[source].children[0] for source in sources]
        # The sum of a float and a distance is a float too, as it is in SQL.
        self._round = (lambda value: float(np.float32(value))) if kinds[0].kind == "float" else None
        number = float if kinds[0].kind in ("float", "double") else int
        self._low, self._high = (number(given[end]) if end in given else None for end in ("from", "to"))
        self._measures = bool(self._low or self._high or given.get("ends"))

        def rising(source: int) -> list[Any]:
            stored = lists.to_column(values([source])[0], plan.columns[source].children[0])
            return [value and -value for value in stored] if given["descending"] else stored

        # The columns of the ends, if the host sends any, come just before that of the order.
        ends = [end for end in ("from", "to") if end in given and given.get("ends")]
        self._ends = {end: rising(source) for source, end in enumerate(ends, sources[0] - len(ends))}
        if self._measures:
            self._keys = rising(sources[0])
        else:
            parts = (
                objects.as_list(kind)(array) if kind.children or kind.detail else lists.to_column(array, kind)
                for kind, array in zip(kinds, values(sources))
            )
            self._keys = list(zip(*parts))

    def __call__(self, start: int, end: int) -> list[Span]:
        keys, low, high = self._keys, self._low, self._high
        changes = (row for row in range(start + 1, end) if not _same(keys[row - 1], keys[row]))
        peers = list(pairwise([start, *changes, end]))
        # The order puts nulls and NaNs at the ends, so the other values lie together.
        measured = [span for span in peers if self._measures and _is_number(keys[span[0]])]
        among = (measured[0][0], measured[-1][1]) if measured else (0, 0)
        spans: list[Span] = []
        reached = (start, end if high is None else start)
        for first, after in peers:
            count, key = after - first, keys[first]
            is_measured = among[0] <= first < among[1]
            if is_measured and self._ends:
                for row in range(first, after):
                    reached = self._between(row, among, reached)
                    spans.append((reached[0], max(reached)))
                continue
            if is_measured:
                first = bisect_left(keys, self._moved(key, low), *among) if low else first
                after = bisect_right(keys, self._moved(key, high), *among) if high else after
            first, after = start if low is None else first, end if high is None else after
            spans += [(first, max(first, after))] * count
        return spans

    def _between(self, row: int, among: Span, reached: Span) -> Span:
        """The window of a row whose bounds come from columns. As in Spark, neither end ever moves back."""
        first, after = reached
        if "from" in self._ends:
            first = max(first, bisect_left(self._keys, self._end("from", row), *among))
        if "to" in self._ends:
            after = max(after, bisect_right(self._keys, self._end("to", row), *among))
        return first, after

    def _end(self, end: str, row: int) -> Any:
        value = self._ends[end][row]
        return value if _is_number(value) else self._keys[row]

    def _moved(self, value: Any, distance: Any) -> Any:
        return self._round(value + self._round(distance)) if self._round else value + distance


def _is_number(value: Any) -> bool:
    return value is not None and value == value


def _same(left: Any, right: Any) -> bool:
    """As ``==``, except that NaN equals itself at any depth."""
    if left == right:
        return True
    if isinstance(left, dict) and isinstance(right, dict):
        return _same(list(dict.items(left)), list(dict.items(right)))
    if isinstance(left, list | tuple) and isinstance(right, list | tuple):
        return len(left) == len(right) and all(map(_same, left, right))
    return bool(left != left and right != right)
