"""Runs a shape that yields any number of rows, a step at a time.

Such a shape is a generator over its inputs. If more inputs are to come, asking for one has to suspend the
user's code while the worker serves other calls, and only a thread can do that. The thread and the main
thread take turns, so the user's code never runs beside other code of the user's.
"""

import ctypes
import sys
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterator
from contextlib import suppress
from queue import SimpleQueue
from time import perf_counter_ns
from typing import Any

from pyferry.worker import frames, process
from pyferry.worker.answers import Clock, size_of
from pyferry.worker.connection import Connection, Parts
from pyferry.worker.encodings import Encoding, framed
from pyferry.worker.errors import Cancelled, Failed
from pyferry.worker.guard import Guard, is_importing
from pyferry.worker.handlers import Handler, Turn

Batch = tuple[Any, int]
"""Native columns, or one native column of results, and the number of rows."""
Shape = Callable[[Iterator[Batch]], Generator[Batch, None, None]]

_PAUSE_BYTES = 4 << 20
_PAUSE_NANOS = 50_000_000
_HUNGRY, _DONE = object(), object()


class Flow(Handler):
    def __init__(self, shape: Shape, encoding: Encoding, connection: Connection, guard: Guard) -> None:
        self._shape = shape
        self._encoding = encoding
        self._connection = connection
        self._guard = guard
        self._inputs: deque[Batch] = deque()
        self._ended = self._paused = False
        self._owed = 0
        self._outputs: Generator[Batch, None, None] | None = None
        self._thread: _Thread | None = None

    def open(self) -> Handler:
        flow = Flow(self._shape, self._encoding, self._connection, self._guard)
        flow.label, flow.task = self.label, self.task
        return flow

    def data(self, call: int, body: memoryview, rows: int, last: bool) -> Turn:
        clock = Clock()
        try:
            self._inputs.append((self._encoding.read(body), rows))
        except Failed as failure:
            return self._fail(call, [], failure)
        clock.decode += clock.lap()
        self._owed += 1
        self._ended = last
        return self._step(call, clock)

    def end(self, call: int) -> Turn:
        self._ended = True
        return self._step(call, Clock())

    def resume(self, call: int) -> Turn:
        if not self._paused:
            return super().resume(call)
        self._paused = False
        return self._step(call, Clock())

    def cancel(self, call: int) -> Turn:
        self._close()
        return super().cancel(call)

    def _step(self, call: int, clock: Clock) -> Turn:
        parts: Parts = []
        size, deadline = 0, perf_counter_ns() + _PAUSE_NANOS
        while not self._paused:
            try:
                event = self._guard.run(self._advance)
            except Failed as failure:
                return self._fail(call, parts, failure)
            except Cancelled:
                # The results so far hold shared memory, which only the host can give back.
                return [*parts, *self.cancel(call)[0]], True
            clock.function += clock.lap()
            if event is _DONE:
                return [*parts, frames.frame(frames.DONE, call)], True
            if event is _HUNGRY:
                owed, self._owed = self._owed, 0
                return [*parts, frames.frame(frames.CREDIT, call, frames.NUMBER.pack(owed))], False
            native, rows = event
            if rows:
                # Written now, since the function may use the same memory for what it yields next.
                try:
                    for count, body in framed(self._encoding, native, rows):
                        size += 1024 + size_of(body)
                        parts += self._connection.result(call, count, body, clock, 0)
                except Failed as failure:
                    return self._fail(call, parts, failure)
            if size >= _PAUSE_BYTES or (size and perf_counter_ns() > deadline):
                self._paused = True
                parts.append(frames.frame(frames.PAUSE, call))
        return parts, False

    def _advance(self) -> Any:
        if self._outputs is None:
            self._outputs = self._shape(self._pull())
            if not self._ended:
                # It is kept before it starts, so that a cancel which comes in between still stops it.
                self._thread = _Thread(self._outputs)
                self._thread.start()
        return self._thread.advance() if self._thread else next(self._outputs, _DONE)

    def _pull(self) -> Iterator[Batch]:
        while self._inputs or not self._ended:
            if self._inputs:
                yield self._inputs.popleft()
            elif self._thread:
                self._thread.hand_over(_HUNGRY)

    def _fail(self, call: int, parts: Parts, failure: Failed) -> Turn:
        failure.__traceback__ = None  # See Failed.
        self._close()
        return [*parts, frames.failure(call, 0, failure.error, frames.LAST)], True

    def _close(self) -> None:
        """Runs the ``finally`` blocks of the user's generator."""
        if self._thread:
            self._thread.stop()
        elif self._outputs:
            with suppress(BaseException):
                self._outputs.close()
        self._inputs.clear()


class _Thread:
    def __init__(self, outputs: Generator[Batch, None, None]) -> None:
        self._events: SimpleQueue[Any] = SimpleQueue()
        self._turns: SimpleQueue[None] = SimpleQueue()
        self._running = self._stopping = False
        self._thread = threading.Thread(target=self._run, args=[outputs], name="pyferry-stream", daemon=True)
        self.start = self._thread.start

    def advance(self) -> Any:
        """On the main thread: lets the other run until its next event."""
        self._turns.put(None)
        event = self._events.get()
        if not isinstance(event, BaseException):
            return event
        try:
            raise event
        finally:
            del event  # See Failed.

    def hand_over(self, event: Any) -> None:
        process.leave_if_forked()
        self._running = False
        self._events.put(event)
        self._await_turn()

    def _await_turn(self) -> None:
        if not self._stopping:
            self._turns.get()
        if self._stopping:
            raise Cancelled
        self._running = True

    def _run(self, outputs: Generator[Batch, None, None]) -> None:
        with suppress(Cancelled):
            try:
                self._await_turn()
                for output in outputs:
                    self.hand_over(output)
            except BaseException as error:
                self._finish(outputs, error)
            else:
                self._finish(outputs, _DONE)

    def _finish(self, outputs: Generator[Batch, None, None], last: Any) -> None:
        self._running = False
        with suppress(BaseException):
            outputs.close()
        self._events.put(last)

    def stop(self) -> None:
        self._stopping = True
        self._turns.put(None)
        ident = self._thread.ident or 0
        while is_importing(sys._current_frames().get(ident)):
            self._thread.join(0.01)
        if self._running:
            # Signals reach only the main thread. This takes effect at the other's next bytecode.
            ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(ident), ctypes.py_object(Cancelled))
        if self._thread.is_alive():
            self._thread.join()
        while not self._events.empty():
            self._events.get()  # An error that nobody took refers back to this object.
