"""Async functions. Their rows overlap on the event loop, and so do their calls, where a plan has no more."""

import asyncio
import os
import sys
from collections.abc import Coroutine
from typing import Any

from pyferry.worker import event_loop, frames, process, tasks
from pyferry.worker.answers import Clock, Outcome
from pyferry.worker.connection import Connection
from pyferry.worker.encodings import Encoding, bodies
from pyferry.worker.errors import Failed, raised
from pyferry.worker.guard import Guard
from pyferry.worker.handlers import Handler, Turn
from pyferry.worker.plans import Plan, Use
from pyferry.worker.shapes.rows import RowStep

_limits: dict[str, asyncio.Semaphore] = {}


class AsyncStep(RowStep):
    def __init__(self, use: Use, encoding: Encoding, guard: Guard, isolate: bool) -> None:
        super().__init__(use, encoding, guard)
        self._isolate = isolate
        self._task = use.task
        self._limit = _limits.setdefault(use.label, asyncio.Semaphore(use.signature.declared.concurrency))

    def outcomes(self, natives: list[Any], rows: int, clock: Clock) -> list[Outcome]:
        return self.guard.run(lambda: event_loop.wait(self.overlapped(natives, rows, clock)))

    async def overlapped(self, natives: list[Any], rows: int, clock: Clock) -> list[Outcome]:
        pending: list[tuple[int, Any]] = []
        for count, arguments in self.arguments(natives, rows):
            if isinstance(arguments, Failed):
                pending.append((count, arguments))
            else:
                each = zip(*arguments) if arguments else [()] * count
                pending += [(1, asyncio.create_task(self._row(row))) for row in each]
        clock.decode += clock.lap()
        outcomes: list[Outcome] = []
        results: list[Any] = []
        try:
            for count, task in pending:
                # The shield keeps a cancel from being taken for this one row's error.
                result = task if isinstance(task, Failed) else await asyncio.shield(task)
                if type(result) is not Failed:  # isinstance may run the result's own code.
                    results.append(result)
                    continue
                outcomes += [*self.values(results), (count, result)]
                results = []
                if not self._isolate:
                    break
        finally:
            # The call ends only when its rows have, so that the host can tell if one will not stop.
            await asyncio.gather(
                *(t for _, t in pending if not isinstance(t, Failed) and t.cancel()), return_exceptions=True
            )
        clock.function += clock.lap()
        return [*outcomes, *self.values(results)]

    async def _row(self, arguments: tuple[Any, ...]) -> Any:
        tasks.of_coroutine.set(self._task)
        try:
            async with self._limit:
                started = self.function(*arguments)
                result = None if started is None else await started  # None is a skipped row.
            process.leave_if_forked()
            return self.freeze(result) if self.freeze else result
        except Failed as failure:
            return failure
        except BaseException as error:
            return raised(error)


class Overlapping(Handler):
    """One call. The main thread goes on reading frames, and the answers are sent from the loop's."""

    def __init__(self, plan: Plan, step: AsyncStep, connection: Connection) -> None:
        self._plan = plan
        self._step = step
        self._connection = connection
        self._turn = asyncio.Lock()
        """Keeps the answers to this call's frames in order."""
        self._work: asyncio.Task[list[Outcome]] | None = None
        self._cancelled = False
        self._ended = False

    def open(self) -> Handler:
        return Overlapping(self._plan, self._step, self._connection)

    def data(self, call: int, body: memoryview, rows: int, last: bool) -> Turn:
        return self._start(self._data(call, body, rows, last))

    def end(self, call: int) -> Turn:
        return self._start(self._end(call))

    def cancel(self, call: int) -> Turn:
        self._start(self._cancel())
        return self.end(call)

    def _start(self, step: Coroutine[Any, Any, None]) -> Turn:
        future = event_loop.start(step)
        _running.add(future)
        future.add_done_callback(_finished)
        return [], False

    async def _data(self, call: int, body: memoryview, rows: int, last: bool) -> None:
        async with self._turn:
            clock = Clock()
            outcomes: list[Outcome] = []
            try:
                if not self._cancelled:
                    self._work = asyncio.create_task(
                        self._step.overlapped(self._step.encoding.read(body), rows, clock)
                    )
                    outcomes = await self._work
            except Failed as failure:
                outcomes = [(rows, failure)]
            except asyncio.CancelledError:
                pass
            answers = bodies(self._plan, self._step.encoding, outcomes, rows)
            self._send(call, self._connection.encode(call, answers, clock, last), last)

    async def _end(self, call: int) -> None:
        async with self._turn:
            self._send(call, [frames.frame(frames.DONE, call)], True)

    async def _cancel(self) -> None:
        self._cancelled = True
        if self._work is not None:
            self._work.cancel()

    def _send(self, call: int, parts: list[bytes | bytearray], last: bool) -> None:
        if not self._ended:
            self._ended = last
            if last:
                self._connection.calls.pop(call, None)
            self._connection.send(parts)


_running: set[Any] = set()


def _finished(step: Any) -> None:
    _running.discard(step)
    error = step.exception()
    if error is not None and not isinstance(error, ConnectionError):
        # The host would wait for ever for this call. A death is something that it can handle.
        sys.excepthook(type(error), error, error.__traceback__)
        os._exit(1)
