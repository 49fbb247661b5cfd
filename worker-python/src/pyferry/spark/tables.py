"""What a table class's ``analyze`` method receives and returns."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from pyferry.spark.types import DataType, StructType

__all__ = ["AnalyzeArgument", "AnalyzeResult", "OrderingColumn", "PartitioningColumn", "SelectedColumn"]


@dataclass(frozen=True)
class AnalyzeArgument:
    dataType: DataType
    value: Any
    """None unless the argument is a constant."""
    isTable: bool
    isConstantExpression: bool


@dataclass(frozen=True)
class PartitioningColumn:
    name: str


@dataclass(frozen=True)
class OrderingColumn:
    name: str
    ascending: bool = True
    overrideNullsFirst: bool | None = None


@dataclass(frozen=True)
class SelectedColumn:
    name: str
    alias: str = ""


@dataclass
class AnalyzeResult:
    """A subclass may add fields. The table class's constructor gets them, if it takes an argument."""

    schema: StructType
    withSinglePartition: bool = False
    partitionBy: Sequence[PartitioningColumn] = ()
    orderBy: Sequence[OrderingColumn] = ()
    select: Sequence[SelectedColumn] = ()
