"""The scalar shape: n rows in, n values out, from one function or from several that feed each other."""

from collections.abc import Iterable
from typing import Any, Protocol

from pyferry.worker.answers import Clock, Outcome
from pyferry.worker.connection import Connection
from pyferry.worker.encodings import Encoding, bodies, encoding_of
from pyferry.worker.errors import Failed
from pyferry.worker.guard import Guard
from pyferry.worker.handlers import Handler, Turn
from pyferry.worker.plans import Plan, Use
from pyferry.worker.shapes.by_row import row_step
from pyferry.worker.shapes.lone import compile_lone
from pyferry.worker.shapes.rows import RowStep
from pyferry.worker.values import columns


class Step(Protocol):
    def outcomes(self, natives: list[Any], rows: int, clock: Clock) -> Iterable[Outcome]:
        """Runs of rows, in order. It may be lazy, so that nothing runs after a failure that ends the call."""


def handler(plan: Plan, connection: Connection, guard: Guard) -> Handler:
    encoding = encoding_of(plan)
    first = plan.uses[0]
    if len(plan.uses) > 1:
        return Scalar(plan, Chain(plan, encoding, guard), encoding, connection)
    step = _plain_step(first, encoding, guard, plan.isolate)
    if first.signature.is_async and plan.request.get("awaits"):
        from pyferry.worker.shapes.awaiting import AsyncStep, AwaitingCall

        assert isinstance(step, AsyncStep)
        forgiving = Forgiving(step, first, encoding).forgive if first.on_error != "fail" else iter
        return AwaitingCall(plan, step, forgiving, connection)
    scalar = Scalar(plan, _with_error_rule(step, first, encoding), encoding, connection)
    if type(step) is RowStep and first.on_error == "fail" and plan.encoding != "arrow":
        scalar.lone = compile_lone(step, connection)
    return scalar


def _with_error_rule(step: Step, use: Use, encoding: Encoding) -> Step:
    return step if use.on_error == "fail" else Forgiving(step, use, encoding)


def _plain_step(use: Use, encoding: Encoding, guard: Guard, isolate: bool) -> Step:
    step: Step
    if use.view != "values" and not use.whole:
        from pyferry.worker.shapes.batches import BatchStep

        step = BatchStep(use, guard)
    elif use.signature.is_async:
        from pyferry.worker.shapes.awaiting import AsyncStep

        step = AsyncStep(use, encoding, guard, isolate or use.on_error != "fail")
    else:
        step = row_step(use, encoding, guard)
    return step


class Scalar(Handler):
    def __init__(self, plan: Plan, step: Step, encoding: Encoding, connection: Connection) -> None:
        self._plan = plan
        self._step = step
        self._encoding = encoding
        self._connection = connection

    def data(self, call: int, body: memoryview, rows: int, last: bool) -> Turn:
        clock = Clock()
        try:
            outcomes = self._step.outcomes(self._encoding.read(body), rows, clock)
            answers = bodies(self._plan, self._encoding, outcomes, rows)
        except Failed as failure:
            answers = [(rows, failure.with_traceback(None))]
        return self._connection.encode(call, answers, clock, last), last


class Forgiving:
    """Turns the failures of a step into nulls, or into values that tell the error."""

    def __init__(self, step: Step, use: Use, encoding: Encoding) -> None:
        self._step = step
        self._use = use
        self._encoding = encoding

    def outcomes(self, natives: list[Any], rows: int, clock: Clock) -> Iterable[Outcome]:
        return self.forgive(self._step.outcomes(natives, rows, clock))

    def forgive(self, outcomes: Iterable[Outcome]) -> Iterable[Outcome]:
        use, encoding = self._use, self._encoding
        parts = []
        errors: list[str | None] = []
        fatal = None
        for count, outcome in outcomes:
            failed = isinstance(outcome, Failed)
            if failed and outcome.error["kind"] == "binding":
                fatal = outcome
            parts.append(
                encoding.from_column(columns.nulls(count, use.result), use.result) if failed else outcome
            )
            errors += [outcome.summary() if failed and not fatal else None] * count
        rows = len(errors)
        if fatal:
            return [(rows, fatal)]
        values = encoding.join(parts, use.result)
        if use.on_error == "null":
            return [(rows, values)]
        return [
            (
                rows,
                encoding.struct(
                    [values, encoding.from_column(errors, use.column.children[1])], use.column, rows
                ),
            )
        ]


class Chain:
    """Each result is converted to its declared type before it is passed on, just as between two trips."""

    def __init__(self, plan: Plan, encoding: Encoding, guard: Guard) -> None:
        self._plan = plan
        self._encoding = encoding
        self._journal = guard.journal
        self._steps = [
            _with_error_rule(_plain_step(use, encoding, guard, isolate=False), use, encoding)
            for use in plan.uses
        ]

    def outcomes(self, natives: list[Any], rows: int, clock: Clock) -> Iterable[Outcome]:
        plan, first = self._plan, len(natives)
        self._journal.flags = 0  # No function may stop early, since the next one needs all its rows.
        for use, step in zip(plan.uses, self._steps):
            parts = []
            done = 0
            for count, outcome in step.outcomes([natives[source] for source in use.sources], rows, clock):
                if isinstance(outcome, Failed):
                    outcome.error["function"] = use.label
                    if count == 1 or "row" in outcome.error:
                        outcome.error["row"] = done + outcome.error.get("row", 0)
                    return [(rows, outcome)]
                parts.append(outcome)
                done += count
            natives.append(
                self._encoding.pass_on(parts, use.result if use.on_error != "value" else use.column)
            )
        outputs = [natives[first + output] for output in plan.outputs]
        return [
            (rows, outputs[0] if len(outputs) == 1 else self._encoding.struct(outputs, plan.result, rows))
        ]
