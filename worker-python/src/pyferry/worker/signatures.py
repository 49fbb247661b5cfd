"""Describes a function to the host, from its hints and its decorator."""

import collections.abc
import inspect
import re
from collections.abc import Callable
from typing import Any, NamedTuple

from pyferry.decorators import ATTRIBUTE, Declared
from pyferry.worker import annotations, hints, spark
from pyferry.worker.errors import unusable
from pyferry.worker.frames import Json

_BATCHES = {
    "pandas": re.compile(r"(pandas|pd)\.(\w+\.)*(Series|(?P<frame>DataFrame))\b"),
    "pyarrow": re.compile(r"(pyarrow|pa)\.(\w+\.)*(\w*Array|(?P<frame>RecordBatch|Table))\b"),
    "numpy": re.compile(r"(numpy|np|npt)\.(\w+\.)*(ndarray|NDArray)(?P<frame>)\b"),
    "polars": re.compile(r"(polars|pl)\.(\w+\.)*(Series|(?P<frame>DataFrame))\b"),
}
"""The hints that select each view. Group 3 is the class's name, and ``frame`` is not empty for a table."""
_BATCH_NAME = re.compile(r"\b(Series|DataFrame|ndarray|NDArray|(Chunked)?Array|RecordBatch|Table)\b")
_ASYNC_ITERATORS = (
    collections.abc.AsyncIterator,
    collections.abc.AsyncIterable,
    collections.abc.AsyncGenerator,
)
_ITERATORS = (
    collections.abc.Iterator,
    collections.abc.Iterable,
    collections.abc.Generator,
    *_ASYNC_ITERATORS,
)
_ITERATOR_TEXT = re.compile(r"(?:\w+\.)*(?:Iterator|Iterable|Generator)\[(?:(?:\w+\.)*[Tt]uple\[)?")


class Hint(NamedTuple):
    """A type hint, with the view and the kind of batch that it asks for."""

    value: Any = None
    view: str | None = None
    name: str = ""
    """The class of a batch, such as ``Series``."""
    frame: bool = False
    items: tuple["Hint", ...] = ()
    """For an iterator of batches: the hint of each part of an item."""
    tupled: bool = False

    @staticmethod
    def of(value: Any) -> "Hint":
        kind, arguments = hints.unwrap(value)
        # A batch is known by its name, also where the hint cannot be evaluated.
        kind = kind.__name__ if isinstance(kind, annotations.Unresolved) else kind
        if isinstance(kind, str) and (start := _ITERATOR_TEXT.match(kind)):
            return Hint._iterator(value, [kind[start.end() :]], "uple[" in start[0])
        if kind in _ITERATORS and arguments:
            item, parts = hints.unwrap(arguments[0])
            tupled = item is tuple and bool(parts)
            return Hint._iterator(
                value, [p for p in parts if p is not ...] if tupled else [arguments[0]], tupled
            )
        text = (
            kind
            if isinstance(kind, str)
            else f"{getattr(kind, '__module__', '')}.{getattr(kind, '__name__', '')}"
        )
        for view, pattern in _BATCHES.items():
            if match := pattern.match(text):
                return Hint(value, view, match[3], bool(match["frame"]))
        return Hint(value)

    @staticmethod
    def _iterator(value: Any, parts: list[Any], tupled: bool) -> "Hint":
        items = tuple(map(Hint.of, parts))
        if not items[0].view:
            return Hint(value)
        return Hint(value, items[0].view, items[0].name, items[0].frame and not tupled, items, tupled)

    def item(self, position: int) -> "Hint":
        """The hint of one column, be it a parameter of its own or a part of an iterator's items."""
        return self.items[min(position, len(self.items) - 1)] if self.items else self


