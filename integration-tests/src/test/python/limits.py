"""Functions for the tests of limits."""

import inspect
import os
import time
from collections.abc import Iterator
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc


def identity(x):
    return x


def same_text(text: str) -> str:
    return text


def length(text: str) -> int:
    return len(text)


def as_tuple(*values):
    return values


def nested(value, depth):
    return {"a": nested(value, depth - 1)} if depth else value


def same_batches(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    yield from batches


def same_group(group: pa.Table) -> pa.Table:
    return group


def grown(key, size):
    return chr(ord("a") + key % 26) * size


def grown_column(keys: pa.Array, size: int) -> pa.Array:
    return pa.array([grown(key, size) for key in keys.to_pylist()], pa.large_string())


def grown_batch(batch: pa.RecordBatch, size: int) -> pa.RecordBatch:
    return pa.record_batch({"text": grown_column(batch["key"], size)})


def grown_rows(key: int, size: int) -> Iterator[tuple[str]]:
    yield (grown(key, size),)


def total_length(text: pa.Array) -> int:
    return pc.sum(pc.binary_length(text)).as_py()


def streamed_length(texts: Iterator[pa.Array]) -> int:
    return sum(map(total_length, texts))


def zeros(size: int) -> bytes:
    return bytes(size)


@dataclass
class Node:
    next: "Node | None"


def endless() -> Node:
    node = Node(None)
    node.next = node
    return node


def send(data: bytes) -> int:
    """Writes to this worker's own socket, as a faulty worker would."""
    serving = next(each.frame for each in inspect.stack() if each.function == "serve")
    serving.f_locals["connection"].send([data])
    return 0


def wait_for(path: str) -> int:
    while not os.path.exists(path):
        time.sleep(0.01)
    return 1
