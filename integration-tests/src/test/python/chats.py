"""Objects that Java creates one by one."""

import asyncio
import os
import time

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

    def history(self) -> list[str]:
        return self.lines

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
