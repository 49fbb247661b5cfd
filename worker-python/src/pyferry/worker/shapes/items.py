"""Sends a generator's items: each one soon, and yet many in a frame when they come fast.

Nobody can tell at a ``yield`` whether the next item is a microsecond away or a minute. So an item goes out
alone, before the generator runs again, for as long as that takes only a small part of the time. Once a burst
has used up that allowance, items are *held* and go out together. If the generator then blocks, a thread
sends what is held.

The items between one PAUSE and the next are a *window*. It grows while the host asks for more promptly, and
shrinks when it does not, so a generator is only ever a little ahead of a slow reader.
"""

import threading
import time
from contextlib import suppress
from functools import cache
from operator import length_hint
from queue import SimpleQueue
from time import perf_counter_ns
from typing import Any

from pyferry.worker import frames, process
from pyferry.worker.answers import Clock, size_of
from pyferry.worker.connection import Connection, Parts
from pyferry.worker.encodings import bodies
from pyferry.worker.errors import Failed, Locating
from pyferry.worker.plans import Plan
from pyferry.worker.shapes.by_row import ByRow
from pyferry.worker.values import columns

_BURST_ITEMS = 64
_NANOS_PER_LONE_ITEM = 250_000
"""Up to ``_BURST_ITEMS`` items in a row go out alone, and one more is allowed after each such interval."""

_HOLD_NANOS = 1_000_000
_HOLD_BYTES = 128 << 10
_LEAST_ITEM_BYTES = 32

_MIN_WINDOW, _MAX_WINDOW = 16, 1 << 16
_WINDOW_BYTES = 1 << 20
_PROMPT_NANOS = 20_000_000
_SLICE_NANOS = 20_000_000
"""How long a sync generator runs before the objects on its worker get a turn."""


class Items:
    """The output of one call. Only ``send_overdue`` runs off the main thread."""

    def __init__(self, call: int, plan: Plan, step: ByRow, connection: Connection) -> None:
        self._call = call
        self._plan = plan
        self._step = step
        self._snapshot = step.snapshot
        self._connection = connection
        self.failure: Failed | None = None
        """The error of an item that cannot cross. No item is sent after it."""
        self.paused = False
        self._lock = threading.Lock()
        self._clock = Clock()
        self._held: list[Any] = []
        self._holding = False
        self._room = 0
        """About how many more bytes may be held."""
        self._item_bytes = _LEAST_ITEM_BYTES
        self._window = self._items_left = _MIN_WINDOW
        self._bytes_left = _WINDOW_BYTES
        self._allowance = float(_BURST_ITEMS)
        self._sent_at = self._resumed_at = perf_counter_ns()
        self._blocks = not plan.functions[0].signature.is_async

    def add(self, item: Any) -> bool:
        """Returns False if ``send`` has to come before the generator runs again."""
        self._held.append(self._snapshot(item) if self._snapshot else item)
        self._room -= self._item_bytes + length_hint(item)
        # The sending thread clears ``_holding`` before it takes the items. So either that thread takes this
        # item, or the generator's thread sees the cleared flag and sends it.
        return self._room > 0 and self._holding

    def send(self) -> None:
        """Sends what is held, and pauses the call if that fills the window."""
        with self._lock:
            parts = self._take(inline=False)
            self.paused = self.failure is None and (
                min(self._items_left, self._bytes_left) <= 0 or self._has_had_its_turn()
            )
            if self.paused:
                parts.append(frames.frame(frames.PAUSE, self._call))
            self._connection.send(parts)
            before, self._sent_at = self._sent_at, perf_counter_ns()
            earned = (self._sent_at - before) / _NANOS_PER_LONE_ITEM
            self._allowance = min(self._allowance + earned, _BURST_ITEMS)
            if not self.paused and self.failure is None:
                self._decide()

    def _has_had_its_turn(self) -> bool:
        shares = self._blocks and self._connection.has_objects
        return shares and perf_counter_ns() - self._resumed_at > _SLICE_NANOS

    def _decide(self) -> None:
        """Settles whether the next items go out alone, or are held."""
        if self._allowance >= 1:
            self._allowance -= 1
        else:
            self._room = min(_HOLD_BYTES, self._items_left * self._item_bytes)
            self._holding = True
            _holds().put((self, perf_counter_ns() + _HOLD_NANOS))

    def resume(self) -> None:
        if not self.paused:
            raise frames.ProtocolError(f"call {self._call} is not paused")
        prompt = perf_counter_ns() - self._sent_at < _PROMPT_NANOS
        self._window = min(2 * self._window, _MAX_WINDOW) if prompt else max(self._window // 2, _MIN_WINDOW)
        self._items_left, self._bytes_left = self._window, _WINDOW_BYTES
        self.paused = False
        self._resumed_at = perf_counter_ns()
        self._clock.lap()

    def send_overdue(self) -> None:
        with self._lock:
            if self._holding and perf_counter_ns() - self._sent_at >= _HOLD_NANOS:
                self._connection.send(self._take(inline=True))

    def flush(self) -> None:
        """Sends the last items. They must not wait for the generator to be closed."""
        with self._lock:
            if parts := self._take(inline=False):
                self._connection.send(parts)

    def send_none(self) -> None:
        """Sends a RESULT with no rows. DONE by itself would say that a recallable call was never begun."""
        encoding, kind = self._step.encoding, self._plan.result
        body = encoding.write(encoding.from_column(columns.nulls(0, kind), kind))
        self._connection.send(self._connection.result(self._call, 0, body, self._clock, 0))

    def drop(self) -> None:
        """Forgets the items that nobody wants any more."""
        with self._lock:
            self._holding = False
            self._held.clear()

    def _take(self, inline: bool) -> Parts:
        process.leave_if_forked()
        self._holding = False
        items = self._held[:]
        del self._held[: len(items)]
        parts: Parts = []
        if self.failure is not None or not items:
            return parts
        self._clock.function += self._clock.lap()
        try:
            with Locating(lambda: {"row": None}):
                size = 0
                for rows, body in bodies(
                    self._plan, self._step.encoding, self._step.values(items), len(items)
                ):
                    if isinstance(body, Failed):
                        raise body
                    size += size_of(body)
                    parts += self._connection.result(self._call, rows, body, self._clock, 0, inline)
                self._items_left -= len(items)
                self._bytes_left -= size
                self._item_bytes = max(size // len(items), _LEAST_ITEM_BYTES)
        except Failed as failure:
            self.failure = failure.with_traceback(None)
        return parts


@cache
def _holds() -> SimpleQueue[tuple[Items, int]]:
    """Starts the thread that sends overdue items, and returns its queue of holds and their deadlines."""
    holds: SimpleQueue[tuple[Items, int]] = SimpleQueue()

    def watch() -> None:
        while True:
            items, due = holds.get()
            if (left := due - perf_counter_ns()) > 0:
                time.sleep(left / 1e9)
            with suppress(OSError):  # The main thread also finds that the host has gone.
                items.send_overdue()
            del items

    threading.Thread(target=watch, name="pyferry-items", daemon=True).start()
    return holds
