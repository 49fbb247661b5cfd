"""The scalar shape: n rows in, n values out, from one function or from several that feed each other."""

from collections.abc import Iterable
from typing import Any, Protocol

from pyferry.worker.answers import Clock, Outcome
from pyferry.worker.connection import Connection
from pyferry.worker.encodings import Encoding, bodies, encoding_of
from pyferry.worker.errors import Failed
from pyferry.worker.guard import Guard
from pyferry.worker.handlers import Handler, Turn
from pyferry.worker.plans import Plan, PlanFunction
from pyferry.worker.shapes.by_row import row_step
from pyferry.worker.shapes.lone import compile_lone
from pyferry.worker.shapes.rows import RowStep
from pyferry.worker.values import columns


class Step(Protocol):
    def outcomes(self, natives: list[Any], rows: int, clock: Clock) -> Iterable[Outcome]:
        """Gives the outcomes in row order. It may be lazy, so that no row runs after the call has failed."""


def handler(plan: Plan, connection: Connection, guard: Guard) -> Handler:
    encoding = encoding_of(plan)
    first = plan.functions[0]
    if len(plan.functions) > 1:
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


def _with_error_rule(step: Step, planned: PlanFunction, encoding: Encoding) -> Step:
    return step if planned.on_error == "fail" else Forgiving(step, planned, encoding)


def _plain_step(planned: PlanFunction, encoding: Encoding, guard: Guard, isolate: bool) -> Step:
    step: Step
    if planned.view != "values" and not planned.whole:
        from pyferry.worker.shapes.batches import BatchStep

        step = BatchStep(planned, guard)
    elif planned.signature.is_async:
        from pyferry.worker.shapes.awaiting import AsyncStep

        step = AsyncStep(planned, encoding, guard, isolate or planned.on_error != "fail")
    else:
        step = row_step(planned, encoding, guard)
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

    def __init__(self, step: Step, planned: PlanFunction, encoding: Encoding) -> None:
        self._step = step
        self._planned = planned
        self._encoding = encoding

    def outcomes(self, natives: list[Any], rows: int, clock: Clock) -> Iterable[Outcome]:
        return self.forgive(self._step.outcomes(natives, rows, clock))

    def forgive(self, outcomes: Iterable[Outcome]) -> Iterable[Outcome]:
        planned, encoding = self._planned, self._encoding
        parts = []
        errors: list[str | None] = []
        fatal = None
        for count, outcome in outcomes:
            failed = isinstance(outcome, Failed)
            if failed and outcome.error["kind"] == "binding":
                fatal = outcome
            parts.append(
                encoding.from_column(columns.nulls(count, planned.result), planned.result)
                if failed
                else outcome
            )
            errors += [outcome.summary() if failed and not fatal else None] * count
        rows = len(errors)
        if fatal:
            return [(rows, fatal)]
        values = encoding.join(parts, planned.result)
        if planned.on_error == "null":
            return [(rows, values)]
        return [
            (
                rows,
                encoding.struct(
                    [values, encoding.from_column(errors, planned.column.children[1])], planned.column, rows
                ),
            )
        ]


class Chain:
    """Runs several functions that feed each other, within one call from the host.

    Each result is converted to its declared type before it is passed on, so the next function gets what it
    would get in a separate call.
    """

    def __init__(self, plan: Plan, encoding: Encoding, guard: Guard) -> None:
        self._plan = plan
        self._encoding = encoding
        self._journal = guard.journal
        self._steps = [
            _with_error_rule(_plain_step(planned, encoding, guard, isolate=False), planned, encoding)
            for planned in plan.functions
        ]

    def outcomes(self, natives: list[Any], rows: int, clock: Clock) -> Iterable[Outcome]:
        plan, first = self._plan, len(natives)
        self._journal.flags = 0  # No function may stop early, since the next one needs all its rows.
        for planned, step in zip(plan.functions, self._steps):
            parts = []
            done = 0
            for count, outcome in step.outcomes([natives[source] for source in planned.sources], rows, clock):
                if isinstance(outcome, Failed):
                    outcome.error["function"] = planned.label
                    if count == 1 or "row" in outcome.error:
                        outcome.error["row"] = done + outcome.error.get("row", 0)
                    return [(rows, outcome)]
                parts.append(outcome)
                done += count
            natives.append(
                self._encoding.pass_on(
                    parts, planned.result if planned.on_error != "value" else planned.column
                )
            )
        outputs = [natives[first + output] for output in plan.outputs]
        return [
            (rows, outputs[0] if len(outputs) == 1 else self._encoding.struct(outputs, plan.result, rows))
        ]
