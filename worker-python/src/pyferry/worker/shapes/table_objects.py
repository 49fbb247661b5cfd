"""The life of a table class's objects: one for a whole call, or one for each partition of its rows."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import pairwise
from types import GeneratorType
from typing import Any

from pyferry.worker.encodings import Encoding
from pyferry.worker.errors import Failed, brief, mismatch, show
from pyferry.worker.plans import Function, Plan, PlanFunction
from pyferry.worker.shapes.stream_call import Batch
from pyferry.worker.values import columns
from pyferry.worker.values.to_python import to_python_for


def yielded(returned: Any) -> Iterable[Any]:
    if type(returned) is GeneratorType:  # The test below takes longer than many functions do.
        return returned
    if returned is None or isinstance(returned, Iterator | list | range):
        return returned or ()
    raise mismatch(
        f"returned {show(returned)}", "a table function must yield its rows, or return a list of them."
    )


class TableObjects:
    """Holds the table class's current object. A generator function counts as an object with no state."""

    def __init__(self, planned: PlanFunction, build: Callable[[], Any]) -> None:
        self._planned = planned
        self._build = build
        self._instance: Any = None
        self.eval: Function = planned.function

    def begin(self) -> None:
        if self._planned.signature.is_table_class:
            self._instance = self._build()
            self.eval = self._planned.adapt(self._instance.eval)

    def terminate(self) -> Iterator[Any]:
        if hasattr(self._instance, "terminate"):
            yield from yielded(self._instance.terminate())
        self.close()

    def close(self) -> None:
        instance, self._instance = self._instance, None
        if hasattr(instance, "cleanup"):
            instance.cleanup()


class Partitions:
    """Turns frames of groups into plain batches, and begins a new object wherever a group does.

    The groups of a frame are converted together, since many of them may have only a few rows. So ``eval``
    counts its calls to know where each group begins. Only the first frame of a call has new groups.
    """

    def __init__(self, plan: Plan, encoding: Encoding, objects: TableObjects) -> None:
        self._plan = plan
        self._encoding = encoding
        self._objects = objects
        self._keys: list[Any] = []
        self._sizes: list[int] = []
        """How many calls of ``eval`` each group of the first frame takes."""
        self._group = -1
        self._left = 0

    def batches(self, frames: Iterator[Batch]) -> Iterator[Batch]:
        planned = self._plan.functions[0]
        for natives, groups in frames:
            lists = [natives[source] for source in planned.sources]
            if self._plan.encoding == "arrow":
                items, spans = [each.values for each in lists], list(pairwise(lists[0].offsets.to_pylist()))
                sizes = [end - start for start, end in spans]
            else:
                items, sizes = [each[1] for each in lists], lists[0][0]
            if not self._sizes:
                self._keys = natives[: self._plan.request["keys"]]
                self._sizes = sizes if planned.view == "values" else [1] * groups
            if planned.view == "values":
                yield items, sum(sizes)
            else:
                yield from (([each[start:end] for each in items], end - start) for start, end in spans)

    def eval(self, *arguments: Any) -> Any:
        self._left -= 1
        if self._left < 0 and self._group + 1 < len(self._sizes):
            return self._begin_group(arguments)
        return self._objects.eval(*arguments)

    def blame(self, failure: Failed) -> None:
        """Names the group of an exception. A bad result is found later, so its group is not known."""
        if failure.error["kind"] == "exception" and self._keys:
            with suppress(Failed):
                key = tuple(
                    to_python_for(kind)(columns.unpack(self._encoding.to_column(native, kind), kind))[
                        self._group
                    ]
                    for kind, native in zip(self._plan.columns, self._keys)
                )
                failure.error["group"] = brief(key[0] if len(key) == 1 else key)

    def _begin_group(self, arguments: tuple[Any, ...]) -> Iterator[Any]:
        yield from self._objects.terminate()
        self._group += 1
        self._left = self._sizes[self._group] - 1
        self._objects.begin()
        yield from yielded(self._objects.eval(*arguments))
