"""What a sidecar does with a request's body. Bodies are bare bytes, which cost less than JSON or protobuf."""

import asyncio
import pkgutil
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from queue import SimpleQueue
from threading import Thread

import numpy as np

Handler = Callable[[bytes], bytes]
AsyncHandler = Callable[[bytes], Awaitable[bytes]]


class Service(ABC):
    """Makes the handler of a server with threads, or of one with an event loop."""

    def __init__(self, name: str) -> None:
        self._function = pkgutil.resolve_name(name)

    @abstractmethod
    def blocking(self) -> Handler: ...

    def awaitable(self) -> AsyncHandler:
        """The function runs on the event loop, since handing it to a thread would only add time."""
        handle = self.blocking()

        async def answer(body: bytes) -> bytes:
            return handle(body)

        return answer


class Text(Service):
    """Serves a function from a string to a string."""

    def blocking(self) -> Handler:
        return lambda body: str.encode(self._function(body.decode()))


class Model(Service):
    """Serves a function from rows of doubles to a double for each, with a call for each request."""

    def blocking(self) -> Handler:
        return lambda body: self._score([body])[0]

    def _score(self, bodies: list[bytes]) -> list[bytes]:
        features = np.frombuffer(b"".join(bodies), "<f8").reshape(len(bodies), -1)
        return [score.tobytes() for score in self._function(features)]


class BatchingModel(Model):
    """Scores all the requests that are waiting in one call."""

    # The event loop reads further requests in these turns. A timer would leave the process idle instead.
    _GATHERING_TURNS = 8

    def blocking(self) -> Handler:
        waiting: SimpleQueue[tuple[bytes, Future[bytes]]] = SimpleQueue()

        def score_forever() -> None:
            while True:
                batch = [waiting.get()]
                batch += [waiting.get() for _ in range(waiting.qsize())]
                for (_, future), score in zip(batch, self._score([body for body, _ in batch])):
                    future.set_result(score)

        def answer(body: bytes) -> bytes:
            future: Future[bytes] = Future()
            waiting.put((body, future))
            return future.result()

        Thread(target=score_forever, daemon=True).start()
        return answer

    def awaitable(self) -> AsyncHandler:
        waiting: dict[asyncio.Future[bytes], bytes] = {}

        async def answer(body: bytes) -> bytes:
            future = asyncio.get_running_loop().create_future()
            waiting[future] = body
            if len(waiting) == 1:
                for _ in range(self._GATHERING_TURNS):
                    await asyncio.sleep(0)
                for each, score in zip(waiting, self._score(list(waiting.values()))):
                    each.set_result(score)
                waiting.clear()
            return bytes(await future)

        return answer
