"""The calls of the functions in scalar_udfs.py."""

from datetime import date, time

import pyarrow as pa
from cases import argument, case, constant, fails

from inputs import LEAVES, MANY, NESTED, ONE, ROWS, VARIANTS, utc


def applied(function, table, columns, name="", **difference):
    case(name or function, "apply", f"scalar_udfs:{function}", table, columns, **difference)


def together(name, table, calls, **difference):
    """Each call is a function followed by its columns."""
    calls = [(f"scalar_udfs:{function}", *columns) for function, *columns in calls]
    case(f"together: {name}", "apply", "", table, calls, **difference)


for function in [
    "of_an_object",
    "of_a_method",
    "of_a_partial",
    "of_a_class",
    "pandas_of_an_object",
    "pandas_of_a_partial",
    "redefined",
    "arrow_with_default",
    "logs",
    "arrow_in_pieces",
]:
    applied(function, ROWS, "n")
applied("facts", ONE, "")
applied("reads_input", ONE, "")
applied("count", ONE, ["n", "v"] * 150, "300 arguments")
for function in "by_name", "pandas_by_name", "arrow_by_name":
    applied(function, ROWS, [argument("n", "second"), argument("v", "first")])
applied("arrow_with_default", ROWS, ["n", constant(3, "by")], "a constant by name in Arrow")
applied("pandas_pair", ROWS, ["n", constant(3)], "a constant in pandas")
applied("pandas_pair", ROWS, [constant("a"), constant(1.5)], "nothing but constants in pandas")
applied("halves", pa.table({"text": ["a-b", "c", None]}), "text")
applied("arrow_types", LEAVES, LEAVES.column_names, "the types of leaves in Arrow")
applied("arrow_inner", NESTED, "struct")
applied("arrow_variant_size", VARIANTS[:1], "v")

together("with and without arguments", ROWS, [("count",), ("mark_1", "n"), ("count", "n", "n")])
together(
    "a list that is changed",
    NESTED,
    [("extended", "longs"), ("value__array<long>", "longs")],
    spark=[[1, 2, 0], None],
    ours=[[1, 2], None],
)
together(
    "a map that is changed",
    NESTED,
    [("emptied", "map"), ("value__map<string, array<long>>", "map")],
    spark=[[("a", [])], None],
    ours=[[("a", [1])], None],
)
together("every kind", ROWS, [(f"mark_{kind}", "n") for kind in range(1, 7)])

for kinds in "123456", "654321", "462513", "446622":
    inner = "n"
    for kind in kinds[:-1]:
        inner = f"scalar_udfs:mark_{kind}", inner
    applied(f"mark_{kinds[-1]}", ROWS, [inner], f"a chain of the kinds {kinds}")
applied("all_at_once", MANY, "n")
applied("arrow_of_three", ROWS, "v n n")
applied("stops_early", MANY, "n", **fails("INPUT_NOT_FULLY_CONSUMED", "ended after 10,000 values"))
applied("yields_twice", ROWS, "n", **fails("OUTPUT_EXCEEDS_INPUT_ROWS", "taken only 5 rows"))
applied("fails_at_the_end", ROWS, "n", **fails("the model did not close"))
for form in "value", "pandas", "arrow iterator":
    applied(f"{form}__long", ROWS[:0], "n", f"{form} of no rows")

# Each type goes to a function and comes back, beside a null.

TYPES = {
    "flag": "boolean",
    "small": "tinyint",
    "int": "int",
    "float": "float",
    "decimal": "decimal(3,2)",
    "text": "string",
    "bytes": "binary",
    "date": "date",
    "zoned": "timestamp",
    "naive": "timestamp_ntz",
    "elapsed": "interval day to second",
    "longs": "array<long>",
    "holes": "array<long>",
    "texts": "array<string>",
    "times": "array<timestamp>",
    "grid": "array<array<double>>",
    "map": "map<string, array<long>>",
    "structs": "array<struct<x long, t timestamp>>",
    "struct": "x long, inner struct<y array<string>, t timestamp>",
    "far date": "date",
    "far time": "timestamp",
    "blobs": "map<string, binary>",
    "maps": "map<long, map<string, date>>",
}
EVERYTHING = pa.table(
    {name: table[name] for table in (LEAVES, NESTED) for name in table.column_names}
    | {
        "far date": [date(1, 1, 1), date(9999, 12, 31)],
        "far time": [utc(1900, 1, 1), utc(2036, 7, 1)],
        "blobs": pa.array([[("a", b"\0"), ("b", None)], []], pa.map_(pa.string(), pa.binary())),
        "maps": pa.array(
            [[(1, [("a", date(2024, 2, 29))]), (2, None)], None],
            pa.map_(pa.int64(), pa.map_(pa.string(), pa.date32())),
        ),
    }
)
ABSENT = pa.table({"p": [{"x": 1}, None], "nothing": pa.nulls(2)})
CLOCK = pa.table({"t": pa.array([time(23, 59, 1, 5), None], pa.time64("ns"))})
for form in "value", "pickled", "pandas", "arrow", "arrow iterator":
    together(f"{form} of every type", EVERYTHING, [(f"{form}__{kind}", name) for name, kind in TYPES.items()])
for form in "value", "pandas", "arrow":
    filled = {"spark": [{"x": 1}, {"x": None}], "ours": [{"x": 1}, None]} if form == "pandas" else {}
    applied(f"{form}__x long", ABSENT, "p", f"{form} of a null struct", **filled)
    applied(f"{form}__void", ABSENT, "nothing", f"{form} of void")
    applied(f"{form}__time", CLOCK, "t", f"{form} of a time of day")
case("a null struct and void in pandas", "apply", "given_pandas", ABSENT, "p nothing")
FAR = utc(2200, 7, 1, 12)
applied(
    "pandas__timestamp", pa.table({"t": [FAR]}), "t", "a far summer", spark=[utc(2200, 7, 1, 11)], ours=[FAR]
)
for text, spark, ours in ("b'a'", "[B@", "b'a"), ("(1,)", "[Lj", "(1,"), ("date(2024, 7, 1)", "jav", "202"):
    printed = [("pickled__string", "text")]
    applied(
        "start",
        pa.table({"text": [text]}),
        printed,
        f"the pickled text of {text}",
        spark=[spark],
        ours=[ours],
    )
applied("arrow__variant", VARIANTS[:1], "v", "a variant through Arrow")
applied("value__interval hour to second", LEAVES, "elapsed", "an interval of other units")
applied("pandas__decimal(38,18)", LEAVES, "decimal", "a wider decimal")
