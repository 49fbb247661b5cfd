"""The grouped shapes. A frame has a row for each group: its keys, then each of its columns as a list.

A call has more than one frame only if its last group goes on, and then the others hold that group alone.
"""

from collections.abc import Callable, Generator, Iterable, Iterator
from functools import cached_property
from itertools import chain, groupby, pairwise
from typing import Any

import pyarrow as pa

from pyferry.worker import spark
from pyferry.worker.answers import whole
from pyferry.worker.arrow import lists
from pyferry.worker.arrow.types import arrow_type
from pyferry.worker.connection import Connection
from pyferry.worker.encodings import Encoding, encoding_of
from pyferry.worker.errors import Failed, Locating, brief, mismatch
from pyferry.worker.guard import Guard
from pyferry.worker.handlers import Handler
from pyferry.worker.plans import Plan, PlanFunction
from pyferry.worker.shapes import windows
from pyferry.worker.shapes.stream_call import Batch, StreamCall
from pyferry.worker.values.snapshot import snapshot_for
from pyferry.worker.values.to_python import to_python_for
from pyferry.worker.views import Span, View

_RESULT_ROWS = 65_536


class Groups:
    """The groups of one call."""

    def __init__(self, plan: Plan, inputs: Iterator[Batch], streams: bool) -> None:
        arrays, self.count = next(inputs)
        self._plan = plan
        self._arrays = arrays
        self.current = 0
        """The group that an error is about."""
        self._rest: Iterable[list[Any]] = (arrays for arrays, _ in inputs)
        self._more = [] if streams else list(self._rest)

    @cached_property
    def keys(self) -> list[tuple[Any, ...]]:
        kinds = self._plan.columns[: self._plan.request["keys"]]
        if rules := self._plan.functions[0].result.spark:
            kinds = [spark.dialect(kind, rules) for kind in kinds]
        columns = [
            to_python_for(kind)(lists.to_column(array, kind)) for kind, array in zip(kinds, self._arrays)
        ]
        return list(zip(*columns)) if columns else [()] * self.count

    @cached_property
    def _spark_keys(self) -> list[tuple[Any, ...]]:
        from pyferry.worker.spark.groups import pandas_keys

        count = self._plan.request["keys"]
        return pandas_keys(self._plan.functions[0], self._plan.columns[:count], self._arrays, self.count)

    @cached_property
    def _arrow_keys(self) -> list[Any]:
        from pyferry.worker.views.pyarrow import in_sparks_zone

        arrays: list[Any] = self._arrays[: self._plan.request["keys"]]
        if rules := self._plan.functions[0].result.spark:
            for place, kind in enumerate(
                spark.dialect(kind, rules) for kind in self._plan.columns[: len(arrays)]
            ):
                if in_sparks_zone(kind) != kind:
                    arrays[place] = arrays[place].view(arrow_type(in_sparks_zone(kind)))
        return arrays

    def key(self, planned: PlanFunction) -> tuple[Any, ...]:
        """The current group's key, for a function. In pyarrow it is made of scalars, as it is in Spark."""
        if planned.view == "pyarrow":
            return tuple(array[self.current] for array in self._arrow_keys)
        return (self._spark_keys if planned.view == "pandas" and planned.result.spark else self.keys)[
            self.current
        ]

    def locate(self) -> dict[str, Any]:
        try:
            key = self.keys[self.current]
        except Failed:
            return {"row": None}
        return {"row": None, "group": brief(key[0] if len(key) == 1 else key)}

    def values(self, sources: list[int]) -> list[Any]:
        """Columns of the rows of all groups."""
        if not self._more:
            return [self._arrays[source].values for source in sources]
        try:
            return [
                pa.concat_arrays([frame[source].values for frame in [self._arrays, *self._more]])
                for source in sources
            ]
        except pa.ArrowInvalid:
            self.current = self.count - 1
            raise mismatch(
                "was given more than 2 GiB of text, bytes or list items in one column",
                "that is the limit for a whole group. Take the group as an iterator of batches.",
            ) from None

    def spans(self, source: int) -> list[Span]:
        offsets = self._arrays[source].offsets.to_pylist()
        offsets[-1] += sum(len(frame[source].values) for frame in self._more)
        return list(pairwise(offsets))

    @cached_property
    def windows(self) -> list[Span]:
        """For each row of each group, the rows that its window holds."""
        of_group = windows.windows(self._plan, self.values)
        return [window for span in self.spans(self._plan.request["keys"]) for window in of_group(*span)]

    def arguments(self, planned: PlanFunction, view: View, spans: list[Span]) -> Iterator[list[Any]]:
        """For each span, its rows as the function takes them: whole, or as an iterator of batches."""
        each = view.split(self.values(planned.sources), spans)
        if not planned.signature.iterates:
            return each
        tupled = planned.signature.hint(int(planned.takes_key)).tupled

        def batches(first: list[Any], index: int) -> Iterator[Any]:
            later = (
                view.arguments([frame[source].values for source in planned.sources]) for frame in self._rest
            )
            for arguments in chain([first], later if index == len(spans) - 1 else ()):
                yield arguments[0] if len(arguments) == 1 and not tupled else tuple(arguments)

        return ([batches(first, index)] for index, first in enumerate(each))


