"""The rules for values, as data. ConversionTest runs each case in every mode of each of its views."""

import enum
from collections import namedtuple
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta, timezone, tzinfo
from decimal import Decimal
from functools import partial
from math import inf, nan
from types import SimpleNamespace
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
from oracle import write

from pyferry import Row

VALUES, PANDAS, PYARROW = ["VALUES"], ["PANDAS"], ["PYARROW"]
NUMPY, POLARS = ["NUMPY"], ["POLARS"]
BATCHES = PANDAS + PYARROW + NUMPY + POLARS
ALL = VALUES + BATCHES

functions = SimpleNamespace()
_cases = []


def cases():
    return _cases


@dataclass
class Fails:
    text: str = "declared type"
    exception: str = "ConversionException"


def case(name, views, function, given, returns, expected, *, masked=False, columns=("x",), append=False):
    """`given` and `expected` hold an array for each batch. Without `returns`, the function's hint decides."""
    key = f"f{len(_cases)}"
    setattr(functions, key, function)
    given = given if isinstance(given, list) else [given]
    entry = {"name": name, "views": views, "function": f"cases:functions.{key}", "returns": returns}
    entry |= {"masked": masked, "columns": columns, "append": append}
    entry["input"] = write(*(pa.record_batch({"x": array}) for array in given))
    if isinstance(expected, Fails):
        entry |= {"exception": expected.exception, "message": expected.text}
    else:
        pairs = zip(given, expected if isinstance(expected, list) else [expected], strict=True)
        entry["expected"] = write(
            *(pa.record_batch([x, y][not append :], ["x", "y"][not append :]) for x, y in pairs)
        )
    _cases.append(entry)


def other_than(views):
    return [view for view in ALL if view not in views]


def identity(x):
    return x


def nest(array, depth):
    """One row that holds the array's values, at the given place."""
    ends = [0, len(array)]
    if depth == "array":
        return pa.ListArray.from_arrays(ends, array)
    if depth == "map":
        return pa.MapArray.from_arrays(ends, pa.array(range(len(array)), pa.int64()), array)
    return pa.StructArray.from_arrays([nest(array, "array")], ["a"]) if depth == "struct" else array


DEPTHS = {"top": "{}", "array": "array<{}>", "map": "map<long, {}>", "struct": "a array<{}>"}
ONE, TWO, THREE = (pa.array(range(rows)) for rows in (1, 2, 3))
UTC, NEW_YORK = timezone.utc, ZoneInfo("America/New_York")
AB = pa.struct({"a": pa.int64(), "b": pa.string()})
TYPES = {
    **{
        name: pa.type_for_alias(name)
        for name in ("int8", "uint8", "uint64", "double", "float", "string", "binary")
    },
    **{"int": pa.int32(), "long": pa.int64(), "boolean": pa.bool_(), "date": pa.date32(), "void": pa.null()},
    **{"time": pa.time64("us"), "time(9)": pa.time64("ns"), "time(0)": pa.time32("s")},
    **{"timestamp": pa.timestamp("us", "UTC"), "timestamp_ntz": pa.timestamp("us")},
    **{
        "timestamp_ntz(9)": pa.timestamp("ns"),
        "duration": pa.duration("us"),
        "duration(9)": pa.duration("ns"),
    },
    "timestamp(6, 'America/New_York')": pa.timestamp("us", "America/New_York"),
    **{"decimal(4,2)": pa.decimal128(4, 2), "decimal(76,1)": pa.decimal256(76, 1)},
    **{"array<string>": pa.list_(pa.string()), "array<long>": pa.list_(pa.int64())},
    **{"array<double>": pa.list_(pa.float64()), "array<float, 2>": pa.list_(pa.float32(), 2)},
    **{"map<string, long>": pa.map_(pa.string(), pa.int64()), "struct<a: long, b: string>": AB},
}

# What a function returns.

BA = namedtuple("BA", "b a")


@dataclass
class Pair:
    b: str
    a: int


class SparkRow(tuple):
    __fields__ = ("b", "a")


class BrokenZone(tzinfo):
    def utcoffset(self, _):
        raise RuntimeError("no offset")


