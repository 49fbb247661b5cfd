"""Finds what a fork could not use in a template: a socket, GPU, temporary file, thread or child process."""

import os
import re
import socket
import threading
import time
from collections.abc import Iterator, Set
from contextlib import suppress
from pathlib import Path

_GPU = re.compile(r"/dev/(nvidia|kfd|dxg|dri/|accel)")
_SCRATCH_FILE = re.compile(r"/(?!memfd:).* \(deleted\)$")
"""A file with no name holds one process's scratch data. Libraries keep executable pages in a memfd."""
_FORK_SAFE = re.compile(r"jemalloc|mimalloc|tcmalloc|blas|blis|libmkl|libi?omp5?[.-]|libarrow[.-]|polars-ooc")
"""Libraries whose threads are no hazard, since they start new ones after a fork or do without.

GNU's OpenMP, libgomp, is not among them, because it waits for the old threads for ever. So does polars once
it has computed something, but its import starts only the thread that cleans up spilled files.
"""
_THREAD_STARTERS = re.compile(r"(libc|libpthread|libstdc\+\+|libc\+\+|ld)[.-]")


def descriptors() -> dict[int, str]:
    """What each open descriptor refers to."""
    targets = {}
    for name in os.listdir("/proc/self/fd"):
        with suppress(OSError):
            targets[int(name)] = os.readlink(f"/proc/self/fd/{name}")
    return targets


def find(own_files: Set[str], own_children: Set[int]) -> list[str]:
    found = []
    for descriptor, target in descriptors().items():
        if target.startswith("socket:") and target not in own_files:
            found.append(_socket(descriptor))
        elif _GPU.match(target):
            found.append(f"a GPU ({target})")
        elif _SCRATCH_FILE.match(target) and target not in own_files:
            found.append("an open temporary file")
    return list(dict.fromkeys([*found, *_threads(), *_children(own_children)]))


def _socket(descriptor: int) -> str:
    with suppress(OSError), socket.socket(fileno=os.dup(descriptor)) as copy:
        for relation, address_of in ("connected to", copy.getpeername), ("bound to", copy.getsockname):
            with suppress(OSError):
                if address := address_of():
                    shown = f"{address[0]}:{address[1]}" if isinstance(address, tuple) else address
                    return f"a socket {relation} {shown}"
    return "a socket"


def _children(own: Set[int]) -> Iterator[str]:
    for listing in Path("/proc/self/task").glob("*/children"):
        with suppress(OSError):
            for child in set(map(int, listing.read_text().split())) - own:
                command = (
                    Path(f"/proc/{child}/cmdline").read_text(errors="replace").replace("\0", " ").strip()
                )
                # A child that has ended has no command line. The resource tracker of multiprocessing is made
                # to be shared by forks.
                if command and ".resource_tracker import main" not in command:
                    yield f"a child process ({command[:80]})"


def _threads() -> Iterator[str]:
    in_python = {thread.native_id: thread.name for thread in threading.enumerate()}
    for thread in set(map(int, os.listdir("/proc/self/task"))) - {threading.get_native_id()}:
        if thread in in_python:
            yield f"the thread {in_python[thread]!r}"
            continue
        with suppress(FileNotFoundError, ProcessLookupError):  # It has ended.
            name = Path(f"/proc/self/task/{thread}/comm").read_text(errors="replace").strip()
            if not _FORK_SAFE.search(name) and not _FORK_SAFE.search(library := _library_of(thread)):
                yield f"a thread of {library or repr(name)}"


def _library_of(thread: int) -> str:
    """Names the library that started a native thread, since most have no name of their own.

    That is the library of the outermost address of code on the thread's stack, after the C runtime's.
    """
    pointer = _stack_pointer(thread)
    code, top = [], pointer
    for line in Path("/proc/self/maps").read_text(errors="replace").splitlines():
        addresses, rights, *rest = line.split(maxsplit=5)
        start, end = (int(each, 16) for each in addresses.split("-"))
        if start <= pointer < end:
            top = min(end, pointer + (1 << 20))
        elif "x" in rights and not _THREAD_STARTERS.match(library := os.path.basename(rest[-1])):
            code.append((start, end, library))
    with suppress(OSError), open("/proc/self/mem", "rb", buffering=0) as memory:
        words = memoryview(os.pread(memory.fileno(), top - pointer, pointer)).cast("Q")
        for word in filter(None, reversed(words)):
            for start, end, library in code:
                if start <= word < end:
                    return library
    return ""


def _stack_pointer(thread: int) -> int:
    """Returns a thread's stack pointer, or 0.

    Linux reports it only while the thread sleeps. The threads of a native pool spin for a while after their
    work, so this tries for two seconds.
    """
    for _ in range(200):
        with suppress(PermissionError):
            if len(registers := Path(f"/proc/self/task/{thread}/syscall").read_text().split()) > 2:
                return int(registers[-2], 16) & ~7
        time.sleep(0.01)
    return 0
