"""Reads the socket on a thread, for as long as calls with callbacks are open.

Any thread of the user's may call back, while the main thread is blocked in the user's code, or is waiting
for that very thread. So the answers cannot depend on the main loop. The relay hands each to whoever waits for
it, and passes all other frames on to the main loop. A moment after the last such call it ends, and costs
nothing more.
"""

import socket
import threading
import time
from collections import deque
from collections.abc import Container
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress

from pyferry.worker import frames, system
from pyferry.worker.errors import Cancelled

_LINGER_SECONDS = 0.05

Answer = Future[tuple[int, bytes | bytearray]]
"""The host's answer to a callback: the frame type, RETURN or THROW, and the payload."""


class Line:
    """One call's callbacks that have not been answered. The host answers them in order."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        """Held from adding an answer to sending its CALLBACK, so that both are in one order."""
        self.waiting: deque[tuple[Answer, bool]] = deque()
        """Each awaited answer, and whether the main thread is serving frames while it waits for it."""
        self.cancelled = self.ended = False

    def fail(self, error: BaseException) -> None:
        for answer, _ in list(self.waiting):
            with suppress(InvalidStateError):
                answer.set_exception(error)

    def cancel(self) -> None:
        self.cancelled = True
        self.fail(Cancelled())


class Relay:
    def __init__(self, source: socket.socket, main: frames.Reader, open_calls: Container[int]) -> None:
        self.lines: dict[int, Line] = {}
        self.active = False
        """Whether the main loop has to take its frames from here. Only the main thread changes it."""
        self._source = source
        self._main = main
        self._open_calls = open_calls
        self._reader = frames.Reader(lambda: source.recv(65536), source.recv_into)
        self._lock = threading.Lock()
        self._running = False
        self._inbox: deque[bytes | BaseException | None] = deque()
        """Frames for the main loop. The last item may mark the thread's stop, the stream's end or an error.
        """
        self._bell, self.wakes = socket.socketpair()
        """``wakes`` is readable while the inbox has anything."""

    def open(self, call: int) -> None:
        """Starts relaying for a call. Only the main loop calls this, and only between two frames."""
        with self._lock:
            self.lines[call] = Line()
            if not self.active:
                self._main.hand_over(self._reader)
            if not self._running:
                self.active = self._running = True
                threading.Thread(target=self._run, name="pyferry-relay", daemon=True).start()

    def has_frame(self) -> bool:
        return bool(self._inbox)

    def take(self) -> bytes | None:
        """Waits for the next frame. Returns None if the main loop has to look again where to read."""
        self.wakes.recv(1, socket.MSG_PEEK)
        with self._lock:
            item = self._inbox[0]
            if item == b"":
                return b""
            self._inbox.popleft()
            if not self._inbox:
                self.wakes.recv(1)
                self.active = self._running or item is not None
        if isinstance(item, BaseException):
            raise item
        return item

    def _pass_on(self, item: bytes | BaseException | None) -> None:
        """Adds an item to the inbox. The caller must hold ``_lock``."""
        self._inbox.append(item)
        if len(self._inbox) == 1:
            self._bell.send(b".")

    def _run(self) -> None:
        readable = system.poller(self._source)
        review_at = time.monotonic() + _LINGER_SECONDS
        try:
            while True:
                if self._reader.has_unread() or readable(_LINGER_SECONDS * 1000):
                    frame = self._reader.read()
                    if frame is None:
                        break
                    self._sort(*frame)
                if time.monotonic() > review_at and not self._reader.has_unread():
                    review_at = time.monotonic() + _LINGER_SECONDS
                    if self._stops():
                        return
        except BaseException as error:
            with self._lock:
                self._pass_on(error)
        with self._lock:
            for line in self.lines.values():
                line.cancel()
            self._pass_on(b"")

    def _stops(self) -> bool:
        with self._lock:
            lately_used = bool(self.lines)
            self.lines = {call: line for call, line in self.lines.items() if call in self._open_calls}
            if not lately_used:
                self._running = False
                self._pass_on(None)
            return not lately_used

    def _sort(self, kind: int, flags: int, call: int, payload: bytes | bytearray) -> None:
        line = self.lines.get(call)
        if line and kind == frames.CANCEL:
            line.cancel()
        elif line and line.waiting and kind in (frames.RETURN, frames.THROW):
            answer, wakes_main = line.waiting.popleft()
            with suppress(InvalidStateError):
                answer.set_result((kind, payload))
            if not wakes_main:
                return
            payload = b""  # The main loop ignores this frame, and then finds the answer.
        with self._lock:
            self._pass_on(frames.frame(kind, call, bytes(payload), flags))
