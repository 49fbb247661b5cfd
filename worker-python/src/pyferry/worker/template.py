"""What a template does beyond a worker: it checks that each load can be forked, and it forks."""

import atexit
import gc
import importlib
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from pyferry.worker import forks, hazards
from pyferry.worker.errors import described, unusable
from pyferry.worker.frames import Json


class Template:
    def __init__(self, answer: Callable[[Json], Json]) -> None:
        self._answer = answer
        self._own_files = set(hazards.descriptors().values())
        atexit.register(forks.reap)

    def answer(self, request: Json) -> Json:
        forks.reap()
        if request["op"] == "fork":
            with _without_event_loop():
                try:
                    return forks.fork()
                except OSError as error:
                    return {"error": unusable(described(error)).error}
        reply = self._answer(request)
        if request["op"] == "load":
            _import_for(reply.get("functions", []))
            if found := self._hazards():
                # Even a load that failed may have left something, so the host replaces this template.
                return {"error": reply.get("error") or _refusal(found), "spoiled": True}
            gc.freeze()  # A collection writes to every object that it scans, which would unshare the pages.
        return reply

    def _hazards(self) -> list[str]:
        with _without_event_loop():
            if hazards.find(self._own_files, forks.waiters):
                gc.unfreeze()
                gc.collect()  # A connection that only garbage refers to is no reason to refuse.
                return hazards.find(self._own_files, forks.waiters)
        return []


def _refusal(found: list[str]) -> Json:
    return unusable(
        f"With preload(true) it cannot keep {' or '.join(found[:5])}, which a forked worker could not use. "
        "Close that after loading, or create it in the first call, or turn preload off."
    ).error


def _import_for(functions: list[Json]) -> None:
    """Imports what the functions' plans will need, so that the workers share it and need not wait for it."""
    importlib.import_module("asyncio")
    names = {"shapes.scalar", "values.exact", "values.free_form"}
    for function in functions:
        if views := {function.get("view"), function.get("returnsView")} - {None, "values"}:
            names |= {"arrow.ipc", "shapes.batches", "shapes.whole", *(f"views.{view}" for view in views)}
    # A plan that needs a missing package says so itself.
    with suppress(ImportError):
        for name in sorted(names):
            importlib.import_module(f"pyferry.worker.{name}")
        if pyarrow := sys.modules.get("pyarrow"):
            pyarrow.array([0])  # Its first conversion imports pandas, if that is installed.


@contextmanager
def _without_event_loop() -> Iterator[None]:
    """The template has a loop once it has awaited an object's ``close``. Each process needs its own."""
    event_loop = sys.modules.get("pyferry.worker.event_loop")
    if event_loop:
        event_loop.loop.close()
    try:
        yield
    finally:
        if event_loop:
            importlib.reload(event_loop)
