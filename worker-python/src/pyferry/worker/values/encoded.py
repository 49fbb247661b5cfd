"""Variants and Spark ML's vectors. Each is one value to a function, though it travels as a struct.

A PySpark function gets Spark's own classes. Any other gets plain Python values for a variant, and a numpy
array for a vector.
"""

from collections.abc import Callable
from typing import Any

from pyferry.spark import variant
from pyferry.worker import hints
from pyferry.worker.errors import mismatch
from pyferry.worker.types import VARIANT, Type
from pyferry.worker.values import hinted
from pyferry.worker.values.place import Place, plain

_SPARSE, _DENSE = 0, 1


class _Fields(tuple[Any, ...]):
    """The snapshot of an encoded value.

    An aggregate takes a snapshot twice, and this class keeps the second from encoding the tuple as an array.
    """


def reader(kind: Type, hint: Any) -> Callable[[dict[str, Any]], Any]:
    """Makes one value, given the fields of its struct."""
    make: Callable[..., Any] = variant.VariantVal if kind.spark else variant.decode
    if kind.detail != VARIANT:
        make = _vector_reader(kind)
    as_list = kind.detail != VARIANT and hints.unwrap(hint)[0] in (list, tuple)

    def read(fields: dict[str, Any]) -> Any:
        try:
            value = make(**fields)
        except (ValueError, LookupError, OverflowError, RecursionError, TypeError) as error:
            raise mismatch(f"was given a {kind.ddl}", f"it cannot be read: {error}.") from None
        if as_list or (hint is not None and kind.detail == VARIANT):
            return hinted.convert(plain(value), hint)
        return value

    return read


def _vector_reader(kind: Type) -> Callable[..., Any]:
    from pyferry.spark.linalg import DenseVector, SparseVector

    def read(type: int, size: int, indices: list[int], values: list[float]) -> Any:
        if type not in (_SPARSE, _DENSE) or values is None or None in values:
            raise ValueError("it is neither dense nor sparse, or it holds a null")
        vector = DenseVector(values) if type == _DENSE else SparseVector(size, indices, values)
        return vector if kind.spark else vector.toArray()

    return read


def writer(place: Place) -> Callable[[Any], Any]:
    """Takes the snapshot of one result: the fields of its struct, in their order."""
    fields_of = _variant_fields if place.type.detail == VARIANT else _vector_fields
    names = [child.name for child in place.type.children]

    def write(given: Any) -> Any:
        if type(given) is _Fields:
            return given
        try:
            fields = _already_encoded(given, place.type) or fields_of(given)
        except (ValueError, TypeError, OverflowError, RecursionError) as error:
            raise place.refuse(given, str(error)) from None
        return fields and _Fields(map(fields.get, names))

    return write


def _already_encoded(given: Any, kind: Type) -> dict[str, Any] | None:
    """An Arrow function is given the struct that encodes a value, so it may return one of those as it is."""
    takes_dict = kind.spark is not None and kind.spark.view == "pyarrow"
    if type(given).__name__ != "StructScalar" and not (takes_dict and type(given) is dict):
        return None
    fields: dict[str, Any] | None = plain(given)
    if not fields or fields.keys() != {child.name for child in kind.children}:
        return None
    return fields if kind.detail != VARIANT or set(map(type, fields.values())) == {bytes} else None


def _variant_fields(given: Any) -> dict[str, Any] | None:
    if isinstance(given, variant.VariantVal):
        return {"value": bytes(given.value), "metadata": bytes(given.metadata)}
    value = plain(given)
    return None if value is None else dict(zip(("value", "metadata"), variant.encode(value, plain)))


def _vector_fields(given: Any) -> dict[str, Any] | None:
    import numpy as np

    from pyferry.spark.linalg import SparseVector

    if isinstance(given, SparseVector):
        indices = given.indices.tolist()
        return {"type": _SPARSE, "size": given.size, "indices": indices, "values": given.values.tolist()}
    if not hasattr(given, "__len__") and plain(given) is None:
        return None
    numbers = np.asarray(given)
    if numbers.ndim != 1 or numbers.dtype.kind not in "iuf" or np.ma.is_masked(given):
        raise ValueError("Return numbers along one axis, with none missing.")
    return {"type": _DENSE, "values": numbers.astype(np.float64).tolist()}