def handler(plan: Plan, connection: Connection, guard: Guard) -> Handler:
    encoding = encoding_of(plan)
    compute = _mapper(plan) if plan.shape == "grouped_map" else _aggregator(plan, encoding)
    streams = [planned.signature.iterates for planned in plan.functions] == [True] and len(
        plan.request["sides"]
    ) == 1

    def run(inputs: Iterator[Batch]) -> Generator[Batch, None, None]:
        groups = Groups(plan, inputs, streams and plan.shape != "window")
        with Locating(groups.locate):
            for array in compute(groups):
                for start in range(0, len(array), _RESULT_ROWS):
                    part = array[start : start + _RESULT_ROWS]
                    yield part, len(part)

    return StreamCall(run, encoding, connection, guard)


def _blaming(groups: Groups, owners: list[int], convert: Callable[[], Any]) -> Any:
    """Converts the results of many groups at once. If one fails, ``owners`` tells which group returned it."""
    try:
        return convert()
    except Failed as failure:
        groups.current = owners[failure.error.get("row", 0)]
        raise


def _mapper(plan: Plan) -> Callable[[Groups], Iterator[Any]]:
    planned = plan.functions[0]
    function = planned.function
    sides, start = [], 0
    for position, width in enumerate(plan.request["sides"]):
        hint = planned.signature.hint(planned.takes_key + position).item(0)
        if not hint.view:  # A whole group is a Table in pyarrow, as it is in Spark.
            hint = hint._replace(name="Table")
        part = slice(start, start := start + width)
        side = planned._replace(
            arguments=planned.arguments[part], sources=planned.sources[part], hints=[hint] * width
        )
        sides.append((side, View(side)))
    view = sides[0][1]

    def compute(groups: Groups) -> Iterator[Any]:
        pieces: list[Any] = []
        owners: list[int] = []
        rows = 0

        def joined() -> Any:
            return _blaming(groups, owners, lambda: whole(lambda a, b: view.join(pieces[a:b]), len(pieces)))

        arguments = [groups.arguments(side, each, groups.spans(side.sources[0])) for side, each in sides]
        for index in range(groups.count):
            groups.current = index
            tables = [next(side)[0] for side in arguments]
            returned = function(groups.key(planned), *tables) if planned.takes_key else function(*tables)
            for value in returned if isinstance(returned, Iterator) else [returned]:
                pieces.append(view.keep(value))
                owners.append(groups.current)
                rows += len(pieces[-1]) + 1
                if rows >= _RESULT_ROWS:
                    yield joined()
                    pieces, owners, rows = [], [], 0
        if pieces:
            yield joined()

    return compute


def _distinct(spans: list[Span], owners: list[int]) -> tuple[list[Span], list[int], list[int]]:
    """Merges neighbours that have the same window. Gives each window, its group and its count of rows."""
    runs = [(span, owner, len(list(rows))) for (span, owner), rows in groupby(zip(spans, owners))]
    return [run[0] for run in runs], [run[1] for run in runs], [run[2] for run in runs]


def _aggregator(plan: Plan, encoding: Encoding) -> Callable[[Groups], Iterator[Any]]:
    views = [View(planned) for planned in plan.functions]
    slides = windows.slides(plan)

    def aggregate(groups: Groups, planned: PlanFunction, view: View) -> Any:
        function, snapshot = planned.function, snapshot_for(view.place)
        spans = partitions = groups.spans(planned.sources[0])
        sizes = [end - start for start, end in spans]
        owners = list(range(groups.count))
        if slides:
            owners = [owner for owner, size in zip(owners, sizes) for _ in range(size)]
            spans = groups.windows
        # Spark calls a function for every row, and a PySpark function may count on that.
        shares = "range" in plan.request and not planned.result.spark
        if shares:
            spans, owners, sizes = _distinct(spans, owners)
        values = []
        if slides and planned.view == "pandas" and planned.result.spark and not planned.signature.iterates:
            from pyferry.worker.spark.groups import sliding

            arguments = sliding(planned, view, groups.values(planned.sources), partitions, spans)
        else:
            arguments = groups.arguments(planned, view, spans)
        for groups.current in owners:
            value = function(*next(arguments))
            values.append(snapshot(value) if snapshot and not isinstance(value, float) else value)
        array = _blaming(groups, owners, lambda: view.result(values, [], len(values)))
        if plan.shape == "window" and (shares or not slides):
            import numpy as np

            return lists.selectable(array).take(np.repeat(np.arange(len(sizes)), sizes))
        return array

    def compute(groups: Groups) -> Iterator[Any]:
        arrays = []
        for planned, view in zip(plan.functions, views):
            with Locating(lambda: {"function": planned.label}):  # noqa: B023
                arrays.append(aggregate(groups, planned, view))
        yield arrays[0] if len(arrays) == 1 else encoding.struct(arrays, plan.result, len(arrays[0]))

    return compute
