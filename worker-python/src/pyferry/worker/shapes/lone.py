"""The short path for one row of one plain function, which is all that a lone blocking call is.

The general path spends longer on cutting rows into runs and joining their outcomes than such a call takes.
This one uses the same converters, and leaves every failure and every large result to the general encoder.
"""

from collections.abc import Callable
from pickle import dumps, loads
from time import perf_counter_ns

from pyferry.worker import frames
from pyferry.worker.answers import Clock
from pyferry.worker.connection import SHARED_BODY_BYTES, Connection, Parts
from pyferry.worker.errors import Failed
from pyferry.worker.shapes.rows import RowStep
from pyferry.worker.values.columns import unpack


def compile_lone(step: RowStep, connection: Connection) -> Callable[[int, bytes], Parts]:
    """Returns a function from a call's id and its pickled body to the frames that answer it."""
    function, freeze, lower, run = step.function, step.freeze, step.lower, step.guard.run
    readers = list(zip(step.arguments.lifts, step.arguments.kinds))
    head = frames.RESULT_HEAD.pack

    def answer(call: int, body: bytes) -> Parts:
        start = perf_counter_ns()
        try:
            arguments = []
            for (lift, kind), column in zip(readers, loads(body)):
                arguments.append(lift(unpack(column, kind))[0])
            decoded = perf_counter_ns()
            result = run(function, *arguments)
            returned = perf_counter_ns()
            body = dumps([lower([run(freeze, result) if freeze else result])], 4)
        except Failed as failure:
            failure.error["row"] = 0
            return connection.encode(call, [(1, failure.with_traceback(None))], Clock(), True)
        times = decoded - start, returned - decoded, perf_counter_ns() - returned
        if len(body) < SHARED_BODY_BYTES:
            return [head(32 + len(body), frames.RESULT, frames.LAST, 0, call, 1, *times), body]
        clock = Clock()
        clock.decode, clock.function, clock.encode = times
        return connection.encode(call, [(1, body)], clock, True)

    return answer
