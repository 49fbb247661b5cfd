"""The worker as a process: its streams, and how it ends."""

import atexit
import faulthandler
import gc
import io
import os
import stat
import sys
from contextlib import suppress
from typing import NoReturn

from pyferry.worker import system
from pyferry.worker.system.files import create

_WORKER = os.getpid()


def prepare(directory: str | None) -> None:
    """Sets up what a fork cannot inherit: its process group, its link to the host and its crash file.

    A fork does not repeat ``configure``, since the user's code may have changed those settings.
    """
    global _WORKER
    _WORKER = os.getpid()
    system.lead_children()
    _die_with_host(directory)
    faulthandler.enable(create(directory, "crash") if directory else 2)


def configure() -> None:
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(
                encoding="utf-8", errors="backslashreplace", line_buffering=True, write_through=False
            )
    # A batch is thousands of young containers that all survive until it ends. Scanning them finds nothing.
    gc.set_threshold(50_000)


def _die_with_host(directory: str | None) -> None:
    """Stdin is a pipe that closes when the host dies. User code gets an empty stdin in its place."""
    lifeline = os.dup(0) if stat.S_ISFIFO(os.fstat(0).st_mode) else None
    empty = os.open(os.devnull, os.O_RDONLY)
    os.dup2(empty, 0)
    os.close(empty)
    if lifeline is not None:
        system.follow_host(lifeline, directory)


def is_forked() -> bool:
    return os.getpid() != _WORKER


def leave_if_forked(error: BaseException | None = None) -> None:
    """Ends a child that the user's code has forked, and that has returned or raised into the worker's code.

    It exits as it would at the end of a script, but closes none of the objects that it has copies of.
    """
    if os.getpid() != _WORKER:
        status = error.code if isinstance(error, SystemExit) else error
        if error and not isinstance(status, int | None):
            sys.excepthook(type(error), error, error.__traceback__)
        flush()
        os._exit(status if isinstance(status, int) else int(status is not None))


def flush() -> None:
    for stream in sys.stdout, sys.stderr:
        with suppress(Exception):
            stream.flush()


def leave(status: int) -> NoReturn:
    """Ends the processes that functions left running, and exits without waiting for their threads."""
    atexit._run_exitfuncs()
    flush()
    system.end_children()
    os._exit(status)
