"""The vectors of ``pyspark.ml.linalg``, as a PySpark function receives and returns them."""

import operator
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np


class Vector:
    size: int
    values: Any

    def toArray(self) -> Any:
        raise NotImplementedError

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        return np.array(self.toArray(), dtype)

    def __len__(self) -> int:
        return self.size

    def __iter__(self) -> Iterator[Any]:
        yield from self.toArray()

    def __getitem__(self, index: Any) -> Any:
        return self.toArray()[index]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Vector) and np.array_equal(self.toArray(), other.toArray())

    def __hash__(self) -> int:
        return hash((self.size, *self.values[self.values != 0].tolist()))

    def dot(self, other: Any) -> Any:
        if isinstance(other, SparseVector):
            return other.dot(self)
        return np.dot(self.toArray(), np.asarray(other))

    def _check_size(self, other: Any) -> None:
        if len(other) != self.size:
            raise ValueError(f"the vectors have the sizes {self.size} and {len(other)}")

    def squared_distance(self, other: Any) -> Any:
        self._check_size(other)
        gaps = self.toArray() - np.asarray(other)
        return np.dot(gaps, gaps)

    def norm(self, p: Any) -> Any:
        return np.linalg.norm(self.values, p)

    def numNonzeros(self) -> int:
        return int(np.count_nonzero(self.values))


def _both_ways(operation: Callable[[Any, Any], Any]) -> tuple[Any, Any]:
    return (
        lambda self, other: DenseVector(operation(self.array, np.asarray(other))),
        lambda self, other: DenseVector(operation(np.asarray(other), self.array)),
    )


class DenseVector(Vector):
    def __init__(self, ar: Any) -> None:
        self.values = self.array = np.frombuffer(ar) if isinstance(ar, bytes) else np.asarray(ar, np.float64)
        self.size = len(self.array)

    def toArray(self) -> Any:
        return self.array

    def __getattr__(self, name: str) -> Any:
        """As on Spark, it has every method of its array, such as ``tolist``."""
        if name.startswith("_") or name == "array":
            raise AttributeError(name)
        return getattr(self.array, name)

    def __neg__(self) -> "DenseVector":
        return DenseVector(-self.array)

    __add__, __radd__ = _both_ways(operator.add)
    __sub__, __rsub__ = _both_ways(operator.sub)
    __mul__, __rmul__ = _both_ways(operator.mul)
    __truediv__, __rtruediv__ = _both_ways(operator.truediv)
    __mod__, __rmod__ = _both_ways(operator.mod)

    def __str__(self) -> str:
        return f"[{','.join(map(str, self.array))}]"

    def __repr__(self) -> str:
        return f"DenseVector([{', '.join(map(_brief, self.array))}])"


class SparseVector(Vector):
    def __init__(self, size: int, *entries: Any) -> None:
        """The entries are a dict, a list of pairs, or the indices and then the values."""
        if len(entries) == 1:
            pairs = sorted(entries[0].items() if isinstance(entries[0], Mapping) else entries[0])
            entries = [index for index, _ in pairs], [value for _, value in pairs]
        self.size = int(size)
        self.indices, self.values = np.asarray(entries[0], np.int32), np.asarray(entries[1], np.float64)
        bounded = np.concatenate([[-1], self.indices, [self.size]])
        if len(self.indices) != len(self.values) or (np.diff(bounded) <= 0).any():
            raise ValueError(
                f"a sparse vector needs a value for each index, and indices that rise from 0 to below {size}"
            )

    def toArray(self) -> Any:
        array = np.zeros(self.size)
        array[self.indices] = self.values
        return array

    def dot(self, other: Any) -> Any:
        """Reads only the stored entries, since a vector of hashed words may have a size of millions."""
        self._check_size(other)
        if isinstance(other, SparseVector):
            _, mine, theirs = np.intersect1d(self.indices, other.indices, return_indices=True)
            return np.dot(self.values[mine], other.values[theirs])
        dense = other.toArray() if isinstance(other, Vector) else np.asarray(other)
        return np.dot(self.values, dense[self.indices])

    def __getitem__(self, index: Any) -> Any:
        index = range(self.size)[operator.index(index)]
        place = np.searchsorted(self.indices, index)
        return self.values[place] if index in self.indices[place : place + 1] else np.float64(0)

    def __str__(self) -> str:
        return f"({self.size},[{','.join(map(str, self.indices))}],[{','.join(map(str, self.values))}])"

    def __repr__(self) -> str:
        entries = (f"{index}: {_brief(value)}" for index, value in zip(self.indices, self.values))
        return f"SparseVector({self.size}, {{{', '.join(entries)}}})"


def _brief(value: float) -> str:
    return str(round(value, 4))


class Vectors:
    sparse = SparseVector

    @staticmethod
    def dense(*elements: Any) -> DenseVector:
        return DenseVector(elements[0] if len(elements) == 1 and np.ndim(elements[0]) else elements)

    @staticmethod
    def zeros(size: int) -> DenseVector:
        return DenseVector(np.zeros(size))

    @staticmethod
    def norm(vector: Any, p: Any) -> Any:
        return np.linalg.norm(np.asarray(vector), p)

    @staticmethod
    def squared_distance(v1: Any, v2: Any) -> Any:
        return DenseVector(v1).squared_distance(v2)
