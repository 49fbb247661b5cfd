"""Times a side's passes over its input."""

import time
from collections.abc import Callable


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def mean_seconds(least_seconds: float, timed_pass: Callable[[], float]) -> float:
    """Repeats a pass for at least so long, and gives the mean of the times that it reports."""
    end = time.perf_counter() + least_seconds
    times = [timed_pass()]
    while time.perf_counter() < end:
        times.append(timed_pass())
    return sum(times) / len(times)
