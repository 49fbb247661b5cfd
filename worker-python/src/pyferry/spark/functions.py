"""PySpark's decorators. Each boils down to a ``Declared``, which points at the function itself."""

import inspect
from collections.abc import Callable
from functools import partial, update_wrapper, wraps
from typing import Any, NoReturn

from pyferry.decorators import Declared
from pyferry.spark import hooks
from pyferry.spark.absent import NeedsSpark
from pyferry.spark.types import DataType, StringType

__all__ = [
    "ArrowUDFType",
    "PandasUDFType",
    "SkipRestOfInputTableException",
    "UserDefinedFunction",
    "UserDefinedTableFunction",
    "arrow_udf",
    "arrow_udtf",
    "pandas_udf",
    "udf",
    "udtf",
]

Function = Callable[..., Any]


class PythonEvalType:
    """Spark's numbers for the ways in which a function is called."""

    SQL_BATCHED_UDF = 100
    SQL_ARROW_BATCHED_UDF = 101
    SQL_SCALAR_PANDAS_UDF = 200
    SQL_GROUPED_MAP_PANDAS_UDF = 201
    SQL_GROUPED_AGG_PANDAS_UDF = 202
    SQL_WINDOW_AGG_PANDAS_UDF = 203
    SQL_SCALAR_PANDAS_ITER_UDF = 204
    SQL_MAP_PANDAS_ITER_UDF = 205
    SQL_COGROUPED_MAP_PANDAS_UDF = 206
    SQL_MAP_ARROW_ITER_UDF = 207
    SQL_GROUPED_MAP_PANDAS_UDF_WITH_STATE = 208
    SQL_GROUPED_MAP_ARROW_UDF = 209
    SQL_COGROUPED_MAP_ARROW_UDF = 210
    SQL_TRANSFORM_WITH_STATE_PANDAS_UDF = 211
    SQL_TRANSFORM_WITH_STATE_PANDAS_INIT_STATE_UDF = 212
    SQL_TRANSFORM_WITH_STATE_PYTHON_ROW_UDF = 213
    SQL_TRANSFORM_WITH_STATE_PYTHON_ROW_INIT_STATE_UDF = 214
    SQL_GROUPED_MAP_ARROW_ITER_UDF = 215
    SQL_GROUPED_MAP_PANDAS_ITER_UDF = 216
    SQL_GROUPED_AGG_PANDAS_ITER_UDF = 217
    SQL_SCALAR_ARROW_UDF = 250
    SQL_SCALAR_ARROW_ITER_UDF = 251
    SQL_GROUPED_AGG_ARROW_UDF = 252
    SQL_WINDOW_AGG_ARROW_UDF = 253
    SQL_GROUPED_AGG_ARROW_ITER_UDF = 254
    SQL_TABLE_UDF = 300
    SQL_ARROW_TABLE_UDF = 301
    SQL_ARROW_UDTF = 302


class PandasUDFType:
    SCALAR = PythonEvalType.SQL_SCALAR_PANDAS_UDF
    GROUPED_MAP = PythonEvalType.SQL_GROUPED_MAP_PANDAS_UDF
    GROUPED_AGG = PythonEvalType.SQL_GROUPED_AGG_PANDAS_UDF
    SCALAR_ITER = PythonEvalType.SQL_SCALAR_PANDAS_ITER_UDF
    GROUPED_AGG_ITER = PythonEvalType.SQL_GROUPED_AGG_PANDAS_ITER_UDF


class ArrowUDFType:
    SCALAR = PythonEvalType.SQL_SCALAR_ARROW_UDF
    SCALAR_ITER = PythonEvalType.SQL_SCALAR_ARROW_ITER_UDF
    GROUPED_AGG = PythonEvalType.SQL_GROUPED_AGG_ARROW_UDF
    GROUPED_AGG_ITER = PythonEvalType.SQL_GROUPED_AGG_ARROW_ITER_UDF


