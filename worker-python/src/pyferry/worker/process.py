"""The worker as a process: its streams, its time zone, and how it ends."""

import atexit
import faulthandler
import fcntl
import gc
import io
import os
import signal
import stat
import sys
import threading
import time
from contextlib import suppress
from typing import NoReturn

_WORKER = os.getpid()


def prepare(directory: str | None) -> None:
    """What each process does for itself. A fork inherits the rest, as the user's code may have changed it."""
    global _WORKER
    _WORKER = os.getpid()
    with suppress(PermissionError):
        os.setsid()  # Ctrl-C is for the host, which then closes its pool.
    _die_with_host()
    faulthandler.enable(os.open(f"{directory}/crash", os.O_WRONLY | os.O_CREAT, 0o600) if directory else 2)


def configure() -> None:
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(
                encoding="utf-8", errors="backslashreplace", line_buffering=True, write_through=False
            )
    # A batch is thousands of young containers that all survive until it ends. Scanning them finds nothing.
    gc.set_threshold(50_000)


def _die_with_host() -> None:
    """Stdin is a pipe that closes when the host dies. User code gets an empty stdin in its place."""
    if stat.S_ISFIFO(os.fstat(0).st_mode):
        lifeline = os.dup(0)
        if sys.platform == "linux":
            # The kernel sends the signal itself, so it works while native code holds the GIL.
            fcntl.fcntl(lifeline, fcntl.F_SETOWN, -os.getpid())
            fcntl.fcntl(lifeline, getattr(fcntl, "F_SETSIG", 10), signal.SIGKILL)
            fcntl.fcntl(lifeline, fcntl.F_SETFL, os.O_ASYNC)
        else:
            threading.Thread(target=_watch, args=[lifeline], daemon=True).start()
    empty = os.open(os.devnull, os.O_RDONLY)
    os.dup2(empty, 0)
    os.close(empty)


def _watch(lifeline: int) -> None:
    os.read(lifeline, 1)
    os.killpg(os.getpid(), signal.SIGKILL)


def use_zone(zone: str) -> None:
    """Makes the pool's zone the local one, here and in child processes."""
    if zone[0] in "+-":
        # POSIX counts hours west of Greenwich, which is the opposite of ISO 8601.
        os.environ["TZ"] = f"<{zone.replace(':', '')}>{'-' if zone[0] == '+' else '+'}{zone[1:]}"
    elif zone == "UTC" or os.path.isfile(f"{os.environ.get('TZDIR', '/usr/share/zoneinfo')}/{zone}"):
        os.environ["TZ"] = zone
    else:
        os.environ["TZ"] = f":{_zone_file(zone)}"
    time.tzset()


def _zone_file(zone: str) -> str:
    """Looks in Python's own databases, since the C library would take a zone that it lacks for UTC."""
    from importlib.util import find_spec
    from zoneinfo import TZPATH

    package = find_spec("tzdata")
    packaged = [f"{os.path.dirname(package.origin)}/zoneinfo"] if package and package.origin else []
    for database in *TZPATH, *packaged:
        if os.path.isfile(file := f"{database}/{zone}"):
            return file
    sys.exit(
        f"This system has no rules for the pool's time zone, {zone}. "
        f"Set another with zone(...), or run: {sys.executable} -m pip install tzdata"
    )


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
    """Exits without waiting for threads that a function left running, and ends processes that it did."""
    atexit._run_exitfuncs()
    flush()
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    with suppress(OSError):
        os.killpg(os.getpid(), signal.SIGTERM)
    os._exit(status)
