"""The floor: the function alone, on objects made beforehand, with the rows shared among processes.

Its results are also the reference that the other sides' results must equal. Usage: floor.py PROCESSES
"""

import base64
import gc
import json
import sys
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from typing import TypeVar

import pyarrow as pa
import pyarrow.parquet as pq

import shares
from exchange import Request, read_table, serve
from timing import mean_seconds, seconds

T = TypeVar("T")

# Set in each measuring process.
_share: shares.Share


def _load(request: Request, of: int, index: int) -> None:
    global _share
    gc.collect()
    gc.disable()
    _share = shares.prepare(request, index, of)


def _call_all() -> None:
    for call in _share.calls:
        call()


def _seconds_per_pass(least_seconds: float) -> float:
    return mean_seconds(least_seconds, partial(seconds, _call_all))


def _expected(schema: pa.Schema | None) -> pa.Table | None:
    return _share.collect([call() for call in _share.calls], schema) if _share.calls else None


def _leaves(kind: pa.DataType) -> list[pa.DataType]:
    """The types of the values inside a type, in order. Files differ in the names of fields and zones."""
    if kind.num_fields == 0:
        return [pa.timestamp(kind.unit, "UTC") if pa.types.is_timestamp(kind) and kind.tz else kind]
    return [leaf for index in range(kind.num_fields) for leaf in _leaves(kind.field(index).type)]


class Floor:
    _request: Request
    _rows: int
    _declared: pa.DataType

    def __init__(self, processes: int) -> None:
        self._processes = [ProcessPoolExecutor(1, get_context("spawn")) for _ in range(processes)]

    def load(self, request: str) -> str:
        self._request = Request.parse(request)
        self._rows = read_table(self._request.input).num_rows
        self._in_each(lambda index: partial(_load, self._request, len(self._processes), index))
        return "floor"

    def declare(self, schema: str) -> None:
        """Takes the job's return type, as an Arrow schema of one field in Base64."""
        (self._declared,) = pa.ipc.read_schema(pa.py_buffer(base64.b64decode(schema))).types

    def measure(self, least_seconds: str) -> float:
        return self._rows / max(self._in_each(lambda _: partial(_seconds_per_pass, float(least_seconds))))

    def equals(self, file: str) -> bool:
        """The file holds Arrow, Parquet or, for Java's values, a JSON list, which has no types."""
        if file.endswith(".json"):
            expected = self._expected(None)
            with open(file, encoding="utf-8") as text:
                actual = pa.table({"result": json.load(text)}).cast(expected.schema)
        else:
            actual = pq.read_table(file) if file.endswith(".parquet") else read_table(file)
            # The function's own results take this file's types, so a narrower type would hide lost digits.
            wanted = _leaves(self._declared)
            if _leaves(pa.struct(actual.schema))[-len(wanted) :] != wanted:
                raise TypeError(f"the results are {pa.struct(actual.schema)}, not {self._declared}")
            expected = self._expected(actual.schema)
        # `run` puts the input's columns before a scalar result.
        actual = actual.select(range(actual.num_columns)[-expected.num_columns :])
        actual = actual.rename_columns(expected.column_names).cast(expected.schema)
        if shares.is_grouped(self._request):
            # Spark promises no order, of the groups or within one.
            order = [(name, "ascending") for name in expected.column_names]
            actual, expected = actual.sort_by(order), expected.sort_by(order)
        if any(map(pa.types.is_map, expected.schema.types)):
            # Nor does it keep the order of a map's entries.
            return bool(
                actual.to_pylist(maps_as_pydicts="strict") == expected.to_pylist(maps_as_pydicts="strict")
            )
        return bool(actual.equals(expected))

    def _expected(self, schema: pa.Schema | None) -> pa.Table:
        parts = self._in_each(lambda _: partial(_expected, schema))
        return pa.concat_tables([part for part in parts if part is not None], promote_options="permissive")

    def _in_each(self, task_for: Callable[[int], Callable[[], T]]) -> list[T]:
        futures = [each.submit(task_for(index)) for index, each in enumerate(self._processes)]
        return [future.result() for future in futures]


if __name__ == "__main__":
    floor = Floor(int(sys.argv[1]))
    serve("floor", floor.load, floor.declare, floor.measure, floor.equals)
