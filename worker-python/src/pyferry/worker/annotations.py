"""Evaluates annotations, also those whose names exist only for a type checker."""

import ast
import inspect
import sys
import types
import typing
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

Names = dict[str, Any]


class Unresolved(type):
    """Stands for a hint, or a part of one, that cannot be evaluated. Its name is the hint's text."""

    reason: str

    def __getattr__(cls, name: str) -> "Unresolved":
        if name.startswith("_"):
            raise AttributeError(name)
        return unresolved(f"{cls.__name__}.{name}", cls.reason)

    def __getitem__(cls, arguments: object) -> "Unresolved":
        return cls


def unresolved(text: str, reason: object) -> Unresolved:
    return Unresolved(text, (), {"reason": str(reason), "__module__": "builtins"})  # It prints as its text.


def signature(function: Any) -> inspect.Signature:
    """From Python 3.14, reading an annotation evaluates it, and an unknown name would raise."""
    if sys.version_info >= (3, 14):
        from annotationlib import Format

        return inspect.signature(function, annotation_format=Format.FORWARDREF)
    return inspect.signature(function)


def of_class(kind: type) -> Names:
    """The annotations in the body of a class."""
    if sys.version_info >= (3, 14):
        from annotationlib import Format, get_annotations

        return get_annotations(kind, format=Format.FORWARDREF)
    return inspect.get_annotations(kind)


def around(function: Any) -> Names:
    """The local names that a function's annotations may use: the classes in its class, and its closure."""
    names: Names = {}
    function = getattr(function, "__func__", function)
    if isinstance(function, types.FunctionType):
        scope: Any = function.__globals__
        for part in function.__qualname__.split(".")[:-1]:
            names = scope = classes_in(scope.get(part))
        for name, cell in zip(function.__code__.co_freevars, function.__closure__ or ()):
            with suppress(ValueError):  # The variable has no value yet.
                names[name] = cell.cell_contents
    return names


def classes_in(owner: Any) -> Names:
    return {name: each for name, each in getattr(owner, "__dict__", {}).items() if isinstance(each, type)}


def resolve(annotation: Any, module: Names, local: Names) -> Any:
    """One annotation as an object, in which each name that cannot be found is an ``Unresolved``."""
    holder: Any = types.SimpleNamespace(__annotations__={"hint": annotation})
    local = dict(local)
    text = getattr(annotation, "__forward_arg__", annotation)
    try:
        hint = _supplying(lambda: typing.get_type_hints(holder, module, local)["hint"], module, local)
    except SyntaxError:  # Prose is no hint.
        return annotation
    except Exception as error:
        return unresolved(text, error) if isinstance(text, str) else annotation
    return unresolved(text, hint.reason) if isinstance(hint, Unresolved) and isinstance(text, str) else hint


def resolve_alias(name: str, module: Names, error: NameError) -> Any:
    """The value of a ``type`` statement, whose own evaluation sees only the module's names."""
    for node in ast.walk(_tree(module)):
        if type(node).__name__ == "TypeAlias" and vars(node)["name"].id == name:
            return resolve(ast.unparse(vars(node)["value"]), module, {name: Any})
    return unresolved(name, error)


def _supplying(evaluate: typing.Callable[[], Any], module: Names, local: Names) -> Any:
    """Evaluates again and again, adding each name that is missing to ``local``."""
    while True:
        try:
            return evaluate()
        except NameError as error:
            if not error.name or error.name in local:
                raise
            _supply(error.name, module, local)


def _supply(name: str, module: Names, local: Names) -> None:
    """Runs the statements under ``if TYPE_CHECKING`` that define a name, and leaves the module as it is."""
    local[name] = unresolved(name, f"name {name!r} is not defined")
    for statement in _definitions(name, module):
        code = compile(ast.Module([statement], []), "<TYPE_CHECKING>", "exec", dont_inherit=True)

        def run(code: types.CodeType = code) -> Any:
            exec(code, scope := module | local)
            return scope[name]

        try:
            local[name] = _supplying(run, module, local)
        except Exception as error:
            if isinstance(local[name], Unresolved):
                local[name] = unresolved(name, error)


def _tree(module: Names) -> ast.Module:
    try:
        source: str = module["__spec__"].loader.get_source(module["__spec__"].name)
        return ast.parse(source)
    except Exception:  # The module has no source.
        return ast.Module([], [])


def _definitions(name: str, module: Names) -> Iterator[ast.stmt]:
    for block in ast.walk(_tree(module)):
        if isinstance(block, ast.If) and ast.unparse(block.test).endswith("TYPE_CHECKING"):
            for statement in block.body:
                if isinstance(statement, ast.Import | ast.ImportFrom):
                    # One import that fails must not take the others on its line with it.
                    statement.names = [each for each in statement.names if _defines(each, name)]
                if any(_defines(node, name) for node in ast.walk(statement)):
                    yield statement


def _defines(node: ast.AST, name: str) -> bool:
    match node:
        case ast.alias():
            return (node.asname or node.name.partition(".")[0]) in (name, "*")
        case ast.Name(defined, ast.Store()) | ast.ClassDef(defined):
            return defined == name
    return False
