"""An ordinary module of PySpark functions. Spark and pyferry both import it, and it knows of neither test."""

from collections import namedtuple
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime, timedelta, timezone
from decimal import Decimal
from enum import Enum
from pathlib import Path
from types import SimpleNamespace
from typing import Union

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyspark.sql.functions as F
from pyspark import TaskContext
from pyspark.ml.linalg import Vectors, VectorUDT
from pyspark.sql import DataFrame, Row
from pyspark.sql import types as T
from pyspark.sql.functions import (
    AnalyzeResult,
    ArrowUDFType,
    OrderingColumn,
    PandasUDFType,
    PartitioningColumn,
    SelectedColumn,
    SkipRestOfInputTableException,
    arrow_udf,
    arrow_udtf,
    col,
    pandas_udf,
    udf,
    udtf,
)
from pyspark.sql.udf import UserDefinedFunction
from pyspark.util import PythonEvalType


def pipeline(people: DataFrame | None) -> DataFrame:
    return people.withColumn("name", shout(col("name"))).where(F.length("name") > 1)


# Functions of single values, in each form of the decorator.


@udf
def shout(name):
    return name and name.upper()


@udf()
def halve(n):
    return n / 2


@udf(returnType=T.ArrayType(T.StringType(), False), useArrow=True)
def letters(name: str | None) -> list[str]:
    return list(name or "")


@F.udf("long", useArrow=False)
def add(a, b=10):
    return a + b


PERSON = T.StructType([T.StructField("full name", T.StringType())]).add("size", "integer", False)
person = udf(lambda name: Row(**{"full name": name, "size": len(name or "")}), PERSON)
person_again = udf(person.func, T.StructType.fromJson(PERSON.jsonValue())).asNondeterministic()
magnitude = UserDefinedFunction(abs, T.LongType())
seven = udf(lambda: 7, "int")


@udf(
    """a INT NOT NULL COMMENT 'it\\'s first', -- one
    `b c`: STRUCT<d: ARRAY<DEC(4, 1)> COMMENT "x">, /* two */ e INTERVAL HOUR TO SECOND"""
)
def spelled(n):
    return n, ([Decimal(n)],), timedelta(seconds=n)


@udf("string")
def task(_):
    context = TaskContext.get()
    return repr(
        [context.partitionId(), context.attemptNumber(), context.cpus(), context.getLocalProperty("k")]
    )


@udf("long")
def hinted_as_pandas(n: pd.Series) -> pd.Series:
    return n.cumsum()


@udf("long")
def hinted_as_arrow(n: pa.Array) -> pa.Array:
    return pc.cumulative_sum(n)


@dataclass
class Point:
    x: int
    y: str


@udf("array<string>")
def uses_row(p: Point):
    x, y = p
    Pair = Row("left", "right")
    made = Row(inner=p, all=[p], by={"k": p})
    facts = [x, y, p.x, p["y"], p[-1], p[:1], "x" in p, p == (x, y), isinstance(p, Row), p.__fields__]
    return list(map(repr, [*facts, Pair, Pair(1, 2), Row(1, 2), made.asDict(), made.asDict(True)]))


@udf("array<string>")
def uses_types(_):
    kinds = [T.NullType(), T.ByteType(), T.ShortType(), T.LongType(), T.FloatType(), T.DecimalType(5, 2)]
    kinds += [T.BinaryType(), T.BooleanType(), T.DateType(), T.TimestampType(), T.TimestampNTZType()]
    kinds += [T.DayTimeIntervalType(), T.DayTimeIntervalType(1), T.TimeType(), T.VarcharType(3), PERSON]
    kinds += [T.MapType(T.StringType(), T.ArrayType(T.DoubleType()), False)]
    facts = [(kind, kind.simpleString(), kind.typeName(), kind.json()) for kind in kinds]
    facts += [PERSON.fieldNames(), PERSON.names, len(PERSON), PERSON["size"], PERSON[:1], list(PERSON)]
    return list(map(repr, [*facts, T.LongType() == T.LongType(), isinstance(T.ByteType(), T.NumericType)]))


