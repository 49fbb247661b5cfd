"""How the worker treats PySpark functions. ``pyferry.spark`` is what those functions import.

Spark's ways with values are a mark on a function's types, so every shape, view and mode follows them.
"""

import sys
from collections.abc import Iterable
from functools import cache
from itertools import repeat
from types import FunctionType
from typing import Any

from pyferry.worker.types import VECTOR, SparkRules, Type

_OWN = ("pyspark.", "pyferry.spark.")
zone = "UTC"
"""The pool's, which stands for that of Spark's session."""


def is_used_by(namespace: dict[str, Any]) -> bool:
    """Whether a module holds anything from ``pyspark``."""
    return "pyspark" in sys.modules and any(
        f"{(value if isinstance(value, type | FunctionType) else type(value)).__module__}.".startswith(_OWN)
        for value in namespace.values()
    )


def rules(view: str, shape: str, pickled: bool) -> SparkRules:
    return SparkRules(zone, view, shape, pickled)


def dialect(kind: Type, spark: SparkRules) -> Type:
    """The same type, whose values are converted as PySpark converts them."""
    return kind._replace(spark=spark, children=tuple(dialect(child, spark) for child in kind.children))


def without_vectors(kind: Type) -> Type:
    """Spark gives pandas the fields of a vector, as it does those of any struct."""
    detail = "" if kind.detail == VECTOR else kind.detail
    return kind._replace(detail=detail, children=tuple(map(without_vectors, kind.children)))


@cache
def results() -> Any:
    """The module of Spark's rules for results. An import statement is too slow to run for each row."""
    import pyferry.worker.spark.result_rules

    return pyferry.worker.spark.result_rules


def rows(names: tuple[str, ...], values: Iterable[tuple[Any, ...]]) -> list[Any]:
    from pyferry.spark.row import row_class

    return list(map(tuple.__new__, repeat(row_class(names)), values))