STRUCT = "struct<a: long, b: string>"
X1 = {"a": 1, "b": "x"}
NOON = datetime(2024, 2, 29, 12)
RETURNED = [
    (1, "double", 1.0),
    (1, "decimal(4,2)", Decimal("1.00")),
    (3.0, "long", 3),
    (1.9, "long", Fails("1.9 (float")),
    (2.0**53, "long", Fails("not an exact integer")),
    (inf, "long", Fails()),
    (2**40, "int", Fails("1099511627776")),
    (2.0**31, "int", Fails()),
    (128, "int8", Fails("-128 to 127")),
    (-1, "uint8", Fails()),
    (2**64 - 1, "uint64", 2**64 - 1),
    (2**63, "long", Fails()),
    (0.1, "float", 0.1),
    (inf, "float", inf),
    (1e300, "float", Fails("out of its range")),
    (Decimal("1e400"), "double", Fails("out of its range")),
    (Decimal("2.0"), "int", 2),
    ("a", "int", Fails("'a' (str)")),
    ("1", "double", Fails()),
    (True, "int", Fails("True")),
    (True, "double", Fails()),
    (1, "boolean", Fails()),
    (1, "date", Fails()),
    (1, "timestamp_ntz", Fails()),
    (1, "duration", Fails()),
    (1, "void", Fails()),
    ("ab", "array<string>", Fails()),
    (b"ab", "array<long>", Fails()),
    ({1, 2}, "array<long>", Fails("sorted")),
    ({"k": 1}.values(), "array<long>", [1]),
    ([1, 2], "array<float, 2>", [1, 2]),
    ([1, 2, 3], "array<float, 2>", Fails("3 items")),
    *((value, "string", Fails()) for value in [("a",), b"a", 1, 1.5, True, date(2024, 1, 1)]),
    ("\ud800", "string", Fails("surrogate")),
    ("a", "binary", Fails()),
    (bytearray(b"a"), "binary", b"a"),
    (Decimal("1.005"), "decimal(4,2)", Decimal("1.01")),
    (Decimal("-1.005"), "decimal(4,2)", Decimal("-1.01")),
    (1.005, "decimal(4,2)", Decimal("1.01")),
    (Decimal("99.995"), "decimal(4,2)", Fails("2 digits")),
    (10**75 - 1, "decimal(76,1)", Decimal(10**75 - 1)),
    (np.int32(7), "long", 7),
    (np.float32(0.5), "double", 0.5),
    (np.bool_(True), "boolean", True),
    (np.str_("a"), "string", "a"),
    (np.array([1, 2]), "array<double>", [1, 2]),
    (np.array([1.5]), "array<long>", Fails()),
    (np.datetime64("2024-02"), "date", date(2024, 2, 1)),
    (np.array([3], "m8[10ms]")[0], "duration", timedelta(milliseconds=30)),
    (np.timedelta64(1, "M"), "duration", Fails()),
    (np.datetime64(1500, "ps"), "timestamp_ntz(9)", Fails()),
    (pd.NA, "long", None),
    (pd.NA, STRUCT, None),
    (pd.NaT, "timestamp", None),
    (np.datetime64("NaT", "s"), "timestamp_ntz", None),
    (pd.Timestamp(1), "timestamp_ntz(9)", 1),
    (pd.Timestamp(1), "timestamp_ntz", Fails("finer")),
    (pd.Timedelta(-1), "duration(9)", -1),
    (pd.Period("2024-01"), "long", Fails()),
    (pa.scalar(1001, pa.time64("ns")), "time(9)", 1001),
    (pa.scalar(1001, pa.time64("ns")), "time", Fails("finer")),
    (time(1, 2, 3, 4), "time(0)", Fails("finer")),
    (NOON, "date", Fails("finer")),
    (NOON, "timestamp", Fails("Give it a zone")),
    (NOON.replace(tzinfo=UTC), "timestamp_ntz", Fails("It has a zone")),
    (NOON.replace(tzinfo=NEW_YORK), "timestamp", NOON.replace(hour=17, tzinfo=UTC)),
    (datetime.max, "timestamp_ntz(9)", Fails("out of its range")),
    (None, "long not null", Fails("not null")),
    (None, "array<long> not null", Fails("not null")),
    *(
        (value, STRUCT, X1)
        for value in [{"b": "x", "a": 1}, Row(b="x", a=1), BA("x", 1), Pair("x", 1), (1, "x")]
    ),
    (SparkRow(("x", 1)), STRUCT, X1),
    (np.array([("x", 1)], [("b", "U1"), ("a", "i8")])[0], STRUCT, X1),
    ({"a": 1}, STRUCT, {"a": 1, "b": None}),
    ({"b": "x"}, "struct<a: long not null, b: string>", Fails("not null")),
    ({"a": 1, "c": 2}, STRUCT, Fails("no field 'c'")),
    ((1, "x", 2), STRUCT, Fails("3 values for 2 fields")),
    ({"k": 1}, "map<string, long>", [("k", 1)]),
    (Pair(2, 1), "map<string, long>", [("b", 2), ("a", 1)]),
    ({None: 1}, "map<string, long>", Fails("not null")),
]


