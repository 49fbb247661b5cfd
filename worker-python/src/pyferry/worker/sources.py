"""Imports the user's code, and makes sure that it is the version that the other workers run."""

import importlib
import importlib.machinery as machinery
import importlib.util
import linecache
import os
import sys
from types import CodeType, ModuleType

from pyferry.worker.errors import Failed, described, unusable
from pyferry.worker.frames import Json

expected: dict[str, str] = {}
"""The digest of each file, as the host says it must be."""
imported: dict[str, str] = {}
"""The digest of each of the user's files that this worker has imported."""

_roots: list[str] = []


class _Changed(BaseException):
    """Not an Exception, so that a module's ``try: import`` cannot hide it."""


class _PinnedLoader(machinery.SourceFileLoader):
    """Reads the source every time: cached bytecode misses an edit within a second that keeps the size."""

    def get_code(self, fullname: str | None) -> CodeType:
        source = self.get_data(self.path)
        self._digest = importlib.util.source_hash(source).hex()
        if expected.get(self.path, self._digest) != self._digest:
            raise _Changed(f"{self.path} has changed since the pool loaded it. Call reload(), or restore it.")
        return compile(source, self.path, "exec", dont_inherit=True)

    def exec_module(self, module: ModuleType) -> None:
        super().exec_module(module)
        imported[self.path] = self._digest


def _is_installed(path: str) -> bool:
    return not {"site-packages", "dist-packages"}.isdisjoint(path.split(os.sep))


def _finder(directory: str) -> machinery.FileFinder:
    below = [directory[len(root) :] for root in _roots if (directory + os.sep).startswith(root + os.sep)]
    if all(map(_is_installed, below)) or not os.path.isdir(directory):
        raise ImportError
    return machinery.FileFinder(
        directory,
        (machinery.ExtensionFileLoader, machinery.EXTENSION_SUFFIXES),
        (_PinnedLoader, machinery.SOURCE_SUFFIXES),
        (machinery.SourcelessFileLoader, machinery.BYTECODE_SUFFIXES),
    )


def add_directory(directory: str) -> None:
    """Its modules come before installed packages and PYTHONPATH, but a ``random.py`` must not break numpy."""
    directory = os.path.realpath(directory)
    if directory not in _roots:
        if not _roots:
            sys.path_hooks.insert(0, _finder)
        given = {os.path.abspath(entry) for entry in os.environ.get("PYTHONPATH", "").split(os.pathsep)}
        later = [
            entry for entry in sys.path if entry not in _roots and (entry in given or _is_installed(entry))
        ]
        _roots.append(directory)
        sys.path[:] = [*(entry for entry in sys.path if entry not in later), directory, *later]
        sys.path_importer_cache.pop(directory, None)


def load(source: Json) -> ModuleType:
    importlib.invalidate_caches()
    try:
        if "module" in source:
            return _module(source["module"])
        return _file(source["file"]) if "file" in source else _text(source["text"], source["name"])
    except Failed:
        raise
    except _Changed as error:
        raise unusable(str(error)) from None
    except ModuleNotFoundError as error:
        raise _missing(error, source.get("module", "")) from None
    except BaseException as error:
        raise unusable(f"Importing it raised {described(error)}", error) from None


def _missing(error: ModuleNotFoundError, wanted: str) -> Failed:
    name = error.name or ""
    if name and f"{wanted}.".startswith(f"{name}."):
        return unusable(
            f"There is no module {name!r} in the pool's path {_roots} or in {sys.executable}. "
            "Add its directory with path(...), or install it."
        )
    package = name.partition(".")[0]
    package = {"sklearn": "scikit-learn", "PIL": "pillow", "yaml": "pyyaml", "cv2": "opencv-python"}.get(
        package, package
    )
    return unusable(f"{error}. If that is a package, run: {sys.executable} -m pip install {package}", error)


def _module(name: str) -> ModuleType:
    top = name.partition(".")[0]
    own = machinery.PathFinder.find_spec(top, _roots)
    if own and own.origin and not _finds(top, own.origin):
        raise unusable(
            f"{own.origin} has the name of one of Python's own modules. Rename it, or load it as a file."
        )
    return importlib.import_module(name)


def _finds(name: str, file: str) -> bool:
    spec = (
        getattr(sys.modules[name], "__spec__", None)
        if name in sys.modules
        else importlib.util.find_spec(name)
    )
    return bool(spec and spec.origin and os.path.realpath(spec.origin) == os.path.realpath(file))


def _file(file: str) -> ModuleType:
    if not os.path.isfile(file):
        raise unusable(f"There is no file {file}.")
    file = os.path.realpath(file)
    add_directory(os.path.dirname(file))
    name = os.path.splitext(os.path.basename(file))[0]
    if name.isidentifier() and _finds(name, file):
        return importlib.import_module(name)
    name = _unique(name, file)
    spec = importlib.util.spec_from_file_location(name, file, loader=_PinnedLoader(name, file))
    assert spec is not None
    return _execute(spec)


class _TextLoader(machinery.SourceFileLoader):
    def __init__(self, name: str, label: str, text: str) -> None:
        super().__init__(name, f"<{name}>/{label}.py")
        self._text = text.removeprefix("\ufeff")

    def get_code(self, fullname: str | None) -> CodeType:
        # So that tracebacks can show its lines.
        linecache.cache[self.path] = len(self._text), None, self._text.splitlines(True), self.path
        return compile(self._text, self.path, "exec", dont_inherit=True)


def _text(text: str, label: str) -> ModuleType:
    name = _unique(label, text)
    return _execute(machinery.ModuleSpec(name, _TextLoader(name, label, text)))


def _unique(name: str, identity: str) -> str:
    return f"{name.replace('.', '_')}_{importlib.util.source_hash(os.fsencode(identity)).hex()}"


def _execute(spec: machinery.ModuleSpec) -> ModuleType:
    if spec.name not in sys.modules:
        sys.modules[spec.name] = module = importlib.util.module_from_spec(spec)
        try:
            assert spec.loader is not None
            spec.loader.exec_module(module)
        except BaseException:
            del sys.modules[spec.name]
            raise
    return sys.modules[spec.name]
