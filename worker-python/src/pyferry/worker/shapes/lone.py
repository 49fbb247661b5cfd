"""The short path for a *lone* call: one row for one plain function, as a single blocking call sends.

The general path spends longer on cutting rows into runs and joining their outcomes than such a call takes. So
a plan is compiled to one short function. It uses the same converters, skips those that would do nothing, and
leaves every failure and every large result to the general encoder.
"""

from collections.abc import Callable
from functools import lru_cache
from pickle import dumps, loads
from time import perf_counter_ns
from types import CodeType
from typing import Any

from pyferry.worker import frames
from pyferry.worker.answers import Clock
from pyferry.worker.connection import SHARED_BODY_BYTES, Connection, Parts
from pyferry.worker.errors import GENERATED, Failed, not_utf8
from pyferry.worker.shapes.rows import PLAIN_WRITERS, RowStep
from pyferry.worker.values.columns import unpack
from pyferry.worker.values.to_python import unchanged

_ANSWER = """
def answer(call, body):
    start = now()
    try:
        [{columns}] = loads(body)
        arguments = ({arguments})
        decoded = now()
        r = run(function, *arguments)
        returned = now()
        body = {plain} convert(r)
    except Failed as failure:
        return fail(call, failure)
    except UnicodeDecodeError as error:
        return fail(call, not_utf8(error))
    size = len(body)
    if size >= {large}:
        return answer_large(call, body, decoded - start, returned - decoded, now() - returned)
    return [
        head(32 + size, {result}, {last}, 0, call, 1, decoded - start, returned - decoded, now() - returned),
        body,
    ]
"""
"""``plain`` is empty, or ``X if TEST else``, where X is the body for an ``r`` that needs no converting."""


def compile_lone(step: RowStep, connection: Connection) -> Callable[[int, bytes], Parts]:
    """Returns a function from a call's id and its pickled body to the frames that answer it."""
    snapshot, from_python, run = step.snapshot, step.from_python, step.guard.run
    converters, kinds = step.arguments.converters, step.arguments.kinds

    def argument(position: int) -> str:
        general = f"converters[{position}](unpack(c{position}, kinds[{position}]))[0]"
        as_it_is = f"c{position}[0] if type(c{position}) is list else "
        return f"{as_it_is if converters[position] is unchanged else ''}{general},"

    def convert(result: Any) -> bytes:
        return dumps([from_python([run(snapshot, result) if snapshot else result])], 4)

    def fail(call: int, failure: Failed) -> Parts:
        failure.error["row"] = 0
        return connection.encode(call, [(1, failure.with_traceback(None))], Clock(), True)

    def answer_large(call: int, body: bytes, *times: int) -> Parts:
        clock = Clock()
        clock.decode, clock.function, clock.encode = times
        return connection.encode(call, [(1, body)], clock, True)

    source = _ANSWER.format(
        columns=", ".join(f"c{position}" for position in range(len(kinds))),
        arguments=" ".join(map(argument, range(len(kinds)))),
        plain=f"{step.plain} else" if step.plain else "",
        large=SHARED_BODY_BYTES,
        result=frames.RESULT,
        last=frames.LAST,
    )
    scope: dict[str, Any] = {**PLAIN_WRITERS, "now": perf_counter_ns, "loads": loads, "unpack": unpack}
    scope |= {
        "converters": converters,
        "kinds": kinds,
        "run": run,
        "function": step.function,
        "convert": convert,
        "not_utf8": not_utf8,
    }
    scope |= {"Failed": Failed, "fail": fail, "answer_large": answer_large, "head": frames.RESULT_HEAD.pack}
    exec(_compiled(source), scope)
    # Taken out of its own globals, or that cycle would keep the function's object after its plan is dropped.
    answer: Callable[[int, bytes], Parts] = scope.pop("answer")
    return answer


@lru_cache(maxsize=256)
def _compiled(source: str) -> CodeType:
    return compile(source, GENERATED, "exec")
