"""The portable functions, which need only POSIX. macOS uses all of them."""

import _thread
import faulthandler
import mmap
import os
import signal
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from operator import methodcaller
from types import FrameType
from typing import TYPE_CHECKING

from pyferry.worker.system.files import CalledInChild, SharedFile, create
from pyferry.worker.system.files import poller as poller

if TYPE_CHECKING:
    import asyncio

_MAIN_THREAD = _thread.get_ident()

_SENTRY = """
trap '' TERM
exec 3<&0
{
    while read -r request; do
        case $request in
        memory) ps -o rss= -p "$1" || echo 0 ;;
        probe) kill -s URG "$1" ;;
        *) kill -s IO "$1" ;;
        esac
    done
    kill -s KILL "$1"
    kill -s TERM -- "-$1"
    sleep 1
    kill -s KILL -- "-$1"
} <&3 &
"""
"""A shell script that serves the host's requests. When they end, it kills the worker's process group.

It is a process, since a thread could do nothing while native code holds the GIL. It runs in the background,
so ``os.wait`` in the user's code does not wait for it. As a member of the worker's group, it keeps the
worker's process id from being reused. The pause between TERM and KILL lets multiprocessing delete its
semaphores.
"""


def yield_core() -> None:
    """Lets another process run, during a wait of microseconds, where that is cheap.

    On macOS it is not: ``sched_yield`` drops the thread to the lowest priority for a whole time slice.
    """


def lead_children() -> None:
    """Starts a process group, so that the worker's children can be ended together.

    The group also keeps Ctrl-C from the worker. Ctrl-C is meant for the host, which then closes its pool.
    """
    with suppress(PermissionError):
        os.setsid()


def end_children() -> None:
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    with suppress(OSError):
        os.killpg(os.getpid(), signal.SIGTERM)


def follow_host(lifeline: int, directory: str | None) -> None:
    """Takes over a pipe from the host. When it closes, this process and its children end."""
    memory = create(directory, "memory") if directory else os.open(os.devnull, os.O_WRONLY)
    streams = [
        (os.POSIX_SPAWN_DUP2, lifeline, 0),
        (os.POSIX_SPAWN_DUP2, memory, 1),
        (os.POSIX_SPAWN_OPEN, 2, os.devnull, os.O_WRONLY, 0),
    ]
    command = ["sh", "-c", _SENTRY, "pyferry-sentry", str(os.getpid())]
    os.waitpid(os.posix_spawn("/bin/sh", command, {"PATH": os.defpath}, file_actions=streams), 0)
    os.close(memory)
    os.close(lifeline)


def open_inboxes(directory: str) -> tuple[int, int]:
    """The descriptors of ``interrupt`` and ``probe``, which can be read without blocking."""
    return create(directory, "interrupt", os.O_RDONLY), create(directory, "probe", os.O_RDONLY)


def listen(
    stack: int, handler: Callable[[int, FrameType | None], None], is_running: Callable[[int], bool]
) -> None:
    """Has the main thread run the handler whenever the host writes to ``interrupt``."""
    signal.signal(signal.SIGIO, handler)
    # A native handler shows the stack when Python's own cannot run. It is the last resort, and has a
    # signal of its own: reading the frames of a thread that is running Python can crash.
    faulthandler.register(signal.SIGURG, stack)


def signal_main_thread() -> None:
    """Runs the handler that ``listen`` was given."""
    signal.pthread_kill(_MAIN_THREAD, signal.SIGIO)


def share_file(directory: str | None, size: int) -> SharedFile:
    if directory is None:
        raise OSError("the worker has no directory")
    file, path = create(directory, "shared-memory", os.O_RDWR), os.path.join(directory, "shared-memory")
    os.ftruncate(file, size)

    def reserve(offset: int, length: int) -> None:
        if os.pwrite(file, bytes(length), offset) < length:
            raise OSError("the disk is full")

    return SharedFile(path, mmap.mmap(file, size), reserve)


def new_event_loop() -> "asyncio.AbstractEventLoop":
    import asyncio

    return asyncio.new_event_loop()


def after_fork(action: Callable[[], object]) -> None:
    os.register_at_fork(after_in_child=action)


def for_child(descriptor: int) -> object:
    """While multiprocessing spawns a child, this pickles as the child's descriptor of the same file."""
    from multiprocessing import reduction

    return CalledInChild(methodcaller("detach"), reduction.DupFd(descriptor))


def changed_at(file: str) -> int:
    """When the file last changed, in nanoseconds since 1970."""
    return os.stat(file).st_ctime_ns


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
        f"Give the pool another zone, or run: {sys.executable} -m pip install tzdata"
    )
