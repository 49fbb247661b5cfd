"""Reads a plan, which says how the host will call its functions."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

from pyferry.worker import hints, spark, tasks
from pyferry.worker.errors import Failed, unusable
from pyferry.worker.frames import Json
from pyferry.worker.signatures import Hint, Signature
from pyferry.worker.targets import Targets, value_of
from pyferry.worker.types import Type
from pyferry.worker.values.shared import Shared

Function = Callable[..., Any]


class PlanFunction(NamedTuple):
    """One function of a plan."""

    target: Function
    adapt: Callable[[Function], Function]
    """Makes a function take its columns by position, and gives it its bound arguments."""
    signature: Signature
    label: str
    view: str
    arguments: list[Type]
    hints: list[Hint]
    sources: list[int]
    """The index of each argument among the body's columns, followed by the earlier functions' results."""
    packs_arguments: bool
    """Whether the arguments become the columns of one table."""
    whole: bool
    """Whether the function is called for each row, with each of the row's lists as a column of its view."""
    takes_key: bool
    result: Type
    column: Type
    """The type of the results once ``skip_nulls`` and ``on_error`` have been applied."""
    pure: bool
    masked: bool
    skip_nulls: bool
    on_error: str
    task: tasks.Facts | None

    @property
    def function(self) -> Function:
        return self.adapt(self.target)


class Plan(NamedTuple):
    shape: str
    label: str
    encoding: str
    isolate: bool
    columns: list[Type]
    functions: list[PlanFunction]
    outputs: list[int]
    result: Type
    request: Json
    """The request itself, from which a shape reads the fields that only it has."""


def read_plan(request: Json, targets: Targets) -> Plan:
    return Plan(
        request["shape"],
        request.get("label", ""),
        request["encoding"],
        request.get("isolate", False),
        [Type.of(tree) for tree in request["columns"]],
        [_planned(each, request, targets) for each in request["functions"]],
        request["outputs"],
        Type.of(request["result"]),
        request,
    )


def _planned(entry: Json, request: Json, targets: Targets) -> PlanFunction:
    signature = Signature(targets.function(entry["target"], entry["function"]))
    arguments = [Type.of(argument["type"]) for argument in entry["arguments"]]
    bound = dict(entry.get("bound", {}))
    task = bound.pop(tasks.KEYWORD, None)
    takes_key = entry.get("takesKey", False)
    whole = entry.get("whole", False)
    if whole:
        packs = (
            signature.takes_frame
            and sum("keyword" not in a for a in entry["arguments"]) > signature.positional
        )
    else:
        # A lone struct is a table by itself, unless the shape is one of tables.
        packs = request["shape"] in ("map", "grouped_map") or (
            signature.takes_frame and [kind.is_record for kind in arguments] != [True]
        )
    if packs or signature.iterates:
        keywords: list[str | None] = []
        given = [signature.hint(int(takes_key)).item(position) for position in range(len(arguments))]
    else:
        keywords = [argument.get("keyword") for argument in entry["arguments"]]
        given = [signature.hint(word or keywords[:i].count(None)) for i, word in enumerate(keywords)]
    if entry["view"] != "values" and not whole and any(hint.view for hint in given):
        for kind, hint in zip(arguments, given):
            if not hint.view and hints.ddl(hint.value):
                raise unusable(
                    f"It takes one value where it is given the column {kind.name!r}.", remedy="pass_constant"
                )
    result = Type.of(entry["result"])
    if signature.is_spark(request["shape"]):
        rules = spark.rules(entry["view"], request["shape"], signature.declared.pickled)
        arguments = [spark.dialect(kind, rules) for kind in arguments]
        result = result if entry.get("analyze") else spark.dialect(result, rules)
        given = [hint._replace(value=None) for hint in given]  # Spark converts no value to suit its hint.
        for place, role in enumerate(entry.get("roles", ())):
            if role == "table" and not (packs or signature.iterates):
                given[place] = Hint(frame=True)
        if entry["view"] == "pandas":
            arguments = list(map(spark.without_vectors, arguments))
            # Nor does a hint decide whether a struct is a frame.
            given = [Hint(name="Series" if request["shape"] in ("aggregate", "window") else "")] * len(given)
            if not packs:  # Spark names each Series by its position.
                arguments = [kind._replace(name=f"_{i}") for i, kind in enumerate(arguments)]
    else:
        for kind, hint in zip(arguments, given):
            if kind.kind != "null" and (problem := signature.problem(kind.name, hint.value)):
                raise unusable(f"It {problem}")
    return PlanFunction(
        signature.function,
        partial(_adapt, keywords, _bound(bound, signature, targets)),
        signature,
        entry.get("label") or entry["function"],
        entry["view"],
        arguments,
        given,
        [argument["source"] for argument in entry["arguments"]],
        packs,
        whole,
        takes_key,
        result,
        Type.of(entry["column"]) if "column" in entry else result,
        entry.get("pure", False),
        entry.get("masked", False),
        entry.get("skipNulls", False),
        entry.get("onError", "fail"),
        task and value_of(task),
    )


def _bound(bound: Json, signature: Signature, targets: Targets) -> Callable[[], Json] | None:
    """A broadcast is looked up for each call, so that dropping it frees it."""
    makers: dict[str, Callable[[], Any]] = {}
    for name, each in bound.items():
        hint = signature.hint(name).value
        if problem := signature.problem(name, hint):
            raise unusable(f"It {problem}")
        if "broadcast" in each:
            makers[name] = partial(targets.broadcast, each["broadcast"], hint)
            with suppress(Failed):  # Converting it is part of loading, and must not use up a call's time.
                makers[name]()
        else:
            makers[name] = Shared(value_of(each, hint))
    if not makers:
        return None
    fixed = {
        name: make.value for name, make in makers.items() if isinstance(make, Shared) and not make.copies
    }
    if len(fixed) == len(makers):
        return lambda: fixed
    return lambda: {name: make() for name, make in makers.items()}


def _adapt(keywords: list[str | None], bound: Callable[[], Json] | None, function: Function) -> Function:
    if any(keywords):
        positions = [i for i, word in enumerate(keywords) if not word]
        named = [(word, i) for i, word in enumerate(keywords) if word]
        more = bound or dict
        return lambda *row: function(
            *[row[i] for i in positions], **{word: row[i] for word, i in named}, **more()
        )
    return (lambda *row: function(*row, **bound())) if bound else function
