"""Imports the user's code, in the version that the pool's other workers run."""

import importlib
import importlib.machinery as machinery
import importlib.util
import json
import linecache
import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from types import ModuleType

from pyferry.worker import children, importer, pins, reach, resident
from pyferry.worker.errors import Failed, described, unusable
from pyferry.worker.frames import Json
from pyferry.worker.importer import Now

_path: list[str] = []


def prepare(path: list[str], zone: str) -> None:
    """Installs the importer.

    Symbolic links in the path are resolved later, since a load's notes say where they led for the other
    workers.
    """
    _path[:] = path
    modules = resident.keep()
    importer.install()
    children.prepare(modules, zone)


@contextmanager
def pinning(request: Json) -> Iterator[dict[str, str]]:
    """Surrounds a load. It yields a dict that ends up with the notes which the host does not have yet."""
    known = request.get("files", {})
    pins.notes.update(known)
    key = _note_of(request["source"])
    Now.loading, Now.cutoff = True, int(known[key]) if key in known else None
    new: dict[str, str] = {}
    try:
        if key in known:
            yield new
        else:
            with _undone_on_failure():
                pins.notes.setdefault(key, str(time.time_ns()))
                try:
                    yield new
                except Failed:
                    reach.pin()  # If the import failed over another's module, this raises the better error.
                    raise
                reach.pin()
        new.update(pins.notes.items() - known.items())
    finally:
        times = (int(pins.notes[f"loaded:{each}"]) for each in pins.subjects("loaded"))
        Now.loading, Now.cutoff = False, max(times, default=None)
        children.update()


@contextmanager
def _undone_on_failure() -> Iterator[None]:
    """Undoes the pins and imports of a failed load.

    The host is never told of those pins, and the next load has to read the files that the user has mended.
    """
    notes, executed, roots, path = set(pins.notes), set(importer.executed), len(importer.roots), sys.path[:]
    try:
        yield
    except BaseException:
        for name in importer.executed.keys() - executed:
            del importer.executed[name]
            parent, _, child = name.rpartition(".")
            if sys.modules.pop(name, None) and parent in sys.modules:
                with suppress(AttributeError):
                    delattr(sys.modules[parent], child)
        added = [entry for entry in sys.path if entry not in path and importer.is_own(os.path.abspath(entry))]
        sys.path[:] = [entry for entry in sys.path if entry not in added]
        for entry in added:
            importer.forget_finders(entry)
        del importer.roots[roots:]
        reach.forget()
        for key in pins.notes.keys() - notes:
            del pins.notes[key]
        raise


def load(source: Json) -> ModuleType:
    importlib.invalidate_caches()
    for directory in _path:
        importer.add_root(pins.real(directory))
    try:
        if "module" in source:
            name = _module(source["module"])
        else:
            name = _file(source["file"]) if "file" in source else _text(source["text"], source["name"])
        module = importlib.import_module(name)
    except Failed:
        raise
    except ModuleNotFoundError as error:
        raise _missing(error, source.get("module", "")) from None
    except BaseException as error:
        raise unusable(_why_not(error), error) from None
    children.update()  # A constructor may hand the module's functions to children that are running.
    return module


def _why_not(error: BaseException) -> str:
    from pyferry.worker.spark import scripts

    return scripts.explain(error) or f"Importing it raised {described(error)}"


def forget(source: Json) -> str:
    """Frees a module that came as text, which no other can import, and returns the key of its note."""
    name = _unique(source["name"], source["text"])
    for known in sys.modules, importer.executed:
        known.pop(name, None)
    linecache.cache.pop(importer.aliases.pop(name, ("", None))[0], None)
    pins.notes.pop(_note_of(source), None)
    return _note_of(source)


def _note_of(source: Json) -> str:
    return f"loaded:{_digest(json.dumps(source, sort_keys=True))}"


def _missing(error: ModuleNotFoundError, wanted: str) -> Failed:
    name = error.name or ""
    if name and f"{wanted}.".startswith(f"{name}."):
        return unusable(
            f"There is no module {name!r} in the pool's path {importer.roots} or in {sys.executable}.",
            remedy="add_to_path",
        )
    package = name.partition(".")[0]
    package = {"sklearn": "scikit-learn", "PIL": "pillow", "yaml": "pyyaml", "cv2": "opencv-python"}.get(
        package, package
    )
    return unusable(f"{error}. If that is a package, run: {sys.executable} -m pip install {package}", error)


def _module(name: str) -> str:
    top = name.partition(".")[0]
    own = machinery.PathFinder.find_spec(top, importer.roots)
    if own and own.origin and not _finds(top, own.origin):
        raise unusable(
            f"{own.origin} has the name of one of Python's own modules. Rename it, or load it as a file."
        )
    return name


def _finds(name: str, file: str) -> bool:
    spec = (
        getattr(sys.modules[name], "__spec__", None)
        if name in sys.modules
        else importlib.util.find_spec(name)
    )
    return bool(spec and spec.origin and os.path.realpath(spec.origin) == os.path.realpath(file))


def _file(given: str) -> str:
    file = pins.real(given)
    if not (pins.has_file(file) or os.path.isfile(file)):
        raise unusable(f"There is no file {given}.")
    importer.add_root(os.path.dirname(file))
    name = os.path.splitext(os.path.basename(file))[0]
    if not (name.isidentifier() and _finds(name, file)):
        name = _unique(name, file)
        importer.aliases[name] = file, None
    return name


def _text(text: str, label: str) -> str:
    name = _unique(label, text)
    importer.aliases[name] = f"<{name}>/{label}.py", text.removeprefix("\ufeff")
    return name


def _unique(name: str, identity: str) -> str:
    return f"{name.replace('.', '_')}_{_digest(identity)}"


def _digest(text: str) -> str:
    return importlib.util.source_hash(os.fsencode(text)).hex()