def batches_of(value):
    """Ways to return a value for one row: as an object, and as each library would type it."""
    yield "objects", PANDAS, pd.Series(np.fromiter([value], object), dtype=object)
    yield "list", PYARROW + POLARS, [value]
    yield "objects", NUMPY, np.fromiter([value], object)
    # The libraries would themselves change a value of any other class.
    if type(value) in (bool, int, float, str, bytes, Decimal, date, datetime, time, pd.Period):
        with suppress(UnicodeError, OverflowError):
            yield "series", PANDAS, pd.Series([value])
    if type(value) in (bool, int, float, str) and value not in ("\ud800", 10**75 - 1):
        yield "array", NUMPY, np.array([value])
        yield "series", POLARS, pl.Series([value])


def constant(value):
    return lambda _: value


for value, ddl, wanted in RETURNED:
    name = f"{value!a:.40} as {ddl}"
    for depth, wrapped in zip(DEPTHS, [value, [value], {0: value}, {"a": [value]}]):
        declared = DEPTHS[depth].format(ddl)
        expected = wanted if isinstance(wanted, Fails) else nest(pa.array([wanted], TYPES[ddl]), depth)
        case(f"{name} in {depth}", VALUES, constant(wrapped), ONE, declared, expected)
        for form, views, batch in batches_of(wrapped):
            case(f"{name} in {depth}, {form}", views, constant(batch), ONE, declared, expected)
        if (
            isinstance(value, int | float | str | bytes | Decimal | date | time | list | pa.Scalar)
            and value == value
        ):
            with suppress(UnicodeError, OverflowError, pa.ArrowInvalid):
                typed = pa.array([value], pa.timestamp("ns") if isinstance(value, pd.Timestamp) else None)
                if not pa.types.is_null(typed.type):
                    case(
                        f"{name} in {depth}, typed",
                        PYARROW,
                        constant(nest(typed, depth)),
                        ONE,
                        declared,
                        expected,
                    )

