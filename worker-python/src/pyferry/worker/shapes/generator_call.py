"""What sync and async generators have in common."""

import inspect
import sys
from collections.abc import AsyncIterator, Iterable, Iterator, Sequence, Sized
from copy import copy
from typing import Any

from pyferry.worker import frames, process
from pyferry.worker.connection import Connection
from pyferry.worker.encodings import encoding_of
from pyferry.worker.errors import Cancelled, Failed, mismatch, show
from pyferry.worker.guard import Guard
from pyferry.worker.handlers import Handler
from pyferry.worker.plans import Plan
from pyferry.worker.shapes.by_row import row_step
from pyferry.worker.shapes.items import Items


class GeneratorCall(Handler):
    """One call of a generator. The plan's own handler never runs, and ``open`` copies it for each call."""

    def __init__(self, plan: Plan, connection: Connection, guard: Guard) -> None:
        self._plan = plan
        self._connection = connection
        self._guard = guard
        self._step = row_step(plan.functions[0], encoding_of(plan), guard)
        self._items: Items | None = None
        self._returned: Any = None
        """What the function returned, which is closed when the call ends."""

    def open(self) -> Handler:
        return copy(self)

    def _begin(self, call: int, rows: int, last: bool) -> Items:
        if rows != 1 or not last:
            raise frames.ProtocolError(f"call {call} is of a generator, and takes one row with LAST")
        self._items = Items(call, self._plan, self._step, self._connection)
        return self._items

    def _arguments(self, body: memoryview) -> list[Any]:
        ((_, columns),) = self._step.arguments(self._step.encoding.read(body), 1)
        if isinstance(columns, Failed):
            raise Failed(**columns.error)
        return [column[0] for column in columns]


def iterator_of(returned: Any) -> Iterator[Any]:
    """Refuses what can be iterated but is no series of items, such as a string, a dict or a table."""
    is_list = isinstance(returned, Sequence) and not isinstance(returned, str | bytes | bytearray)
    is_lazy = isinstance(returned, Iterable) and not isinstance(returned, Sized)
    if is_list or is_lazy or isinstance(returned, Iterator):
        iterator: Iterator[Any] = iter(returned)
        return iterator
    if hasattr(returned, "__aiter__"):
        raise mismatch(
            "returned an async iterator", "it is not hinted as one. Hint it as AsyncIterator[...]."
        )
    raise mismatch(f"returned {show(returned)}", "it must yield its items, or return an iterator of them.")


async def async_iterable_of(returned: Any) -> Any:
    """An ``async def`` function may also return its items, in place of yielding them."""
    if not hasattr(returned, "__aiter__") and inspect.isawaitable(returned):
        returned = await returned
    return returned if hasattr(returned, "__aiter__") else _each(iterator_of(returned))


async def _each(iterator: Iterator[Any]) -> AsyncIterator[Any]:
    for item in iterator:
        yield item


async def close_items(items: Any) -> None:
    """An async iterator that is no generator may have either method, or neither."""
    close = getattr(items, "aclose", None) or getattr(items, "close", None)
    if close and inspect.isawaitable(closing := close()):
        await closing


def last_frame(call: int, failure: Failed | None) -> bytes:
    if failure is None:
        return frames.frame(frames.DONE, call)
    return frames.failure(call, 0, failure.error, frames.LAST)


def log_unheard(error: BaseException) -> None:
    """Logs an error from closing a generator. Its call has an outcome already, so no caller can be told."""
    process.leave_if_forked(error)
    if type(error) is not Cancelled:
        sys.excepthook(type(error), error, error.__traceback__)
