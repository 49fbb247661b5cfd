"""Lets the Python processes that a function spawns import what the worker imports, in the same version.

``multiprocessing`` and joblib send a new interpreter a pickle of ``sys.path`` before anything else. One entry
of the worker's ``sys.path`` therefore pickles as a call of ``adopt``, with the descriptor of a journal: a
file without a name, with a line of JSON for each change. The first line holds pyferry's own modules. The
rest tell of loads, and a child reads on before each import, since joblib keeps its children for later calls.
"""

import importlib
import json
import mmap
import os
import sys
from typing import Any

from pyferry.worker import importer, pins, resident, system
from pyferry.worker.spark import stand_in

_ADOPT = """
import json, mmap
first = json.loads(mmap.mmap(journal, length, access=mmap.ACCESS_READ).read())
exec(first["modules"]["pyferry.worker.resident"][1], resident := {})
resident["install"](first["modules"])
from pyferry.worker.children import adopt
entry = adopt(journal, length, first["zone"])
"""


class _Writer:
    """The worker's end. The journal is made when the first child starts."""

    def __init__(self, modules: resident.Modules, zone: str) -> None:
        self._first = json.dumps({"modules": modules, "zone": zone}).encode()
        self._journal: int | None = None
        self._written: dict[str, dict[str, Any]] = {"notes": {}, "aliases": {}}

    def open(self) -> tuple[int, int]:
        """The journal, and the length of its first line."""
        if self._journal is None:
            self._journal = _nameless_file()
            self._append(self._first)
        self.update()
        return self._journal, len(self._first)

    def update(self) -> None:
        if self._journal is not None:
            line: dict[str, Any] = {"roots": importer.roots, "cutoff": importer.Now.cutoff}
            for part, present in ("notes", dict(pins.notes)), ("aliases", dict(importer.aliases)):
                line[part] = dict(present.items() - self._written[part].items())
                self._written[part] = present
            self._append(json.dumps(line).encode())

    def _append(self, line: bytes) -> None:
        assert self._journal is not None
        with open(self._journal, "ab", closefd=False) as journal:
            journal.write(line + b"\n")


def _nameless_file() -> int:
    if hasattr(os, "memfd_create"):  # It needs no directory that can be written to.
        return os.memfd_create("pyferry-code")
    import tempfile

    with tempfile.TemporaryFile() as file:
        return os.dup(file.fileno())


class _Reader:
    """A child's end. It stands first among the finders, and finds nothing."""

    def __init__(self, journal: int, length: int) -> None:
        self._journal = journal
        self._length = length
        self._position = length + 1

    def open(self) -> tuple[int, int]:
        return self._journal, self._length

    def update(self) -> None:
        # A read would move the file's position, which the worker and all its children share.
        with mmap.mmap(self._journal, 0, access=mmap.ACCESS_READ) as journal:
            unread = journal[self._position :]
        complete = unread[: unread.rfind(b"\n") + 1]  # The worker may be in the middle of a line.
        self._position += len(complete)
        for text in complete.splitlines():
            line = json.loads(text)
            pins.notes.update(line["notes"])
            importer.aliases.update((name, tuple(alias)) for name, alias in line["aliases"].items())
            importer.Now.cutoff = line["cutoff"]
            for root in line["roots"]:
                importer.add_root(root)
        if complete:
            importlib.invalidate_caches()

    def find_spec(self, name: str, path: object = None, target: object = None) -> None:
        self.update()


_end: _Writer | _Reader


class _Entry(str):
    def __reduce__(self) -> tuple[Any, ...]:
        from multiprocessing import context

        if context.get_spawning_popen() is None:
            return str, (str(self),)
        journal, length = _end.open()
        names = {"code": _ADOPT, "journal": system.for_child(journal), "length": length}
        return eval, ("exec(code, globals()) or entry", names)


_ENTRY = _Entry("<pyferry>")


def prepare(modules: resident.Modules, zone: str) -> None:
    global _end
    _end = _Writer(modules, zone)
    sys.path.append(_ENTRY)


def update() -> None:
    """Tells the children that are running what has been loaded since they started."""
    _end.update()


def adopt(journal: int, length: int, zone: str) -> str:
    """Runs in a new child. It returns the entry for the child's ``sys.path``, so grandchildren work too."""
    global _end
    os.set_inheritable(journal, False)
    _end = reader = _Reader(journal, length)
    importer.install()
    stand_in.install(zone)
    sys.meta_path.insert(0, reader)
    reader.update()
    return _ENTRY
