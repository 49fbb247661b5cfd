"""Serves ``pyferry.spark`` to code that imports ``pyspark``. A real one would start a JVM."""

import sys
from collections.abc import Callable, Iterator
from importlib.machinery import ModuleSpec
from types import ModuleType, UnionType
from typing import Any, Union, get_args, get_origin

from pyferry.worker import spark, tasks
from pyferry.worker.hints import unwrap
from pyferry.worker.signatures import Hint, Signature


class _Finder:
    """Finds and loads every module under ``pyspark``."""

    def find_spec(self, fullname: str, path: object = None, target: object = None) -> ModuleSpec | None:
        loader: Any = self
        return (
            ModuleSpec(fullname, loader, is_package=True) if fullname.partition(".")[0] == "pyspark" else None
        )

    def create_module(self, spec: ModuleSpec) -> ModuleType:
        from pyferry.spark import hooks
        from pyferry.spark.modules import Module

        hooks.hints_of, hooks.current_task = _hints_of, tasks.current
        return Module(spec.name)

    def exec_module(self, module: ModuleType) -> None:
        pass


def install(zone: str) -> None:
    spark.zone = zone
    sys.meta_path.insert(0, _Finder())


def _hints_of(function: Callable[..., Any]) -> Any:
    from pyferry.spark.hooks import Hints

    signature = Signature(function)
    return Hints(
        _view(signature),
        signature.returns.value is not None,
        signature.returns.view not in (None, "numpy"),
        # Spark also allows an iterator of a union, which names no one kind of batch.
        signature.iterates or unwrap(signature.hint(0).value)[0] is Iterator,
    )


def _view(signature: Signature) -> str | None:
    """Where the hints fit none of Spark's vectorised forms, ``udf`` calls the function with single values."""
    if not signature.positional or unwrap(signature.returns.value)[0] is tuple:
        return None
    views = {view for hint in signature.parameter_hints for view in _views(hint.value)}
    return views.pop() if len(views) == 1 else None


def _views(hint: Any) -> list[str | None]:
    if get_origin(hint) in (Union, UnionType, Iterator, tuple):
        return [view for part in get_args(hint) if part is not ... for view in _views(part)]
    return [Hint.of(hint).view]
