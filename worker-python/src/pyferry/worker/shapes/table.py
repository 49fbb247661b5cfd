"""The table shape: any number of rows out for each row in, or for each batch."""

from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from time import perf_counter_ns
from typing import Any

from pyferry.worker.answers import whole
from pyferry.worker.connection import Connection
from pyferry.worker.encodings import Encoding, encoding_of
from pyferry.worker.errors import Failed, Locating
from pyferry.worker.guard import Guard
from pyferry.worker.handlers import Handler
from pyferry.worker.plans import Function, Plan
from pyferry.worker.shapes.rows import Arguments
from pyferry.worker.shapes.stream_call import Batch, StreamCall
from pyferry.worker.shapes.table_objects import Partitions, TableObjects, yielded
from pyferry.worker.values.from_python import from_python_for
from pyferry.worker.values.place import Place
from pyferry.worker.values.snapshot import snapshot_for, snapshot_width

_MAX_CHUNK_ROWS = 16_384
_CHUNK_NANOS = 10_000_000

Evaluate = Callable[[Function, Batch | None], Iterator[Batch]]
"""Calls a function over a batch or, given None, once with no arguments."""


def handler(plan: Plan, connection: Connection, guard: Guard) -> Handler:
    planned, entry = plan.functions[0], plan.request["functions"][0]
    encoding = encoding_of(plan)
    evaluate = _ByRow(plan, encoding) if planned.view == "values" else _by_batch(plan, encoding)
    build: Function = planned.target
    if "analyze" in entry or "analysis" in entry:
        from pyferry.worker.shapes import analysis

        if "analyze" in entry:
            analyze = analysis.analyzer(plan)

            def run_analysis(inputs: Iterator[Batch]) -> Generator[Batch, None, None]:
                yield from evaluate(analyze, next(inputs))

            return StreamCall(run_analysis, encoding, connection, guard)
        build = analysis.builder(planned.target, entry["analysis"])

    def run(inputs: Iterator[Batch]) -> Generator[Batch, None, None]:
        objects = TableObjects(planned, build)
        with Locating(dict), closing(objects):
            objects.begin()
            for batch in inputs:
                yield from evaluate(objects.eval, batch)
            yield from evaluate(objects.terminate, None)

    def run_partitions(frames: Iterator[Batch]) -> Generator[Batch, None, None]:
        objects = TableObjects(planned, build)
        partitions = Partitions(plan, encoding, objects)
        try:
            with Locating(dict), closing(objects):
                for batch in partitions.batches(frames):
                    yield from evaluate(partitions.eval, batch)
                yield from evaluate(objects.terminate, None)
        except Failed as failure:
            partitions.blame(failure)
            raise

    return StreamCall(run_partitions if "keys" in plan.request else run, encoding, connection, guard)


class _ByRow:
    def __init__(self, plan: Plan, encoding: Encoding) -> None:
        planned = plan.functions[0]
        self._kind = plan.result
        self._encoding = encoding
        self._arguments = Arguments(planned, encoding)
        self._snapshot = snapshot_for(Place(planned.result))
        self._width = snapshot_width(Place(planned.result))
        self._from_python = from_python_for(Place(planned.result), encoding.packs)
        self._chunk_rows = 16

    def __call__(self, function: Function, batch: Batch | None) -> Iterator[Batch]:
        origins: list[int | None] = []
        values: list[Any] = []
        snapshot, width = self._snapshot, self._width
        origin: int | None = None
        started = perf_counter_ns()
        with Locating(lambda: {"row": origin}, keep=True):
            for origin, row in [(None, ())] if batch is None else enumerate(self._rows(*batch)):
                for value in yielded(function(*row)):
                    if snapshot and not (type(value) is tuple and len(value) == width):
                        value = snapshot(value)
                    values.append(value)
                    origins.append(origin)
                    if len(values) >= self._chunk_rows:
                        # Rows that are slow to make are large, or are wanted soon.
                        quick = perf_counter_ns() - started < _CHUNK_NANOS
                        self._chunk_rows = (
                            min(2 * len(values), _MAX_CHUNK_ROWS) if quick else len(values) // 2 + 1
                        )
                        yield self._chunk(origins, values)
                        origins, values, started = [], [], perf_counter_ns()
        if values:
            yield self._chunk(origins, values)

    def _rows(self, natives: list[Any], rows: int) -> Iterator[tuple[Any, ...]]:
        done = 0
        for count, arguments in self._arguments(natives, rows):
            if isinstance(arguments, Failed):
                arguments.error["row"] = done
                raise arguments
            yield from zip(*arguments) if arguments else [()] * count
            done += count

    def _chunk(self, origins: list[int | None], values: list[Any]) -> Batch:
        try:
            column = whole(lambda start, end: self._from_python(values[start:end]), len(values))
        except Failed as failure:
            failure.error["row"] = origins[failure.error["row"]]
            raise
        return self._encoding.from_column([len(values), origins, column], self._kind), len(values)


def _by_batch(plan: Plan, encoding: Encoding) -> Evaluate:
    from pyferry.worker.views import View

    view = View(plan.functions[0])

    def evaluate(function: Function, batch: Batch | None) -> Iterator[Batch]:
        for value in yielded(function(*(view.arguments(batch[0]) if batch else ()))):
            with Locating(lambda: {"row": None}):
                array = view.result(value, [], None)
            origins = encoding.from_column([None] * len(array), plan.result.children[0])
            yield encoding.struct([origins, array], plan.result, len(array)), len(array)

    return evaluate
