from collections.abc import Iterable
from typing import Any, NamedTuple

from pyferry.worker.errors import Failed, mismatch, show
from pyferry.worker.types import Type


class Place(NamedTuple):
    """A part of the declared return type, which knows how to refuse a value."""

    type: Type
    path: str = ""

    def children(self) -> list["Place"]:
        if self.type.kind == "struct":
            return [Place(child, f"{self.path}.{child.name}") for child in self.type.children]
        return [Place(child, f"{self.path}[]") for child in self.type.children]

    def refuse(self, value: Any, advice: str = "") -> Failed:
        subject = f"the declared type of result{self.path}" if self.path else "its declared type"
        declared = self.type.ddl + ("" if self.type.nullable or value is not None else " not null")
        return mismatch(f"returned {show(value)}", f"{subject} is {declared}. {advice}".strip())


def plain(value: Any) -> Any:
    """The Python value of a numpy, pandas or pyarrow one, without importing any of them.

    Times keep their class, since datetime cannot hold nanoseconds.
    """
    kind = type(value)
    library = kind.__module__.partition(".")[0]
    if library == "numpy" and hasattr(value, "dtype"):
        if value.dtype.names:
            return list(value) if value.ndim else {name: value[name] for name in value.dtype.names}
        if value.dtype.kind not in "mM":
            return value.tolist()
        return list(value) if value.ndim else value[()] if value == value else None
    if library == "pandas":
        if kind.__name__ in ("NAType", "NaTType"):
            return None
        # A Series is left for a struct to take by name.
        return value.tolist() if hasattr(value, "tolist") and kind.__name__ != "Series" else value
    if getattr(kind, "__pydantic_root_model__", False):
        return plain(value.root)
    if library.startswith("pydantic") and hasattr(value, "unicode_string"):  # A URL.
        return str(value)
    return _from_pyarrow(value) if library == "pyarrow" else value


def table_rows(value: Any) -> list[dict[str, Any]] | None:
    """The rows of a DataFrame or a pyarrow table that is inside a result. It is None for anything else."""
    if type(value).__name__ in ("Table", "RecordBatch") and hasattr(value, "to_pylist"):
        return list(value.to_pylist())
    if type(value).__name__ != "DataFrame":
        return None
    if hasattr(value, "to_dicts"):
        return list(value.to_dicts())
    if not value.columns.is_unique:
        raise mismatch(f"returned the columns {list(value.columns)}", "a record cannot have a field twice.")
    # NaN is a value in a column of floats, and pandas' mark of a missing one in any other.
    floats = [getattr(dtype, "char", "?") in "efd" for dtype in value.dtypes]
    return list(value.astype(object).where(value.notna() | floats, None).to_dict("records"))


def in_order(members: Iterable[Any]) -> list[Any]:
    """The items of a set, in an order that does not depend on the pool's hash seed."""
    kinds = set(map(type, members))
    return sorted(members, key=None if kinds <= {str} or kinds <= {int} else _sort_key)


def _sort_key(item: Any) -> tuple[bool, Any]:
    is_number = isinstance(item, int | float) and item == item
    if is_number:
        return False, item
    return True, repr(in_order(item) if isinstance(item, frozenset) else item)


def _from_pyarrow(value: Any) -> Any:
    # pyarrow drops the nanoseconds of a time of day without a word, so such a scalar is kept as it is.
    if "time64[ns]" not in str(getattr(value, "type", "")):
        convert = getattr(value, "as_py", None) or getattr(value, "to_pylist", None)
        return convert() if convert else value
    if not hasattr(value, "as_py"):
        return list(value)
    if not value.is_valid:
        return None
    if type(value).__name__ == "StructScalar":
        return dict(value.items())
    if type(value).__name__ == "MapScalar":
        return list(zip(*value.values.flatten()))
    return list(value.values) if hasattr(value, "values") else value
