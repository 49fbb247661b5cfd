import logging
from collections.abc import MutableMapping
from typing import Any

_LOGGINGS_OWN = ("exc_info", "stack_info", "stacklevel")


class PySparkLogger(logging.LoggerAdapter):  # type: ignore[type-arg]
    """A logger that takes any keyword, and puts those in its record's ``context``."""

    def __init__(self, name: str = "PySparkLogger") -> None:
        super().__init__(logging.getLogger(name))

    @staticmethod
    def getLogger(name: str | None = None) -> "PySparkLogger":
        return PySparkLogger(name or "PySparkLogger")

    def addHandler(self, handler: logging.Handler) -> None:
        self.logger.addHandler(handler)

    def process(self, msg: Any, kwargs: MutableMapping[str, Any]) -> tuple[Any, MutableMapping[str, Any]]:
        own = {name: kwargs.pop(name) for name in _LOGGINGS_OWN if name in kwargs}
        return msg, own | {"extra": {"context": kwargs}}