DEFINED = [
    udf(len, "int").returnType == T.IntegerType(),
    *(udf(len, text).returnType for text in ["array<LONG>", "map<string, numeric(5, 2)>", "a byte, b: real"]),
    spelled.returnType,
    T.StructType.fromDDL("`a``b` timestamp_ltz not null, c struct<>, d decimal, e interval day").fields,
    udf(len).evalType == PythonEvalType.SQL_ARROW_BATCHED_UDF,
    udtf(type("T", (), {"eval": len}), returnType="a int").evalType,
    add.evalType == PythonEvalType.SQL_BATCHED_UDF,
    hinted_as_pandas.evalType == PythonEvalType.SQL_SCALAR_PANDAS_UDF,
    sorted((name, code) for name, code in vars(PythonEvalType).items() if name.startswith("SQL_")),
]
definitions = udf(lambda: list(map(repr, DEFINED)), "array<string>")


# What a function is given.


def show(value):
    """Like repr, but the same however a zone or an array happens to print."""
    if isinstance(value, np.ndarray):
        return f"{value.dtype}[{', '.join(map(show, value))}]"
    if isinstance(value, datetime):
        return f"{type(value).__name__} {value.isoformat()}"
    if isinstance(value, list):
        return f"[{', '.join(map(show, value))}]"
    if isinstance(value, dict):
        return f"{type(value).__name__}({', '.join(f'{k}: {show(v)}' for k, v in value.items())})"
    return repr(value)


def show_pandas(batch):
    if isinstance(batch, pd.DataFrame):
        return "frame " + "; ".join(f"{name} {show_pandas(column)}" for name, column in batch.items())
    return f"{batch.dtype} {show(list(batch))}"


def given(*values):
    return list(map(show, values))


given_values = udf(given, "array<string>")
given_pickled = udf(given, "array<string>", useArrow=False)


@pandas_udf("array<string>")
def given_pandas(*columns: pd.Series) -> pd.Series:
    return pd.Series([list(map(show_pandas, columns))] + [[]] * (len(columns[0]) - 1))


@pandas_udf("array<string>", PandasUDFType.GROUPED_AGG)
def given_pandas_group(*columns):
    return list(map(show_pandas, columns))


@pandas_udf("string")
def given_names(*columns: pd.Series) -> pd.Series:
    return pd.Series(repr([column.name for column in columns]), columns[0].index)


@pandas_udf("long", PandasUDFType.GROUPED_AGG)
def place_of_largest(v):
    return v.idxmax()


def given_frame(frame):
    return pd.DataFrame({"seen": [show_pandas(column) for _, column in frame.items()]})


def given_frames(frames):
    return map(given_frame, frames)


@arrow_udf("array<string>")
def given_arrow(*columns: pa.Array) -> pa.Array:
    seen = [f"{type(column).__name__} {getattr(column.type, 'tz', '')}" for column in columns]
    return pa.array([seen] + [[]] * (len(columns[0]) - 1))


def given_key(key, frame):
    return pd.DataFrame({"seen": [show(list(key))]})


def given_sides(key, left, right):
    return pd.DataFrame({"seen": [f"{show(list(key))} {show_pandas(left)} | {show_pandas(right)}"]})


def given_arrow_sides(key, left, right):
    return pa.table({"seen": [f"{key!r} {left.to_pydict()} | {right.to_pydict()}"]})


def given_arrow_table(table):
    return pa.table({"seen": [show(table.to_pylist())]})


def given_arrow_key(key, table):
    return pa.table({"seen": [f"{type(table).__name__} {key!r}"]})


# What a function returns. Each evaluates the text in its argument, under a type that the case declares.


Colour = Enum("Colour", "RED")
Word = Enum("Word", {"YES": "yes"}, type=str)
Pair = namedtuple("Pair", "left right")
NAMES = {kind.__name__: kind for kind in (date, datetime, timedelta, timezone, Decimal, Row, Point)}
NAMES |= {kind.__name__: kind for kind in (Colour, Word, Pair, Path, SimpleNamespace)}
NAMES |= {"np": np, "pd": pd, "pa": pa}


def evaluate(text):
    return eval(text, dict(NAMES))


def evaluate_pandas(texts):
    return evaluate(texts[0])


def evaluate_arrow(texts):
    return evaluate(texts[0].as_py())


def evaluate_frames(frames):
    return (evaluate(frame.text[0]) for frame in frames)


def evaluate_frame(frame):
    return evaluate(frame.text[0])


