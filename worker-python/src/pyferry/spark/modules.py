"""Every module under ``pyspark``. All draw on one set of names, so each import path of a name works."""

import importlib
from types import ModuleType
from typing import Any

from pyferry.spark import functions, tables, types
from pyferry.spark.absent import absent
from pyferry.spark.context import TaskContext
from pyferry.spark.logger import PySparkLogger
from pyferry.spark.row import Row
from pyferry.spark.variant import VariantVal

_TYPES = [name for name in vars(types) if name.endswith("Type")] + ["StructField"]
_NAMES = {
    **{name: getattr(types, name) for name in _TYPES},
    **{name: getattr(functions, name) for name in functions.__all__},
    **{name: getattr(tables, name) for name in tables.__all__},
    "PythonEvalType": functions.PythonEvalType,
    "PySparkLogger": PySparkLogger,
    "Row": Row,
    "VariantVal": VariantVal,
    "VectorUDT": types.VectorUDT,
    "TaskContext": TaskContext,
    "_parse_datatype_string": types.DataType.fromDDL,
    # The release whose behaviour this follows, for code that asks.
    "__version__": "4.3.0",
}
_VECTORS = ("Vector", "DenseVector", "SparseVector", "Vectors")
_SUBMODULES = ("ml", "linalg", "sql", "functions", "types", "pandas", "errors", "taskcontext", "rdd", "util")

# A star brings in the usual names for columns, so that they explain themselves. It hides no built-in.
_COLUMNS = """
    array array_contains asc avg broadcast coalesce col collect_list collect_set column concat concat_ws
    count create_map current_date current_timestamp desc explode expr first from_json length lit lower mean
    rank regexp_extract regexp_replace row_number size split struct substring to_date to_json to_timestamp
    trim upper when window
"""
_STARS = {
    "pyspark": ["SparkConf", "SparkContext", "SparkFiles", "RDD", "StorageLevel", "Broadcast", "TaskContext"],
    "sql": [
        "SparkSession",
        "SQLContext",
        "DataFrame",
        "GroupedData",
        "Column",
        "Row",
        "Window",
        "WindowSpec",
    ],
    "linalg": [*_VECTORS, "VectorUDT"],
    "types": [*_TYPES, "Row", "VariantVal"],
    "functions": [
        *functions.__all__,
        *tables.__all__,
        *_COLUMNS.split(),
        "Column",
        "DataType",
        "StringType",
        "ArrayType",
        "StructType",
    ],
}


class Module(ModuleType):
    def __getattr__(self, name: str) -> Any:
        if name == "__all__":
            return _STARS.get(self.__name__.rpartition(".")[2], [])
        if name in _NAMES:
            return _NAMES[name]
        if name in _VECTORS:
            from pyferry.spark import linalg  # Only this needs numpy.

            return getattr(linalg, name)
        if name in _SUBMODULES:
            return importlib.import_module(f"{self.__name__}.{name}")
        if name.startswith("_"):
            raise AttributeError(f"module {self.__name__!r} has no attribute {name!r}")
        return absent(self.__name__, name)
