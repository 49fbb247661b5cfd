"""``pyspark.sql.types``. A type only prints itself as DDL, which the host then parses."""

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, ClassVar, NoReturn

from pyferry.spark.ddl import parse


class DataType:
    _simple: ClassVar[str] = ""

    @classmethod
    def typeName(cls) -> str:
        return cls.__name__.removesuffix("Type").lower()

    @staticmethod
    def fromDDL(ddl: str) -> "DataType":
        tree = parse(ddl)
        if tree is not None:
            with suppress(TypeError):  # A size where Spark has none, as in timestamp(3).
                return _from_json(tree)
        return Text(ddl)

    def simpleString(self) -> str:
        return self._simple or self.typeName()

    def ddl(self) -> str:
        """Unlike ``simpleString``, this quotes names and says what cannot be null."""
        return self.simpleString()

    def jsonValue(self) -> Any:
        return self.simpleString() if vars(self) else self.typeName()

    def json(self) -> str:
        return json.dumps(self.jsonValue(), separators=(",", ":"), sort_keys=True)

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and vars(other) == vars(self)

    def __hash__(self) -> int:
        return hash(repr(self))

    def __repr__(self) -> str:
        shown = (repr(value) for name, value in vars(self).items() if name != "metadata")
        return f"{type(self).__name__}({', '.join(shown)})"


@dataclass(eq=False, repr=False)
class Text(DataType):
    """DDL that Spark has no class for, such as ``uint8``. The host reads it, or says what is wrong."""

    text: str

    def simpleString(self) -> str:
        return self.text

    def __getattr__(self, name: str) -> NoReturn:
        raise AttributeError(f"{self.text!r} is not one of Spark's types, so it has no {name!r}")


class AtomicType(DataType): ...


class NumericType(AtomicType): ...


class IntegralType(NumericType): ...


class FractionalType(NumericType): ...


class BooleanType(AtomicType): ...


class BinaryType(AtomicType): ...


class DateType(AtomicType): ...


class TimestampType(AtomicType): ...


class VariantType(AtomicType): ...


class VectorUDT(DataType):
    _simple = "vector"


class FloatType(FractionalType): ...


class DoubleType(FractionalType): ...


class IntegerType(IntegralType):
    _simple = "int"


class ByteType(IntegralType):
    _simple = "tinyint"


class ShortType(IntegralType):
    _simple = "smallint"


class LongType(IntegralType):
    _simple = "bigint"


class NullType(DataType):
    @classmethod
    def typeName(cls) -> str:
        return "void"


class TimestampNTZType(AtomicType):
    @classmethod
    def typeName(cls) -> str:
        return "timestamp_ntz"


class StringType(AtomicType):
    def __init__(self, collation: str = "UTF8_BINARY") -> None:
        """A collation says how Spark compares strings, and changes none."""


@dataclass(eq=False, repr=False)
class CharType(AtomicType):
    length: int

    def simpleString(self) -> str:
        return f"char({self.length})"


@dataclass(eq=False, repr=False)
class VarcharType(AtomicType):
    length: int

    def simpleString(self) -> str:
        return f"varchar({self.length})"


@dataclass(eq=False, repr=False)
class TimeType(AtomicType):
    precision: int = 6

    def simpleString(self) -> str:
        return f"time({self.precision})"


@dataclass(eq=False, repr=False)
class DecimalType(FractionalType):
    precision: int = 10
    scale: int = 0

    def simpleString(self) -> str:
        return f"decimal({self.precision},{self.scale})"

    def __repr__(self) -> str:
        return f"DecimalType({self.precision},{self.scale})"


class _Interval(AtomicType):
    _units: ClassVar[tuple[str, ...]]

    def __init__(self, startField: int | None = None, endField: int | None = None) -> None:
        self.startField = startField or 0
        self.endField = next(
            each for each in (endField, startField, len(self._units) - 1) if each is not None
        )

    def simpleString(self) -> str:
        ends = dict.fromkeys([self._units[self.startField], self._units[self.endField]])
        return f"interval {' to '.join(ends)}"


class DayTimeIntervalType(_Interval):
    DAY, HOUR, MINUTE, SECOND = range(4)
    _units = "day", "hour", "minute", "second"


class YearMonthIntervalType(_Interval):
    YEAR, MONTH = range(2)
    _units = "year", "month"


def _ddl(kind: DataType, nullable: bool) -> str:
    return kind.ddl() + ("" if nullable else " not null")


