"""The types of a plan. The host parses DDL; a worker only reads its trees."""

import struct
from typing import NamedTuple

from pyferry.worker.frames import Json

NESTED = frozenset({"list", "fixed_list", "map", "struct"})

VARIANT, VECTOR = "spark.variant", "spark.vector"
"""The details of the structs that only encode one value."""

# Python packs a C long five times as fast as a long long.
_LONG = "l" if struct.calcsize("l") == 8 else "q"

CODES = {
    **{"int8": "b", "int16": "h", "int32": "i", "int64": _LONG},
    **{"uint8": "B", "uint16": "H", "uint32": "I", "uint64": _LONG.upper()},
    **{"float": "f", "double": "d"},
}
"""The format character of each kind of number, for the struct and array modules."""


class SparkRules(NamedTuple):
    """The kind of a PySpark function, as far as Spark converts values differently for each."""

    zone: str
    view: str
    shape: str
    pickled: bool
    """Whether it was defined with ``useArrow=False``."""


class Type(NamedTuple):
    name: str
    alias: str
    kind: str
    nullable: bool
    size: int
    scale: int
    detail: str
    ddl: str
    children: tuple["Type", ...]
    spark: SparkRules | None = None
    """Set throughout the types of a PySpark function, and of no other."""

    @staticmethod
    def of(tree: Json) -> "Type":
        return Type(
            tree.get("name", ""),
            tree.get("alias", ""),
            tree["kind"],
            tree.get("nullable", True),
            tree.get("size", 0),
            tree.get("scale", 0),
            tree.get("detail", ""),
            tree.get("ddl") or tree["kind"],
            tuple(map(Type.of, tree.get("children", ()))),
        )

    @property
    def spark_zone(self) -> str:
        """The zone of a PySpark function's naive times. It is empty for any other function."""
        return self.spark.zone if self.spark else ""

    @property
    def is_free_form(self) -> bool:
        return self.kind == "string" and self.detail in ("json", "object")

    @property
    def is_encoded(self) -> bool:
        return self.kind == "struct" and self.detail in (VARIANT, VECTOR)

    @property
    def is_record(self) -> bool:
        """Whether it is a struct whose fields a function sees, and so may be a table's row."""
        return self.kind == "struct" and not self.is_encoded

    @property
    def spellings(self) -> tuple[str, ...]:
        return (self.name, self.alias) if self.alias else (self.name,)
