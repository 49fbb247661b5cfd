"""Calls a pure row function once for each distinct row of arguments, where a sample shows that this pays.

A *series* is the rows of one stream or bulk call, which reach a worker in many calls. A result is reused only
within its series, so no caller gets an answer that was computed for another.

Rows are compared as they crossed the wire, before a hint has made objects of them, and floats by their bytes.
A row that raises, logs or adds to a counter is not remembered, so each such row still does so for itself.
"""

from collections.abc import Callable
from functools import lru_cache
from struct import Struct
from sys import getsizeof
from typing import Any

from pyferry import counters
from pyferry.worker.plans import Function
from pyferry.worker.types import Type
from pyferry.worker.values.columns import Column, each_present
from pyferry.worker.values.snapshot import Snapshot

_MEMO_BYTES = 16 << 20
_ENTRY_BYTES = 64
"""What a dict needs for an entry, besides its key and value."""
_REMEMBERING_NANOS = 400
"""About what remembering a result adds to the call that made it."""
_SAMPLE_ROWS = 8192
_ROWS_BETWEEN_SAMPLES = 16 * _SAMPLE_ROWS

_float_bytes = each_present(Struct("d").pack)


class Memo:
    """The results of one function in one series, by the key of their arguments.

    The memo first counts the distinct keys in a sample of rows, and keeps results only if enough of them
    repeat.
    """

    def __init__(self) -> None:
        self.results: dict[Any, Any] = {}
        self.calls = 0
        self._start_again()

    def _start_again(self) -> None:
        self.results.clear()
        self._room = _MEMO_BYTES
        self._pays = False
        self._hashes: set[int] = set()
        self._rows = 0

    def pays(self, keys: Callable[[], Column], rows: int, call_nanos: float) -> bool:
        """Whether the next chunk should use the memo.

        A full memo is emptied and sampled again, since later rows may repeat other keys.
        """
        if self._room <= 0 or self._rows >= _ROWS_BETWEEN_SAMPLES:
            self._start_again()
        if rows and not self._pays:
            is_sampled = self._rows < _SAMPLE_ROWS
            self._rows += rows
            if is_sampled:
                self._hashes.update(map(hash, keys()))
                # The first rows of the sample had nothing to repeat, so the share of repeats among later rows
                # is taken to be twice the sample's.
                share = 2 * (1 - len(self._hashes) / self._rows)
                self._pays = share * call_nanos > _REMEMBERING_NANOS
        return self._pays

    def remembering(self, function: Function, snapshot: Snapshot | None) -> Function:
        """Wraps the function so that it takes a row's key before the arguments, and stores the result.

        What is stored and returned is a snapshot, so the rows that reuse it can share it safely.
        """
        results, unsent = self.results, counters.unsent

        def call(key: Any, *row: Any) -> Any:
            self.calls += 1
            counts = unsent.copy()
            result = function(*row) if snapshot is None else snapshot(function(*row))
            if self._room > 0 and unsent == counts:
                self._room -= _ENTRY_BYTES + _size(key) + _size(result)
                results[key] = result
            return result

        return call


def _size(value: Any) -> int:
    return getsizeof(value, 0) + (sum(map(_size, value)) if isinstance(value, (tuple, list)) else 0)


@lru_cache(maxsize=4)
def _memo(function: object, series: int) -> Memo:
    """Only the latest few memos are kept, since the host does not say when a series has ended."""
    return Memo()


class Repeats:
    """Decides, for each chunk of one function's rows, whether it goes through its series' memo."""

    def __init__(self, kinds: list[Type]) -> None:
        self._floats = [kind.kind in ("float", "double") for kind in kinds]
        self._call_nanos = 0.0
        self._token = object()
        """Identifies the function in the cache of memos, which must not keep the function itself alive."""

    @staticmethod
    def can_compare(kinds: list[Type]) -> bool:
        return bool(kinds) and not any(kind.children or kind.kind == "struct" for kind in kinds)

    def memo(self, series: int, columns: list[Column]) -> Memo | None:
        if self._call_nanos < _REMEMBERING_NANOS:
            return None
        memo = _memo(self._token, series)
        return memo if memo.pays(lambda: self.keys(columns), len(columns[0]), self._call_nanos) else None

    def keys(self, columns: list[Column]) -> Column:
        parts = [_float_bytes(each) if is_float else each for each, is_float in zip(columns, self._floats)]
        return parts[0] if len(parts) == 1 else list(zip(*parts))

    def note_time(self, nanos: int, rows: int, memo: Memo | None) -> None:
        """Updates the estimated time of one call, unless most of the rows were answered from the memo."""
        calls = rows
        if memo is not None:
            calls, memo.calls = memo.calls, 0
        if 2 * calls > rows:
            self._call_nanos = nanos / calls - (0 if memo is None else _REMEMBERING_NANOS)
