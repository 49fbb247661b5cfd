"""Async functions for AsyncCancelTest. They tell how far they are by making files in a directory."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from pathlib import Path


async def tidy(directory: str, blocks: bool, f: Callable[[int], Awaitable[int]] | None = None) -> int:
    try:
        Path(directory, "begun").touch()
        if blocks:
            time.sleep(60)
        while f:
            await f(0)
        return 0
    finally:
        await asyncio.sleep(0.1)
        Path(directory, "tidied").touch()


async def bystander(directory: str, f: Callable[[int], Awaitable[int]]) -> int:
    """Keeps the loop from the start of a neighbour until its cancel, whose frame therefore stays unread."""
    Path(directory, "waiting").touch()
    while not Path(directory, "begun").exists():
        await asyncio.sleep(0.001)
    Path(directory, "blocking").touch()
    while not Path(directory, "cancelled").exists():
        time.sleep(0.001)
    time.sleep(0.1)
    return await f(1)


async def neighbour(directory: str) -> int:
    Path(directory, "begun").touch()
    await asyncio.sleep(60)
    return 0
