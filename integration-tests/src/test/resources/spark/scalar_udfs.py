"""Scalar functions: what may be made into one, what it may do to its arguments, and iterators."""

import sys
from functools import partial

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyspark.logger import PySparkLogger
from pyspark.sql.functions import ArrowUDFType, PandasUDFType, arrow_udf, pandas_udf, udf


class Offset:
    """Adds a number."""

    def __init__(self, by):
        self.by = by

    def __call__(self, n):
        return n + self.by

    def subtract(self, n):
        return n - self.by


def scale(n, by):
    """Multiplies."""
    return n * by


of_an_object = udf(Offset(3), "long")
of_a_method = udf(Offset(3).subtract, "long")
of_a_partial = udf(partial(scale, by=3), "long")
of_a_class = udf(float, "double")
pandas_of_an_object = pandas_udf(Offset(3), "long")
pandas_of_a_partial = pandas_udf(partial(scale, by=3), "long")
redefined = pandas_udf(pandas_of_an_object.func, "double", pandas_of_an_object.evalType)

FACTS = [
    (each.__name__, each.__doc__, each.deterministic, each.returnType)
    for each in (udf(scale), of_an_object, udf(scale).asNondeterministic(), arrow_udf(scale, "int"))
]
facts = udf(lambda: list(map(repr, FACTS)), "array<string>")
count = udf(lambda *values: len(values), "int")
by_name = udf(lambda **values: repr(sorted(values.items())))
pandas_by_name = pandas_udf(lambda first, **more: first - more["second"], "double")
arrow_by_name = arrow_udf(lambda first, **more: pc.subtract(first, more["second"]), "double")
arrow_with_default = arrow_udf(lambda n, by=2: pc.multiply(n, by), "long")
pandas_pair = pandas_udf(lambda a, b: a.astype(str) + f" {b.dtype} {len(b)}", "string")
start = udf(lambda text: text[:3])
reads_input = udf(lambda: sys.stdin.read())


@udf("long")
def logs(n):
    log = PySparkLogger.getLogger("cases")
    log.debug("Given %s", n, row=n, extra={"more": 1})
    log.log(10, "Still here", row=n)
    return n


@udf("array<long>")
def extended(numbers):
    if numbers is not None:
        numbers.append(0)
    return numbers


@udf("map<string, array<long>>")
def emptied(entries):
    if entries is not None:
        entries["a"].clear()
    return entries


halves = pandas_udf(lambda text: text.str.split("-", expand=True), "left string, right string")
arrow_types = arrow_udf(
    lambda *all: pa.array([[str(each.type) for each in all]] * len(all[0])), "array<string>"
)
arrow_inner = arrow_udf(lambda outer: outer.field("inner"), "y array<string>, t timestamp")
arrow_variant_size = arrow_udf(lambda v: pc.binary_length(v.field("value")), "int")

# One function of each kind, each of which leaves its own digit.

mark_1 = udf(lambda n: 10 * n + 1, "long")
mark_2 = udf(lambda n: 10 * n + 2, "long", useArrow=False)
mark_3 = pandas_udf(lambda n: 10 * n + 3, "long")
mark_4 = pandas_udf(lambda all: (10 * n + 4 for n in all), "long", PandasUDFType.SCALAR_ITER)
mark_5 = arrow_udf(lambda n: pc.add(pc.multiply(n, 10), 5), "long")
mark_6 = arrow_udf(lambda all: (pc.add(pc.multiply(n, 10), 6) for n in all), "long", ArrowUDFType.SCALAR_ITER)


@pandas_udf("long", PandasUDFType.SCALAR_ITER)
def all_at_once(batches):
    sizes = list(map(len, batches))
    yield pd.Series([len(sizes)] * sum(sizes))


@arrow_udf("long", ArrowUDFType.SCALAR_ITER)
def arrow_in_pieces(batches):
    for n in batches:
        yield from (n[:0], n[:2], n[2:])


@arrow_udf("double", ArrowUDFType.SCALAR_ITER)
def arrow_of_three(batches):
    for a, b, c in batches:
        yield pc.add(a, pc.multiply(b, c))


@pandas_udf("long", PandasUDFType.SCALAR_ITER)
def stops_early(batches):
    yield next(batches)


@pandas_udf("long", PandasUDFType.SCALAR_ITER)
def yields_twice(batches):
    for n in batches:
        yield from (n, n)


@pandas_udf("long", PandasUDFType.SCALAR_ITER)
def fails_at_the_end(batches):
    yield from batches
    raise OSError("the model did not close")


def __getattr__(name):
    """``pandas__long`` is a pandas function that returns its argument as a long, and so on."""
    form, _, kind = name.partition("__")
    forms = {
        "value": udf,
        "pickled": partial(udf, useArrow=False),
        "pandas": pandas_udf,
        "arrow": arrow_udf,
        "arrow iterator": partial(arrow_udf, functionType=ArrowUDFType.SCALAR_ITER),
    }
    if form not in forms:
        raise AttributeError(name)
    return forms[form](lambda given: given, kind)
