"""The one event loop of a worker. It runs on the main thread, whenever that waits for the host's next frame.

So async functions see what their module's import left on that thread, as all others do. Other functions run
while the loop is stopped, and are free to run a loop of their own.
"""

import asyncio
import threading
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import TypeVar

from pyferry.worker import system

T = TypeVar("T")

loop = system.new_event_loop()
_watched: int | None = None


def run_until_readable(descriptor: int) -> None:
    global _watched
    if _watched != descriptor:
        if _watched is not None:
            loop.remove_reader(_watched)
        loop.add_reader(descriptor, loop.stop)
        _watched = descriptor
    _run()


def may_run_inside_call() -> bool:
    """Whether the loop can run while a call waits for the host, with the user's code on the stack."""
    return threading.current_thread() is threading.main_thread() and asyncio._get_running_loop() is None


def _run() -> None:
    # asyncio lets these two out of the loop. The task that raised one keeps it too, for whoever awaits that.
    with suppress(SystemExit, KeyboardInterrupt):
        loop.run_forever()


def wait(awaitable: Awaitable[T]) -> T:
    """Runs the loop until the work is done, and reads no frame."""
    global _watched
    if _watched is not None:
        loop.remove_reader(_watched)
        _watched = None
    task = asyncio.ensure_future(awaitable, loop=loop)
    task.add_done_callback(lambda _: loop.stop())
    while not task.done():
        _run()
    return task.result()


def finish(is_done: Callable[[], bool]) -> None:
    """Lets cancelled calls run their ``finally`` blocks before the worker exits."""

    async def poll() -> None:
        while not is_done():
            await asyncio.sleep(0.001)

    wait(poll())