def evaluate_all_frames(frames):
    [frame] = frames
    return evaluate_frame(frame)


def evaluate_left(left, right):
    return evaluate_frame(left)


def evaluate_arrow_batches(batches):
    return (evaluate_arrow(batch["text"]) for batch in batches)


class Evaluate:
    def eval(self, text):
        yield evaluate(text)


def __getattr__(name):
    """``value__long`` is ``udf(evaluate, "long")``, and so on."""
    form, _, kind = name.partition("__")
    forms = {
        "value": lambda: udf(evaluate, kind),
        "pickled": lambda: udf(evaluate, kind, useArrow=False),
        "pandas": lambda: pandas_udf(evaluate_pandas, kind),
        "arrow": lambda: arrow_udf(evaluate_arrow, kind),
        "pandas aggregate": lambda: pandas_udf(evaluate_pandas, kind, PandasUDFType.GROUPED_AGG),
        "arrow aggregate": lambda: arrow_udf(evaluate_arrow, kind, ArrowUDFType.GROUPED_AGG),
        "table": lambda: udtf(Evaluate, returnType=kind),
        "pickled table": lambda: udtf(Evaluate, returnType=kind, useArrow=False),
    }
    if form not in forms:
        raise AttributeError(name)
    return forms[form]()


same_time = udf(lambda t: t, "timestamp")
same_times = pandas_udf(lambda t: t, "timestamp")
same_arrow_times = arrow_udf(lambda t: t, "timestamp")
from_epoch = udf(lambda n: datetime.fromtimestamp(n), "timestamp")
from_epoch_pickled = udf(from_epoch.func, "timestamp", useArrow=False)
from_epochs = pandas_udf(lambda n: n.map(datetime.fromtimestamp), "timestamp")
from_arrow_epochs = arrow_udf(lambda n: n.cast(pa.timestamp("s")), "timestamp")
to_epoch = udf(lambda t: t.timestamp(), "double")
to_epochs = pandas_udf(lambda t: t.map(lambda each: each.to_pydatetime().timestamp()), "double")
to_arrow_epochs = arrow_udf(lambda t: pa.array([each.timestamp() for each in t.to_pylist()]), "double")
same_longs = pandas_udf(lambda n: n, "long")


# Vectorised scalar functions.


@pandas_udf("double")
def ratio(a: pd.Series, b: pd.Series) -> pd.Series:
    return a / b


@pandas_udf(T.LongType(), PandasUDFType.SCALAR)
def batch_size(n):
    return pd.Series(len(n), n.index)


