"""What the page of `pyferry tax` needs from Python, apart from the functions that it measures."""

import ast
import importlib
import importlib.util
import pickle
import tokenize
from collections.abc import Callable
from functools import cache


def source_of(function: str) -> str:
    """The definition of FILE.py:NAME or MODULE:NAME. It is empty if the file has no such `def`."""
    place, _, name = function.rpartition(":")
    file: str | None = place
    if not place.endswith(".py"):
        module = importlib.util.find_spec(place)
        file = module.origin if module else None
    if file is None or not file.endswith(".py"):
        return ""
    with tokenize.open(file) as stream:
        lines = stream.read().split("\n")
    for node in reversed(ast.parse("\n".join(lines)).body):
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef) and node.name == name:
            start = node.decorator_list[0].lineno if node.decorator_list else node.lineno
            return "\n".join(lines[start - 1 : node.end_lineno])
    return ""


def answer_rows(function: str, batch: bytes) -> bytes:
    """Answers as Spark's worker does: a pickle of rows comes in, and a pickle of results goes back."""
    call = _imported(function)
    return pickle.dumps([call(*row) for row in pickle.loads(batch)], 4)


@cache
def _imported(function: str) -> Callable[..., object]:
    module, _, name = function.partition(":")
    found: Callable[..., object] = getattr(importlib.import_module(module), name)
    return found
