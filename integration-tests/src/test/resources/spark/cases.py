"""How a case is written: one call that Spark and pyferry both make, and where their answers differ.

If the environment has SPARK_CASES, only the cases whose call, function or name match that pattern are run.
"""

import os
import re
from typing import NamedTuple

import pyarrow as pa

from inputs import RIGHT

ZONE = "America/New_York"


class Fails(NamedTuple):
    """An error whose message holds this text."""

    text: str


class Case(NamedTuple):
    call: str
    function: str
    """A name in udfs.py, or ``module:name``. If it is empty, each argument is a call of its own."""
    tables: list
    arguments: list
    keys: list
    order: list
    ends: tuple
    """The ends of a window, with None for an open one. Those of an interval are in seconds."""
    differs: tuple | None
    """Spark's values and then pyferry's. Without this, they must be the same."""
    returns: str | None = None
    view: str | None = None
    compared: str | int = -1
    """The column whose values ``differs`` gives."""


CASES = {}


def case(
    name, call, function, table, columns="", *, keys="", order="", ends=(), spark=None, ours=None, **more
):
    """``columns`` are names, or a list of arguments. A minus in the order means descending.

    A cogroup takes a list of two tables, or one table to which RIGHT is added.
    """
    assert name not in CASES, name
    tables = table if isinstance(table, list) else [table, RIGHT] if call == "cogroup" else [table]
    arguments = list(map(argument, columns.split() if isinstance(columns, str) else columns))
    if re.search(os.environ.get("SPARK_CASES", ""), f"{call} {function} {name}"):
        differs = None if ours is None else (spark, ours)
        CASES[name] = Case(
            call, function, tables, arguments, keys.split(), order.split(), ends, differs, **more
        )


def argument(given, keyword=""):
    """A text is a column, and a tuple is a function with its own arguments."""
    if isinstance(given, dict):
        return given | {"keyword": keyword or given.get("keyword", "")}
    if isinstance(given, tuple):
        return {"kind": "call", "name": given[0], "parts": list(map(argument, given[1:])), "keyword": keyword}
    return {"kind": "column", "name": given, "keyword": keyword}


def constant(value, keyword=""):
    return {"kind": "constant", "value": value, "keyword": keyword}


TABLE = {"kind": "table"}
PAIR = "a long, b long"
SEEN = "seen string"


def returned(form, kind, *texts, **difference):
    """A function returns the value of each text. "value" is the default udf, and "pickled" the older one."""
    name = f"{form} {', '.join(texts)} as {kind}"
    call = "aggregate" if "aggregate" in form else "lateral" if "table" in form else "apply"
    case(name, call, f"{form}__{kind}", pa.table({"text": texts}), "text", **difference)


REFUSED = Fails("ConversionException")


def fails(spark, ours=None):
    """The arguments of a case in which both sides fail, with these texts in their messages."""
    return {"spark": Fails(spark), "ours": Fails(ours or spark)}
