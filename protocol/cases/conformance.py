"""The functions that the cases call, for a worker that runs Python. SPEC.md defines them."""

from collections.abc import AsyncIterator, Callable, Iterator
from typing import Any


def identity(x: Any) -> Any:
    return x


def add(a: int, b: int) -> int:
    return a + b


def checked(x: int) -> int:
    if x < 0:
        raise ValueError("negative")
    return x


def stream(batches: Any) -> Any:
    yield from batches


def repeat(n: int) -> Iterator[tuple[int]]:
    for _ in range(checked(n)):
        yield (n,)


def countdown(n: int) -> Iterator[int]:
    yield from range(abs(n), 0, -1)
    checked(n)


async def async_countdown(n: int) -> AsyncIterator[int]:
    for item in countdown(n):
        yield item


def count(column: Any) -> int:
    return len(column)


def counts(left: Any, right: Any) -> list[tuple[int, int]]:
    return [(len(left), len(right))]


def apply_twice(x: int, f: Callable[[int], int]) -> int:
    return f(f(x))


class Total:
    def __init__(self, start: int) -> None:
        self.total = start

    def add(self, x: int) -> int:
        self.total += x
        return self.total
