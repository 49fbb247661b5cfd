"""Keeps pyferry's own modules in memory, since a cleaner of temporary files may delete their archive.

This module imports no other of pyferry's, because a child process runs it in order to find them.
"""

import importlib.machinery as machinery
import importlib.util
import os
import pkgutil
import sys
from functools import cache
from types import CodeType
from typing import Any

Modules = dict[str, tuple[str, str]]
"""The file and the source of each module, by name."""


@cache
def keep() -> Modules:
    """Reads the modules, and has all later imports take them from memory."""
    package = sys.modules["pyferry"]
    modules = _read("pyferry", package.__path__[0], package.__spec__ and package.__spec__.loader)
    install(modules)
    return modules


def _read(package: str, directory: str, loader: Any) -> Modules:
    def module(*parts: str) -> tuple[str, str]:
        file = os.path.join(directory, *parts)
        return file, loader.get_data(file).decode()

    modules = {package: module("__init__.py")}
    for _, name, is_package in pkgutil.iter_modules([directory]):
        if is_package:
            modules |= _read(f"{package}.{name}", os.path.join(directory, name), loader)
        else:
            modules[f"{package}.{name}"] = module(f"{name}.py")
    return modules


def install(modules: Modules) -> None:
    class Loader(machinery.SourceFileLoader):
        def get_source(self, fullname: str) -> str:
            return modules[self.name][1]

        def get_code(self, fullname: str | None) -> CodeType:
            return compile(self.get_source(self.name), self.path, "exec", dont_inherit=True)

    class Finder:
        def find_spec(self, name: str, path: object, target: object = None) -> machinery.ModuleSpec | None:
            if name not in modules:
                return None
            file = modules[name][0]
            return importlib.util.spec_from_file_location(name, file, loader=Loader(name, file))

    sys.meta_path.insert(0, Finder())
