"""The worker's end of the socket and of the shared memory."""

import socket
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from time import perf_counter_ns
from typing import TYPE_CHECKING

from pyferry import counters
from pyferry.worker import frames, process, system
from pyferry.worker.answers import Answer, Body, Clock, Unwritten, size_of
from pyferry.worker.errors import Failed, mismatch
from pyferry.worker.frames import Json, ProtocolError
from pyferry.worker.handlers import Handler
from pyferry.worker.shared_memory import SharedMemory

if TYPE_CHECKING:
    from pyferry.worker.relay import Relay

SHARED_BODY_BYTES = 32 * 1024
"""Below this, the socket is as fast as shared memory."""

_POLL_NANOS = 100_000

Parts = list[bytes | bytearray]


class Connection:
    def __init__(self, address: str) -> None:
        kind, _, place = address.partition(":")
        if kind == "unix":
            if not hasattr(socket, "AF_UNIX"):
                sys.exit(f"{sys.executable} has no Unix sockets. Use the transport AUTO or TCP.")
            self._socket = socket.socket(socket.AF_UNIX)
            self._socket.connect(place)
        else:
            host, _, port = place.rpartition(":")
            self._socket = socket.create_connection((host, int(port)))
            self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        system.after_fork(self._disown)
        self._readable = system.poller(self._socket)
        self._shared: SharedMemory | None = None
        self._sending = threading.Lock()
        self._torn: BaseException | None = None
        """The error of a failed send. Nothing more is sent, since the host may have got half of a frame."""
        self._relay: Relay | None = None
        self._reader = reader = frames.Reader(self._receive, self._socket.recv_into)
        self.read, self.read_lone = reader.read, reader.read_lone
        self.serve_frame: Callable[[], bool] = bool
        """Handles one frame while a call waits for a callback. It returns False if the worker has to stop."""
        self.inside_call = False
        """Whether ``serve_frame`` is running. The user's code is then on the stack, perhaps in its own loop.
        """
        self._loop_ran_at = 0
        self.calls: dict[int, Handler] = {}
        """The handler of each open call, by the call's id."""
        self.has_objects = False
        """Whether created objects live here. Their calls can go to no other worker."""
        self.poll = False
        """Whether the next frame is likely to come sooner than this process could sleep and wake."""

    def _disown(self) -> None:
        """Runs in a forked child, which must not keep the socket or the shared memory.

        Its copy of the socket would hide the worker's death from the host, and its writes could corrupt the
        worker's frames and results.
        """
        self._socket.close()
        self._shared = None
        self._sending = threading.Lock()

    def close(self) -> None:
        with suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)

    def handshake(self, hello: Json, directory: str | None) -> Json:
        shared = None
        with suppress(OSError):
            shared = SharedMemory(directory)
            hello["sharedMemory"] = shared.offer()
        self.send([frames.message(frames.HELLO, 0, {"protocol": frames.VERSION, **hello})])
        frame = self.read()
        if frame is None or frame[0] != frames.WELCOME:
            raise ProtocolError("the host did not answer HELLO with WELCOME")
        welcome = frames.fields(frame[3])
        self._shared = shared if welcome.get("sharedMemory") else None
        return welcome

    def relay(self) -> "Relay":
        if self._relay is None:
            from pyferry.worker.relay import Relay

            self._relay = Relay(self._socket, self._reader, self.calls)
        return self._relay

    def _receive(self) -> bytes:
        # The event loop's module is imported only once a function is async. The loop must then get to run
        # even while frames keep coming.
        event_loop = sys.modules.get("pyferry.worker.event_loop")
        if event_loop and self.inside_call and not event_loop.may_run_inside_call():
            event_loop = None
        while self._relay is not None and self._relay.active:
            if event_loop:
                event_loop.run_until_readable(self._relay.wakes.fileno())
            if (not event_loop or self._relay.has_frame()) and (frame := self._relay.take()) is not None:
                return frame
        if self.poll and not (event_loop and (self.calls or perf_counter_ns() - self._loop_ran_at > 1e6)):
            self.poll = False
            deadline = perf_counter_ns() + _POLL_NANOS
            while not (ready := self._readable(0)) and perf_counter_ns() < deadline:
                system.yield_core()
            if ready:
                return self._socket.recv(65536)
        if event_loop:
            event_loop.run_until_readable(self._socket.fileno())
            while not self._readable(0):
                event_loop.run_until_readable(self._socket.fileno())
            self._loop_ran_at = perf_counter_ns()
        return self._socket.recv(65536)

    def body(self, flags: int, payload: bytes | bytearray) -> memoryview:
        """The body of a DATA frame."""
        if flags & frames.SHARED:
            return self._shared_memory().read(*frames.PLACE.unpack(payload[8:]))
        return memoryview(payload)[8:]

    def release(self, payload: bytes | bytearray) -> None:
        self._shared_memory().release(*frames.NUMBER.unpack(payload))

    def _shared_memory(self) -> SharedMemory:
        if self._shared is None:
            raise ProtocolError("shared memory was not agreed in the handshake")
        return self._shared

    def encode(self, call: int, answers: list[Answer], clock: Clock, last: bool) -> Parts:
        """The frames that answer one DATA frame. They do not refer to its body, so that can be released."""
        parts: Parts = []
        left = len(answers)
        for rows, outcome in answers:
            left -= 1
            flags = frames.LAST if last and not left else 0
            try:
                if isinstance(outcome, Failed):
                    raise outcome
                parts += self.result(call, rows, outcome, clock, flags)
            except Failed as failure:
                parts.append(frames.failure(call, rows, failure.with_traceback(None).error, flags))
        if not last:
            parts.append(frames.frame(frames.CREDIT, call, frames.NUMBER.pack(1)))
        elif not answers:
            parts.append(frames.frame(frames.DONE, call))
        return parts

    def result(
        self, call: int, rows: int, body: Body, clock: Clock, flags: int, inline: bool = False
    ) -> Parts:
        """A RESULT, with the time that the clock has counted since the last one.

        Off the main thread, which alone allocates shared memory, it has to be ``inline``.
        """
        shared, payload = self._place(body, inline)
        times = clock.decode, clock.function, clock.encode + clock.lap()
        clock.decode = clock.function = clock.encode = 0
        return [frames.result_head(call, rows, times, len(payload), flags | shared), payload]

    def _place(self, body: Body, inline: bool) -> tuple[int, bytes | bytearray]:
        size = size_of(body)
        if size > frames.MAX_RESULT_BODY:
            raise mismatch(f"returned {size:,} bytes", "the limit for one row is 1 GiB.")
        room = None
        if size >= SHARED_BODY_BYTES and self._shared is not None and not inline:
            room = self._shared.allocate(size)
        if room is not None:
            offset, target = room
            if isinstance(body, Unwritten):
                body.write(target)
            else:
                target[:] = body
            return frames.SHARED, frames.PLACE.pack(offset, size)
        if isinstance(body, Unwritten):
            written = bytearray(size)
            body.write(memoryview(written))
            return 0, written
        return 0, body

    def send(self, parts: Parts) -> None:
        with self._sending:
            # RELEASE goes first, so that the host can put its next body in memory that is still warm.
            while self._shared is not None and self._shared.returned:
                parts.insert(
                    0, frames.frame(frames.RELEASE, 0, frames.NUMBER.pack(self._shared.returned.pop()))
                )
            if counters.unsent:
                parts.insert(0, frames.message(frames.COUNTS, 0, counters.take_unsent()))
            if self._torn is not None:
                raise self._torn
            try:
                self._socket.sendall(b"".join(parts))
            except BaseException as error:
                process.leave_if_forked()
                self._torn = error
                raise
