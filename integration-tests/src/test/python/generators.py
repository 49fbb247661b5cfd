"""Generators for GeneratorTest. Each one that takes a mark writes that file in its ``finally``."""

import asyncio
import ctypes
import os
import time
from collections.abc import AsyncIterator, Iterator
from dataclasses import dataclass
from itertools import count as naturals
from pathlib import Path

import numpy as np
import pandas as pd

import pyferry


@dataclass
class Word:
    text: str
    place: int


def _stall(how: str, seconds: float) -> None:
    if how == "native" and os.name == "nt":  # A PyDLL keeps the interpreter's lock.
        ctypes.PyDLL("kernel32").Sleep(int(seconds * 1e3))
    elif how == "native":
        ctypes.PyDLL(None).usleep(int(seconds * 1e6))
    elif how == "busy":
        end = time.monotonic() + seconds
        while time.monotonic() < end:
            pass
    else:
        time.sleep(seconds)


class Sync:
    def count(self, n: int) -> Iterator[int]:
        yield from range(n)

    def words(self, text: str) -> Iterator[Word]:
        word = Word("", 0)
        for word.place, word.text in enumerate(text.split()):
            yield word

    def stamps(self, burst: int, how: str) -> Iterator[int]:
        for _ in range(5):
            for _ in range(burst):
                yield time.time_ns()
            _stall(how, 0.1)

    def endless(self, mark: str, size: int, pause: float) -> Iterator[str]:
        made = 0
        try:
            for made in naturals(1):  # noqa: B007
                yield f"{os.getpid():<{size}}"
                time.sleep(pause)
        finally:
            Path(mark).write_text(str(made))

    def failing(self, n: int, how: str) -> Iterator[int]:
        yield from range(n)
        if how == "crash":
            os._exit(3)
        if how == "hang":
            time.sleep(60)
        if how == "raise":
            raise KeyError("no more")
        yield None if how == "none" else 1.5
        yield 0

    def scaled(self, values: np.ndarray, times: int) -> Iterator[np.ndarray]:
        result = values.copy()
        for _ in range(times):
            result *= 2
            yield result

    def pages(self, words: pd.DataFrame, size: int) -> Iterator[pd.DataFrame]:
        for start in range(0, len(words), size):
            yield words[start : start + size]

    def asked(self, n: int, ask) -> Iterator[int]:
        for i in range(n):
            yield ask(i)

    def pid(self) -> int:
        return os.getpid()


class Async:
    async def count(self, n: int) -> AsyncIterator[int]:
        for i in range(n):
            yield i

    async def words(self, text: str) -> AsyncIterator[Word]:
        for word in Sync().words(text):
            await asyncio.sleep(0)
            yield word

    async def stamps(self, burst: int, how: str) -> AsyncIterator[int]:
        for stamp in Sync().stamps(burst, how):
            yield stamp

    async def endless(self, mark: str, size: int, pause: float) -> AsyncIterator[str]:
        made = 0
        try:
            for made in naturals(1):  # noqa: B007
                yield f"{os.getpid():<{size}}"
                await asyncio.sleep(pause)
        finally:
            await asyncio.sleep(0.001)
            Path(mark).write_text(str(made))

    async def failing(self, n: int, how: str) -> AsyncIterator[int]:
        for item in Sync().failing(n, how):
            yield item

    async def scaled(self, values: np.ndarray, times: int) -> AsyncIterator[np.ndarray]:
        for result in Sync().scaled(values, times):
            yield result

    async def pages(self, words: pd.DataFrame, size: int) -> AsyncIterator[pd.DataFrame]:
        for page in Sync().pages(words, size):
            yield page

    async def asked(self, n: int, ask) -> AsyncIterator[int]:
        for i in range(n):
            yield await ask(i)

    def pid(self) -> int:
        return os.getpid()


async def mean(values: np.ndarray, pause: float) -> float:
    await asyncio.sleep(pause)
    return float(values.mean())


async def longest(words: pd.DataFrame) -> pd.DataFrame:
    return words[words.text.str.len() == words.text.str.len().max()]


def letters(text: str) -> Iterator[str]:
    return iter(text)


def listed(text: str) -> list[str]:
    return text.split()


async def forwarded(n: int) -> AsyncIterator[int]:
    return Async().count(n)


def unhinted(text):
    return text


def one(text: str) -> int:
    return len(text)


def column(values: pd.Series) -> Iterator[int]:
    yield from values


_running = 0


@pyferry.udf(concurrency=2)
async def crowd() -> AsyncIterator[int]:
    global _running
    _running += 1
    try:
        await asyncio.sleep(0.02)
        yield _running
    finally:
        _running -= 1