class SkipRestOfInputTableException(Exception):
    """Raised by a table function's ``eval``, to go straight on to ``terminate``."""


_ROWS, _ARROW_ROWS = PythonEvalType.SQL_BATCHED_UDF, PythonEvalType.SQL_ARROW_BATCHED_UDF
_TABLE, _ARROW_TABLE = PythonEvalType.SQL_TABLE_UDF, PythonEvalType.SQL_ARROW_TABLE_UDF
_FORMS = {
    _ROWS: ("values", "scalar", False),
    _ARROW_ROWS: ("values", "scalar", False),
    PandasUDFType.SCALAR: ("pandas", "scalar", False),
    PandasUDFType.SCALAR_ITER: ("pandas", "iterator", True),
    PandasUDFType.GROUPED_MAP: ("pandas", "grouped_map", False),
    PandasUDFType.GROUPED_AGG: ("pandas", "aggregate", False),
    PandasUDFType.GROUPED_AGG_ITER: ("pandas", "aggregate", True),
    ArrowUDFType.SCALAR: ("pyarrow", "scalar", False),
    ArrowUDFType.SCALAR_ITER: ("pyarrow", "iterator", True),
    ArrowUDFType.GROUPED_AGG: ("pyarrow", "aggregate", False),
    ArrowUDFType.GROUPED_AGG_ITER: ("pyarrow", "aggregate", True),
    _TABLE: ("values", "table", False),
    _ARROW_TABLE: ("values", "table", False),
    PythonEvalType.SQL_ARROW_UDTF: ("pyarrow", "table", False),
}
"""For each of Spark's evaluation types: the view, the shape, and whether it is given an iterator."""


class _Definition:
    """Not the function with a mark on it, since one function may be defined with several types."""

    def __init__(self, func: Function, returnType: Any, name: str | None, evalType: int) -> None:
        if not callable(func):
            raise TypeError(f"a UDF must be made of a function or a class, not of {func!r}")
        if evalType not in _FORMS:
            raise ValueError(f"pyferry has no evaluation type {evalType!r}")
        update_wrapper(self, func, updated=())
        self.__name__ = name or getattr(func, "__name__", type(func).__name__)
        self.func = self._body = func
        self.returnType = DataType.fromDDL(returnType) if isinstance(returnType, str) else returnType
        if not isinstance(self.returnType, DataType | None):
            raise TypeError(f"the return type must be DDL text or such as LongType(), not {returnType!r}")
        self.evalType = evalType

    @property
    def __pyferry__(self) -> Declared:
        view, shape, iterates = _FORMS[self.evalType]
        returns = None if self.returnType is None else self.returnType.ddl()
        return Declared(
            returns,
            shape=shape,
            view=view,
            iterates=iterates,
            spark=True,
            pickled=self.evalType in (_ROWS, _TABLE),
            function=self._body,
        )

    def __call__(self, *columns: Any, **named: Any) -> NoReturn:
        raise NeedsSpark(
            f"Calling the UDF {self.__name__} builds an expression for Spark to evaluate.",
            f"To call it on values, use {self.__name__}.func(...).",
        )


class UserDefinedFunction(_Definition):
    def __init__(
        self,
        func: Function,
        returnType: Any = StringType(),  # noqa: B008
        name: str | None = None,
        evalType: int = _ROWS,
        deterministic: bool = True,
    ) -> None:
        super().__init__(func, returnType, name, evalType)
        self.deterministic = deterministic

    def asNondeterministic(self) -> "UserDefinedFunction":
        self.deterministic = False
        return self


class UserDefinedTableFunction(_Definition):
    def __init__(
        self,
        func: type,
        returnType: Any,
        name: str | None = None,
        evalType: int = _TABLE,
        deterministic: bool = False,
    ) -> None:
        if not (isinstance(func, type) and hasattr(func, "eval")):
            raise TypeError(f"a table function must be a class with an eval method, not {func!r}")
        super().__init__(func, returnType, name, evalType)
        self._body = _able_to_skip(func)
        self.deterministic = deterministic

    def asDeterministic(self) -> "UserDefinedTableFunction":
        self.deterministic = True
        return self


