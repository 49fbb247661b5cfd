"""Keeps cores busy until the input ends. Usage: spinners.py CORES"""

import os
import sys
from multiprocessing import get_context


def _spin(parent: int) -> None:
    # A spinner whose parent was killed must not be left to load the machine.
    while os.getppid() == parent:
        sum(range(100_000))


if __name__ == "__main__":
    for _ in range(int(sys.argv[1])):
        get_context("fork").Process(target=_spin, args=[os.getpid()], daemon=True).start()
    print("= spinners", flush=True)
    sys.stdin.read()
