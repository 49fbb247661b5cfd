"""Pins the modules that the loaded code may import later, and checks that each import means one file.

It follows import statements, so its cost depends on the code and not on what else lies in a root. Only for
code that computes the name of a module, or that unpickles, does it search a root, and then within a budget.
"""

import ast
import importlib.util
import os
import pkgutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import accumulate
from typing import NamedTuple

from pyferry.worker import importer, pins
from pyferry.worker.errors import unusable

_NEVER_OWN = sys.stdlib_module_names | {"pyferry", "pyspark"}
_UNPICKLERS = frozenset({"pickle", "cloudpickle", "dill", "joblib", "torch"})
_SWEPT_ENTRIES = 10_000
_SWEPT_BYTES = 2 << 20


class _Imports(NamedTuple):
    names: set[str]
    computes_names: bool


_parsed: dict[tuple[str, int], _Imports] = {}


_done: set[tuple[str, str]] = set()
"""The name and file of each module whose imports were followed with ``_done_path`` as ``sys.path``."""
_done_path: list[str] = []


def forget() -> None:
    _done.clear()


def pin() -> None:
    if _done_path != sys.path:  # An earlier module's imports may now lead elsewhere.
        _done_path[:] = sys.path
        forget()
    modules = [module for module in list(importer.executed.items()) if module not in _done]
    _done.update(modules)
    followed: set[tuple[str, str]] = set()
    for name, file in modules:
        package = name if os.path.basename(file) == "__init__.py" else name.rpartition(".")[0]
        base = file.rsplit(os.sep, 1 + len(package.split(".")) if package else 1)[0]
        imports = _imports_of(name, file, package)
        for wanted in sorted(imports.names):
            if (base, wanted) not in followed:
                followed.add((base, wanted))
                found = set(_follow(wanted, base, file)) - _done
                _done.update(found)
                modules += sorted(found)
        if imports.computes_names or not _UNPICKLERS.isdisjoint(imports.names):
            # A text has no directory, so it may import from any root.
            for directory in [base] if os.path.isabs(base) else importer.roots:
                _sweep(directory)
        if imports.computes_names and (base, "*") not in followed:
            followed.add((base, "*"))
            for wanted in _pinned_names(base):
                _follow(wanted, base, file)


def _imports_of(name: str, file: str, package: str) -> _Imports:
    try:
        source = importer.source_of(name, file)
        if (key := (package, hash(source))) not in _parsed:
            _parsed[key] = _read(ast.parse(source), package)
        return _parsed[key]
    except (SyntaxError, ValueError, OSError):  # The import will say so, if it is ever reached.
        return _Imports(set(), False)


def _read(tree: ast.Module, package: str) -> _Imports:
    names: list[str] = []
    computes_names = False
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            names += (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = "." * node.level + (f"{node.module}." if node.module else "")
            names += (module + alias.name for alias in node.names)
        elif isinstance(node, ast.Call) and _is_import(node.func):
            match node.args:
                case [ast.Constant(str(name))]:
                    names.append(name)
                case _:
                    computes_names = True
    absolute = set()
    for name in names:
        with suppress(ImportError):
            absolute.add(importlib.util.resolve_name(name, package))
    return _Imports(absolute | {name.partition(".")[0] for name in absolute}, computes_names)


def _is_import(function: ast.expr) -> bool:
    return getattr(function, "attr", getattr(function, "id", "")) in ("import_module", "__import__")


def _follow(wanted: str, base: str, user: str) -> list[tuple[str, str]]:
    """The user's modules that ``import wanted`` would run, if the file ``user`` in ``base`` said so."""
    if wanted.partition(".")[0] in _NEVER_OWN:
        return []
    anywhere = [entry for entry in sys.path if isinstance(entry, str)]
    beside = [
        entry
        for entry in anywhere
        if entry == base or (entry not in importer.roots and importer.is_below(entry, base))
    ]
    modules = []
    for name in accumulate(wanted.split("."), "{}.{}".format):
        meant, beside = _search(name, beside)
        found, anywhere = _search(name, anywhere)
        taken = importer.executed.get(name) or getattr(sys.modules.get(name), "__file__", None) or found
        if meant and taken and importer.is_own(meant) and os.path.realpath(meant) != os.path.realpath(taken):
            raise unusable(
                f"{user} can import {name!r}, which is {meant} beside it but {taken} in this pool. "
                "Rename one of the two, or give each its own pool."
            )
        if found and not importer.is_own(found):
            break
        if found and found.endswith(".py"):
            modules.append((name, found))
        if wanted == f"{name}.*":  # A star imports the submodules that ``__all__`` lists.
            for directory in filter(importer.is_own, anywhere):
                _sweep(directory)
    return modules


def _search(name: str, directories: Iterable[str]) -> tuple[str | None, list[str]]:
    """The file of a module and the directories of its submodules, without importing its parents."""
    portions: list[str] = []
    for directory in directories:
        finder = pkgutil.get_importer(directory)
        if spec := finder and finder.find_spec(name):
            if spec.loader:
                return spec.origin, list(spec.submodule_search_locations or ())
            portions += spec.submodule_search_locations or ()
    return None, portions


def _pinned_names(base: str) -> Iterator[str]:
    for file in pins.subjects("source"):
        if importer.is_below(file, base) and file not in importer.executed.values():
            name = os.path.relpath(file, base).removesuffix(".py").removesuffix(f"{os.sep}__init__")
            if not name.startswith("__"):
                yield name.replace(os.sep, ".")


def _sweep(top: str) -> None:
    """Pins the Python files below a directory, the nearest first, up to a budget.

    A file beyond the budget can still be imported for as long as it is unchanged.
    """
    if f"swept:{top}" in pins.notes:
        return
    pins.notes[f"swept:{top}"] = ""
    entries, room = 0, _SWEPT_BYTES
    for directory in (directories := [top]):
        with suppress(OSError), os.scandir(directory) as listing:
            for entry in listing:
                if (entries := entries + 1) > _SWEPT_ENTRIES:
                    return
                with suppress(OSError):
                    if entry.name.isidentifier() and entry.is_dir() and importer.is_own(entry.path):
                        directories.append(entry.path)
                    elif entry.name.endswith(".py") and entry.is_file() and importer.is_own(entry.path):
                        size = entry.stat().st_size + 1024  # Even an empty file costs a note.
                        if size <= room:
                            room -= size
                            pins.source(entry.path)
