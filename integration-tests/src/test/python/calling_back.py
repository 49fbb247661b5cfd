"""Functions that call Java back."""

import asyncio
import os
from collections.abc import AsyncIterator, Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np

import pyferry


@dataclass
class Rate:
    currency: str
    per_euro: float


def price(amount: float, rate: Callable[[str], Rate], currency: str) -> float:
    return amount * rate(currency).per_euro


def apply(x: int, f: Callable[[int], int] | None) -> int:
    return f(x) if f else -1


async def apply_async(x: int, f: Callable[[int], Awaitable[int]]) -> int:
    return await f(x)


@pyferry.udf(concurrency=1)
async def apply_alone(x: int, f: Callable[[int], Awaitable[int]]) -> int:
    return await f(x)


def twice(x: int) -> int:
    return 2 * x


def norm(values: np.ndarray, f: Callable[[np.ndarray], float]) -> float:
    return f(values * 2)


def on_threads(x: int, f: Callable[[int], int]) -> int:
    with ThreadPoolExecutor(4) as threads:
        return sum(threads.map(f, range(x)))


async def blocking_the_loop(x: int, f: Callable[[int], int]) -> int:
    return on_threads(x, f) + await asyncio.to_thread(f, x)


async def unawaited(steps: int, progress: Callable[[int], None]) -> None:
    for step in range(steps):
        progress(step)


def catching(action: Callable[[], None], wrap: bool) -> str:
    try:
        action()
    except pyferry.JavaException as error:
        if wrap:
            raise ValueError("wrapped") from error
        return f"{error.java_type} {error.message}"
    return "nothing"


def misusing(code: str, f: Callable[[int], int]) -> int:
    return int(eval(code))


@pyferry.udf(pure=True)
def crashing(action: Callable[[], None]) -> None:
    action()
    os._exit(3)


class _UntilZero:
    def __init__(self, f: Callable[[], Awaitable[int]]) -> None:
        self.f = f

    def __aiter__(self) -> "_UntilZero":
        return self

    async def __anext__(self) -> int:
        if item := await self.f():
            return item
        raise StopAsyncIteration


def until_zero(f: Callable[[], Awaitable[int]]) -> AsyncIterator[int]:
    return _UntilZero(f)


class Account:
    def __init__(self) -> None:
        self.total = 0

    def add(self, x: int) -> int:
        self.total += x
        return self.total

    add_later = add

    def keep(self, f: Callable[[int], int]) -> None:
        self.kept = f

    def use_kept(self) -> int:
        return self.kept(1)

    async def add_async(self, x: int) -> int:
        return self.add(x)

    def apply(self, x: int, f: Callable[[int], int]) -> int:
        return self.add(f(x))

    def on_threads(self, x: int, f: Callable[[int], int]) -> int:
        return on_threads(x, f)
