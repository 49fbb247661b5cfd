"""Runs a stream call: a shape that yields any number of rows for its inputs.

Such a shape is a generator over its inputs, and it runs on the main thread from its first input to its end.
The host sends no other call meanwhile. So when the user's code asks for an input that has not arrived, the
worker simply reads frames there and then, deep inside that code.
"""

import threading
from collections import deque
from collections.abc import Callable, Generator, Iterator
from contextlib import suppress
from time import perf_counter_ns
from typing import Any

from pyferry.worker import frames
from pyferry.worker.answers import Clock, size_of
from pyferry.worker.connection import Connection, Parts
from pyferry.worker.encodings import Encoding, framed
from pyferry.worker.errors import Cancelled, Failed
from pyferry.worker.guard import Guard
from pyferry.worker.handlers import Handler, Turn

Batch = tuple[Any, int]
"""Native columns, or one native column of results, and the number of rows."""
Shape = Callable[[Iterator[Batch]], Generator[Batch, None, None]]

_PAUSE_BYTES = 4 << 20
_PAUSE_NANOS = 50_000_000


class StreamCall(Handler):
    def __init__(self, shape: Shape, encoding: Encoding, connection: Connection, guard: Guard) -> None:
        self._shape = shape
        self._encoding = encoding
        self._connection = connection
        self._guard = guard
        self._bodies: deque[tuple[memoryview, int]] = deque()
        self._running = self._ended = self._paused = self._cancelled = False
        self._turn = threading.Lock()
        """Held while the call writes results or waits. A function may take its inputs on another thread."""
        self._owed = 0
        self._clock = Clock()
        self._parts: Parts = []
        self._size = self._deadline = 0
        """The frames of this step so far, their bytes, and when to hand them over at the latest."""

    def open(self) -> Handler:
        stream = StreamCall(self._shape, self._encoding, self._connection, self._guard)
        stream.label, stream.task = self.label, self.task
        return stream

    def data(self, call: int, body: memoryview, rows: int, last: bool) -> Turn:
        self._bodies.append((body, rows))
        self._ended = last
        return self._run(call)

    def end(self, call: int) -> Turn:
        self._ended = True
        return self._run(call)

    def resume(self, call: int) -> Turn:
        if not self._paused:
            return super().resume(call)
        self._paused = False
        return [], False

    def cancel(self, call: int) -> Turn:
        self._cancelled = True
        return ([], False) if self._running else super().cancel(call)

    def _run(self, call: int) -> Turn:
        """The first frame runs the whole call. Later frames are read from inside that run, so they only
        update the state that it waits on.
        """
        if self._running:
            return [], False
        self._running = True
        self._begin_step()
        outputs = self._shape(self._inputs(call))
        last = frames.frame(frames.DONE, call)
        try:
            while output := self._guard.run(next, outputs, None):
                with self._turn:
                    self._write(call, *output)
        except Failed as failure:
            last = frames.failure(call, 0, failure.with_traceback(None).error, frames.LAST)
        except Cancelled:
            pass
        with self._turn:
            self._cancelled = True
        with suppress(BaseException):
            outputs.close()  # Runs the ``finally`` blocks of the user's generator.
        self._bodies.clear()
        # Results that nobody wants go out too. They hold shared memory, which only the host can give back.
        return [*self._parts, last], True

    def _write(self, call: int, native: Any, rows: int) -> None:
        if self._cancelled:
            raise Cancelled
        self._clock.function += self._clock.lap()
        # Written now, since the function may use the same memory for what it yields next.
        for count, body in framed(self._encoding, native, rows) if rows else ():
            self._size += 1024 + size_of(body)
            self._parts += self._connection.result(call, count, body, self._clock, 0)
        if self._size >= _PAUSE_BYTES or (self._size and perf_counter_ns() > self._deadline):
            self._paused = True
            self._rest(frames.frame(frames.PAUSE, call), lambda: self._paused)

    def _inputs(self, call: int) -> Iterator[Batch]:
        while True:
            with self._turn:
                if not (self._bodies or self._ended or self._cancelled):
                    owed, self._owed = self._owed, 0
                    credit = frames.frame(frames.CREDIT, call, frames.NUMBER.pack(owed))
                    self._rest(credit, lambda: not (self._bodies or self._ended))
            if self._cancelled:
                raise Cancelled
            if not self._bodies:
                return
            self._owed += 1
            yield self._read(*self._bodies.popleft())

    def _read(self, body: memoryview, rows: int) -> Batch:
        self._clock.function += self._clock.lap()
        columns = self._encoding.read(body)
        self._clock.decode += self._clock.lap()
        return columns, rows

    def _rest(self, reason: bytes, waits: Callable[[], bool]) -> None:
        """Ends this step, and reads the host's frames until the next begins."""
        self._clock.function += self._clock.lap()
        with self._guard.outside():
            parts, self._parts = self._parts, []
            self._connection.send([*parts, reason])
            del parts
            while waits() and not self._cancelled:
                self._cancelled = not self._connection.serve_frame() or self._cancelled
        if self._cancelled:
            raise Cancelled
        self._begin_step()

    def _begin_step(self) -> None:
        self._clock.lap()
        self._size, self._deadline = 0, perf_counter_ns() + _PAUSE_NANOS
