"""Explains what to change in a whole PySpark script, whose driver code runs when it is imported."""

import ast
import linecache
import traceback
from collections.abc import Iterator
from types import ModuleType

from pyferry.spark.absent import NeedsSpark
from pyferry.worker.errors import is_own

_NOTEBOOK_NAMES = {"spark", "sc", "sqlContext", "dbutils", "display"}
"""What a notebook or the pyspark shell defines for its code."""
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_MAX_RANGES = 10


def explain(error: BaseException) -> str | None:
    """The line at which an import needed Spark, and the fix. It is None for any other error."""
    if type(error) is NameError and error.name in _NOTEBOOK_NAMES:
        reason = f"This code uses `{error.name}`, which only a notebook or Spark's shell defines."
    elif type(error) is NeedsSpark:
        reason = error.reason
    else:
        return None
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if not is_own(frame.filename)]
    # What has to move is the statement at the top of a module, even if a function that it calls is at fault.
    top = next((frame for frame in reversed(frames) if frame.name == "<module>"), None)
    if top is None or top.lineno is None:
        return None
    statements = _statements(top.filename)
    driver, needed = _driver_code(statements, top.lineno)
    fix = f'Move {_lines(statements, driver) or "it"} to the end, under `if __name__ == "__main__":`.'
    if needed:
        fix += f" The functions use {', '.join(needed)} too. Make that a plain Python value."
    return f"{top.filename}, line {top.lineno}, is driver code: `{top.line}`. {reason} {fix}"


def hidden_definition(module: ModuleType, name: str) -> str:
    """Advice for a function that a script defines only inside its ``main``, or else nothing."""
    for statement in _statements(getattr(module.__loader__, "path", "")):
        is_guard = isinstance(statement, ast.If) and "__main__" in ast.unparse(statement.test)
        if is_guard or isinstance(statement, ast.FunctionDef):
            for node in ast.walk(statement):
                if node is not statement and name in _binds(node):
                    place = (
                        f"{statement.name}()" if isinstance(statement, ast.FunctionDef) else "the main block"
                    )
                    line = getattr(node, "lineno", 0)
                    return f" Line {line} defines it inside {place}. Move it to the top level."
    return ""


def _statements(file: str) -> list[ast.stmt]:
    try:
        return ast.parse("".join(linecache.getlines(file))).body
    except (SyntaxError, ValueError):  # The file may have been edited since it was imported.
        return []


def _driver_code(statements: list[ast.stmt], line: int) -> tuple[list[ast.stmt], list[str]]:
    """The statement at a line and later ones that depend on it; and their values that functions use."""
    driver: list[ast.stmt] = []
    of_spark = set(_NOTEBOOK_NAMES)
    for statement in statements:
        reads = {node.id for node in _run_at_import(statement) if isinstance(node, ast.Name)}
        if statement.lineno <= line <= (statement.end_lineno or 0) or (driver and reads & of_spark):
            driver.append(statement)
            of_spark.update(name for node in _run_at_import(statement) for name in _binds(node))
    needed = set()
    for statement in statements:
        if isinstance(statement, _DEFINITIONS) and statement.decorator_list and statement not in driver:
            nodes = list(ast.walk(statement))
            own = {name for node in nodes for name in _binds(node)}
            needed |= {node.id for node in nodes if isinstance(node, ast.Name)} - own
    return driver, sorted(needed & of_spark)


def _run_at_import(node: ast.AST) -> Iterator[ast.AST]:
    """The node and its parts, except for the bodies of functions."""
    yield node
    is_function = isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda)
    for part in getattr(node, "decorator_list", []) if is_function else ast.iter_child_nodes(node):
        yield from _run_at_import(part)


def _binds(node: ast.AST) -> list[str]:
    if isinstance(node, ast.Name):
        return [node.id] if isinstance(node.ctx, ast.Store) else []
    return [node.name] if isinstance(node, _DEFINITIONS) else [node.arg] if isinstance(node, ast.arg) else []


def _lines(statements: list[ast.stmt], chosen: list[ast.stmt]) -> str:
    """Such as "lines 4, 12-15". Statements that follow each other make one range."""
    ranges: list[list[int]] = []
    for before, statement in zip([None, *statements], statements):
        if statement in chosen:
            if before not in chosen:
                ranges.append([statement.lineno, 0])
            ranges[-1][1] = statement.end_lineno or statement.lineno
    texts = [str(first) if first == last else f"{first}-{last}" for first, last in ranges]
    listed = ", ".join(texts[:_MAX_RANGES]) + (" and more" if len(texts) > _MAX_RANGES else "")
    return listed and f"{'line' if listed.isdigit() else 'lines'} {listed}"
