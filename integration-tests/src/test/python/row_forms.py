"""The Python side of NeighbourPropertyTest. Each function tells all that it can see of its values' form.

The test sets the view, so that one function serves in all of them.
"""

from collections.abc import Iterator
from datetime import datetime, timezone

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa

import pyferry

SCHEMA = pa.schema(
    {
        "key": pa.int32(),
        "id": pa.int64(),
        "flag": pa.bool_(),
        "weight": pa.float64(),
        "name": pa.string(),
        "counts": pa.list_(pa.int64()),
        "grid": pa.list_(pa.list_(pa.float64())),
        "part": pa.struct({"size": pa.int32(), "spare": pa.bool_()}),
    }
)
FINGERPRINTED_ROWS = 6


def stream(rows, batch_rows: int, repeats: int) -> bytes:
    table = pa.Table.from_pylist(rows, SCHEMA).take(np.tile(np.arange(len(rows)), repeats))
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, SCHEMA) as out:
        out.write_table(table, batch_rows)
    return sink.getvalue().to_pybytes()


def _describe(column):
    """A text for each row."""
    if isinstance(column, pd.DataFrame):
        return _join(column[name] for name in column)
    if isinstance(column, pd.Series):
        form = f"{column.dtype} {column.to_numpy().dtype}"
        if column.dtype.kind == "i":
            return [f"{form} {a} {b}" for a, b in zip(column * 26544357 % 1000, column // 0)]
        if column.name in ("name", "arg3"):  # Java keeps no names of parameters by default.
            return [f"{form} {length}" for length in column.str.len()]
        return [f"{form} {value!r}" for value in column]
    if isinstance(column, pl.Series):
        return _join(column.struct.unnest()) if column.dtype == pl.Struct else _describe(column.to_numpy())
    if isinstance(column, pa.Array | pa.ChunkedArray):
        if pa.types.is_struct(column.type):
            return _join(column.flatten())
        return _describe(column.to_numpy(zero_copy_only=False))
    if isinstance(column, np.ndarray):
        return [f"{type(column).__name__} {column.dtype} {column.shape[1:]} {value!r}" for value in column]
    return list(map(repr, column))


def _join(columns):
    return [" | ".join(parts) for parts in zip(*map(_describe, columns))]


@pyferry.udf("string", pure=True)
def by_value(*values):
    return repr(values)


@pyferry.udf("string", pure=True)
def by_batch(*columns):
    return _join(columns)


@pyferry.udf("string", pure=True)
def by_iterator(batches: Iterator[tuple[np.ndarray, ...]]):
    for columns in batches:
        values = _join(columns)
        yield values[:1]
        yield values[1:]


@pyferry.udf(pure=True)
def same(column):
    return column


class Typed:
    """A bound method takes its view from the hints alone, so each object makes a function with its own."""

    def __init__(self, view: str):
        hint = {"PANDAS": pd.Series, "NUMPY": np.ndarray, "PYARROW": pa.Array, "POLARS": pl.Series}.get(view)

        @pyferry.udf("string", pure=True, batched=True)
        def describe(*columns: hint):
            return _join(columns)

        self.describe = describe if hint else by_value


@pyferry.udf("string")
def fingerprint(*columns):
    """Of a group's first rows, which keep the dtypes and axes of the whole group."""
    return "\n".join(_join(column[:FINGERPRINTED_ROWS] for column in columns))


def _columns(table):
    if isinstance(table, pa.Table):
        return table.columns
    if isinstance(table, list):
        return [table]
    return list(table) if isinstance(table, pl.DataFrame) else [table[name] for name in table]


def _of_tables(key, *tables):
    return [(int(str(key[0])), "".join(fingerprint(*_columns(table)) for table in tables))]


@pyferry.udf("key int, result string")
def of_group(key, table):
    return _of_tables(key, table)


@pyferry.udf("key int, result string")
def of_pair(key, left, right):
    return _of_tables(key, left, right)


@pyferry.udf("timestamp")
def epoch(kinds: np.ndarray):
    return [np.datetime64(0, "s"), datetime.fromtimestamp(0, timezone.utc), datetime(1970, 1, 1)][kinds[0]]


@pyferry.udf("long", pure=True)
def bucket(ids: pd.Series) -> pd.Series:
    return ids * 2654435761 % 1000


@pyferry.udf("string")
def dtypes(frame: pd.DataFrame):
    return [" ".join(map(str, frame.dtypes))] * len(frame)


@pyferry.udf("string")
def vectors(lists: pd.Series):
    return [f"{type(each).__name__} {each.dtype} {each.tolist()}" for each in lists]
