"""What this package needs from the worker that serves it. The worker sets both before any use."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple


class Hints(NamedTuple):
    """What a function's hints say of the way in which Spark would call it."""

    view: str | None
    """The library whose batches every parameter is hinted to take, if Spark's ``udf`` would go by that."""
    has_return: bool
    returns_batch: bool
    iterates: bool


hints_of: Callable[[Callable[..., Any]], Hints]
current_task: Callable[[], Mapping[str, Any] | None]
