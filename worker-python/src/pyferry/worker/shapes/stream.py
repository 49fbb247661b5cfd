"""The stream shapes: an iterator of batches in, and an iterator of batches out."""

from collections.abc import Generator, Iterable, Iterator
from functools import partial
from typing import Any

from pyferry.worker.connection import Connection
from pyferry.worker.encodings import encoding_of
from pyferry.worker.errors import Locating, mismatch, show
from pyferry.worker.guard import Guard
from pyferry.worker.handlers import Handler
from pyferry.worker.plans import Plan
from pyferry.worker.shapes.stream_call import Batch, StreamCall
from pyferry.worker.views import View
from pyferry.worker.views.partitions import in_parts


def handler(plan: Plan, connection: Connection, guard: Guard) -> Handler:
    planned = plan.functions[0]
    view = View(planned)
    aligned = plan.shape == "iterator"
    tupled = planned.signature.hint(0).tupled
    per_batch = plan.request["functions"][0].get("perBatch", False)

    def each_batch(source: Iterator[Any]) -> Iterator[Any]:
        with Locating(dict):
            for batch in source:
                returned = planned.function(batch)
                yield from returned if isinstance(returned, Iterator) else [returned]

    def run(inputs: Iterator[Batch]) -> Generator[Batch, None, None]:
        taken = given = rows = 0
        arrays: list[Any] = []

        def batches() -> Iterator[Any]:
            nonlocal taken, arrays, rows
            for arrays, rows in inputs:
                taken += rows
                arguments = view.arguments(arrays)
                yield arguments[0] if len(arguments) == 1 and not tupled else tuple(arguments)

        source = batches()
        with Locating(dict):
            for value in each_batch(source) if per_batch else _iterator(planned.function(source)):
                # A row number within what was yielded is not one of the input's.
                with Locating(lambda: {"row": None}):
                    count = view.length(value) if aligned else None
                    answers_last_batch = count == rows == taken - given
                    array = view.result(value, arrays if answers_last_batch else [], count)
                given += len(array)
                if aligned and given > taken:
                    raise mismatch(f"yielded {given:,} values", f"it has taken only {taken:,} rows.")
                yield array, len(array)
        if aligned and given < (taken := taken + next(inputs, ([], 0))[1]):
            raise mismatch(f"ended after {given:,} values", f"it was given at least {taken:,} rows.")

    return StreamCall(
        partial(in_parts, planned, run) if planned.pure else run, encoding_of(plan), connection, guard
    )


def _iterator(returned: Any) -> Iterable[Any]:
    """Refuses a lone batch, which can be iterated too."""
    if isinstance(returned, Iterator | list | tuple):
        return returned
    raise mismatch(
        f"returned {show(type(returned))}", "it must yield its batches, or return an iterator of them."
    )