LONGS, DOUBLES = pa.array([0, 1, 2]), pa.array([nan, None, 1.0])
ROWS = pa.array([X1, {"a": 2, "b": "y"}], AB)
FRAME = pd.DataFrame({"b": ["x", "y"], "a": [1, 2]})
GROUPED = pd.Series([0, 1, 2]).groupby([1, 0, 1]).rolling(1).sum()
SPARSE = pa.array([None, [{"b": "x", "a": 1.0}], None, [None, {"b": None, "a": 2.0}]])
for name, batch, ddl, expected in [
    ("frame in another order", FRAME, STRUCT, ROWS),
    ("table in another order", pa.table(FRAME), STRUCT, ROWS),
    ("structs in another order", pa.array([{"b": "x", "a": 1}, {"b": "y", "a": 2}]), STRUCT, ROWS),
    ("records in another order", FRAME.to_records(index=False), STRUCT, ROWS),
    ("unlabelled frame", pd.DataFrame([[1, "x"], [2, "y"]]), STRUCT, ROWS),
    ("missing column", FRAME[["a"]], STRUCT, Fails("Add 'b'")),
    ("surplus column", FRAME.assign(c=1), STRUCT, Fails("['b', 'a', 'c']")),
    ("column twice", FRAME[["a", "a"]], STRUCT, Fails("['a', 'a']")),
    ("chunked", pa.chunked_array([[0], [], [1, 2]], pa.int8()), "long", LONGS),
    ("sliced", pa.array([None, 9, 0, 1, 2, 9])[2:5], "long", LONGS),
    ("sliced structs", pa.concat_arrays([ROWS, ROWS])[2:], STRUCT, ROWS),
    (
        "sliced and cast",
        SPARSE[1:],
        f"array<{STRUCT}>",
        pa.array([[X1], None, [None, {"a": 2}]], pa.list_(AB)),
    ),
    ("strided", np.arange(0, 3, 0.5)[::2], "long", LONGS),
    ("big-endian", np.arange(3, dtype=">i8"), "long", LONGS),
    ("numpy mask", np.ma.array([0, 1], mask=[0, 1]), "long", pa.array([0, None])),
    (
        "numpy times",
        np.array([1, "NaT"], "M8[s]"),
        "timestamp_ntz",
        pa.array([10**6, None], pa.timestamp("us")),
    ),
    ("numpy picoseconds", np.array([1500], "M8[ps]"), "timestamp_ntz(9)", Fails()),
    ("numpy days", np.array([1, "NaT"], "M8[D]"), "date", pa.array([1, None], pa.date32())),
    ("too many numpy days", np.array([2**32 + 1], "M8[D]"), "date", Fails()),
    ("matrix", np.eye(2).T, "array<float, 2>", pa.array([[1, 0], [0, 1]], TYPES["array<float, 2>"])),
    ("categories", pd.Series(["a", None], dtype="category"), "string", pa.array(["a", None])),
    ("mixed categories", pd.Series([1, "a"], dtype="category"), "long", Fails("'a' (str) for row 1")),
    ("NaN in pandas", pd.Series([nan, 1.0]), "double", pa.array([None, 1.0])),
    ("NaN in pandas, not null", pd.Series([nan, 1.0]), "double not null", pa.array([nan, 1.0])),
    ("NaN in pandas strings", pd.Series([nan, "a"], dtype=object), "string", pa.array([None, "a"])),
    ("NaN in pyarrow", DOUBLES, "double", DOUBLES),
    ("NaN as an integer", DOUBLES, "long", Fails("nan (float) for row 0")),
    ("the bad row", pa.array([1.0, 2.0, 2.5]), "long", Fails("2.5 (float) for row 2")),
    ("reordered", pd.Series([0, 1, 2]).sort_values(ascending=False), "long", Fails("sort_index() on")),
    ("reordered frame", FRAME[::-1], STRUCT, Fails("to_numpy()")),
    ("reordered by groupby", GROUPED, "long", Fails("sort_index(level=-1)")),
    ("put back in order", GROUPED.sort_index(level=-1), "long", LONGS),
    ("another index", pd.Series([0, 1, 2], index=[7, 5, 6]), "long", LONGS),
]:
    case(name, BATCHES, constant(batch), pa.array(range(len(batch))), ddl, expected)

case(
    "too few rows",
    BATCHES,
    lambda x: x[:2],
    THREE,
    "long",
    Fails("2 values for rows 0 to 2, but it was given 3"),
)
case("too many rows", BATCHES, constant([1] * 4), THREE, "long", Fails("4 values"))
SQUARES = pa.array([[[i, i], [-i, -i]] for i in range(1, 6)], pa.list_(pa.list_(pa.int64(), 2), 2))
PICKED = pa.DictionaryArray.from_arrays([2, 0], SQUARES[2:])
case("sliced squares", PYARROW, constant(PICKED), TWO, "array<array<long, 2>, 2>", SQUARES.take([4, 2]))
case("no batch", BATCHES, constant("abc"), THREE, "string", Fails("a value for each row"))
case(
    "the bad row",
    VALUES,
    lambda x: x / 2,
    THREE,
    "long",
    Fails("0.5 (float) for row 1, but its declared type is long"),
)
case("NaN", VALUES, constant(nan), ONE, "double", pa.array([nan]))
for value, ddl in [(NOON.replace(tzinfo=BrokenZone()), "timestamp"), (Decimal("sNaN"), "long")]:
    case(f"an unreadable {ddl}", VALUES, constant(value), ONE, ddl, Fails("Reading it raised"))


def raising(error):
    def function(_):
        raise error

    return function


for error, text in [
    (StopIteration(), "StopIteration"),
    (SystemExit(3), "SystemExit"),
    (OSError("\ud800"), "\\ud800"),
]:
    case(f"raises {text}", ALL, raising(error), THREE, "long", Fails(text, "PythonException"))


def reusing(x, shared=[0]):  # noqa: B006
    shared[0] = x
    return shared


case("the same list every time", VALUES, reusing, THREE, "array<long>", pa.array([[0], [1], [2]]))

# What a function receives.

