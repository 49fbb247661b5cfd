"""Async functions. Their rows overlap on the event loop, and so do their calls, if the plan says so."""

import asyncio
import os
import sys
from collections.abc import Callable, Coroutine, Iterable
from typing import Any
from weakref import WeakValueDictionary

from pyferry.worker import event_loop, frames, logs, process, tasks
from pyferry.worker.answers import Clock, Outcome
from pyferry.worker.connection import Connection
from pyferry.worker.encodings import Encoding, bodies
from pyferry.worker.errors import Cancelled, Failed, raised
from pyferry.worker.guard import Guard
from pyferry.worker.handlers import Handler, Turn
from pyferry.worker.plans import Plan, PlanFunction
from pyferry.worker.shapes.by_row import row_step

_limits: WeakValueDictionary[tuple[int, int], asyncio.Semaphore] = WeakValueDictionary()
"""The limit on concurrent rows of each function or bound method, which all plans that call it share."""

calls_of_tasks: dict[Any, int] = {}
"""The call that each task with a row of the user's is working for."""


def _running_call() -> int:
    return calls_of_tasks.get(asyncio.current_task(event_loop.loop), 0)


def _running_task() -> Any:
    return asyncio.current_task() if asyncio._get_running_loop() else None


def prepare(planned: PlanFunction, guard: Guard) -> asyncio.Semaphore:
    """Lets the guard interrupt a coroutine that blocks, and returns the limit on the function's calls."""
    guard.async_call, guard.async_task = _running_call, _running_task
    key = (
        id(getattr(planned.target, "__self__", None)),
        id(getattr(planned.target, "__func__", planned.target)),
    )
    return _limits.setdefault(key, asyncio.Semaphore(planned.signature.declared.concurrency))


class AsyncStep:
    def __init__(self, planned: PlanFunction, encoding: Encoding, guard: Guard, isolate: bool) -> None:
        step = row_step(planned, encoding, guard)
        self.function, self.arguments = step.function, step.arguments
        self.snapshot, self.values = step.snapshot, step.values
        self.encoding = encoding
        self.guard = guard
        self._isolate = isolate
        self._task = planned.task
        self._limit = prepare(planned, guard)

    def outcomes(self, natives: list[Any], rows: int, clock: Clock) -> list[Outcome]:
        """Holds the main thread until the rows are done, as a function in a chain has to."""
        self.guard.run(int)  # Raises if the call has been cancelled already.
        task = event_loop.loop.create_task(self.overlapped(self.guard.call, natives, rows, clock))
        self.guard.async_waiter = task
        try:
            return event_loop.wait(task)
        except asyncio.CancelledError:
            raise Cancelled from None
        finally:
            self.guard.async_waiter = None

    async def overlapped(self, call: int, natives: list[Any], rows: int, clock: Clock) -> list[Outcome]:
        pending: list[tuple[int, Any]] = []
        end = 0
        for count, arguments in self.arguments(natives, rows):
            end += count
            if isinstance(arguments, Failed):
                pending.append((count, arguments))
                continue
            each = list(zip(*arguments)) if arguments else [()] * count
            if rows == 1:
                # A lone row runs without a task of its own. A task would start later, and the journal would
                # count the row as begun while another coroutine blocked the loop.
                clock.decode += clock.lap()
                only = await self._row(call, 0, each[0])
                clock.function += clock.lap()
                return [(1, only)] if type(only) is Failed else [*self.values([only])]
            pending += [
                (1, asyncio.create_task(self._row(call, *row))) for row in enumerate(each, end - count)
            ]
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
            if unfinished := [t for _, t in pending if not isinstance(t, Failed) and not t.done()]:
                self.guard.note_stopping()  # A cancel of this task would be passed on to every row.
                for task in unfinished:
                    self.guard.cancel_once(task)
                await asyncio.gather(*unfinished, return_exceptions=True)
        clock.function += clock.lap()
        return [*outcomes, *self.values(results)]

    async def _row(self, call: int, row: int, arguments: tuple[Any, ...]) -> Any:
        tasks.of_coroutine.set(self._task)
        logs.of_coroutine.set((call, row))
        task = asyncio.current_task()
        try:
            async with self._limit:
                calls_of_tasks[task] = call
                started = self.function(*arguments)
                result = None if started is None else await started  # None is a skipped row.
            process.leave_if_forked()
            return self.snapshot(result) if self.snapshot else result
        except Failed as failure:
            return failure.with_traceback(None)
        except BaseException as error:
            return raised(error)
        finally:
            calls_of_tasks.pop(task, None)


class AwaitingCall(Handler):
    """One call. Its work goes on in the event loop, while the main loop waits for other frames."""

    awaits = True

    def __init__(
        self,
        plan: Plan,
        step: AsyncStep,
        finish: Callable[[Iterable[Outcome]], Iterable[Outcome]],
        connection: Connection,
    ) -> None:
        self._plan = plan
        self._step = step
        self._finish = finish
        self._connection = connection
        self._turn = asyncio.Lock()
        """Keeps the answers to this call's frames in order."""
        self._work: asyncio.Task[Any] | None = None
        self._cancelled = self._ended = False

    def open(self) -> Handler:
        return AwaitingCall(self._plan, self._step, self._finish, self._connection)

    def data(self, call: int, body: memoryview, rows: int, last: bool) -> Turn:
        return start(self._data(call, self._step.guard.journal.flags, body, rows, last))

    def end(self, call: int) -> Turn:
        return start(self._end(call))

    def cancel(self, call: int) -> Turn:
        self._cancelled = True
        if self._work is not None:
            self._step.guard.cancel_once(self._work)
        return self.end(call)

    async def _data(self, call: int, flags: int, body: memoryview, rows: int, last: bool) -> None:
        async with self._turn:
            clock = Clock()
            outcomes: Iterable[Outcome] = []
            try:
                if not self._cancelled and self._step.guard.journal.begin(call, flags):
                    self._work = asyncio.current_task()
                    natives = self._step.encoding.read(body)
                    outcomes = self._finish(await self._step.overlapped(call, natives, rows, clock))
            except Failed as failure:
                outcomes = [(rows, failure.with_traceback(None))]
            except asyncio.CancelledError:
                pass
            self._work = None
            answers = bodies(self._plan, self._step.encoding, outcomes, rows)
            self._send(call, self._connection.encode(call, answers, clock, last), last)

    async def _end(self, call: int) -> None:
        async with self._turn:
            self._send(call, [frames.frame(frames.DONE, call)], True)

    def _send(self, call: int, parts: list[bytes | bytearray], last: bool) -> None:
        if not self._ended:
            self._ended = last
            if last:
                self._connection.calls.pop(call, None)
            self._connection.send(parts)


_running: set[Any] = set()
"""Keeps the tasks of ``start`` alive, since the event loop holds only weak references to them."""


def start(step: Coroutine[Any, Any, None]) -> Turn:
    """Leaves the rest of a turn to the event loop."""
    task = event_loop.loop.create_task(step)
    _running.add(task)
    task.add_done_callback(_finished)
    return [], False


def _finished(task: Any) -> None:
    _running.discard(task)
    error = task.exception()
    if error is not None and not isinstance(error, ConnectionError):
        # The call would never be answered. The worker exits, so that the host fails the call and starts
        # another worker.
        sys.excepthook(type(error), error, error.__traceback__)
        os._exit(1)
