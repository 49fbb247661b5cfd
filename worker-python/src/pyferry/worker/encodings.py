"""The encodings of a body. Each has a native form of a column: the list form, or an Arrow array."""

import io
import pickle
from collections.abc import Iterable
from typing import Any, Protocol

from pyferry.worker.answers import Answer, Body, Outcome, size_of
from pyferry.worker.errors import Failed, not_utf8
from pyferry.worker.frames import MAX_RESULT_BODY
from pyferry.worker.plans import Plan
from pyferry.worker.types import CODES, Type
from pyferry.worker.values import columns
from pyferry.worker.values.columns import Column
from pyferry.worker.values.from_python import SPARSE

PACKED_KINDS = frozenset([*CODES, "string"])
_PACKS = {"pickle": frozenset[str](), "packed": PACKED_KINDS, "sparse": PACKED_KINDS | {SPARSE}}


class Encoding(Protocol):
    packs: frozenset[str]
    """The kinds that ``from_column`` takes in packed form."""

    def read(self, body: memoryview) -> list[Any]: ...
    def write(self, native: Any) -> Body: ...
    def cut(self, native: Any, start: int, end: int) -> Any:
        """Some rows of a result."""

    def to_column(self, native: Any, kind: Type) -> Column:
        """Gives the list form, parts of which may be packed or sparse."""

    def from_column(self, column: Column, kind: Type) -> Any: ...
    def join(self, natives: list[Any], kind: Type) -> Any:
        """Concatenates the columns."""

    def pass_on(self, natives: list[Any], kind: Type) -> Any:
        """Joins results for the next function of a chain.

        They are rounded and in memory of their own, just as if they had gone to the host and come back.
        """

    def struct(self, natives: list[Any], kind: Type, rows: int) -> Any: ...


class Pickle:
    """Bodies as pickles of the list form. They are trusted, since only this worker's host sends them."""

    def __init__(self, name: str, result: Type) -> None:
        self._result = result
        self.packs = _PACKS[name]

    def read(self, body: memoryview) -> list[Column]:
        try:
            given: list[Column] = pickle.loads(body)
        except UnicodeDecodeError as error:
            raise not_utf8(error) from None
        return given

    def write(self, native: Column) -> Body:
        if len(native) == 1:
            return pickle.dumps([native], 4)
        out = io.BytesIO()
        pickler = pickle.Pickler(out, 4)
        pickler.fast = True  # No memo: it would cost a hash lookup for every string.
        pickler.dump([native])
        return out.getvalue()

    def cut(self, native: Column, start: int, end: int) -> Column:
        return columns.cut(columns.unpack(native, self._result, nested=True), self._result, start, end)

    def to_column(self, native: Column, kind: Type) -> Column:
        return native

    def from_column(self, column: Column, kind: Type) -> Column:
        return column

    def join(self, natives: list[Column], kind: Type) -> Any:
        return columns.join(natives, kind)

    def pass_on(self, natives: list[Column], kind: Type) -> Column:
        return columns.rounded(columns.join(natives, kind), kind)

    def struct(self, natives: list[Column], kind: Type, rows: int) -> Column:
        return [rows, *natives]


def framed(encoding: Encoding, native: Any, rows: int) -> list[tuple[int, Body]]:
    """A result as one body or, if that would not fit a frame, as several. Each comes with its rows."""
    body = encoding.write(native)
    if rows == 1 or size_of(body) <= MAX_RESULT_BODY:
        return [(rows, body)]
    del body
    halves = (0, rows // 2), (rows // 2, rows)
    return [part for a, b in halves for part in framed(encoding, encoding.cut(native, a, b), b - a)]


def encoding_of(plan: Plan) -> Encoding:
    if plan.encoding != "arrow":
        return Pickle(plan.encoding, plan.result)
    from pyferry.worker.arrow.ipc import Ipc

    return Ipc(plan.columns, plan.result)


def bodies(plan: Plan, encoding: Encoding, outcomes: Iterable[Outcome], rows: int) -> list[Answer]:
    """Encodes outcomes as answers. Unless the plan isolates failures, the first one fails all later rows."""
    answers: list[Answer] = []
    parts: list[Any] = []
    good = 0

    def answer_parts() -> None:
        if parts:
            answers.extend(
                framed(encoding, encoding.join(parts, plan.result) if parts[1:] else parts[0], good)
            )

    for count, outcome in outcomes:
        if isinstance(outcome, Failed):
            answer_parts()
            rows -= good
            parts, good = [], 0
            if not plan.isolate:
                if count == 1:
                    outcome.error["row"] = 0
                return [*answers, (rows, outcome)]
            answers.append((count, outcome))
        else:
            parts.append(outcome)
            good += count
    answer_parts()
    return answers
