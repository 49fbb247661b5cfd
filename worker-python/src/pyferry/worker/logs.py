"""Forwards Python's logging to the host, and names the call and the row that each line was written for.

The host has the callers' logging contexts, so they never travel, and a call that logs nothing pays nothing.
"""

import logging
import os
import sys
import threading
from collections.abc import Callable, Sized
from contextvars import ContextVar
from typing import Any

from pyferry import counters

Origin = tuple[int, int | None]
"""A call, and one of its rows, or None if the function is working on all of them."""

positions: dict[int, tuple[int, Sized]] = {}
"""For a call whose rows run one by one: the row at which its loop began, and that loop's results so far."""

of_coroutine: ContextVar[Origin | None] = ContextVar("origin", default=None)
"""A coroutine goes on running during the turns of other calls, so it takes its origin along.
A generator that is being closed has it here too, since that happens outside the guard."""

_ATTRIBUTE = "_pyferry_origin"


class _Formatter(logging.Formatter):
    """Marks every line with its level, origin and logger, which the host turns into those of SLF4J."""

    def format(self, record: logging.LogRecord) -> str:
        mark = ("DEBUG", "DEBUG", "INFO", "WARNING", "ERROR")[min(record.levelno // 10, 4)]
        lines = super().format(record).splitlines()
        if origin := getattr(record, _ATTRIBUTE, None):
            call, row = origin
            mark += f"@{call}" if row is None else f"@{call}.{row}"
            # The answer may overtake these lines. The count goes before it, so the host waits for them.
            counters.report(f"\x1e{call}", len(lines))
        return "\n".join(f"\x1e{mark}:{record.name.replace(':', '.')}:{line}" for line in lines)


def forward(level: str) -> None:
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(_Formatter())
    logging.basicConfig(level=level, handlers=[handler], force=True)


def note_origins(running_call: Callable[[], int]) -> None:
    """A record gets its origin when it is made, since a buffering handler may write it in a later call."""
    make = logging.getLogRecordFactory()
    worker = os.getpid()

    def make_with_origin(*arguments: Any, **keywords: Any) -> logging.LogRecord:
        record = make(*arguments, **keywords)
        if os.getpid() == worker:
            setattr(record, _ATTRIBUTE, _origin(running_call()))
        return record

    logging.setLogRecordFactory(make_with_origin)


def _origin(call: int) -> Origin | None:
    # Another thread may be working for an earlier call, or for none.
    if not call or threading.current_thread() is not threading.main_thread():
        return of_coroutine.get()
    position = positions.get(call)
    return call, position[0] + len(position[1]) if position else None
