"""The Spark task that the running call belongs to, for ``TaskContext.get()``.

The host binds a task's facts under ``KEYWORD``, which no parameter can have. A worker serves the calls of
many tasks in turn, so the main loop says whose turn it is. That costs a function's rows nothing.
"""

from collections.abc import Mapping
from contextvars import ContextVar
from typing import Any

from pyferry import counters

KEYWORD = "pyspark.TaskContext"
Facts = Mapping[str, Any]

of_turn: Facts | None = None
of_coroutine: ContextVar[Facts | None] = ContextVar("task")
"""A coroutine goes on running during the turns of other calls, so it takes its facts along."""


def current() -> Facts | None:
    return of_coroutine.get(of_turn)


def _counter_prefix() -> str:
    task = current()
    return str(task.get("counter_prefix", "")) if task else ""


counters.prefix = _counter_prefix
