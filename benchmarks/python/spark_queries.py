"""How a PySpark user would run a function of each shape and view."""

import pkgutil
from collections.abc import Callable, Iterator
from typing import Any, cast

import pyarrow as pa
from pyspark.sql import DataFrame, Window, functions
from pyspark.sql.pandas.functions import ArrowUDFType
from pyspark.sql.pandas.types import to_arrow_schema, to_arrow_type
from pyspark.sql.types import DataType

import views
from exchange import Request

Function = Callable[..., Any]


def kind(request: Request, pickled: bool) -> str:
    """What PySpark calls the way in which ``query`` runs the function."""
    library = "Pandas" if request.view == "PANDAS" else "Arrow"
    named = {
        "MAP": f"mapIn{library}",
        "GROUPED_MAP": f"applyIn{library}",
        "COGROUP": f"cogrouped applyIn{library}",
        "TABLE": "pickle UDTF" if pickled else "Arrow-optimised UDTF",
    }
    named["PARTITIONS"] = named["TABLE"]
    udf = "pandas UDF" if request.view == "PANDAS" else "Arrow UDF"
    if request.shape == "NESTED":
        return f"aggregating {udf} of {'a pickle' if pickled else 'an Arrow-optimised'} UDF"
    if request.shape in ("AGGREGATE", "WINDOW", "RANGE"):
        return f"aggregating {udf}"
    if request.view == "VALUES":
        udf = "pickle UDF" if pickled else "Arrow-optimised UDF"
    return named.get(request.shape, udf)


def query(rows: DataFrame, request: Request, pickled: bool) -> DataFrame:
    """Only a function of single values can be pickled."""
    function, returns = pkgutil.resolve_name(request.function), DataType.fromDDL(request.returns)
    key, *others = columns = rows.columns
    if request.shape == "TABLE":
        table = functions.udtf(_table_class(function), returnType=returns, useArrow=not pickled)
        return rows.lateralJoin(table(*(functions.col(name).outer() for name in columns))).drop(*columns)
    if request.shape == "PARTITIONS":
        table = functions.udtf(cast(type, function), returnType=returns, useArrow=not pickled)
        return table(rows.asTable().partitionBy(key).orderBy(others[0]))
    if request.shape in ("MAP", "GROUPED_MAP", "COGROUP"):
        return _of_tables(rows, request, function, returns)
    if request.view == "PANDAS":
        udf = functions.pandas_udf(function, returns)
    elif request.view == "VALUES" and request.shape == "SCALAR":
        udf = functions.udf(function, returns, useArrow=not pickled)
    else:
        udf = _arrow_udf(request, function, returns)
    if request.shape == "AGGREGATE":
        return rows.groupBy(key).agg(udf(*others))
    if request.shape == "NESTED":
        halve = functions.udf(pkgutil.resolve_name("wide_functions:halve"), "double", useArrow=not pickled)
        return rows.groupBy(key).agg(udf(halve(*others)))
    if request.shape in ("WINDOW", "RANGE"):
        ordered = Window.partitionBy(key).orderBy(others[0])
        window = ordered.rowsBetween(-6, 0) if request.shape == "WINDOW" else ordered.rangeBetween(-1, 0)
        return rows.withColumn("result", udf(*others[1:]).over(window))
    if request.shape == "CHAIN":
        return rows.select(udf(udf(*columns)).alias("result"))
    return rows.select(udf(*columns).alias("result"))


def _table_class(function: Function) -> type:
    class Rows:
        eval = staticmethod(function)

    return Rows


def _arrow_udf(request: Request, function: Function, returns: DataType) -> Any:
    view, result = request.view, to_arrow_type(returns, timezone="UTC")

    def aggregate(*arrays: pa.Array) -> Any:
        return function(*(views.column(view, array) for array in arrays))

    def scalar(*arrays: pa.Array) -> pa.Array:
        return views.from_column(aggregate(*arrays), result)

    def iterator(arrays: Iterator[pa.Array]) -> Iterator[pa.Array]:
        results = function(views.column(view, array) for array in arrays)
        return (views.from_column(each, result) for each in results)

    wrapper, udf_type = {
        "SCALAR": (scalar, ArrowUDFType.SCALAR),
        "ITERATOR": (iterator, ArrowUDFType.SCALAR_ITER),
    }.get(request.shape, (aggregate, ArrowUDFType.GROUPED_AGG))
    return functions.arrow_udf(wrapper, returns, udf_type)


def _of_tables(rows: DataFrame, request: Request, function: Function, returns: DataType) -> DataFrame:
    groups = rows.groupBy(rows.columns[0])
    if request.shape == "COGROUP":
        groups = groups.cogroup(rows.groupBy(rows.columns[0]))
    if request.view == "PANDAS":
        return (rows.mapInPandas if request.shape == "MAP" else groups.applyInPandas)(function, returns)
    view, schema = request.view, to_arrow_schema(returns, timezone="UTC")

    def apply(*tables: pa.Table) -> pa.Table:
        return views.from_tables([function(*(views.table(view, table) for table in tables))], schema)

    def stream(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for result in function(views.table(view, batch) for batch in batches):
            yield from views.from_tables([result], schema).to_batches()

    if request.shape == "MAP":
        return rows.mapInArrow(stream, returns)
    # PySpark counts the parameters to tell whether a function wants the key.
    if request.shape == "COGROUP":
        return groups.applyInArrow(lambda left, right: apply(left, right), returns)
    return groups.applyInArrow(lambda group: apply(group), returns)
