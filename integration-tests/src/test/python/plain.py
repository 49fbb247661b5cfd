"""Functions that need nothing but the standard library."""

import asyncio
import ctypes
import faulthandler
import logging
import os
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import pyferry


def double(x: int) -> int:
    return 2 * x


def add(a: int, b: int = 100) -> int:
    return a + b


def pid(_: int = 0) -> int:
    return os.getpid()


def slow_pid(_: int) -> int:
    time.sleep(0.002)
    return os.getpid()


def fail_on(x: int, bad: int = 41_207) -> int:
    if x >= bad and x % 2 == bad % 2:
        raise ValueError(f"no {x}")
    return x


def variable(name: str) -> str | None:
    return os.environ.get(name)


def segfault(_: int = 0) -> int:
    print("about to fall", file=sys.stderr)
    # On Windows, ctypes would turn the fault into an exception.
    return faulthandler._read_null() if sys.platform == "win32" else len(ctypes.string_at(0))


def exit_with(code: int) -> int:
    os._exit(code)


def touch(path: str) -> None:
    with open(path, "a") as file:
        file.write("x")


def wait_for(path: str) -> int:
    """Says that it has started, then holds its worker until the file is there."""
    touch(f"{path}.started")
    try:
        while not os.path.exists(path):
            time.sleep(0.002)
    finally:
        touch(f"{path}.ended")
    return os.getpid()


def hang(_: int = 0) -> int:
    while True:
        time.sleep(1)


def hold_gil(path: str) -> int:
    touch(path)
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    return sum(range(10**15))


@pyferry.udf(pure=True)
def die_once(path: str) -> int:
    if not os.path.exists(path):
        touch(path)
        os._exit(3)
    return 7


def talk(text: str) -> str:
    print(text)
    os.write(2, b"raw \xff bytes\n")
    logging.getLogger("shop.cart").info("two\nlines of %s", text)
    return sys.stdin.read()


def flood(megabytes: int) -> int:
    sys.stdout.write("x" * (megabytes << 20))
    return megabytes


def litter() -> int:
    threading.Thread(target=time.sleep, args=[600]).start()
    return subprocess.Popen([sys.executable, "-S", "-c", "import time; time.sleep(600)"]).pid


_kept = []


def grow(megabytes: int) -> int:
    _kept.append(b"x" * (megabytes << 20))
    return os.getpid()


_running = _most = 0


@pyferry.udf(concurrency=8)
async def overlap(x: int) -> int:
    """Returns the most rows that have been under way at once."""
    global _running, _most
    _running += 1
    _most = max(_most, _running)
    await asyncio.sleep(0.02)
    _running -= 1
    if x < 0:
        raise KeyError(x)
    return _most


async def await_file(path: str) -> int:
    touch(f"{path}.started")
    try:
        while not os.path.exists(path):
            await asyncio.sleep(0.002)
    finally:
        touch(f"{path}.ended")
    return 1


def chaos(directory: str, key: int, action: str) -> int:
    touch(f"{directory}/{key}")
    if action == "raise":
        raise RuntimeError(key)
    return {"hang": hang, "crash": segfault}.get(action, double)(key)


class Counter:
    def __init__(self, log: str, start: int):
        self._log = Path(log)
        self._next = start
        touch(f"{log}.opened")

    def next_value(self) -> int:
        self._next += 1
        return self._next - 1

    def pid(self) -> int:
        return os.getpid()

    def close(self):
        touch(f"{self._log}.closed")
