"""One process's share of a job: the function's calls on ready objects, and the table of their results."""

import pkgutil
from collections import deque, namedtuple
from collections.abc import Callable, Iterable
from functools import partial
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

import views
from exchange import Request, read_table

# The objects of a row function stay in the processor's cache at this size, which makes it fastest.
_VALUES_PER_CALL = 4096
_WINDOW_ROWS = 7

Span = tuple[int, int]


class Share(NamedTuple):
    calls: list[Callable[[], Any]]
    # Gives the calls' results the types of a side's results, or with None the types that they have.
    collect: Callable[[list[Any], pa.Schema | None], pa.Table]


def prepare(request: Request, index: int, of: int) -> Share:
    table, function = read_table(request.input), pkgutil.resolve_name(request.function)
    if is_grouped(request):
        return _groups(request, table, function, index, of)
    if request.shape == "FILTERED":
        table = table.filter(table.column(0).to_numpy() % 100 == 0)
    rows = -(-table.num_rows // of)
    batches = table.slice(index * rows, rows).to_batches(
        _VALUES_PER_CALL if request.view == "VALUES" else None
    )
    return _batches(request, [batch for batch in batches if len(batch)], function)


def is_grouped(request: Request) -> bool:
    return request.shape in ("GROUPED_MAP", "COGROUP", "AGGREGATE", "WINDOW", "RANGE", "PARTITIONS", "NESTED")


def _batches(request: Request, batches: list[pa.RecordBatch], function: Callable[..., Any]) -> Share:
    if request.shape == "MAP":
        frames = [views.table(request.view, batch) for batch in batches]
        return Share([partial(_drain, function, frames)] if frames else [], _flat(views.from_tables))
    arguments = [views.columns(request.view, batch) for batch in batches]
    if request.function.startswith("pydantic_functions:"):
        return _models(function, [rows for (rows,) in arguments])
    if request.shape in ("ITERATOR", "CHAIN"):
        function = function if request.shape == "ITERATOR" else partial(_twice, function)
        items = [each[0] if len(each) == 1 else tuple(each) for each in arguments]
        return Share([partial(_drain, function, items)] if items else [], _flat(_one_column))
    if request.shape == "TABLE":
        return Share([partial(_each_yield, function, *each) for each in arguments], _flat(_from_yielded))
    if request.view == "VALUES":
        return Share([partial(_each_row, function, *each) for each in arguments], _from_values)
    return Share([partial(function, *each) for each in arguments], _one_column)


def _models(function: Callable[..., Any], batches: list[list[Any]]) -> Share:
    """For a function from one pydantic model to another."""
    model, _ = function.__annotations__.values()
    return Share(
        [partial(_each_row, function, list(map(model.model_validate, rows))) for rows in batches],
        _flat(lambda results, schema: _one_column([[each.model_dump() for each in results]], schema)),
    )


def _groups(request: Request, table: pa.Table, function: Callable[..., Any], index: int, of: int) -> Share:
    if request.shape in ("WINDOW", "RANGE", "PARTITIONS"):
        table = table.sort_by(table.column_names[1])
    rows, spans = _dealt(table, index, of)
    if request.shape in ("GROUPED_MAP", "COGROUP"):
        copies = 2 if request.shape == "COGROUP" else 1
        frames = _split(request.view, rows, spans, views.table)
        return Share([partial(function, *[frame] * copies) for frame in frames], views.from_tables)
    if request.shape == "PARTITIONS":
        row = namedtuple("row", rows.column_names)  # type: ignore[misc]
        records = list(map(row, *views.columns("VALUES", rows)))
        return Share([partial(_partition, function, records[a:b]) for a, b in spans], _flat(_from_yielded))
    if request.shape == "RANGE":
        kept, values = rows, rows.columns[2:]
        spans = [window for span in spans for window in _ranges(rows.column(1).to_numpy(), *span)]
    elif request.shape == "WINDOW":
        kept, values = rows, rows.columns[2:]
        spans = [
            (max(start, row - _WINDOW_ROWS), row) for start, end in spans for row in range(start + 1, end + 1)
        ]
    else:
        kept, values = (
            rows.select([0]).take(pa.array([start for start, _ in spans], pa.int64())),
            rows.columns[1:],
        )

    def collect(results: list[Any], schema: pa.Schema) -> pa.Table:
        return pa.table([*kept.columns, pa.array(results, schema.types[-1])], schema=schema)

    inner: list[Callable[[], Any]] = []
    if request.shape == "NESTED":
        # The floor makes the calls of both functions, each on ready objects.
        inner = [partial(_each_row, pkgutil.resolve_name("wide_functions:halve"), values[0].to_pylist())]
        values = [pa.array(inner[0]())]
    arguments = zip(*(_split(request.view, array, spans, views.column) for array in values))
    calls: list[Callable[[], Any]] = [*inner, *(partial(function, *each) for each in arguments)]
    return Share(calls, lambda results, schema: collect(results[len(inner) :], schema))


def _ranges(order: Any, start: int, end: int) -> Iterable[Span]:
    own = order[start:end]
    return zip(
        (start + own.searchsorted(own - 1)).tolist(), (start + own.searchsorted(own, "right")).tolist()
    )


def _partition(table_class: Callable[[], Any], rows: list[Any]) -> list[Any]:
    instance = table_class()
    deque(map(instance.eval, rows), 0)
    return list(instance.terminate())


def _twice(function: Callable[[Any], Any], given: Any) -> Any:
    return function(function(given))


def _dealt(table: pa.Table, index: int, of: int) -> tuple[pa.RecordBatch, list[Span]]:
    """Deals out the groups from the largest down, and gives one hand's rows, group after group."""
    rows = pa.concat_batches(table.to_batches())
    groups = rows.column(0).dictionary_encode("encode").indices.to_numpy()
    sizes = np.bincount(groups)
    mine = np.zeros(len(sizes), bool)
    mine[np.argsort(-sizes)[index::of]] = True
    order = np.argsort(groups, kind="stable")
    ends = np.cumsum(sizes[mine]).tolist()
    return rows.take(order[mine[groups[order]]]), list(zip([0, *ends], ends))


def _split(view: str, rows: Any, spans: list[Span], convert: Callable[[str, Any], Any]) -> list[Any]:
    if view == "PANDAS":  # Converting each span by itself would take seconds.
        whole = convert(view, rows)
        return [whole.iloc[start:end].reset_index(drop=True) for start, end in spans]
    return [convert(view, rows[start:end]) for start, end in spans]


def _each_row(function: Callable[..., object], *columns: list[object]) -> list[object]:
    return list(map(function, *columns))


def _each_yield(function: Callable[..., Iterable[object]], *columns: list[object]) -> list[object]:
    return list(chain.from_iterable(map(function, *columns)))


def _drain(function: Callable[..., Iterable[object]], batches: list[object]) -> list[object]:
    return list(function(iter(batches)))


def _flat(collect: Callable[[list[Any], Any], pa.Table]) -> Callable[[list[Any], Any], pa.Table]:
    return lambda results, schema: collect(list(chain.from_iterable(results)), schema)


def _one_column(results: list[Any], schema: pa.Schema | None) -> pa.Table:
    kind = None if schema is None else schema.types[-1]
    return pa.table({"result": pa.chunked_array([views.from_column(each, kind) for each in results])})


def _from_values(results: list[Any], schema: pa.Schema | None) -> pa.Table:
    return _one_column([list(chain.from_iterable(results))], schema)


def _from_yielded(rows: list[Any], schema: pa.Schema | None) -> pa.Table:
    """A table function yields tuples. A generator that Java reads as a stream yields bare values."""
    if schema is None:
        return _one_column([rows], None)
    return pa.Table.from_struct_array(pa.array(rows, pa.struct(schema)))
