"""Functions that run unchanged on PySpark and on pyferry. compared.sql has the queries."""

from dataclasses import dataclass

import pandas as pd
from pyspark.ml.linalg import Vectors, VectorUDT
from pyspark.sql.functions import (
    AnalyzeResult,
    OrderingColumn,
    PartitioningColumn,
    SelectedColumn,
    pandas_udf,
    udf,
    udtf,
)
from pyspark.sql.types import LongType, StringType, StructType, VariantVal

RECONCILED = "store long, sold long, returned long"


@udf("double")
def doubled(price):
    return None if price is None else 2 * price


@udf(VectorUDT())
def backwards(vector):
    return Vectors.dense(vector.toArray()[::-1])


@udf("variant")
def wrapped(variant):
    return VariantVal.parseJson(f"[{variant.toJson()}]")


@pandas_udf("string")
def members(ids: pd.Series) -> str:
    return " ".join(map(str, sorted(ids)))


@pandas_udf("double")
def middle(prices: pd.Series) -> float:
    return prices.median()


def reconcile(key, sales, refunds):
    return pd.DataFrame({"store": [key[0]], "sold": [len(sales)], "returned": [refunds.amount.sum()]})


@udtf(returnType="position long, word string")
class Words:
    def eval(self, text, separator=" "):
        yield from enumerate(text.split(separator) if text else [])


@udtf(returnType="seen long")
class Seen:
    def __init__(self):
        self.seen = 0

    def eval(self, _):
        self.seen += 1

    def terminate(self):
        yield (self.seen,)


@udtf(returnType="path string, columns long")
class Path:
    def __init__(self):
        self.ids, self.columns = [], 0

    def eval(self, row, separator):
        self.ids.append(f"{row.id}{separator}")
        self.columns = len(row)

    def terminate(self):
        if self.ids:
            yield "".join(self.ids), self.columns


@dataclass
class Limit(AnalyzeResult):
    count: int = 0


@udtf
class Latest:
    """The last rows of each store, in a column that the caller names."""

    @staticmethod
    def analyze(table, name, count):
        return Limit(
            StructType().add(name.value, LongType()).add("loud", StringType()),
            partitionBy=[PartitioningColumn("store")],
            orderBy=[OrderingColumn("id", ascending=False)],
            select=[SelectedColumn("id"), SelectedColumn("upper(note)", alias="loud")],
            count=count.value,
        )

    def __init__(self, limit):
        self.left = limit.count

    def eval(self, row, name, count):
        self.left -= 1
        if self.left >= 0:
            yield row.id, row.loud