FOLD = [datetime(2021, 11, 7, hour, 30, tzinfo=UTC) for hour in (5, 6)]
UNCHANGED = [
    ("void", [None]),
    ("boolean", [True, False]),
    ("int8", [-128, 127]),
    ("long", [2**53 + 1, -(2**63), 2**63 - 1]),
    ("uint64", [2**64 - 1, 0]),
    ("float", [0.1, -0.0, inf]),
    ("double", [5e-324, -0.0, -inf]),
    ("decimal(4,2)", [Decimal("-99.99"), Decimal("0.10")]),
    ("decimal(76,1)", [Decimal(1 - 10**75)]),
    ("string", ["", "a\0", "\U0001f600", "é" * 300]),
    ("binary", [b"", b"\xff\0"]),
    ("date", [date.min, date.max]),
    ("time", [time.min, time.max]),
    ("timestamp_ntz", [datetime.min, datetime.max]),
    ("timestamp", [datetime.min.replace(tzinfo=UTC), datetime.max.replace(tzinfo=UTC)]),
    ("timestamp(6, 'America/New_York')", FOLD),
    ("duration", [-1, 2**63 - 1]),
    ("array<long>", [[], [2**53 + 1, None]]),
    ("array<float, 2>", [[1, None], [2, 3]]),
    ("map<string, long>", [[], [("b", 1), ("a", None)]]),
    (STRUCT, [X1, {"a": None, "b": None}]),
]
for ddl, values in UNCHANGED:
    # Several batches: without a null, with one, of nulls only, and of no rows.
    batches = [pa.array(rows, TYPES[ddl]) for rows in (values, [None, *values[::-1]], [None, None], [])]
    for depth, pattern in DEPTHS.items():
        given = [nest(array, depth) for array in batches]
        views = ALL
        if "decimal(76" in ddl:
            views = other_than(POLARS)
            refusal = Fails("polars has no type", "BindingException")
            case(f"{ddl} in {depth}", POLARS, identity, given, pattern.format(ddl), refusal)
        case(f"{ddl} in {depth}", views, identity, given, pattern.format(ddl), given)
    case(f"{ddl}, masked", PANDAS, identity, batches, ddl, batches, masked=True)

for ddl, kind, count, able, why in [
    ("timestamp_ntz(9)", pa.timestamp("ns"), 1, BATCHES, "microseconds"),
    ("duration(9)", pa.duration("ns"), -1, BATCHES, "microseconds"),
    ("time(9)", pa.time64("ns"), 1, PYARROW + POLARS, "microseconds"),
    ("timestamp_ntz", pa.timestamp("us"), 2**62, BATCHES, "cannot hold"),
    ("date", pa.date32(), 2**31 - 1, PYARROW + NUMPY + POLARS, "cannot hold"),
    ("timestamp_ntz(0)", pa.timestamp("s"), 2**62, PANDAS + PYARROW + NUMPY, "cannot"),
    ("duration", pa.duration("us"), -(2**63), VALUES + PYARROW + POLARS, "would take that for NaT"),
]:
    given = pa.array([None, count], kind)
    case(f"{count} as {ddl}", able, identity, given, ddl, given)
    case(f"{count} as {ddl}", other_than(able), identity, given, ddl, Fails(why))

LEAST = pa.array([0, -(2**63)], pa.duration("us"))
case("the row that is like NaT", PANDAS + NUMPY, identity, LEAST, "duration", Fails("for row 1, but"))
SECONDS = nest(pa.array([2**62], pa.duration("s")), "struct")
case("too many seconds", POLARS, identity, SECONDS, "a array<duration(0)>", Fails("out of bounds"))
FINE = pa.array([[0, 0], [0, 1]], pa.list_(pa.time64("ns")))
case("the bad row of a matrix", NUMPY, identity, FINE, "array<time(9)>", Fails("for row 1, but"))

REPEATED = pa.array([[("k", 1), ("k", 2)]], TYPES["map<string, long>"])
for depth, pattern in DEPTHS.items():
    given, ddl = nest(REPEATED, depth), pattern.format("map<string, long>")
    case(f"a repeated key in {depth}", VALUES + PANDAS + NUMPY, identity, given, ddl, Fails("a key twice"))
    case(f"a repeated key in {depth}", PYARROW + POLARS, identity, given, ddl, given)
    given = nest(DOUBLES, depth)
    case(
        f"NaN in {depth}",
        ALL if depth != "top" else other_than(PANDAS),
        identity,
        given,
        pattern.format("double"),
        given,
    )


