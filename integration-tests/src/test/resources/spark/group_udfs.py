"""Aggregates, and functions of groups and of whole tables, most of them in Arrow."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql.functions import ArrowUDFType, PandasUDFType, arrow_udf, pandas_udf
from udfs import evaluate, show


def arrow_aggregate(function, kind):
    return arrow_udf(function, kind, ArrowUDFType.GROUPED_AGG)


arrow_members = arrow_aggregate(lambda n: n.to_pylist(), "array<long>")
arrow_given = arrow_aggregate(
    lambda *all: [f"{type(each).__name__} {show(each.to_pylist())}" for each in all], "array<string>"
)
arrow_weighted = arrow_aggregate(lambda **named: np.average(named["v"], weights=named["w"]), "double")
arrow_padded = arrow_aggregate(lambda v, w=None: len(v) + (0.5 if w is None else pc.sum(w).as_py()), "double")
arrow_largest = arrow_aggregate(lambda n: np.max(n), "long")
arrow_latest = arrow_aggregate(lambda t: pc.max(t), "timestamp")
arrow_last_variant = arrow_aggregate(lambda v: v[-1], "variant")
arrow_variant_fields = arrow_aggregate(lambda v: v[0].as_py(), "variant")
arrow_extremes = arrow_aggregate(lambda n: pc.min_max(n), "min long, max long")
arrow_index = arrow_aggregate(
    lambda n, v: pa.scalar(list(zip(n.to_pylist(), v.to_pylist())), pa.map_(n.type, v.type)),
    "map<long, double>",
)
latest = pandas_udf(lambda t: t.max(), "timestamp", PandasUDFType.GROUPED_AGG)
mean_vector = pandas_udf(lambda lists: np.stack(lists).mean(0), "array<double>", PandasUDFType.GROUPED_AGG)
size = pandas_udf(lambda n: len(n), "long", PandasUDFType.GROUPED_AGG)
batch_sizes = pandas_udf(lambda all: list(map(len, all)), "array<long>", PandasUDFType.GROUPED_AGG_ITER)
arrow_first = arrow_udf(lambda all: next(all)[0], "long", ArrowUDFType.GROUPED_AGG_ITER)
arrow_unread = arrow_udf(lambda all: 0, "long", ArrowUDFType.GROUPED_AGG_ITER)


# Each of these returns what the text in its first row evaluates to.


def arrow_evaluate(table):
    return evaluate(table["text"][0].as_py())


def arrow_evaluate_left(left, right):
    return arrow_evaluate(left)


def arrow_evaluate_all(batches):
    [batch] = batches
    return arrow_evaluate(batch)


def arrow_evaluate_iterator(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    return arrow_evaluate(next(batches))


def evaluate_iterator(frames: Iterator[pd.DataFrame]) -> Iterator[pd.DataFrame]:
    return evaluate(next(frames).text[0])


def arrow_same(table):
    return table


def same(frame):
    return frame


def arrow_describe(key, table):
    return pa.table({"seen": [f"{[show(part.as_py()) for part in key]} {table.column_names} {len(table)}"]})


def arrow_both(left, right):
    return pa.table(
        {"seen": [f"{type(left).__name__} {left.schema.types} {right.schema.types} {len(right)}"]}
    )


def arrow_join(left, right):
    return left.join(right, "k").select(["w", "n"])


def arrow_batches(batches):
    for batch in batches:
        yield pa.record_batch({"seen": [f"{type(batch).__name__} {len(batch)}"]})


def arrow_first_batch(batches):
    yield next(batches)[:2]


def arrow_group_sizes(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    return (pa.record_batch({"n": [len(batch)]}) for batch in batches)


def arrow_group_start(
    key: tuple[pa.Scalar, ...], batches: Iterator[pa.RecordBatch]
) -> Iterator[pa.RecordBatch]:
    yield pa.record_batch({"n": [key[0].as_py() + next(batches)["n"][0].as_py()]})


def group_sizes(frames: Iterator[pd.DataFrame]) -> Iterator[pd.DataFrame]:
    return (pd.DataFrame({"n": [len(frame)]}) for frame in frames)


def labels(frame):
    return pd.DataFrame({"seen": [repr(frame.index)]})


def map_labels(frames):
    return map(labels, frames)


def named_sometimes(key, frame):
    return pd.DataFrame({"b": [len(frame)], "a": key}) if key[0] % 2 else pd.DataFrame([[key[0], 0]])


def with_peers(frame):
    return pd.DataFrame({"peers": [frame.n] * len(frame)})
