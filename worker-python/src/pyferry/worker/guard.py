"""Marks where the user's code runs, which is the only place where a call can be interrupted or profiled."""

import _thread
import faulthandler
import os
import re
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from types import FrameType
from typing import Any, TypeVar
from weakref import WeakSet

from pyferry.worker import system
from pyferry.worker.errors import Cancelled, Failed, raised
from pyferry.worker.frames import NUMBER
from pyferry.worker.journal import Journal
from pyferry.worker.system.files import create

T = TypeVar("T")
_BLOCKED_SECONDS = 0.05
_UNINTERRUPTIBLE = re.compile(r"^<frozen importlib|\bpydevd\b")
_start_thread = _thread.start_new_thread
"""A debugger replaces the module's function with one that shows each thread to the user."""


class Guard:
    """The worker reads no frames while a function runs, so the host also writes each cancelled call's id
    to a file, and a signal follows. The id makes sure that a late signal never hits the next call."""

    def __init__(self, directory: str | None) -> None:
        self.call = 0
        """The call that the main thread is working on."""
        self.profiler: Any = None
        self.journal = Journal(directory)
        self.async_call: Callable[[], int] = int
        """Tells which call's coroutine has the main thread, or 0."""
        self.async_task: Callable[[], Any] = lambda: None
        """Tells which task the current thread is running, if any."""
        self.async_waiter: Any = None
        """The task that the current call waits for, while it runs the event loop for that alone."""
        self._blocking = 0, 0.0
        """The cancelled coroutine that was last found with the main thread, and since when."""
        self._stopping: WeakSet[Any] = WeakSet()
        """The tasks that may be in a ``finally`` already, which a second exception would cut short."""
        self._inside = False
        self._cancelled: set[int] = set()
        self._interrupt = self._probe = self._stack = -1
        if directory:
            self._stack = create(directory, "stack")
            system.listen(self._stack, self._signalled, lambda call: call in (self.call, self.async_call()))
            self._interrupt, self._probe = system.open_inboxes(directory)

    def _signalled(self, _: int, frame: FrameType | None) -> None:
        self._drain()
        if self._inside and self.call in self._cancelled:
            if _must_wait(frame):
                _signal_later(0.01)
                return
            self._inside = False
            raise Cancelled
        if self.async_waiter and self.call in self._cancelled:
            self.async_waiter.get_loop().call_soon_threadsafe(self.cancel_once, self.async_waiter)
        if (call := self.async_call()) in self._cancelled:
            # A coroutine is cancelled at its next await, by the CANCEL frame. This is for one that blocks.
            # The time matters, since the cancels of other calls bring signals too.
            if call != self._blocking[0]:
                self._blocking = call, time.monotonic()
            elif time.monotonic() - self._blocking[1] >= _BLOCKED_SECONDS and not _must_wait(frame):
                self._blocking = 0, 0.0
                self.note_stopping()
                raise Cancelled
            _signal_later(_BLOCKED_SECONDS)

    def _drain(self) -> None:
        with suppress(OSError):
            while named := os.read(self._interrupt, 4096):
                self._cancelled.update(call for (call,) in NUMBER.iter_unpack(named))
        if 0 in self._cancelled:  # This id only asks for the stack.
            self._cancelled.discard(0)
            faulthandler.dump_traceback(self._stack)
            with suppress(OSError):
                os.read(self._probe, 4096)

    def is_cancelled(self, call: int) -> bool:
        """Whether the host has written the call's id to ``interrupt``, ahead of its CANCEL frame."""
        return call in self._cancelled

    def forget(self, call: int) -> None:
        """Forgets a cancelled call once its CANCEL frame arrives, which is after its id is in the file."""
        self._drain()
        self._cancelled.discard(call)

    def cancel_once(self, task: Any) -> None:
        """Cancels a task, unless it is stopping already."""
        if task not in self._stopping:
            self._stopping.add(task)
            task.cancel()

    def note_stopping(self) -> None:
        """Spares the current task, if there is one, any later cancel."""
        if (task := self.async_task()) is not None:
            self._stopping.add(task)

    def running_call(self) -> int:
        """The call for which the main thread is in the user's code, or 0. Coroutines do not count."""
        return self.call if self._inside else 0

    @contextmanager
    def outside(self) -> Iterator[None]:
        """Holds interrupts back while the user's code calls into the worker, which may be sending a frame."""
        state = self._inside, self.call, self.profiler
        self._inside = False
        try:
            yield
        finally:
            self._inside, self.call, self.profiler = state
        if self.call in self._cancelled:
            raise Cancelled

    def run(self, function: Callable[..., T], *arguments: Any) -> T:
        """Runs the user's code. Whatever it raises, SystemExit too, comes out as Failed."""
        try:
            try:
                self._inside = True
                if self.call in self._cancelled:
                    raise Cancelled
                if self.profiler is None:
                    return function(*arguments)
                return self.profiler.runcall(function, *arguments)  # type: ignore[no-any-return]
            finally:
                self._inside = False
        except (Cancelled, Failed):
            raise
        except BaseException as error:
            failure = raised(error)
        try:
            raise failure
        finally:
            del failure  # See Failed.


def _must_wait(frame: FrameType | None) -> bool:
    """A cancel waits for an import: a package that is cut short may never import in this process again.

    It also waits for a debugger, which holds the thread inside its own code at a breakpoint.
    """
    while frame and not _UNINTERRUPTIBLE.search(frame.f_code.co_filename):
        frame = frame.f_back
    return frame is not None


def _signal_later(seconds: float) -> None:
    def signal_again() -> None:
        time.sleep(seconds)
        system.signal_main_thread()

    # The threading module takes locks that the interrupted code may hold.
    _start_thread(signal_again, ())
