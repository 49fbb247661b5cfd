import os
import random
import signal
import sys
import tempfile
import time

import numpy as np

LOADER = os.getpid()
random.seed(1)
np.random.seed(1)


class Model:
    def __init__(self, megabytes: int, notes: str) -> None:
        self.weights = np.ones((megabytes * 1000, 125))
        self.notes = notes
        self.scratch = tempfile.TemporaryDirectory(dir=os.path.dirname(notes))
        self.source = open(__file__, "rb", buffering=0)  # noqa: SIM115
        self._note("built")

    def _note(self, event: str) -> None:
        with open(self.notes, "a") as notes:
            notes.write(f"{event} {os.getpid()}\n")

    def score(self, features: np.ndarray) -> float:
        return float((self.weights @ features).sum())

    def double(self, values: np.ndarray) -> np.ndarray:
        return 2 * values

    def pid(self, seconds: float) -> int:
        time.sleep(seconds)
        return os.getpid()

    def loader(self) -> int:
        return LOADER

    def draws(self) -> list[float]:
        return [random.random(), np.random.random()]

    def read_on(self) -> str:
        assert os.path.isdir(self.scratch.name)
        return self.source.read(6).decode()

    def crash(self, code: int) -> int:
        print("last words", file=sys.stderr)
        if code:
            os._exit(code)
        signal.raise_signal(signal.SIGSEGV)
        return 0

    async def later(self, n: int) -> int:
        return n + 1

    async def close(self) -> None:
        self._note("closed")
