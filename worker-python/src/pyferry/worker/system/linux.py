"""Replaces the functions of ``posix`` for which Linux needs no second process and no file on a disk."""

import fcntl
import mmap
import os
import select
import signal
import socket
from collections.abc import Callable
from contextlib import suppress

from pyferry.worker.system import posix
from pyferry.worker.system.files import SharedFile

__all__ = ["follow_host", "open_inboxes", "poller", "share_file", "yield_core"]

# A Python that was built for an old C library, as conda's is, has no names for these numbers.
_MFD_CLOEXEC, _MFD_ALLOW_SEALING = 1, 2
_F_SETSIG, _F_ADD_SEALS, _F_SEAL_SHRINK, _F_SEAL_GROW = 10, 1033, 2, 4

yield_core = os.sched_yield


def follow_host(lifeline: int, directory: str | None) -> None:
    _signal_on_input(lifeline, -os.getpid(), signal.SIGKILL)


def open_inboxes(directory: str) -> tuple[int, int]:
    return _fifo(f"{directory}/interrupt", signal.SIGIO), _fifo(f"{directory}/probe", signal.SIGURG)


def _fifo(path: str, number: int) -> int:
    os.mkfifo(path, 0o600)
    pipe = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
    # With a writer always there, the host's closing of the pipe raises no second signal.
    os.open(path, os.O_WRONLY)
    _signal_on_input(pipe, os.getpid(), number)
    return pipe


def _signal_on_input(pipe: int, receiver: int, number: int) -> None:
    """The kernel sends the signal itself, so it comes even while native code holds the GIL."""
    fcntl.fcntl(pipe, fcntl.F_SETOWN, receiver)
    if number != signal.SIGIO:
        fcntl.fcntl(pipe, _F_SETSIG, number)
    fcntl.fcntl(pipe, fcntl.F_SETFL, os.O_ASYNC | os.O_NONBLOCK)


def poller(source: socket.socket) -> Callable[[float], object]:
    """Uses ``poll``, since a fork inherits its template's files and its socket may be too high for
    ``select``.
    """
    poll = select.poll()
    poll.register(source, select.POLLIN)
    return poll.poll


def share_file(directory: str | None, size: int) -> SharedFile:
    """Shares an anonymous file, which the host opens through /proc.

    A sandbox may have no anonymous files or no /proc, and then a file in the worker's directory is used.
    """
    with suppress(OSError, AttributeError, ImportError):
        file = _anonymous_file("pyferry", _MFD_CLOEXEC | _MFD_ALLOW_SEALING)
        os.stat(path := f"/proc/{os.getpid()}/fd/{file}")
        os.ftruncate(file, size)
        # Shrinking the file would crash the host with SIGBUS.
        fcntl.fcntl(file, _F_ADD_SEALS, _F_SEAL_SHRINK | _F_SEAL_GROW)
        return SharedFile(path, mmap.mmap(file, size), lambda *part: os.posix_fallocate(file, *part))
    return posix.share_file(directory, size)


def _anonymous_file(name: str, flags: int) -> int:
    if hasattr(os, "memfd_create"):
        return os.memfd_create(name, flags)
    import ctypes

    descriptor: int = ctypes.CDLL(None, use_errno=True).memfd_create(name.encode(), flags)
    if descriptor < 0:
        raise OSError(ctypes.get_errno(), "memfd_create failed")
    return descriptor