def _able_to_skip(handler: Any) -> type:
    class Skipping:
        def __init__(self, *analysis: Any) -> None:
            self._inner = handler(*analysis)
            self._skips = False

        @wraps(handler.eval)
        def eval(self, /, *arguments: Any, **keywords: Any) -> Any:
            try:
                rows = None if self._skips else self._inner.eval(*arguments, **keywords)
                yield from () if rows is None else rows
            except SkipRestOfInputTableException:
                self._skips = True

        def terminate(self) -> Any:
            rows = self._inner.terminate() if hasattr(self._inner, "terminate") else None
            yield from () if rows is None else rows

        def cleanup(self) -> None:
            if hasattr(self._inner, "cleanup"):
                self._inner.cleanup()

    skipping: Any = Skipping
    if hasattr(handler, "analyze"):
        skipping.analyze = staticmethod(handler.analyze)
        skipping.__signature__ = inspect.signature(handler)  # It tells whether to pass the analysis.
    return Skipping


def _hinted(function: Function, view: str) -> int:
    """The evaluation type of a vectorised function. One that is hinted to return no batch aggregates."""
    hints = hooks.hints_of(function)
    aggregates = hints.has_return and not hints.returns_batch
    shape = "aggregate" if aggregates else "iterator" if hints.iterates else "scalar"
    return next(code for code, form in _FORMS.items() if form == (view, shape, hints.iterates))


def udf(f: Any = None, returnType: Any = StringType(), *, useArrow: bool | None = None) -> Any:  # noqa: B008
    """``useArrow`` picks Spark's rules for the results. The mode is the caller's to pick."""
    if f is None or isinstance(f, str | DataType):
        return partial(udf, returnType=returnType if f is None else f, useArrow=useArrow)
    if isinstance(f, type) and issubclass(f, DataType):
        raise TypeError(f"the return type must be {f.__name__}(), with its parentheses")
    if useArrow is None and callable(f):
        hints = hooks.hints_of(f)
        if hints.view in ("pandas", "pyarrow") and hints.has_return:
            return UserDefinedFunction(f, returnType, evalType=_hinted(f, hints.view))
    return UserDefinedFunction(f, returnType, evalType=_ROWS if useArrow is False else _ARROW_ROWS)


def _vectorised(view: str, f: Any, returnType: Any, functionType: int | None) -> Any:
    if f is None or isinstance(f, str | DataType):
        # As a decorator it has no function, so the other arguments move up.
        if isinstance(returnType, int):
            returnType, functionType = None, returnType
        return partial(
            _vectorised, view, returnType=returnType if f is None else f, functionType=functionType
        )
    if returnType is None:
        raise TypeError('a vectorised UDF needs its return type, such as "double"')
    return UserDefinedFunction(f, returnType, evalType=functionType or _hinted(f, view))


def pandas_udf(f: Any = None, returnType: Any = None, functionType: int | None = None) -> Any:
    return _vectorised("pandas", f, returnType, functionType)


def arrow_udf(f: Any = None, returnType: Any = None, functionType: int | None = None) -> Any:
    return _vectorised("pyarrow", f, returnType, functionType)


def udtf(cls: Any = None, *, returnType: Any = None, useArrow: bool | None = None) -> Any:
    if cls is None:
        return partial(udtf, returnType=returnType, useArrow=useArrow)
    return UserDefinedTableFunction(cls, returnType, evalType=_TABLE if useArrow is False else _ARROW_TABLE)


def arrow_udtf(cls: Any = None, *, returnType: Any = None) -> Any:
    if cls is None:
        return partial(arrow_udtf, returnType=returnType)
    return UserDefinedTableFunction(cls, returnType, evalType=PythonEvalType.SQL_ARROW_UDTF)