def sees(name, views, function, given, wanted, **options):
    case(name, views, function, given, "string", pa.array(wanted, pa.string()), **options)


def dtype(series):
    return [str(series.dtype)] * len(series)


for values, kind, usual, masked in [
    ([1, 2], pa.int32(), "int32", "Int32"),
    ([1, None], pa.int64(), "Int64", "Int64"),
    ([2**53 + 1, None], pa.int64(), "Int64", "Int64"),
    ([1.0, None], pa.float32(), "float32", "Float32"),
    ([nan, None], pa.float64(), "Float64", "Float64"),
    ([True, False], pa.bool_(), "bool", "boolean"),
    ([True, None], pa.bool_(), "boolean", "boolean"),
    ([1, None], pa.timestamp("ms", "UTC"), "datetime64[ms, UTC]", "datetime64[ms, UTC]"),
]:
    sees(f"the dtype of {values}", PANDAS, dtype, pa.array(values, kind), [usual] * 2)
    sees(f"the masked dtype of {values}", PANDAS, dtype, pa.array(values, kind), [masked] * 2, masked=True)


def form(array):
    return [f"{type(array).__name__} {array.dtype} {array.shape}"] * len(array)


for given, wanted in [
    (pa.array([1, 2], pa.int32()), "ndarray int32 (2,)"),
    (pa.array([2**53 + 1, None]), "MaskedArray int64 (2,)"),
    (pa.array([True, None]), "MaskedArray bool (2,)"),
    (pa.array(["a", None]), "ndarray object (2,)"),
    (pa.array([1, None], pa.date32()), "ndarray datetime64[D] (2,)"),
    (pa.array([1, None], pa.timestamp("ms", "UTC")), "ndarray datetime64[ms] (2,)"),
    (pa.array([[1, 2], [3, 4]], TYPES["array<float, 2>"]), "ndarray float32 (2, 2)"),
    (pa.array([[[1, 2, 3]], [[4, 5, None]]]), "MaskedArray int64 (2, 1, 3)"),
    (pa.array([[1], [2, 3]]), "ndarray object (2,)"),
    (pa.array([[1], None]), "ndarray object (2,)"),
]:
    sees(f"the form of {given.to_pylist()}", NUMPY, form, given, [wanted] * 2)


def lazily(x: pl.DataFrame):
    return x.lazy().select("b", "a")


sees("the dtype beside a null", POLARS, dtype, pa.array([2**53 + 1, None]), ["Int64"] * 2)
NULL_ROW = pa.array([X1, None], AB)
case("a struct as a lazy frame", POLARS, lazily, NULL_ROW, STRUCT, NULL_ROW)
case("a dict of columns", NUMPY, constant({"b": ["x", "y"], "a": np.array([1, 2])}), TWO, STRUCT, ROWS)
case("a short column", NUMPY, constant({"a": [1, 2], "b": ["x"]}), TWO, STRUCT, Fails("1 values"))


class Colour(enum.Enum):
    RED = "r"


@dataclass
class Derived:
    a: int
    b: str = field(init=False, default="own")


def pairs(x: list[Pair]):
    return repr(x)


def derived(x: Derived):
    return repr(x)


def colour(x: Colour):
    return x.name


def hinted(x) -> dict[str, list[Pair | None]]:
    return {"k": [Pair("x", 1), None]}


def stamp(x) -> pd.Timestamp:
    return pd.Timestamp(x, tz="UTC")


