"""What a vectorised function receives and may return. Each view is a module, named as in a plan.

A view has two functions. ``arguments(planned)`` returns a function from Arrow arrays to the arguments of
one call. ``result(value, place, inputs, rows)`` turns what the call returned into an array of the declared
type. There, ``place`` has that type, ``inputs`` are the call's arguments, and ``rows`` is the length that the
result must have, if any. Most views convert the value and leave the checks to ``pyarrow.result``. For an
aggregate, ``value`` is a list with one value for each group, which may be the library's own scalars.

If converting a small group by itself is costly, it can also have ``split``, ``keep`` and ``join``.
"""

import importlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any, TypeVar

import pyarrow as pa

from pyferry.worker.arrow import results
from pyferry.worker.errors import Cancelled, Failed, described, mismatch
from pyferry.worker.plans import PlanFunction
from pyferry.worker.values.place import Place

T = TypeVar("T")
Span = tuple[int, int]


def copied(result: Any) -> Any:
    """Copies a result that is kept while the function runs again, since the function may reuse its memory."""
    return pa.concat_arrays([result])


class View:
    """One function's view, as the shapes use it."""

    def __init__(self, planned: PlanFunction) -> None:
        self.place = Place(planned.result)
        self._planned = planned
        self._module = importlib.import_module(f"{__name__}.{planned.view}")
        self._arguments = self._module.arguments(planned)

    def _converting(self, verb: str, convert: Callable[..., T], *arguments: Any) -> T:
        try:
            return convert(*arguments)
        except (Failed, Cancelled):
            raise
        except BaseException as error:
            why = f"{self._planned.view} cannot convert it. {described(error)}"
            raise mismatch(f"{verb} a batch", why) from None

    def arguments(self, arrays: list[Any]) -> list[Any]:
        arguments: list[Any] = self._converting("was given", self._arguments, arrays)
        return arguments

    def split(self, arrays: list[Any], spans: list[Span]) -> Iterator[list[Any]]:
        """The arguments for each span, just as if it had been converted by itself."""
        each: Iterator[list[Any]] | None = None
        if hasattr(self._module, "split") and len(spans) > 1:
            with suppress(Failed):  # The slow way tells which span is at fault.
                each = self._module.split(self._planned, self.arguments, arrays, spans)
        return each or (self.arguments([array[start:end] for array in arrays]) for start, end in spans)

    def length(self, value: Any) -> int:
        return results.check_rows(value, None)

    def result(self, value: Any, inputs: list[Any], rows: int | None) -> Any:
        """With ``rows``, the value must have that many, in the order of the input's."""
        library = str(type(value).__module__).partition(".")[0]
        foreign = library in ("pandas", "polars") and library != self._planned.view
        module = importlib.import_module(f"{__name__}.{library}") if foreign else self._module
        return self._converting("returned", module.result, value, self.place, inputs, rows)

    def keep(self, value: Any) -> Any:
        """A copy of one group's result, for ``join``."""
        kept = self._module.keep(value) if hasattr(self._module, "keep") else None
        return copied(self.result(value, [], None)) if kept is None else kept

    def join(self, kept: list[Any]) -> Any:
        arrays = (
            self._converting("returned", self._module.join, kept, self.place)
            if hasattr(self._module, "join")
            else kept
        )
        return pa.concat_arrays(arrays)
