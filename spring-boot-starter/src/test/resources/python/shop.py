import os
from dataclasses import dataclass


@dataclass
class Discount:
    percent: int
    code: str


class Till:
    def __init__(self, currency: str, cents: int, discount: Discount) -> None:
        self._settings = f"{currency!r} {cents!r} {discount}"

    def settings(self) -> str:
        return self._settings

    def variable(self, name: str) -> str:
        return os.environ[name]


if os.path.exists(os.environ.get("BROKEN", "")):
    raise RuntimeError("the model is missing")