@pandas_udf("y string, x long")
def swap(p: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame({"x": p.x + 1, "y": p.y})


@pandas_udf("long")
def running(batches: Iterator[pd.Series]) -> Iterator[pd.Series]:
    total = 0
    for n in batches:
        yield total + n.cumsum()
        total += n.sum()


@pandas_udf(returnType="double", functionType=PandasUDFType.SCALAR_ITER)
def products(batches):
    for a, b in batches:
        yield a * b


@pandas_udf("double")
def either(batches: Iterator[tuple[Union[pd.Series, pd.DataFrame], ...]]) -> Iterator[pd.Series]:  # noqa: UP007
    return (a - b for a, b in batches)


@arrow_udf("double")
def arrow_sum(a: pa.Array, b: pa.Array) -> pa.Array:
    return pc.add(a, b)


@arrow_udf("double")
def arrow_products(batches: Iterator[tuple[pa.Array, pa.Array]]) -> Iterator[pa.Array]:
    return (pc.multiply(a, b) for a, b in batches)


@arrow_udf("long", ArrowUDFType.SCALAR_ITER)
def arrow_negated(batches):
    yield from map(pc.negate, batches)


# Aggregates.


@pandas_udf("double")
def weighted(v: pd.Series, w: pd.Series) -> float:
    return np.average(v, weights=w)


@pandas_udf("double", PandasUDFType.GROUPED_AGG)
def weighted_by_name(**columns):
    return np.average(columns["v"], weights=columns["w"])


@pandas_udf("double", PandasUDFType.GROUPED_AGG)
def padded_sum(v, w=None):
    return v.sum() + (0.5 if w is None else w.sum())


@pandas_udf("array<long>")
def collected(n: pd.Series) -> list[int]:
    return sorted(n)


@pandas_udf("double", PandasUDFType.GROUPED_AGG)
def median(v):
    return v.median()


@pandas_udf("long")
def total(batches: Iterator[pd.Series]) -> int:
    return sum(n.sum() for n in batches)


@pandas_udf("double", PandasUDFType.GROUPED_AGG_ITER)
def dot(batches):
    return sum((a * b).sum() for a, b in batches)


@arrow_udf("double")
def arrow_mean(v: pa.Array) -> pa.Scalar:
    return pc.mean(v)


@arrow_udf("long")
def arrow_total(batches: Iterator[pa.Array]) -> int:
    return sum(pc.sum(n).as_py() for n in batches)


# Functions of tables. Spark takes all but the first undecorated.


@pandas_udf("k string, v double", PandasUDFType.GROUPED_MAP)
def centre(frame):
    return frame[["v", "k"]].assign(v=frame.v - frame.v.mean())


def summarise(key, frame):
    return pd.DataFrame([(*key, len(frame))])


def nothing(frame):
    return pd.DataFrame()


def hours(key, frame: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame({"t": frame.t + pd.Timedelta(hours=1), "hour": key[0].hour})


def summarise_batches(key: tuple, frames: Iterator[pd.DataFrame]) -> Iterator[pd.DataFrame]:
    yield pd.DataFrame({"k": [key[0]], "n": [sum(map(len, frames))]})


def merge(left, right):
    return left[["k", "n"]].merge(right, on="k", how="outer")


def sizes(key, left, right):
    return pd.DataFrame({"k": key, "n": [10 * len(left) + len(right)]})


def same_batches(frames):
    return frames


def evens(frames):
    for frame in frames:
        yield frame[frame.n % 2 == 0][["k", "n"]]


def arrow_evens(batches):
    for batch in batches:
        yield pa.RecordBatch.from_struct_array(batch.to_struct_array()).select(["k", "n"]).slice(1)


def arrow_summarise(key, table):
    return pa.table({"k": pa.array([key[0].as_py()], pa.string()), "n": [len(table.to_batches()[0])]})


def arrow_largest(table: pa.Table) -> pa.Table:
    return table.group_by("k").aggregate([("n", "max")]).rename_columns(["k", "n"])


def arrow_summarise_batches(
    key: tuple[pa.Scalar, ...], batches: Iterator[pa.RecordBatch]
) -> Iterator[pa.RecordBatch]:
    yield pa.record_batch({"k": pa.array([key[0].as_py()], pa.string()), "n": [sum(map(len, batches))]})


def arrow_sizes(key, left, right):
    both = pa.concat_tables([left.select(["k"]), right.select(["k"])])
    return pa.table({"k": pa.array([key[0].as_py()], pa.string()), "n": [len(both)]})


# Table functions.


class Letters:
    def eval(self, name):
        yield from enumerate(name or "")


Spell = udtf(Letters, returnType="at: int, letter: string")
ArrowSpell = udtf(Letters, returnType="at: int, letter: string", useArrow=True)


@udtf(returnType=T.StructType().add("total", T.LongType()).add("last", T.StringType()))
class Total:
    def __init__(self):
        self.rows = []

    def eval(self, row: Row):
        if len(self.rows) == 3:
            raise SkipRestOfInputTableException("enough")
        self.rows.append(row)
        yield row["n"], None

    def terminate(self):
        yield Row(total=sum(row.n for row in self.rows), last=repr(self.rows[-1]))


@udtf(returnType="n: long")
class Skipping:
    def eval(self, _):
        yield (1,)
        raise SkipRestOfInputTableException("enough")


@udtf(returnType="n: long")
class Returning:
    def eval(self, n):
        return ((n,), (-n,)) if n % 2 else None


@arrow_udtf(returnType="n long")
class Doubled:
    def eval(self, batch: pa.RecordBatch):
        yield pa.table({"n": pc.multiply(batch.column("n"), 2)})

    def terminate(self):
        yield pa.record_batch({"n": [-1]})


@udtf(returnType="text string")
class Constant:
    def eval(self):
        yield
        yield ("a",)


@arrow_udtf(returnType="n int")
class ArrowConstant:
    def eval(self):
        yield pa.table({"n": [1, 2]})


@udtf(returnType="count long")
class Count:
    count = 0

    def eval(self, _):
        self.count += 1

    def terminate(self):
        yield (self.count,)


members = pandas_udf(lambda ids: sorted(ids), "array<long>", PandasUDFType.GROUPED_AGG)
same_frames = pandas_udf(lambda frames: frames, "x long, y string", PandasUDFType.SCALAR_ITER)


# Tables in partitions, and analyze.


class Visits:
    def __init__(self):
        self.seen = []

    def eval(self, row):
        self.seen.append(row)

    def terminate(self):
        yield (repr(self.seen),)


class ArrowVisits(Visits):
    def terminate(self):
        yield pa.table({"seen": [repr([row for batch in self.seen for row in batch.to_pylist()])]})


PathOf = udtf(Visits, returnType="seen string")
PickledPathOf = udtf(Visits, returnType="seen string", useArrow=False)
ArrowPathOf = arrow_udtf(ArrowVisits, returnType="seen string")


@dataclass
class Noted(AnalyzeResult):
    note: object = None


class TakesNote:
    def __init__(self, analysis=None):
        self.note = analysis.note


@udtf
class Describe(TakesNote):
    @staticmethod
    def analyze(*arguments, **named):
        note = [
            (name, each.dataType.simpleString(), each.value, each.isTable, each.isConstantExpression)
            for name, each in [*enumerate(arguments), *named.items()]
        ]
        return Noted(T.StructType().add("seen", "string"), note=repr(note))

    def eval(self, *arguments, **named):
        yield (self.note,)


@udtf
class Numbered:
    @staticmethod
    def analyze(table):
        return AnalyzeResult(table.dataType.add("odd", T.BooleanType(), False))

    def eval(self, row):
        yield *row, row.n % 2 == 1


@udtf
class Best(TakesNote):
    @staticmethod
    def analyze(table, most):
        return Noted(
            T.StructType().add("row", "string"),
            withSinglePartition=not most.value,
            partitionBy=[PartitioningColumn("K")] if most.value else [],
            orderBy=[OrderingColumn("name", ascending=False, overrideNullsFirst=True)],
            select=[SelectedColumn("`name`", "who"), SelectedColumn("k"), SelectedColumn("name")],
            note=most.value or 99,
        )

    def eval(self, row, most):
        self.note -= 1
        if self.note >= 0:
            yield (f"{self.note} {row}",)


# Variants and vectors.


def open_variant(v):
    return v and [type(v).__name__, repr(v.toPython()), v.toJson(), str(v), repr(v)]


parsed = udf(lambda text: text and T.VariantVal.parseJson(text), T.VariantType())
opened = udf(open_variant, "array<string>")
same_variants = pandas_udf(lambda v: v, "variant")
opened_in_pandas = pandas_udf(lambda v: v.map(open_variant), "array<string>")
wrapped = udf(
    lambda v: Row(one=v, many=[v], named={"k": v}),
    "one variant, many array<variant>, named map<string, variant>",
)
opened_inside = udf(lambda p: [str(p.one), str(p.many[0]), str(p.named["k"])], "array<string>")
first_variant = pandas_udf(lambda v: v[0], "variant", PandasUDFType.GROUPED_AGG)


@udtf(returnType="name string, member variant")
class Members:
    def eval(self, v):
        for name in v.toPython():
            yield name, T.VariantVal.parseJson(f'["{name}"]')


@udf(VectorUDT())
def vector(n):
    return None if n == 5 else Vectors.dense(n, 0, 1 / 3) if n % 2 else Vectors.sparse(3, {2: n, 0: -1.5})


@udf("array<string>")
def uses_vector(v):
    if v is None:
        return None
    other = Vectors.dense([1, 2, 3])
    facts = [v, str(v), len(v), v.size, v[1], v[-1], v.toArray(), v.values, v.dot(other), v.dot([1, 1, 1])]
    facts += [v.norm(1), int(v.numNonzeros()), v.squared_distance(other), v == Vectors.dense(v.toArray())]
    return list(map(str, [*facts, repr(v), 2 * other - v.toArray(), other.tolist(), list(v)]))


as_vectors = pandas_udf(lambda n: n.map(lambda each: Vectors.dense(each, 1)), VectorUDT())
large = udf(lambda text: str(T.VariantVal.parseJson(text).toPython()))
