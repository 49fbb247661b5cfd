"""The generator shape: one row of arguments in, and each item out as soon as it is yielded."""

from collections.abc import Iterator
from typing import Any

from pyferry.worker import logs
from pyferry.worker.connection import Connection
from pyferry.worker.errors import Failed
from pyferry.worker.guard import Guard
from pyferry.worker.handlers import Handler, Turn
from pyferry.worker.plans import Plan
from pyferry.worker.shapes.generator_call import GeneratorCall, iterator_of, last_frame, log_unheard
from pyferry.worker.shapes.items import Items


def handler(plan: Plan, connection: Connection, guard: Guard) -> Handler:
    if plan.functions[0].signature.is_async:
        from pyferry.worker.shapes.async_generator import AsyncGeneratorCall

        return AsyncGeneratorCall(plan, connection, guard)
    return SyncGeneratorCall(plan, connection, guard)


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
        outside = logs.of_coroutine.set((call, 0))
        try:
            if hasattr(returned, "close"):
                returned.close()  # Runs the generator's ``finally`` blocks.
        except BaseException as error:
            log_unheard(error)
        logs.of_coroutine.reset(outside)
        return [last_frame(call, failure)], True


def _advance(iterator: Iterator[Any], items: Items) -> bool:
    """Runs the generator until items have to be sent. Returns False at its end."""
    add = items.add
    for item in iterator:  # noqa: SIM110 - ``all`` would take a StopIteration from a snapshot for the end.
        if not add(item):
            return True
    return False
