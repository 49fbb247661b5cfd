"""Makes ``import`` take the user's modules from the pins. Installed packages are left to Python.

A module keeps the path of its file, so it finds its data files where they are.
"""

import importlib.machinery as machinery
import importlib.util
import io
import linecache
import os
import pkgutil
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from types import CodeType

from pyferry.worker import pins, system

roots: list[str] = []
"""The pool's path, and then the directory of each file that was loaded."""
aliases: dict[str, tuple[str, str | None]] = {}
"""The modules that no search of ``sys.path`` would find: the file of each, or a label and its text."""
executed: dict[str, str] = {}
"""The file of each of the user's modules that has run here."""


class Now:
    """What the worker is doing, which decides what becomes of a file that is not pinned."""

    loading = False
    cutoff: int | None = None
    """A file that was written after this time is no part of the version. None during a first load."""


_STANDARD_LIBRARY = os.path.dirname(os.__file__)
_INITIAL_PATH = frozenset(map(os.path.abspath, sys.path))


def install() -> None:
    sys.path_hooks.insert(0, _DirectoryFinder)
    sys.meta_path.insert(0, _AliasFinder())


def add_root(directory: str) -> None:
    """Puts a directory of the user's on ``sys.path``, ahead of installed packages and PYTHONPATH.

    It comes after the standard library, so that a user's ``random.py`` cannot break numpy.
    """
    if directory not in roots:
        given = {os.path.abspath(entry) for entry in os.environ.get("PYTHONPATH", "").split(os.pathsep)}
        later = [entry for entry in sys.path if entry not in roots and (entry in given or _is_foreign(entry))]
        roots.append(directory)
        sys.path[:] = [*(entry for entry in sys.path if entry not in later), directory, *later]
        forget_finders(directory)


def forget_finders(directory: str) -> None:
    for entry in list(sys.path_importer_cache):
        if is_below(entry, directory):
            del sys.path_importer_cache[entry]


def is_below(path: str, directory: str) -> bool:
    return os.path.join(path, "").startswith(os.path.join(directory, ""))


def is_own(path: str) -> bool:
    """Whether a file or directory is the user's. A root may well hold a virtual environment, or Python."""
    if is_below(path, _STANDARD_LIBRARY) and not _is_foreign(path):
        return False
    home, below = path, list[str]()
    while home not in roots and f"home:{home}" not in pins.notes:
        home, name = os.path.split(home)
        if not name or name.startswith(".") or _is_foreign(name):
            return False
        below.append(name)
    return not below or below[-1] not in _installed_in(home)


def _is_foreign(path: str) -> bool:
    return not {"site-packages", "dist-packages"}.isdisjoint(path.split(os.sep))


@cache
def _installed_in(directory: str) -> set[str]:
    """The files and folders that ``pip install --target`` has put there."""
    names: set[str] = set()
    with suppress(OSError):
        for entry in os.listdir(directory):
            if entry.endswith(".dist-info"):
                with suppress(OSError), open(f"{directory}/{entry}/RECORD", errors="replace") as record:
                    names.update(line.partition(",")[0].partition("/")[0] for line in record)
    return names


def source_of(name: str, file: str) -> str:
    text = aliases[name][1] if name in aliases else None
    return importlib.util.decode_source(pins.source(file)) if text is None else text


class _Loader(machinery.SourceFileLoader):
    """Compiles the pinned source. It ignores cached bytecode, which may be that of a newer file."""

    def get_source(self, fullname: str) -> str:
        return source_of(self.name, self.path)

    def get_code(self, fullname: str | None) -> CodeType:
        executed[self.name] = self.path
        source = self.get_source(self.name)
        # An entry with no time is never checked against the disk, so tracebacks show the pinned lines.
        linecache.cache[self.path] = len(source), None, io.StringIO(source, None).readlines(), self.path
        return compile(source, self.path, "exec", dont_inherit=True)


def _spec(name: str, file: str) -> machinery.ModuleSpec | None:
    return importlib.util.spec_from_file_location(name, file, loader=_Loader(name, file))


class _AliasFinder:
    def find_spec(self, name: str, path: object = None, target: object = None) -> machinery.ModuleSpec | None:
        if name not in aliases:
            return None
        file, text = aliases[name]
        return _spec(name, file) if text is None else machinery.ModuleSpec(name, _Loader(name, file))


class _DirectoryFinder:
    """Finds the modules of one of the user's directories, which need not exist any longer."""

    def __init__(self, entry: str) -> None:
        self.path = directory = os.path.abspath(entry)
        if not (pins.has_directory(directory) or os.path.isdir(directory)):
            raise ImportError
        is_added = entry in sys.path and directory not in _INITIAL_PATH and directory not in roots
        if is_added and Now.loading and Now.cutoff is None and not _is_foreign(directory):
            pins.notes[f"home:{directory}"] = ""
        if not is_own(directory):
            raise ImportError
        self._disk = machinery.FileFinder(
            directory,
            (machinery.ExtensionFileLoader, machinery.EXTENSION_SUFFIXES),
            (machinery.SourceFileLoader, machinery.SOURCE_SUFFIXES),
            (machinery.SourcelessFileLoader, machinery.BYTECODE_SUFFIXES),
        )

    def find_spec(self, name: str, target: object = None) -> machinery.ModuleSpec | None:
        stem = os.path.join(self.path, name.rpartition(".")[2])
        for file in os.path.join(stem, "__init__.py"), f"{stem}.py":
            if pins.has_file(file):
                return _spec(name, file)
        spec = self._disk.find_spec(name)
        if spec and spec.origin and spec.origin.endswith(".py") and is_own(spec.origin):
            if not self._is_too_new(name, spec.origin):
                return _spec(name, spec.origin)
            if not Now.loading:
                raise ModuleNotFoundError(
                    f"{spec.origin} was written after the pool loaded its code. Call reload().", name=name
                )
            spec = None  # The first worker did not see the file, so this one must not.
        if spec is None and pins.has_directory(stem):
            spec = machinery.ModuleSpec(name, None)
            spec.submodule_search_locations = [stem]
        return spec

    def _is_too_new(self, name: str, file: str) -> bool:
        # Libraries generate modules as they run, in directories that they add to sys.path.
        is_from_root = self.path.rsplit(os.sep, name.count("."))[0] in roots
        return is_from_root and Now.cutoff is not None and system.changed_at(file) > Now.cutoff

    def iter_modules(self, prefix: str = "") -> Iterator[tuple[str, bool]]:
        """For ``pkgutil``, with which a package lists its plug-ins."""
        on_disk = pkgutil.iter_importer_modules(self._disk)  # type: ignore[attr-defined]
        pinned = (file for file in pins.subjects("source") if is_below(file, self.path))
        names = {os.path.relpath(file, self.path).split(os.sep)[0].removesuffix(".py") for file in pinned}
        initializer = os.path.join(self.path, "__init__.py")
        package = next((name for name, file in executed.items() if file == initializer), "")
        for name in sorted(names.union(name for name, _ in on_disk) - {"__init__"}):
            with suppress(ModuleNotFoundError):
                if (spec := self.find_spec(f"{package}.{name}".lstrip("."))) and spec.loader:
                    yield prefix + name, spec.submodule_search_locations is not None

    def invalidate_caches(self) -> None:
        self._disk.invalidate_caches()