def _check(*kinds: object) -> None:
    for kind in kinds:
        if not isinstance(kind, DataType):
            raise TypeError(f"a type must be an instance of DataType, such as LongType(), not {kind!r}")


@dataclass(eq=False, repr=False)
class ArrayType(DataType):
    elementType: DataType
    containsNull: bool = True

    def __post_init__(self) -> None:
        _check(self.elementType)

    def simpleString(self) -> str:
        return f"array<{self.elementType.simpleString()}>"

    def ddl(self) -> str:
        return f"array<{_ddl(self.elementType, self.containsNull)}>"

    def jsonValue(self) -> Any:
        return {"type": "array", **_json_of(self)}

    @staticmethod
    def fromJson(json: dict[str, Any]) -> "ArrayType":
        return ArrayType(_from_json(json["elementType"]), json["containsNull"])


@dataclass(eq=False, repr=False)
class MapType(DataType):
    keyType: DataType
    valueType: DataType
    valueContainsNull: bool = True

    def __post_init__(self) -> None:
        _check(self.keyType, self.valueType)

    def simpleString(self) -> str:
        return f"map<{self.keyType.simpleString()},{self.valueType.simpleString()}>"

    def ddl(self) -> str:
        return f"map<{self.keyType.ddl()}, {_ddl(self.valueType, self.valueContainsNull)}>"

    def jsonValue(self) -> Any:
        return {"type": "map", **_json_of(self)}

    @staticmethod
    def fromJson(json: dict[str, Any]) -> "MapType":
        return MapType(_from_json(json["keyType"]), _from_json(json["valueType"]), json["valueContainsNull"])


@dataclass(eq=False, repr=False)
class StructField(DataType):
    name: str
    dataType: DataType
    nullable: bool = True
    metadata: dict[str, Any] | None = None

    def __post_init__(self) -> None:
        _check(self.dataType)
        self.metadata = self.metadata or {}

    def simpleString(self) -> str:
        return f"{self.name}:{self.dataType.simpleString()}"

    def ddl(self) -> str:
        return f"`{self.name.replace('`', '``')}`: {_ddl(self.dataType, self.nullable)}"

    def jsonValue(self) -> Any:
        kind = self.dataType.jsonValue()
        return {"name": self.name, "type": kind, "nullable": self.nullable, "metadata": self.metadata}

    @staticmethod
    def fromJson(json: dict[str, Any]) -> "StructField":
        return StructField(
            json["name"], _from_json(json["type"]), json.get("nullable", True), json.get("metadata")
        )


class StructType(DataType):
    def __init__(self, fields: list[StructField] | None = None) -> None:
        self.fields = list(fields or ())
        _check(*self.fields)

    def add(
        self,
        field: str | StructField,
        data_type: Any = None,
        nullable: bool = True,
        metadata: dict[str, Any] | None = None,
    ) -> "StructType":
        if not isinstance(field, StructField):
            kind = _from_json(data_type) if isinstance(data_type, str) else data_type
            field = StructField(field, kind, nullable, metadata)
        self.fields.append(field)
        return self

    def fieldNames(self) -> list[str]:
        return [each.name for each in self]

    names = property(fieldNames)

    def __iter__(self) -> Iterator[StructField]:
        return iter(self.fields)

    def __len__(self) -> int:
        return len(self.fields)

    def __getitem__(self, key: str | int | slice) -> Any:
        if isinstance(key, str):
            return {each.name: each for each in self}[key]
        return StructType(self.fields[key]) if isinstance(key, slice) else self.fields[key]

    def simpleString(self) -> str:
        return f"struct<{','.join(each.simpleString() for each in self)}>"

    def ddl(self) -> str:
        return f"struct<{', '.join(each.ddl() for each in self)}>"

    def jsonValue(self) -> Any:
        return {"type": "struct", "fields": [each.jsonValue() for each in self]}

    @staticmethod
    def fromJson(json: dict[str, Any]) -> "StructType":
        return StructType(list(map(StructField.fromJson, json["fields"])))


def _json_of(kind: DataType) -> dict[str, Any]:
    return {
        name: part.jsonValue() if isinstance(part, DataType) else part for name, part in vars(kind).items()
    }


def _from_json(value: Any) -> DataType:
    """Also takes a tree from ``parse``."""
    if isinstance(value, str):
        return DataType.fromDDL(value)
    if isinstance(value, tuple):
        leaf: DataType = globals()[value[0]](*value[1:])
        return leaf
    nested: dict[str, Any] = {"array": ArrayType, "map": MapType, "struct": StructType}
    kind: DataType = nested[value["type"]].fromJson(value)
    return kind
