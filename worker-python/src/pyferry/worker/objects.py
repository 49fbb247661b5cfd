"""Classes whose objects the host creates one by one, and keeps on this worker until it closes them."""

import inspect
from functools import partialmethod
from typing import Any

from pyferry.worker.errors import unusable
from pyferry.worker.signatures import Signature


class Blueprint:
    """What a load of a class holds: the way to build an object, and a stand-in for one.

    The host checks an interface and makes its plans once for all objects, and before there is any. Both are
    done with the stand-in's methods, which are never called.
    """

    def __init__(self, build: Any) -> None:
        self.build = build
        self.signature = Signature(build, constructor=True)
        kind = build if isinstance(build, type) else self.signature.returns.value
        if not isinstance(kind, type) or self.signature.is_async:
            raise unusable("It is neither a class, nor a plain function whose return hint is one.")
        self.stand_in = type(kind.__name__, (), dict(_methods(kind)))()


def _methods(kind: type) -> list[tuple[str, Any]]:
    """The members that are callable on an object. A property would need a real one to say."""
    members = [(name, inspect.getattr_static(kind, name, None)) for name in dir(kind)]
    return [
        (name, member)
        for name, member in members
        if (name == "__call__" or not name.startswith("__"))
        and (callable(member) or isinstance(member, classmethod | partialmethod))
    ]
