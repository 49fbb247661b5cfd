"""The modules, objects and values that the host has asked this worker to hold."""

import binascii
import gc
import inspect
import json
import logging
import pickle
from collections import Counter
from functools import reduce
from typing import Any

from pyferry.decorators import ATTRIBUTE
from pyferry.worker import annotations, sources
from pyferry.worker.errors import Failed, check_classes, described, unusable
from pyferry.worker.frames import Json, ProtocolError
from pyferry.worker.objects import Blueprint
from pyferry.worker.signatures import Signature
from pyferry.worker.types import Type
from pyferry.worker.values.shared import Shared
from pyferry.worker.values.to_python import to_python_for

_MAX_DEBT = 100
"""How many modules may be dropped between full collections, which are slow. A dropped object forces one."""


class Targets:
    """Holds each target under the host's id for it. A target that failed to load is retried when needed."""

    def __init__(self) -> None:
        self._requests: dict[int, Json] = {}
        self._loaded: dict[int, Any] = {}
        self._created: dict[int, Any] = {}
        self._broadcasts: dict[int, tuple[Json, dict[Any, Shared]]] = {}
        """Each broadcast as the host sent it, and converted for each hint under which a function took it."""
        self._by_target: dict[str, set[int]] = {}
        """The loads that name each module or object."""
        self._texts: Counter[str] = Counter()
        """How many loads need each module that came as text."""
        self._debt = 0

    def load(self, request: Json) -> Json:
        if request["id"] not in self._requests and "text" in request["source"]:
            self._texts[json.dumps(request["source"])] += 1
        self._requests[request["id"]] = request
        self._sharers(request).add(request["id"])
        with sources.pinning(request) as files:
            target = self._target(request["id"])
            check_classes(request.get("exceptions", []), target)
            wanted = request["functions"] if "functions" in request else [[name] for name in _public(target)]
            functions = [_describe(target, names) for names in wanted]
        return {"functions": functions, "files": files}

    def _target(self, key: int) -> Any:
        if key not in self._loaded:
            if key not in self._requests:
                raise ProtocolError(f"nothing was loaded as {key}")
            request = self._requests[key]
            # Interfaces that are bound to the same class and arguments share one object.
            twins = (self._loaded[other] for other in self._sharers(request) if other in self._loaded)
            self._loaded[key] = _load(request) if (twin := next(twins, None)) is None else twin
        return self._loaded[key]

    def function(self, key: int, name: str) -> Any:
        return _find(self._created[key] if key in self._created else self._target(key), [name])[1]

    def create(self, request: Json) -> None:
        blueprint = self._target(request["target"])
        self._created[request["id"]] = _build(blueprint.build, blueprint.signature, request["arguments"])

    def set_broadcast(self, request: Json) -> Json:
        self._broadcasts.pop(request["id"], None)
        if "value" in request:
            self._broadcasts[request["id"]] = request["value"], {}
        return {}

    def broadcast(self, key: int, hint: Any) -> Any:
        if key not in self._broadcasts:
            raise unusable("A broadcast that it needs has been closed.")
        given, forms = self._broadcasts[key]
        if hint not in forms:
            forms[hint] = Shared(value_of(given, hint))
        return forms[hint]()

    def _sharers(self, request: Json) -> set[int]:
        return self._by_target.setdefault(_identity(request), set())

    def drop(self, key: int) -> Json:
        if key in self._created:
            _close(self._created.pop(key))
        request = self._requests.pop(key, None)
        if request is None:
            return {}
        forgotten = []
        sharers = self._sharers(request)
        sharers.discard(key)
        target = self._loaded.pop(key, None)
        if not sharers:
            del self._by_target[_identity(request)]
        if "object" in request and target is not None and sharers.isdisjoint(self._loaded):
            _close(target)
            self._debt = _MAX_DEBT
        del target
        if "text" in request["source"]:
            self._texts[json.dumps(request["source"])] -= 1
            if not self._texts[json.dumps(request["source"])]:
                del self._texts[json.dumps(request["source"])]
                forgotten.append(sources.forget(request["source"]))
                self._debt += 1
        if self._debt >= _MAX_DEBT:
            self._debt = 0
            gc.unfreeze()
            gc.collect()
            gc.freeze()
        return {"forgotten": forgotten}

    def close(self) -> None:
        """Closes the objects, newest first."""
        objects = {id(each): each for key, each in self._loaded.items() if "object" in self._requests[key]}
        for target in reversed([*objects.values(), *self._created.values()]):
            _close(target)


