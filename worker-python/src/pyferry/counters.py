import threading
from collections.abc import Callable
from functools import cache
from operator import index

_lock = threading.RLock()
"""Re-entrant, since a finalizer or a signal handler may log at any moment."""
unsent: dict[str, int] = {}
"""What has been added since the worker last told its host."""
prefix: Callable[[], str] = str
"""Gives what goes before a counter's name in the host. On Spark it says which task has counted."""


class Counter:
    def __init__(self, name: str) -> None:
        self.name = name
        self.value = 0
        """The total in this process alone, for tests. The host's ``pool.counters()`` has all workers'."""

    def add(self, count: int = 1) -> None:
        count = index(count)
        with _lock:
            if abs(self.value + count) >= 2**62:
                raise OverflowError(f"the counter {self.name!r} would pass 2**62")
            self.value += count
            report(prefix() + self.name, count)


@cache
def counter(name: str) -> Counter:
    """A whole number that adds up, over all workers, in the host."""
    return Counter(str(name))


def report(name: str, count: int) -> None:
    with _lock:
        unsent[name] = unsent.get(name, 0) + count


def take_unsent() -> dict[str, int]:
    with _lock:
        taken = dict(unsent)
        unsent.clear()
    return taken
