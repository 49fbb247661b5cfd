"""Async generators. Each call is one task on the event loop, from its first item to its ``finally``."""

import asyncio
from contextlib import AbstractAsyncContextManager, nullcontext
from typing import Any

from pyferry.worker import frames, logs, tasks
from pyferry.worker.connection import Connection
from pyferry.worker.errors import Cancelled, Failed, raised
from pyferry.worker.guard import Guard
from pyferry.worker.handlers import Handler, Turn
from pyferry.worker.plans import Plan
from pyferry.worker.shapes import awaiting
from pyferry.worker.shapes.generator_call import (
    GeneratorCall,
    async_iterable_of,
    close_items,
    last_frame,
    log_unheard,
)
from pyferry.worker.shapes.items import Items


class AsyncGeneratorCall(GeneratorCall):
    awaits = True
    _resumed: asyncio.Event

    def __init__(self, plan: Plan, connection: Connection, guard: Guard) -> None:
        super().__init__(plan, connection, guard)
        planned = plan.functions[0]
        limit = awaiting.prepare(planned, guard)
        # A generator may never end, so a limit that nobody asked for would starve the calls beyond it.
        self._limit: AbstractAsyncContextManager[Any] = (
            limit if planned.signature.declared.sets_concurrency else nullcontext()
        )
        self._work: asyncio.Task[Any] | None = None
        """The task that runs the generator, for as long as a cancel may interrupt it."""
        self._cancelled = False

    def data(self, call: int, body: memoryview, rows: int, last: bool) -> Turn:
        self._resumed = asyncio.Event()
        return awaiting.start(
            self._call(call, self._guard.journal.flags, body, self._begin(call, rows, last))
        )

    def resume(self, call: int) -> Turn:
        if self._items is None:
            return super().resume(call)
        self._items.resume()
        self._resumed.set()
        return [], False

    def cancel(self, call: int) -> Turn:
        if self._items is None:
            self._connection.calls.pop(call, None)
            return Handler.cancel(self, call)
        if self._work is not None:
            self._guard.cancel_once(self._work)
        self._cancelled = True
        return [], False

    async def _call(self, call: int, flags: int, body: memoryview, items: Items) -> None:
        tasks.of_coroutine.set(self.task)
        logs.of_coroutine.set((call, 0))
        failure = None
        try:
            if not self._cancelled and self._guard.journal.begin(call, flags):
                self._work = asyncio.current_task()
                async with self._limit:
                    failure = await self._generate(call, body, items)
                if flags & frames.RECALLABLE and not failure and not self._is_cancelled(call):
                    items.send_none()
        except asyncio.CancelledError:
            pass  # It was still waiting for the limit.
        finally:
            self._connection.calls.pop(call, None)
        self._connection.send([last_frame(call, failure)])

    async def _generate(self, call: int, body: memoryview, items: Items) -> Failed | None:
        failure = None
        try:
            await self._run(call, self._arguments(body), items)
        except Failed as error:
            failure = error.with_traceback(None)
        except BaseException as error:
            failure = raised(error)
        awaiting.calls_of_tasks.pop(self._work, None)
        self._work = None
        try:
            if self._is_cancelled(call):
                items.drop()
                return None
            items.flush()
            return items.failure or failure
        finally:
            await self._close()

    async def _run(self, call: int, arguments: list[Any], items: Items) -> None:
        # While the task is in this table, the guard may raise Cancelled in it, which would tear a frame.
        interruptible, task = awaiting.calls_of_tasks, self._work
        interruptible[task] = call
        self._returned = await async_iterable_of(self._step.function(*arguments))
        async for item in self._returned:
            if items.add(item):
                continue
            del interruptible[task]
            items.send()
            if items.failure is not None or self._cancelled:
                return
            if items.paused:
                self._resumed.clear()
                await self._resumed.wait()
            else:
                await asyncio.sleep(0)  # A generator that never awaits must not keep the loop to itself.
            interruptible[task] = call
            if self._is_cancelled(call):
                raise Cancelled

    def _is_cancelled(self, call: int) -> bool:
        return self._cancelled or self._guard.is_cancelled(call)

    async def _close(self) -> None:
        """Runs the generator's ``finally`` blocks."""
        returned, self._returned = self._returned, None
        try:
            await close_items(returned)
        except BaseException as error:
            log_unheard(error)