ZONED = pa.array(FOLD, pa.timestamp("us", "America/New_York"))
WALL = ["2021-11-07T01:30:00-04:00", "2021-11-07T01:30:00-05:00"]
TWINS = pa.array([[1], [1]])
sees("null and NaN", VALUES, lambda x: repr(x), DOUBLES, ["nan", "None", "1.0"])
sees("null and NaN", PANDAS, lambda x: [str(v) for v in x.array], DOUBLES, ["nan", "<NA>", "1.0"])
sees("a zone", VALUES, lambda x: x.isoformat(), ZONED, WALL)
sees("a zone", PANDAS, lambda x: [t.isoformat() for t in x], ZONED, WALL)
sees("a zone", POLARS, lambda x: [t.isoformat() for t in x], ZONED, WALL)
sees("UTC", NUMPY, lambda x: x.astype("M8[h]").astype(str), ZONED, ["2021-11-07T05", "2021-11-07T06"])
sees("null and NaN", NUMPY, lambda x: [str(v) for v in x], DOUBLES, ["nan", "--", "1.0"])
sees("null and NaN", POLARS, lambda x: [str(v) for v in x], DOUBLES, ["nan", "None", "1.0"])
sees("an offset", VALUES, lambda x: f"{x:%H:%M}", pa.array([0], pa.timestamp("s", "-03:30")), ["20:30"])
sees("fields", VALUES, lambda x: f"{x['a']}{x.b}", ROWS, ["1x", "2y"])
sees(
    "fields named like methods",
    VALUES,
    lambda x: x.items + x["keys"],
    pa.array([{"items": "a", "keys": "b"}]),
    ["ab"],
)
sees("a dataclass", VALUES, pairs, nest(ROWS[:1], "array"), ["[Pair(b='x', a=1)]"])
sees("a field outside __init__", VALUES, derived, ROWS[:1], ["Derived(a=1, b='own')"])
MAPS = pa.array([{"a": 1}, None], TYPES["map<string, long>"])
sees("a map as a dataclass", VALUES, derived, MAPS, ["Derived(a=1, b='own')", "None"])
sees("an enum", VALUES, colour, pa.array(["RED", "r"]), ["RED", "RED"])
sees("no arguments", VALUES, lambda: "a", THREE, ["a"] * 3, columns=[])
sees("no arguments", BATCHES, lambda: ["a"], THREE, ["a"] * 3, columns=[])
PAIRS = pa.map_(pa.string(), pa.list_(pa.struct({"b": pa.string(), "a": pa.int64()})))
case("a nested hint", VALUES, hinted, ONE, None, pa.array([{"k": [X1, None]}], PAIRS))
case("a subclass as a hint", VALUES, stamp, ONE, None, pa.array([0], TYPES["timestamp"]))
for given, ddl in [
    (pa.array([[[]], []]), "array<array<void>>"),
    (pa.array([{}, None], pa.struct([])), "struct<>"),
    (pa.array([{"a": 1, "A": 2, "": 3}]), "a long, A long, `` long"),
]:
    case(ddl, ALL, identity, given, ddl, given)
REQUIRED = pa.array([{"a": 1}, None], pa.struct([pa.field("a", pa.int64(), False)]))
case("a required field of a null struct", ALL, identity, REQUIRED, "a long not null", REQUIRED)


def bump(x, same):
    x[0] += 1
    return x[0] * 10 + same[0]


def bump_series(x, same):
    x.iloc[0] = x.iloc[1]
    return same


def bump_array(x, same):
    x[0] = x[1]
    return same


def bump_lists(x):
    x[0][0] += 1
    return x


def keeps(x, kept):
    """Whether every batch so far still holds what it came with."""
    kept.append((x, str(x[0])))
    return [all(str(batch[0]) == first for batch, first in kept)]


case("writes to a list", VALUES, bump, TWINS, "long", pa.array([21, 21]), columns=["x", "x"], append=True)
case("writes to a list", PANDAS + NUMPY, bump_lists, TWINS, "array<long>", pa.array([[2], [1]]), append=True)
for ddl, values in UNCHANGED:
    if len(values) > 1:
        given = pa.array(values, TYPES[ddl])
        case(f"writes to {ddl}", PANDAS, bump_series, given, ddl, given, columns=["x", "x"], append=True)
        views = NUMPY + POLARS if ddl in ("long", "double", "string") else NUMPY
        case(f"writes to {ddl}", views, bump_array, given, ddl, given, columns=["x", "x"], append=True)
# Each is large enough to go through shared memory.
LARGE = [pa.array([letter * 100_000]) for letter in "abcdefgh"]
for view in BATCHES:
    case(
        "keeps its input", [view], partial(keeps, kept=[]), LARGE, "boolean", [pa.array([True])] * len(LARGE)
    )

# Other forms of the same values, as arguments and as columns that stay.

