"""Table functions: their arguments, the life of their objects, and what analyze may do."""

import pyarrow as pa
from pyspark.sql.functions import (
    AnalyzeResult,
    OrderingColumn,
    PartitioningColumn,
    SkipRestOfInputTableException,
    arrow_udtf,
    udtf,
)
from pyspark.sql.types import StructField, StructType
from udfs import evaluate, show


class Shows:
    def eval(self, *values, **named):
        yield (f"{show(list(values))} {show(dict(sorted(named.items())))}",)


Given = udtf(Shows, returnType="seen string")
PickledGiven = udtf(Shows, returnType="seen string", useArrow=False)


@arrow_udtf(returnType="seen string")
class ArrowGiven:
    def eval(self, *columns, **named):
        given = [*enumerate(columns), *sorted(named.items())]
        yield pa.table(
            {"seen": [f"{at} {type(each).__name__} {show(each.to_pylist())}" for at, each in given]}
        )


@arrow_udtf(returnType="lengths array<long>")
class ArrowLengths:
    def eval(self, *columns):
        yield pa.table({"lengths": [list(map(len, columns))]})


@udtf(returnType="sum long")
class WithDefault:
    def eval(self, a, b=100):
        yield (a + b,)


@udtf(returnType="twice long")
class Misleading:
    def eval(self, n: pa.Array) -> int:
        yield (2 * n,)


class Counts:
    rows = 0

    def eval(self, row):
        self.rows += 1

    def terminate(self):
        return [(self.rows,), (-1,)]


class ArrowCounts:
    rows = 0

    def eval(self, batch):
        self.rows += len(batch)
        return iter(())

    def terminate(self):
        yield pa.table({"rows": [self.rows]})


class ArrowSkips(ArrowCounts):
    def eval(self, batch):
        self.rows += 1
        raise SkipRestOfInputTableException("one batch is enough")


Counted = udtf(Counts, returnType="rows long")
PickledCounted = udtf(Counts, returnType="rows long", useArrow=False)
ArrowCounted = arrow_udtf(ArrowCounts, returnType="rows long")
ArrowSkipped = arrow_udtf(ArrowSkips, returnType="rows long")


@udtf(returnType="a long, b long")
class Returns:
    def eval(self, text):
        return evaluate(text)


@arrow_udtf(returnType="a int, b float")
class ArrowReturns:
    def eval(self, texts):
        return evaluate(texts[0].as_py())


def failing_in(method):
    def fail(*_):
        raise LookupError(f"trouble in {method}")

    return udtf(type("Failing", (Counts,), {method: fail}), returnType="rows long")


FailsToStart, FailsInEval, FailsAtTheEnd, FailsToClean = map(
    failing_in, ["__init__", "eval", "terminate", "cleanup"]
)


@udtf()
class Mirror:
    @staticmethod
    def analyze(*columns, **named):
        given = [*((f"out{i}", each) for i, each in enumerate(columns)), *sorted(named.items())]
        return AnalyzeResult(StructType([StructField(name, each.dataType) for name, each in given]))

    def eval(self, *values, **named):
        yield *values, *(value for _, value in sorted(named.items()))


@udtf
class Repeat:
    @staticmethod
    def analyze(times, table):
        if times.value < 1:
            raise ValueError("times must be positive")
        return AnalyzeResult(table.dataType)

    def eval(self, times, table):
        yield from [table] * times


@udtf
class NullsLast:
    def __init__(self):
        self.names = []

    @staticmethod
    def analyze(row, key=None):
        return AnalyzeResult(
            StructType().add("names", "string"),
            partitionBy=[PartitioningColumn(key.value)] if key else [],
            withSinglePartition=not key,
            orderBy=[OrderingColumn("k", overrideNullsFirst=False), OrderingColumn("n", ascending=False)],
        )

    def eval(self, row, key=None):
        self.names.append(row.name)

    def terminate(self):
        yield (repr(self.names),)


@udtf
class BadAnalysis:
    @staticmethod
    def analyze():
        return StructType().add("n", "long")

    def eval(self):
        yield (1,)
