"""Functions that fail, wait, or leave a trace of each call."""

import os
import time
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

import pyferry


def invert(number: int) -> float:
    return 1 / number


def place(_) -> str:
    """The process ids of the worker and of its executor."""
    return f"{os.getpid()}-{os.getppid()}"


def logged(number: int, log: str) -> int:
    with open(log, "a") as file:
        print(number, file=file)
    return number


def forever(_, signals: str) -> int:
    """Leaves a file named for its place for as long as it runs."""
    running = Path(signals, place(_))
    try:
        running.touch()
        while True:
            time.sleep(0.01)
    finally:
        running.unlink()


@pyferry.udf("long")
def forever_in_a_generator(batches: Iterator[pd.Series], signals: str) -> Iterator[pd.Series]:
    yield forever(next(batches), signals)


def held(number: int, signals: str) -> int:
    """Cubes. The first call with the number 500 says where it runs, and waits to be killed."""
    if number == 500 and not os.listdir(signals):
        forever(number, signals)
    return number**3