WORDS = [["a", None, "longer than twelve bytes", "a"], ["b", "another one that is long"], [None], []]
LISTS = [[[1, None], None, [], [2]], [[3]], [None], []]
for ddl, rows, kinds in [
    ("string", WORDS, [pa.large_string(), pa.string_view(), pa.dictionary(pa.int8(), pa.string())]),
    ("string", WORDS, [pa.dictionary(pa.int64(), pa.large_string())]),
    ("binary", WORDS, [pa.large_binary(), pa.binary_view()]),
    ("date", [[date.min, None, date(1969, 12, 31)], [date.max]], [pa.date64()]),
    ("array<long>", LISTS, [form(pa.int64()) for form in (pa.large_list, pa.list_view, pa.large_list_view)]),
]:
    for kind in kinds:
        for depth, pattern in DEPTHS.items():
            given, plain = (
                [nest(pa.array(each, form), depth) for each in rows] for form in (kind, TYPES[ddl])
            )
            case(f"{kind} in {depth}", ALL, identity, given, pattern.format(ddl), plain, append=True)
            case(
                f"returns {kind} in {depth}",
                PYARROW,
                constant(given[0]),
                plain[0],
                pattern.format(ddl),
                plain[0],
            )

HIDDEN = pa.array([False, True, False])
ODD_DATES = pa.array([1, 2**31 - 1, 2], pa.date32())
BAD_TEXT = pa.array([b"a", b"\xff", b"b"]).view(pa.string())
for name, given, ddl, values in [
    (
        "a dictionary of structs",
        pa.DictionaryArray.from_arrays([1, None, 0], ROWS),
        STRUCT,
        ROWS.take([1, None, 0]),
    ),
    (
        "a dictionary with a null and unsigned indices",
        pa.DictionaryArray.from_arrays(pa.array([200, 0], pa.uint8()), pa.array([None, *range(200)])),
        "long",
        pa.array([199, None]),
    ),
    (
        "list views that overlap",
        pa.ListViewArray.from_arrays([1, 0, 0], [2, 3, 1], LONGS),
        "array<long>",
        pa.array([[1, 2], [0, 1, 2], [0]]),
    ),
    (
        "garbage under a null struct",
        pa.StructArray.from_arrays([ODD_DATES, BAD_TEXT], ["d", "s"], mask=HIDDEN),
        "d date, s string",
        pa.array([(1, "a"), None, (2, "b")], pa.struct({"d": pa.date32(), "s": pa.string()})),
    ),
    (
        "garbage under a null list",
        pa.ListArray.from_arrays([0, 1, 2, 3], ODD_DATES, mask=HIDDEN),
        "array<date>",
        pa.array([[1], None, [2]], pa.list_(pa.date32())),
    ),
    (
        "numbers under a null list",
        pa.ListArray.from_arrays([0, 1, 2, 3], pa.array([1, 2**40, 2]), mask=HIDDEN),
        "array<int>",
        pa.array([[1], None, [2]], pa.list_(pa.int32())),
    ),
    (
        "garbage under a null fixed-size list",
        pa.FixedSizeListArray.from_arrays(ODD_DATES, 1, mask=HIDDEN),
        "array<date, 1>",
        pa.array([[1], None, [2]], pa.list_(pa.date32(), 1)),
    ),
]:
    # pyarrow hands the bad text back unread, where the oracle's validation would find it.
    case(name, VALUES + PANDAS if "d date" in ddl else ALL, identity, given, ddl, values)

case("text that is not UTF-8", ALL, identity, BAD_TEXT, "string", Fails("not valid UTF-8"))
case("a date64 with a time", ALL, identity, pa.array([1]).view(pa.date64()), "date", Fails("not a date"))
BAD_INDEX = pa.DictionaryArray.from_arrays([3], LONGS, safe=False)
case("an index past the dictionary", ALL, identity, BAD_INDEX, "long", Fails("index 3"))
for given, name in [
    (pa.array(np.ones(1, "f2")), "HALF"),
    (pa.array([b"ab"], pa.binary(2)), "FixedSizeBinary"),
    # Arrow's Java vectors read a union only under their own type codes.
    (pa.UnionArray.from_sparse(pa.array([5], pa.int8()), [ONE], ["bigint"], [5]), "Union"),
    (pa.RunEndEncodedArray.from_arrays([1], ONE), "RunEndEncoded"),
]:
    for depth in ("top", "struct"):
        case(f"{name} in {depth}", ALL, identity, nest(given, depth), "long", Fails(name, "BindingException"))
    case(f"{name} stays in the JVM", VALUES, lambda: 0, given, "long", ONE, columns=[], append=True)
