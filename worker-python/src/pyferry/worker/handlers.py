"""What the main loop asks of an open call."""

from collections.abc import Callable

from pyferry.worker import frames, tasks
from pyferry.worker.errors import Failed

Turn = tuple[list[bytes | bytearray], bool]
"""The frames to send, and whether they end the call."""


class Handler:
    label = ""
    task: tasks.Facts | None = None
    awaits = False
    """Whether the call's code runs later on the event loop, and not during ``data``."""
    lone: Callable[[int, bytes], list[bytes | bytearray]] | None = None
    """A shorter way to answer a whole call of one row, given its id and its body."""

    def open(self) -> "Handler":
        """Returns the handler for a new call of the plan. A handler with no state serves all calls itself."""
        return self

    def data(self, call: int, body: memoryview, rows: int, last: bool) -> Turn:
        raise NotImplementedError

    def end(self, call: int) -> Turn:
        return [frames.frame(frames.DONE, call)], True

    def cancel(self, call: int) -> Turn:
        return [frames.frame(frames.DONE, call)], True

    def resume(self, call: int) -> Turn:
        raise frames.ProtocolError(f"call {call} is not paused")


class Broken(Handler):
    """Stands in for a plan whose function this worker cannot load."""

    def __init__(self, failure: Failed, scalar: bool) -> None:
        self._error = failure.error
        self._scalar = scalar

    def data(self, call: int, body: memoryview, rows: int, last: bool) -> Turn:
        return [frames.failure(call, rows if self._scalar else 0, self._error, frames.LAST)], True

    def end(self, call: int) -> Turn:
        return [frames.failure(call, 0, self._error, frames.LAST)], True
