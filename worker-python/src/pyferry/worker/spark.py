"""What the worker itself knows of PySpark. The rest is in ``pyferry.spark``, which is loaded only if used.

Spark's ways with values are a mark on a function's types, so every shape, view and mode follows them.
"""

import sys
from collections.abc import Iterable
from functools import cache
from importlib.machinery import ModuleSpec
from itertools import repeat
from types import FunctionType, ModuleType
from typing import Any

from pyferry.worker.types import SparkRules, Type

_OWN = ("pyspark.", "pyferry.spark.")
_zone = "UTC"


class _StandIn:
    """Finds and loads every module under ``pyspark``, ahead of a real one, which would start a JVM."""

    def find_spec(self, fullname: str, path: object = None, target: object = None) -> ModuleSpec | None:
        loader: Any = self
        return (
            ModuleSpec(fullname, loader, is_package=True) if fullname.partition(".")[0] == "pyspark" else None
        )

    def create_module(self, spec: ModuleSpec) -> ModuleType:
        from pyferry.spark.modules import Module

        return Module(spec.name)

    def exec_module(self, module: ModuleType) -> None:
        pass


def stand_in(zone: str) -> None:
    global _zone
    _zone = zone
    sys.meta_path.insert(0, _StandIn())


def is_used_by(namespace: dict[str, Any]) -> bool:
    """Whether a module holds anything from ``pyspark``."""
    return "pyspark" in sys.modules and any(
        f"{(value if isinstance(value, type | FunctionType) else type(value)).__module__}.".startswith(_OWN)
        for value in namespace.values()
    )


def rules(view: str, shape: str, pickled: bool) -> SparkRules:
    return SparkRules(_zone, view, shape, pickled)


def dialect(kind: Type, spark: SparkRules) -> Type:
    """The same type, whose values are converted as PySpark converts them."""
    return kind._replace(spark=spark, children=tuple(dialect(child, spark) for child in kind.children))


@cache
def results() -> Any:
    """The module of Spark's rules for results. An import statement is too slow to run for each row."""
    import pyferry.spark.results

    return pyferry.spark.results


def rows(names: tuple[str, ...], values: Iterable[tuple[Any, ...]]) -> list[Any]:
    from pyferry.spark.row import row_class

    return list(map(tuple.__new__, repeat(row_class(names)), values))
