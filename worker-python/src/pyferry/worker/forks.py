"""Forks a worker from the template. The host's Fork.java describes the waiter and the pipes."""

import fcntl
import os
import select
import stat
import sys
import warnings
import weakref
from contextlib import suppress

from pyferry.worker import process
from pyferry.worker.errors import Forked
from pyferry.worker.frames import Json

_FROM_HOST = "stdin", "start"
_TO_HOST = "stdout", "stderr", "status"
_PATIENCE_MILLIS = 120_000
"""How long the waiter waits for the host, which says nothing if it fails to start the worker."""

_WAIT = """
import posix, sys
pid, status = map(int, sys.argv[1:])
code = posix.waitstatus_to_exitcode(posix.waitpid(pid, 0)[1])
posix.write(status, (code if code >= 0 else 128 - code).to_bytes(4, "big"))
posix._exit(0)
"""

waiters: set[int] = set()


def reap() -> None:
    for waiter in list(waiters):
        with suppress(ChildProcessError):
            if not os.waitpid(waiter, os.WNOHANG)[0]:
                continue
        waiters.remove(waiter)


def fork() -> Json:
    """Returns the reply in the template, and raises Forked in the worker."""
    process.flush()
    theirs: dict[str, int] = {}
    ours: dict[str, int] = {}
    try:
        for name in _FROM_HOST:
            ours[name], theirs[name] = os.pipe()
        for name in _TO_HOST:
            theirs[name], ours[name] = os.pipe()
        waiter = _fork()
        if waiter:
            waiters.add(waiter)
            paths = {name: f"/proc/{waiter}/fd/{end}" for name, end in theirs.items()}
            return {"pipes": {"waiter": waiter, **paths}}
        try:
            _become_waiter(ours, theirs)
            _become_worker(ours)
        except BaseException as error:
            sys.excepthook(type(error), error, error.__traceback__)
            os._exit(1)
        raise Forked
    finally:
        for end in *ours.values(), *theirs.values():
            os.close(end)


def _fork() -> int:
    # Python warns of any thread. Those that are left here have been found safe.
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DeprecationWarning)
        return os.fork()


def _become_waiter(ours: dict[str, int], theirs: dict[str, int]) -> None:
    """Returns only in the worker. Until the host has opened its ends, this process dies with the template."""
    ready = select.poll()
    ready.register(ours["start"], select.POLLIN)
    if not ready.poll(_PATIENCE_MILLIS):
        os._exit(1)
    os.setsid()
    while theirs:
        os.close(theirs.popitem()[1])
    with open(ours.pop("start"), "rb") as start:
        for variable in start.read().decode().split("\0")[:-1]:
            name, _, value = variable.partition("=")
            os.environ[name] = value
    if worker := _fork():
        status = ours["status"]
        os.write(status, worker.to_bytes(4, "big"))
        os.set_inheritable(status, True)
        for stream in 1, 2:
            os.dup2(0, stream)
        # A new interpreter holds none of the template's memory, which could otherwise never be freed.
        os.execv("/proc/self/exe", [sys.executable, "-I", "-S", "-c", _WAIT, str(worker), str(status)])


def _become_worker(ours: dict[str, int]) -> None:
    for stream, name in enumerate(("stdin", "stdout", "stderr")):
        os.dup2(ours[name], stream)
    _reseed()
    _reopen_files()
    # A TemporaryDirectory of the template's must outlast any one worker.
    for finalizer in list(weakref.finalize._registry):  # type: ignore[attr-defined]
        finalizer.atexit = False


def _reseed() -> None:
    """Gives each fork its own random numbers in numpy and torch. Python's ``random`` reseeds itself."""
    if numpy_random := sys.modules.get("numpy.random"):
        numpy_random.seed()
    if generator := getattr(sys.modules.get("torch"), "default_generator", None):
        generator.seed()


def _reopen_files() -> None:
    """Forks share a file's position, so one worker's seek would move another's read.

    A file that is only written keeps the shared position, with which the workers append to it in turn.
    """
    for descriptor in map(int, os.listdir("/proc/self/fd")):
        with suppress(OSError):
            flags = fcntl.fcntl(descriptor, fcntl.F_GETFL)
            if stat.S_ISREG(os.fstat(descriptor).st_mode) and flags & os.O_ACCMODE != os.O_WRONLY:
                own = os.open(f"/proc/self/fd/{descriptor}", flags & (os.O_ACCMODE | os.O_APPEND))
                os.lseek(own, os.lseek(descriptor, 0, os.SEEK_CUR), os.SEEK_SET)
                os.dup2(own, descriptor, os.get_inheritable(descriptor))
                os.close(own)
