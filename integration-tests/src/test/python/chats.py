"""Objects that Java creates one by one."""

import asyncio
import os
import time
from collections.abc import Callable, Iterator

closed: list[str] = []


class Chat:
    def __init__(self, user: str) -> None:
        if not user:
            raise ValueError("a chat needs a user")
        self.user = user
        self.lines: list[str] = []

    def say(self, line: str) -> int:
        self.lines.append(line)
        return len(self.lines)

    async def say_slowly(self, line: str) -> int:
        await asyncio.sleep(0.002)
        return self.say(line)

    def tokens(self) -> Iterator[str]:
        while True:
            time.sleep(0.03)
            yield self.user

    def looked_up(self, count: int, look_up: Callable[[int], str]) -> Iterator[str]:
        return (look_up(i) for i in range(count))

    def history(self) -> list[str]:
        return self.lines

    def times_closed(self, user: str) -> int:
        return closed.count(user)

    def pid(self) -> int:
        return os.getpid()

    def sleep(self, seconds: float) -> None:
        time.sleep(seconds)

    def crash(self) -> int:
        os._exit(3)

    def close(self) -> None:
        closed.append(self.user)


def open_chat(user: str) -> Chat:
    return Chat(user.upper())


def times_closed(user: str) -> int:
    return closed.count(user)
