"""Converts between Arrow and a function's view, with the libraries' own calls and none of pyferry's.

The floor prepares its objects with this. PySpark, which has no numpy or polars view, wraps a function in it.
"""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa


def column(view: str, array: pa.Array) -> Any:
    if view == "VALUES":
        return array.to_pylist(maps_as_pydicts="strict")
    if view == "PANDAS":
        return array.to_pandas(maps_as_pydicts="strict")
    if view == "POLARS":
        return _polars(array)
    if view == "NUMPY" and pa.types.is_list(array.type):
        return array.flatten().to_numpy().reshape(len(array), -1)
    return array.to_numpy(zero_copy_only=False) if view == "NUMPY" else array


def columns(view: str, rows: pa.RecordBatch) -> list[Any]:
    return [column(view, array) for array in rows.columns]


def table(view: str, rows: pa.RecordBatch | pa.Table) -> Any:
    if view == "PANDAS":
        return rows.to_pandas()
    if view == "POLARS":
        return _polars(rows)
    if view == "NUMPY":
        return {name: np.asarray(rows[name]) for name in rows.column_names}
    return rows


def from_column(value: Any, kind: pa.DataType | None) -> pa.Array:
    """Without a type, it is inferred from the values."""
    if hasattr(value, "to_arrow"):
        value = value.to_arrow()
    elif isinstance(value, np.ndarray) and value.ndim == 2:
        offsets = np.arange(len(value) + 1, dtype=np.int32) * value.shape[1]
        value = pa.ListArray.from_arrays(offsets, value.ravel())
    elif not isinstance(value, pa.Array):
        return pa.array(value, kind)
    return value if kind is None else value.cast(kind)


def from_tables(values: list[Any], schema: pa.Schema) -> pa.Table:
    """The columns are taken by position."""
    if isinstance(values[0], pd.DataFrame):
        whole = pa.Table.from_pandas(pd.concat(values), preserve_index=False)
    else:
        whole = pa.concat_tables(map(pa.table, values))
    return whole.rename_columns(schema.names).cast(schema)


def _polars(data: Any) -> Any:
    # `pyferry tax` runs in its user's Python, which need not have polars.
    import polars as pl

    return pl.from_arrow(data)
