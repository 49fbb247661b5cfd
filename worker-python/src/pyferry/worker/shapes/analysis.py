"""Calls the ``analyze`` method of a PySpark table class, and carries its result to the class's constructor.

The constructor runs on other workers, so the result travels through the host as a pickle that only they read.
"""

import binascii
import inspect
import json
import pickle
from collections.abc import Callable, Iterator
from typing import Any

from pyferry.spark import types
from pyferry.spark.tables import (
    AnalyzeArgument,
    AnalyzeResult,
    OrderingColumn,
    PartitioningColumn,
    SelectedColumn,
)
from pyferry.worker.errors import mismatch, show
from pyferry.worker.frames import Json
from pyferry.worker.plans import Function, Plan
from pyferry.worker.types import Type


def analyzer(plan: Plan) -> Function:
    """A table function that yields the analysis, given the values of the constants among the arguments."""
    planned, entry = plan.functions[0], plan.request["functions"][0]
    table_class: Any = planned.target
    keywords = [argument.get("keyword") for argument in entry["arguments"]]

    def analyze(*values: Any) -> Iterator[str]:
        arguments = [
            AnalyzeArgument(_spark_type(kind), value, role == "table", role == "constant")
            for kind, value, role in zip(planned.arguments, values, entry["roles"])
        ]
        result = table_class.analyze(
            *(argument for argument, keyword in zip(arguments, keywords) if not keyword),
            **{keyword: argument for argument, keyword in zip(arguments, keywords) if keyword},
        )
        _check(result, "table" in entry["roles"])
        yield json.dumps(_described(result, pickle.dumps(result) if _takes_result(table_class) else b""))

    return analyze


def builder(table_class: Any, state: str) -> Callable[[], Any]:
    """Each object gets a copy of the result, so that what it does to that cannot reach the next partition."""
    pickled = binascii.a2b_base64(state)
    return lambda: table_class(pickle.loads(pickled))


def _takes_result(table_class: type) -> bool:
    parameters = inspect.signature(table_class).parameters.values()
    return any(parameter.kind <= parameter.POSITIONAL_OR_KEYWORD for parameter in parameters)


def _spark_type(kind: Type) -> types.DataType:
    parts = list(map(_spark_type, kind.children))
    if kind.is_record:
        return types.StructType(
            [types.StructField(child.name, part, child.nullable) for child, part in zip(kind.children, parts)]
        )
    if kind.kind == "map":
        key, value = kind.children[0].children
        return types.MapType(_spark_type(key), _spark_type(value), value.nullable)
    if kind.kind in ("list", "fixed_list"):
        return types.ArrayType(parts[0], kind.children[0].nullable)
    if kind.kind == "timestamp":
        return types.TimestampType() if kind.detail else types.TimestampNTZType()
    return types.DayTimeIntervalType() if kind.kind == "duration" else types.DataType.fromDDL(kind.ddl)


def _check(result: Any, has_table: bool) -> None:
    def require(holds: object, what: str, why: str) -> None:
        if not holds:
            raise mismatch(f"returned {what} from analyze", why)

    require(isinstance(result, AnalyzeResult), show(result), "it must return an AnalyzeResult.")
    require(
        isinstance(result.schema, types.StructType),
        f"the schema {show(result.schema)}",
        "it must be a StructType.",
    )
    kinds = {"partitionBy": PartitioningColumn, "orderBy": OrderingColumn, "select": SelectedColumn}
    for name, kind in kinds.items():
        given = getattr(result, name)
        fits = isinstance(given, list | tuple) and all(isinstance(each, kind) for each in given)
        require(fits, f"{name}={show(given)}", f"that must be a list of {kind.__name__}.")
    for name in "withSinglePartition", *kinds:
        require(has_table or not getattr(result, name), name, "the call has no table among its arguments.")
    require(
        not (result.withSinglePartition and result.partitionBy),
        "both withSinglePartition and partitionBy",
        "only one of them can hold.",
    )
    require(
        not result.orderBy or result.withSinglePartition or result.partitionBy,
        "orderBy",
        "that needs partitionBy or withSinglePartition too.",
    )


def _described(result: AnalyzeResult, pickled: bytes) -> Json:
    return {
        "returns": result.schema.ddl(),
        "singlePartition": bool(result.withSinglePartition),
        "partitionBy": [each.name for each in result.partitionBy],
        "orderBy": [
            {
                "column": each.name,
                "descending": not each.ascending,
                "nullsFirst": bool(
                    each.ascending if each.overrideNullsFirst is None else each.overrideNullsFirst
                ),
            }
            for each in result.orderBy
        ],
        "select": [{"column": each.name, "alias": each.alias} for each in result.select],
        "state": binascii.b2a_base64(pickled, newline=False).decode(),
    }