def _identity(request: Json) -> str:
    return json.dumps([request["source"], request.get("object"), request.get("class")])


def _load(request: Json) -> Any:
    module = sources.load(request["source"])
    target = _construct(module, request["object"]) if "object" in request else module
    if "class" in request:
        target = Blueprint(_find(module, [request["class"]])[1])
    gc.freeze()  # A model lives long, so the collector need not scan it.
    return target


def _close(target: Any) -> None:
    try:
        if callable(close := getattr(target, "close", None)) and inspect.isawaitable(closing := close()):
            from pyferry.worker import event_loop

            event_loop.wait(closing)
    except BaseException:
        logging.getLogger("pyferry").exception("Closing %s failed", type(target).__name__)


def value_of(given: Json, hint: Any = None) -> Any:
    """A value that came in a request, as a pickled column of one row."""
    (column,) = pickle.loads(binascii.a2b_base64(given["pickle"]))
    try:
        return to_python_for(Type.of(given["type"]), hint)(column)[0]
    except Failed as failure:
        raise unusable("It {what}, but {why}".format(**failure.error)) from None


def _construct(module: Any, recipe: Json) -> Any:
    kind = _find(module, [recipe["class"]])[1]
    return _build(kind, Signature(kind, constructor=True), recipe["arguments"])


def _build(kind: Any, signature: Signature, given: list[Json]) -> Any:
    places = signature.places(len(given))
    values = [value_of(each, signature.hint(place).value) for place, each in zip(places, given)]
    keywords = {place: value for place, value in zip(places, values) if isinstance(place, str)}
    try:
        return kind(*values[: len(values) - len(keywords)], **keywords)
    except BaseException as error:
        raise unusable(f"Building it raised {described(error)}", error) from None


def _find(target: Any, names: list[str]) -> tuple[str, Any]:
    target = target.stand_in if type(target) is Blueprint else target
    for name in names:
        found = reduce(lambda owner, part: getattr(owner, part, None), name.split("."), target)
        if callable(found):
            return name, found
    owner = getattr(target, "__file__", "The module") if inspect.ismodule(target) else type(target).__name__
    from pyferry.worker.spark import scripts

    hidden = scripts.hidden_definition(target, names[-1]) if inspect.ismodule(target) else ""
    raise unusable(
        f"{owner} has no function {names[-1]!r}. It has: {', '.join(_public(target)[:30]) or 'none'}.{hidden}"
    )


def _public(target: Any) -> list[str]:
    """The functions and table classes that a module exports or else defines, or the methods of an object."""
    if not inspect.ismodule(target):
        names = [name for name in dir(type(target)) if not name.startswith("_")]
        target = type(target)
    elif hasattr(target, "__all__"):
        names = target.__all__
    else:
        names = [
            name
            for name, member in vars(target).items()
            if not name.startswith("_")
            and callable(member)
            and (getattr(member, "__module__", None) == target.__name__ or ATTRIBUTE in dir(member))
        ]
    members = ((name, getattr(target, name, None)) for name in names)
    return [name for name, each in members if callable(each) and not _is_plain_class(each)]


def _is_plain_class(member: Any) -> bool:
    """Whether it is a class, but not a table class.

    Having ``eval`` is not enough: that of a torch module takes no column and yields no row.
    """
    if not isinstance(member, type) or hasattr(member, ATTRIBUTE):
        return False
    method = getattr(member, "eval", None)
    return not inspect.isfunction(method) or (
        len(annotations.signature(method).parameters) < 2 and not inspect.isgeneratorfunction(method)
    )


def _describe(target: Any, names: list[str]) -> Json:
    try:
        name, function = _find(target, names)
        return {"name": name, **Signature(function).describe()}
    except Failed as failure:
        return {"name": names[-1], "problem": failure.error["message"]}
    except Exception as error:
        return {"name": names[-1], "problem": f"Reading its hints raised {described(error)}"}
