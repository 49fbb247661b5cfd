"""Files and descriptors, as all systems use them."""

import mmap
import os
import select
import socket
from collections.abc import Callable
from typing import Any, NamedTuple


class SharedFile(NamedTuple):
    """A file that is mapped here, and that the host can map too."""

    path: str
    mapping: mmap.mmap
    reserve: Callable[[int, int], object]
    """Allocates storage for an offset and a length now. A lack of room is then an OSError, whereas it would
    crash the process at the first write to the mapping.
    """


def create(directory: str, name: str, flags: int = os.O_WRONLY | os.O_APPEND) -> int:
    """Opens one of the files in the worker's directory, which protocol/SPEC.md describes."""
    return os.open(os.path.join(directory, name), flags | os.O_CREAT | getattr(os, "O_BINARY", 0), 0o600)


def poller(source: socket.socket) -> Callable[[float], object]:
    """A function that waits so many milliseconds for the socket to be readable, and tells whether it is.

    Windows has no ``poll``, and some builds of Python for macOS leave it out.
    """
    return lambda millis: select.select([source], [], [], millis / 1000)[0]


class CalledInChild:
    """Pickles as a call, so the process that unpickles it gets that call's result."""

    def __init__(self, function: Callable[..., Any], *arguments: Any) -> None:
        self._call = function, arguments

    def __reduce__(self) -> tuple[Any, ...]:
        return self._call
