"""The generator shape: one row of arguments in, and each item out as soon as it is yielded."""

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
from pyferry.worker.handlers import Handler, Turn
from pyferry.worker.plans import Plan
from pyferry.worker.shapes.items import Items
from pyferry.worker.shapes.rows import row_step


def handler(plan: Plan, connection: Connection, guard: Guard) -> Handler:
    if plan.uses[0].signature.is_async:
        from pyferry.worker.shapes.async_generator import AsyncGeneratorCall

        return AsyncGeneratorCall(plan, connection, guard)
    return SyncGeneratorCall(plan, connection, guard)


class GeneratorCall(Handler):
    """What the calls of both kinds of generator have in common."""

    def __init__(self, plan: Plan, connection: Connection, guard: Guard) -> None:
        self._plan = plan
        self._connection = connection
        self._guard = guard
        self._step = row_step(plan.uses[0], encoding_of(plan), guard)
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


class SyncGeneratorCall(GeneratorCall):
    """Each turn runs the generator until it has filled a window. The host sends no other call meanwhile."""

    _iterator: Iterator[Any]

    def data(self, call: int, body: memoryview, rows: int, last: bool) -> Turn:
        items = self._begin(call, rows, last)
        try:
            self._returned = self._guard.run(self._step.function, *self._arguments(body))
            self._iterator = self._guard.run(iterator_of, self._returned)
        except Failed as failure:
            return self._finish(call, failure.with_traceback(None))
        return self._run(call, items)

    def resume(self, call: int) -> Turn:
        if self._items is None:
            return super().resume(call)
        self._items.resume()
        return self._run(call, self._items)

    def cancel(self, call: int) -> Turn:
        if self._items is not None:
            self._items.drop()
        return self._finish(call, None)

    def _run(self, call: int, items: Items) -> Turn:
        error = None
        try:
            while items.failure is None and self._guard.run(_advance, self._iterator, items):
                items.send()
                if items.paused:
                    return [], False
        except Failed as failure:
            error = failure.with_traceback(None)
        items.flush()
        return self._finish(call, items.failure or error)

    def _finish(self, call: int, failure: Failed | None) -> Turn:
        returned, self._returned = self._returned, None
        try:
            if hasattr(returned, "close"):
                returned.close()  # Runs the generator's ``finally`` blocks.
        except BaseException as error:
            log_unheard(error)
        return [last_frame(call, failure)], True


def _advance(iterator: Iterator[Any], items: Items) -> bool:
    """Runs the generator until items have to be sent. Returns False at its end."""
    add = items.add
    for item in iterator:  # noqa: SIM110 - ``all`` would take a StopIteration from a snapshot for the end.
        if not add(item):
            return True
    return False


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


def last_frame(call: int, failure: Failed | None) -> bytes:
    if failure is None:
        return frames.frame(frames.DONE, call)
    return frames.failure(call, 0, failure.error, frames.LAST)


def log_unheard(error: BaseException) -> None:
    """For an error in closing a generator, whose call has its outcome already."""
    process.leave_if_forked(error)
    if type(error) is not Cancelled:
        sys.excepthook(type(error), error, error.__traceback__)