class Signature:
    def __init__(self, function: Callable[..., Any], constructor: bool = False) -> None:
        self.declared: Declared = getattr(function, ATTRIBUTE, Declared())
        self.function = function = self.declared.function or function
        self.is_table_class = isinstance(function, type) and not constructor and hasattr(function, "eval")
        if self.is_table_class:
            method = inspect.getattr_static(function, "eval")
            function = method.__get__(object(), function)
        body = getattr(function, "func", function)  # Of a functools.partial.
        if not inspect.isroutine(body):
            body = inspect.getattr_static(body, "__init__" if isinstance(body, type) else "__call__")
        inner = inspect.unwrap(body)
        self.is_async = inspect.iscoroutinefunction(body) or inspect.iscoroutinefunction(inner)
        self._yields = inspect.isgeneratorfunction(inner)
        try:
            signature = annotations.signature(function)
        except ValueError:  # Some built-in functions do not tell.
            signature = inspect.signature(lambda *_: None)

        self._namespace = getattr(inner, "__globals__", {})

        def hint(annotation: Any) -> Hint:
            if annotation is signature.empty:
                return Hint()
            return Hint.of(annotations.resolve(annotation, self._namespace, annotations.around(inner)))

        self._parameters = [(p, hint(p.annotation)) for p in signature.parameters.values()]
        self._positional = [(p, h) for p, h in self._parameters if p.kind <= p.POSITIONAL_OR_KEYWORD]
        self._rest = next((h for p, h in self._parameters if p.kind == p.VAR_POSITIONAL), None)
        self.returns = hint(signature.return_annotation)
        self._batches = [h for _, h in self._parameters if h.view]
        if (
            inspect.isasyncgenfunction(body)
            or inspect.isasyncgenfunction(inner)
            or hints.unwrap(self.returns.value)[0] in _ASYNC_ITERATORS
        ):
            self.is_async = self._yields = True

    def hint(self, place: int | str) -> Hint:
        """The hint of the parameter at a position, or with a name."""
        if isinstance(place, str):
            return next(
                (h for p, h in self._parameters if p.name == place or p.kind == p.VAR_KEYWORD), Hint()
            )
        return self._positional[place][1] if place < len(self._positional) else self._rest or Hint()

    @property
    def parameter_hints(self) -> list[Hint]:
        return [hint for _, hint in self._parameters]

    def places(self, count: int) -> list[int | str]:
        """Where so many arguments go: by position and, once none is left, to the keyword-only parameters."""
        keywords = [p.name for p, _ in self._parameters if p.kind == p.KEYWORD_ONLY]
        if self._rest is not None or not 0 < count - self.positional <= len(keywords):
            return list(range(count))
        return [*range(self.positional), *keywords[: count - self.positional]]

    @property
    def positional(self) -> int:
        """How many parameters can be given by position, not counting ``*args``."""
        return len(self._positional)

    @property
    def iterates(self) -> bool:
        return any(hint.items for hint in self._batches) or self.declared.iterates

    def is_spark(self, shape: str) -> bool:
        """Whether the function follows PySpark's rules.

        Spark takes functions of tables without a decorator, so only their module shows that they were written
        for it.
        """
        if self.declared != Declared() or shape not in ("map", "grouped_map"):
            return self.declared.spark
        return self.view in (None, "pandas", "pyarrow") and spark.is_used_by(self._namespace)

    @property
    def takes_frame(self) -> bool:
        """Whether all arguments go into one table."""
        return self.hint(0).frame and not self._rest and self._batches == [self.hint(0)]

    def describe(self) -> Json:
        if self.declared.sets_concurrency and not self.is_async:
            raise unusable("Its concurrency is set, but that is for an async def function. Remove it.")
        for _, hint in self._parameters:
            name = getattr(hints.unwrap(hint.value)[0], "__name__", "")
            if not hint.view and _BATCH_NAME.search(name):
                hints.require(hint.value, "column")
        return {
            "parameters": [
                {
                    "name": p.name,
                    "keywordOnly": p.kind == p.KEYWORD_ONLY,
                    "required": p.default is p.empty,
                    "type": hints.Naming(argument=True).ddl(hint.value),
                }
                for p, hint in self._parameters
                if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)
            ],
            "variadic": self._rest is not None,
            "anyKeyword": any(p.kind == p.VAR_KEYWORD for p, _ in self._parameters),
            "shape": self.declared.shape or self._shape(),
            "view": self.view,
            "frame": self.takes_frame,
            "columns": [place for place in range(self.positional + 1) if self.hint(place).view],
            "returnsView": self.returns.view,
            "returnsFrame": self.returns.frame,
            # PySpark calls a pandas_udf with nothing but batches.
            "batched": self.declared.batched
            or (
                self.declared.spark
                and self.declared.shape in (None, "scalar")
                and self.declared.view not in (None, "values")
            ),
            "iterates": self.iterates,
            "stateful": self.is_table_class,
            "analyzes": self.declared.spark
            and not self.declared.returns
            and hasattr(self.function, "analyze"),
            "returns": self.declared.returns or hints.ddl(self.returns.value),
            # ``list[float]`` and ``Iterator[Word]`` name the type of each row, where there are many.
            "returnsEach": self._returns_each(),
            "outline": self._outline(),
            "declared": self.declared.returns is not None,
            "pure": self.declared.pure,
            "batchRows": 10_000 if self.is_spark("map" if self.view is None else self._shape()) else None,
            "concurrency": self.declared.concurrency if self.is_async else None,
        }

    def _returns_each(self) -> str | None:
        each = hints.ddl(hints.item(self.returns.value))
        # The rows of a table need names and types for their columns.
        return None if each == "json" and self._shape() != "scalar" else each

    def _outline(self) -> Json:
        """What the host needs to check a Java method against the hints."""
        returned = self.returns.value
        takes, gives = hints.Naming(argument=True, outline=True), hints.Naming(argument=False, outline=True)
        named = {p.name: hint for p, hint in self._parameters} | {"return": self.returns}
        is_inferred = not (
            self.declared.view or self.declared.shape or self.returns.view not in (None, "numpy")
        )
        return {
            "parameters": {p.name: takes.ddl(hint.value) for p, hint in self._parameters},
            "returns": gives.ddl(returned),
            # An NDArray may have more axes than the one of its rows.
            "returnsEach": None if self.returns.view == "numpy" else gives.ddl(hints.item(returned)),
            "returnHint": None if returned is None else hints.named(returned),
            "problems": {name: self.problem(name, hint.value) for name, hint in named.items()},
            "columns": [p.name for p, hint in self._parameters if hint.view and is_inferred],
            "values": [p.name for p, h in self._parameters if not h.view and h.value not in (None, Any)],
        }

    def problem(self, name: str, hint: Any) -> str | None:
        """Why no value can fit a hint, if that is so. Spark converts no value to suit its hint."""
        culprit = None if self.declared.spark else hints.unusable(hint)
        place = "its result" if name == "return" else f'"{name}"'
        return culprit and (
            f"hints {culprit} for {place}, and pyferry has no conversion for that class. "
            "Use a dataclass, a pydantic model or another type that docs/types.md lists."
        )

    @property
    def view(self) -> str | None:
        if self.declared.view:
            return self.declared.view
        views = {str(hint.view) for hint in self._batches}
        if len(views) > 1:
            raise unusable(f"Its parameters mix {' and '.join(sorted(views))}. All must be of one kind.")
        given = [hint.value for p, hint in self._parameters if p.default is p.empty]
        if not views and given and all(value not in (None, Any) for value in given):
            return "values"
        # A function of single values may well return a numpy array for each.
        return views.pop() if views else self.returns.view if self.returns.view != "numpy" else None

    def _shape(self) -> str:
        # A part that has many forms may be a column, as in a dict of arrays.
        returned = hints.Naming(argument=False, outline=True).ddl(self.returns.value) or "json"
        gives_one = not re.search(r"^(array|set)|\bjson\b(?!`)", returned)
        if self._yields and self.is_async:
            return "table"
        if self._batches and self._batches[0].frame and not self.hint(0).view:
            return "grouped_map"
        if self._batches and gives_one:
            return "aggregate"
        if self.iterates:
            return (
                "map" if self.hint(0).frame and (self.returns.frame or not self.returns.view) else "iterator"
            )
        yields = self._yields or hints.unwrap(self.returns.value)[0] is collections.abc.Iterator
        return "table" if yields or self.is_table_class else "scalar"
