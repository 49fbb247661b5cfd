"""The calls of the functions in udfs.py, which has every evaluation type."""

from datetime import date
from decimal import Decimal
from math import nan

import pyarrow as pa
from cases import PAIR, REFUSED, SEEN, TABLE, Fails, argument, case, constant, returned

from inputs import HALVES, LEAVES, MANY, NAMED, NESTED, ONE, POINTS, RIGHT, ROWS, TIMES, VARIANTS, utc

for function, columns in {
    "shout": "name",
    "halve": "n",
    "letters": "name",
    "add": "n",
    "person": "name",
    "person_again": "name",
    "magnitude": "n",
    "seven": "",
    "definitions": "",
    "given_names": "n name v",
    "spelled": "n",
    "task": "n",
    "hinted_as_pandas": "n",
    "hinted_as_arrow": "n",
    "ratio": "v n",
    "products": "v n",
    "either": "v n",
    "arrow_sum": "v n",
    "arrow_products": "v n",
    "arrow_negated": "n",
}.items():
    case(function, "apply", function, ROWS, columns)
case("keywords", "apply", "ratio", ROWS, [argument("n", "b"), argument("v", "a")])
case("Row", "apply", "uses_row", POINTS, "p")
case("types", "apply", "uses_types", ONE, "n")
case("a struct as a frame", "apply", "swap", POINTS, "p")
case("batches of 10,000", "apply", "batch_size", MANY, "n")
case("state across batches", "apply", "running", MANY, "n")

for function, columns in {
    "weighted": "v n",
    "collected": "n",
    "median": "v",
    "total": "n",
    "dot": "v n",
    "arrow_mean": "v",
    "arrow_total": "n",
}.items():
    case(function, "aggregate", function, ROWS, columns, keys="k")
case("no key", "aggregate", "median", ROWS, "v")
for function in "median", "arrow_mean":
    case(f"{function} of a partition", "window", function, ROWS, "v", keys="k")
    case(f"{function} of a span", "sliding", function, ROWS, "v", keys="k", order="n", ends=(-1, 0))
case("the labels of a span", "sliding", "place_of_largest", ROWS, "v", keys="k", order="n", ends=(-1, 0))

COUNTS = "k string, n long"
case("centre", "mapGroups", "centre", ROWS, keys="k")
case("hours", "mapGroups", "hours", TIMES, keys="t", returns="t timestamp, hour int")
case("merge", "cogroup", "merge", ROWS, keys="k", returns="k string, n long, w double")
for function, call, view in [
    ("summarise", "mapGroups", None),
    ("nothing", "mapGroups", None),
    ("summarise_batches", "mapGroups", None),
    ("sizes", "cogroup", None),
    ("evens", "map", None),
    ("arrow_evens", "map", "PYARROW"),
    ("arrow_summarise", "mapGroups", "PYARROW"),
    ("arrow_largest", "mapGroups", None),
    ("arrow_summarise_batches", "mapGroups", None),
    ("arrow_sizes", "cogroup", "PYARROW"),
]:
    # Spark gives pandas a null key as NaN, which it then cannot take back as a string.
    rows = ROWS if "arrow" in function else ROWS.filter(ROWS["k"].is_valid())
    case(function, call, function, rows, keys="k", returns=COUNTS, view=view)

DEEP = NESTED.select(["times", "structs", "struct"]).append_column("k", [[1, 2]])
case(
    "nested times in Arrow groups",
    "mapGroups",
    "given_arrow_table",
    pa.concat_tables([DEEP, DEEP.take([1, 0]).set_column(3, "k", [[3, 4]])]),
    keys="k",
    returns="seen string",
    view="PYARROW",
)

case("Spell", "lateral", "Spell", ROWS, "name")
case("ArrowSpell", "lateral", "ArrowSpell", ROWS, "name")
case("Returning", "lateral", "Returning", ROWS.select(["n"]).rename_columns(["m"]), "m")
case("Total", "flatMap", "Total", ROWS, [TABLE])
case("a row before the skip", "flatMap", "Skipping", ROWS.select(["v"]), [TABLE], spark=[], ours=[1])
case("Doubled", "flatMap", "Doubled", ROWS, [TABLE])

for label, table in {"leaves": LEAVES, "nested": NESTED}.items():
    names = " ".join(table.column_names)
    for function in "given_values", "given_pickled", "given_pandas", "given_arrow":
        case(f"{function} {label}", "apply", function, table, names)
    whole = table.append_column("k", [[1, 1]])
    case(f"given_frame {label}", "mapGroups", "given_frame", whole, keys="k", returns="seen string")
case("given_frames", "map", "given_frames", NESTED, returns="seen string")
for others in "zoned flag float bytes date", "text", "decimal", "elapsed":
    some = LEAVES.select(["int", "small", *others.split()])
    case(f"integers in mapInPandas beside {others}", "map", "given_frames", some, returns="seen string")
    case(
        f"integers in a struct beside {others}",
        "apply",
        "given_pandas",
        pa.table({"s": some.to_struct_array()}),
        "s",
    )
case("a struct in an aggregate", "aggregate", "given_pandas_group", POINTS, "p")
case("leaves in an aggregate", "aggregate", "given_pandas_group", LEAVES, "int zoned naive")
case("keys in Arrow", "mapGroups", "given_arrow_key", ROWS, keys="k n", returns="seen string", view="PYARROW")
case(
    "keys in pandas",
    "mapGroups",
    "given_key",
    LEAVES,
    keys=" ".join(LEAVES.column_names),
    returns="seen string",
)
case(
    "nested keys in pandas",
    "mapGroups",
    "given_key",
    NESTED,
    keys="longs texts struct",
    returns="seen string",
)
for function in "same_time", "same_times", "same_arrow_times":
    case(function, "apply", function, TIMES, "t")
for function in "to_epoch", "to_epochs", "to_arrow_epochs":
    case(function, "apply", function, TIMES, "t")
for function in "from_epoch", "from_epoch_pickled", "from_epochs", "from_arrow_epochs":
    case(function, "apply", function, pa.table({"n": [1_720_000_000, 1_700_000_000]}), "n")
case("from_epoch in the repeated hour", "apply", "from_epoch", pa.table({"n": [1636263000, 1636266600]}), "n")

FALL = pa.table({"t": [EARLY := utc(2021, 11, 7, 5, 30), LATE := utc(2021, 11, 7, 6, 30)]})
TWICE = Fails("Clocks in America/New_York show that time twice")
case("the repeated hour", "apply", "same_time", FALL, "t", spark=[EARLY, EARLY], ours=[EARLY, LATE])
case("the repeated hour in pandas", "apply", "same_times", FALL, "t", spark=[LATE, LATE], ours=TWICE)
case("the repeated hour in Arrow", "apply", "same_arrow_times", FALL, "t")
LARGE = pa.table({"n": [2**53 + 1, None]})
case(
    "a large long beside null", "apply", "same_longs", LARGE, "n", spark=[2**53, None], ours=[2**53 + 1, None]
)
case("NaN beside null", "apply", "given_pandas", pa.table({"v": [nan, None]}), "v")


for form in "value", "pickled":
    returned(form, "string", "1", "1.5", "True", "Decimal('1.50')", "None", "2**70")
    returned(form, "array<string>", "[1, True]")
    returned(form, "timestamp", "datetime(2024, 7, 1, 12)", "datetime(2024, 7, 1, 12, tzinfo=timezone.utc)")
returned("value", "string", "1e20", "np.nan", "np.int64(1)", "date(2024, 2, 29)", "datetime(2024, 2, 29, 1)")
returned("value", "double", "1")
returned("value", "date", "datetime(2024, 7, 1)")
returned("value", "x int, y string", "Point(1, 'a')", "{'y': 'a'}", "(1, 'a')")
returned("value", "string collate utf8_lcase", "'a'")
returned("value", "timestamp_ntz", "datetime(2024, 7, 1, 12)")
returned("value", "map<string, long>", "{'a': 1}")
returned("pickled", "decimal(4,2)", "Decimal('1.005')")
returned("pandas", "date", "pd.Series(pd.to_datetime(['2024-07-01']))")
returned("pandas", "double", "pd.Series([np.nan])")
returned("pandas", "array<double>", "pd.Series([[np.nan]])")
returned("pandas", "map<string, array<struct<a float>>>", "pd.Series([{'k': [{'a': np.nan}, {'a': 1.0}]}])")
returned("pandas", "array<timestamp>", "pd.Series([[datetime(2024, 7, 1, 12)]])")
returned("arrow", "int", "pa.array([1])")

returned(
    "value", "string", "Path('a/b')", "Colour.RED", "Word.YES", "np.float32(0.1)", "np.True_", "Point(1, 'a')"
)
returned("value", "string", "[1, 'a']", "{'a': None}", "(1,)", "b'a'", "np.array([1, 2])", "Row(a=1)")
returned("pickled", "string", "[1, 'a', None, [True, 1e7]]", "{'a': 1.5}")
returned(
    "pickled",
    "string",
    "1e20",
    "1.5e-4",
    "0.001",
    "9999999.0",
    "-12345678.9",
    "-0.0",
    "float('nan')",
    "-1e999",
)
returned("value", "map<string, array<string>>", "{Path('k'): [Colour.RED, [1]]}")
returned("value", "int", "'1'", "'-07'")
returned("value", "double", "'1.5'", "'1e3'")
returned("value", "double", "True")
returned("value", "boolean", "1", "0")
returned("value", "boolean", "'true'", "'False'", "'0'")
returned("value", "date", "1")
returned("value", "decimal(4,2)", "Decimal('1.005')", "Decimal('1.015')")
returned("value", "timestamp", "datetime(2021, 11, 7, 1, 30)", "datetime(2021, 11, 7, 1, 30, fold=1)")
returned("value", "array<long>", "{3, 1, 2}")
returned("pickled", "binary", "'é'")
for form in "value", "pickled":
    returned(
        form, "a int, b int", "SimpleNamespace(b=1, a=2, c=3)", "SimpleNamespace(a=1)", "{'a': 1, 'z': 2}"
    )
    returned(form, "a int, b int", "Row(x=1, y=2)", "Row(b=1, c=2)")
returned("value", "a int, b int", "Pair(1, 2)")
returned("value", "x int", "Point(1, 'a')")
for kind in "int", "double":
    returned("pandas", kind, "pd.Series([True, False])", "")
    returned("pandas", kind, "pd.Series(['1', None])", "")
    returned("arrow", kind, "pa.array([True, None])", "")
    returned("arrow", kind, "pa.array(['1', None])", "")
    returned("pandas aggregate", kind, "np.True_")
returned("pandas", "long", "pd.Series([True, None], dtype='boolean')", "")
returned("pandas", "boolean", "pd.Series([1.0, 0.0, np.nan])", "", "")
returned("pandas", "string", "pd.Series([b'a'])")
returned("pandas", "binary", "pd.Series(['a'])")
returned("pandas", "date", "pd.Series(['2024-02-29'])")
returned("pandas", "timestamp", "pd.Series([1])")
returned("arrow", "timestamp_ntz", "pa.array(['2024-02-29 12:00:01'])")
returned("pandas", "long", "pd.Series([1e18])")
returned("pandas", "decimal(4,2)", "pd.Series([2.675, 0.125, 0.375])", "", "")
returned("arrow", "decimal(38,18)", "pa.array([0.1])")
returned("pandas", "timestamp_ntz", "pd.Series([datetime(2024, 7, 1, 12, tzinfo=timezone.utc)])")
returned("pandas", "long", "pd.Series([timedelta(1)], dtype='m8[ns]')")
returned("pandas", "array<long>", "pd.Series([{3, 1, 2}, frozenset([4]), iter([5])])", "", "")
returned("pandas aggregate", "array<long>", "{3, 1, 2}")
returned("pandas", "array<struct<a int, b int>>", "pd.Series([[Pair(1, 2), {'a': 1, 'z': 2}]])")
returned("arrow", "string", "pa.array([1.0, 1e20, 0.1], pa.float32())", "", "")
returned("arrow", "string", "pa.array([datetime(2024, 7, 1)])")
returned("arrow", "array<string>", "pa.array([[1.0, None]])")
returned("arrow aggregate", "string", "1.0")
returned("arrow", "timestamp", "pa.array([datetime(2024, 7, 1)])")
returned("arrow aggregate", "timestamp", "datetime(2024, 7, 1)")
returned("arrow", "timestamp", "pa.array([date(2024, 7, 1)])")
returned("arrow", "decimal(4,2)", "pa.array(['1.5'])")
returned("arrow", "a int, b int", "pa.array([{'a': 1, 'z': 2}])")
for form in "table", "pickled table":
    returned(form, "a int, b int", "Pair(1, 2)", "SimpleNamespace(a=1, b=2)", "[1, 2]", "{'b': 1, 'z': 2}")
    returned(form, "a decimal(4,2), b string", "Decimal('1.005'), 1e20")
returned("table", "a int, b int", "None")
returned("table", "a int", "1", "None")
returned("table", "a array<int>", "[1, 2]")
returned("table", "a map<string, int>", "{'a': 1}")

for text in [
    "pd.DataFrame({'b': [1], 'a': [2], 'c': [3]})",
    "pd.DataFrame([[1, 2, 3]])",
    "pd.DataFrame({1: [1], 2: [2]})",
]:
    returned("pandas", PAIR, text)
    case(f"mapInPandas {text}", "map", "evaluate_frames", pa.table({"text": [text]}), returns=PAIR)
for call, function, text in [
    ("mapGroups", "evaluate_frame", "pd.DataFrame({2: [1], 1: [2]})"),
    ("map", "evaluate_arrow_batches", "pa.record_batch({'x': [1], 'y': [2]})"),
    ("map", "evaluate_arrow_batches", "pa.record_batch({'a': [1], 'b': [2], 'c': [3]})"),
]:
    view = "PYARROW" if "arrow" in function else None
    case(f"{call} {text}", call, function, pa.table({"text": [text]}), keys="text", returns=PAIR, view=view)

for form, kind, text, spark, ours in [
    ("value", "long", "1.9", [1], REFUSED),
    ("pickled", "long", "1.9", [None], REFUSED),
    ("pickled", "int", "2**40", [0], REFUSED),
    ("pickled", "double", "1", [None], [1.0]),
    (
        "pandas",
        "timestamp",
        "pd.Series([datetime(2024, 7, 1)], dtype=object)",
        [utc(2024, 7, 1)],
        [utc(2024, 7, 1, 4)],
    ),
    ("table", "a string", "{'a': 'x'}", ["{'a': 'x'}"], ["x"]),
    ("pickled", "string", "{'b': 1, 'a': 2}", ["{a=2, b=1}"], ["{b=1, a=2}"]),
    ("value", "boolean", "2", [True], REFUSED),
    ("value", "decimal(4,2)", "Decimal('NaN')", [None], REFUSED),
    ("pandas", "array<string>", "pd.Series(['ab'])", [["a", "b"]], REFUSED),
    ("value", "string", "np.arange(1001)", ["[   0    1    2 ...  998  999 1000]"], REFUSED),
    ("value", "string", "pd.NA", ["<NA>"], [None]),
    ("value", "a int", "SimpleNamespace(z=1)", [{"a": None}], REFUSED),
    ("value", "a int, b int", "Row(b=1, a=2)", [{"a": 1, "b": 2}], [{"a": 2, "b": 1}]),
    ("value", "date", "datetime(2024, 7, 1, 12)", [date(2024, 7, 1)], REFUSED),
    (
        "value",
        "timestamp",
        "datetime(2024, 3, 10, 2, 30)",
        [utc(2024, 3, 10, 6, 30)],
        Fails("skip that time"),
    ),
    (
        "pickled",
        "timestamp",
        "datetime(2024, 3, 10, 2, 30)",
        [utc(2024, 3, 10, 7, 30)],
        Fails("skip that time"),
    ),
    ("pickled", "a int, b int", "Row(b=1, a=2)", [{"a": 1, "b": 2}], [{"a": 2, "b": 1}]),
]:
    returned(form, kind, text, spark=spark, ours=ours)
returned("pandas", "long", "pd.Series([1, 2], [1, 0])", "", spark=[1, 2], ours=Fails("in another order"))
SWAPPED = pa.table({"text": ["pa.record_batch({'b': [1], 'a': [2]})"]})
case(
    "swapped columns",
    "map",
    "evaluate_arrow_batches",
    SWAPPED,
    returns=PAIR,
    view="PYARROW",
    spark=[2],
    ours=[1],
)
for text, spark, ours in [
    ("{'a': [1]}", "Missing: b", "Add 'b'"),
    ("dict(a=[1], b=2, c=3)", "Unexpected: c", "'c'"),
]:
    FRAME = pa.table({"text": [f"pd.DataFrame({text})"]})
    case(
        text,
        "mapGroups",
        "evaluate_frame",
        FRAME,
        keys="text",
        returns=PAIR,
        spark=Fails(spark),
        ours=Fails(ours),
    )

# Windows over a range. The function lists the ids in each window.

SPREAD = pa.table(
    {
        "id": range(8),
        "k": list("aaaaaabb"),
        "n": [5, 1, 2, 2, None, None, 7, 9],
        "v": [nan, 1.0, 1.5, 2.5, None, -1e999, 0.0, -0.0],
        "f": pa.array([0.1, 1.1, 2.1, 3.1, 4.1, 2.0**24, 2.0**24, 2.0**24 + 2], pa.float32()),
        "price": [Decimal(text) for text in ["1.25", "0.25", "0.24", "2.25", "2.26", "9.00", "1.00", "1.00"]],
        "day": [date(2024, 3, day) for day in (1, 7, 8, 8, 14, 30, 1, 2)],
        "name": ["b", "a", "b", None, "é", "B", "a", "a"],
    }
)
for order, *ranges in [
    ("n", (-1, 0), (-2, 4), (1, 3), (None, 0), (None, -1), (-3, None), (1, None)),
    ("-n", (-1, 0), (None, 1), (1, None)),
    ("v", (-1, 0), (1, None)),
    ("-v", (0, 1)),
    ("f", (-1, 1)),
    ("price", (-1, 1)),
    ("day", (-6, 0)),
    ("name -n", (None, 0), (0, 0), (0, None)),
]:
    for ends in ranges:
        case(f"range {order} {ends}", "range", "members", SPREAD, "id", keys="k", order=order, ends=ends)
case("the labels of a range", "range", "place_of_largest", ROWS, "v", keys="k", order="n", ends=(-2, 0))
case("a range in Arrow", "range", "arrow_mean", ROWS, "v", keys="k", order="n", ends=(-2, 0))
case("a descending span", "sliding", "collected", ROWS, "n", keys="k", order="-v", ends=(-1, 0))

HOUR, DAY = 3600, 86_400
MOMENTS = [utc(2024, 7, *time) for time in [(1, 12), (1, 13), (1, 13), (1, 13, 0, 0, 1), (2, 13), (9, 0)]]
EVENTS = SPREAD.select(["id", "day"]).append_column("t", [[*MOMENTS, None, None]])
EVENTS = EVENTS.append_column("naive", EVENTS["t"].cast(pa.timestamp("us")))
for order, ends in [
    ("t", (-HOUR, 0)),
    ("t", (1, DAY)),
    ("t", (None, -HOUR)),
    ("-t", (-HOUR, 0)),
    ("naive", (-DAY, HOUR)),
    ("day", (-6 * DAY, 0)),
]:
    case(f"interval {order} {ends}", "interval", "members", EVENTS, "id", order=order, ends=ends)
case(
    "an interval over a change of clocks",
    "interval",
    "members",
    pa.table({"id": [0, 1], "t": [utc(2024, 3, 9, 16, 30), utc(2024, 3, 10, 16)]}),
    "id",
    order="t",
    ends=(-DAY, 0),
    spark=[[0], [1]],
    ours=[[0], [0, 1]],
)

# Calls as arguments.

case("nested in an aggregate", "aggregate", "weighted", ROWS, [("ratio", "v", "n"), ("add", "n")], keys="k")
case("nested in a window", "window", "median", ROWS, [("products", "v", ("add", "n"))], keys="k")
case("nested in a range", "range", "collected", ROWS, [("add", "n")], keys="k", order="n", ends=(-2, 0))
case("nested in a table function", "lateral", "Spell", ROWS, [("shout", "name")])
case("nested iterators", "apply", "running", MANY, [("arrow_negated", ("running", "n"))])
case("nested between iterators", "apply", "products", ROWS, ["v", ("add", ("running", "n"), constant(2))])
case("nested iterators of structs", "apply", "same_frames", POINTS, [("same_frames", "p")])
case(
    "keywords of an aggregate",
    "aggregate",
    "weighted",
    ROWS,
    [argument("n", "w"), argument("v", "v")],
    keys="k",
)
case("a constant in an aggregate", "aggregate", "weighted", ROWS, ["v", constant(2.0)], keys="k")

# Tables in partitions, and analyze.

for function in "Path", "PickledPath", "ArrowPath":
    for keys, order in ("k", "-n"), ("k name", "n"), ("", "-name n"):
        case(
            f"{function} by {keys}, {order}",
            "partitions",
            function + "Of",
            ROWS,
            [TABLE],
            keys=keys,
            order=order,
        )
case("skips in partitions", "partitions", "Total", ROWS, [TABLE], keys="k", order="n")
case("partitions of no rows", "partitions", "PathOf", ROWS[:0], [TABLE], keys="k", order="n")
case("one partition of no rows", "partitions", "PathOf", ROWS[:0], [TABLE], order="n")
case("analyze of a table", "flatMap", "Describe", LEAVES, [TABLE, constant(2.5), constant("a", "named")])
case(
    "analyze of nested types",
    "flatMap",
    "Describe",
    NESTED,
    [argument(TABLE, "rows"), constant(None, "none")],
)
case("analyze of columns", "lateral", "Describe", ONE, ["n", constant(1), constant(True)])
case("analyze adds a column", "flatMap", "Numbered", ROWS, [TABLE])
case("analyze partitions", "flatMap", "Best", ROWS, [TABLE, constant(2)], keys="k")
case("analyze asks for one partition", "flatMap", "Best", ROWS, [TABLE, constant(0)])
case("a table function of nothing", "lateral", "Constant", ONE, "")
case("an Arrow table function of nothing", "flatMap", "ArrowConstant", ONE, "")
case("rows of terminate", "lateral", "Count", ROWS.select(["n"]), "n", spark=[5], ours=[None], compared="n")

# Variants, vectors, char and varchar.

JSON = pa.table(
    {
        "text": [
            '{"b": 1, "a": [1.50, 1e3, "x", null, true, -129, 70000, 12345678901], "é": {"b": {}}}',
            f'["{"long " * 20}", 12345678901234567890123, 0.1234567891, {list(range(300))}]',
            "null",
            None,
        ]
    }
)
case("variants as results", "apply", "parsed", JSON[:3], "text")
case("variants as arguments", "apply", "opened", VARIANTS, "v")
case("variants in a chain", "apply", "opened", JSON, [("parsed", "text")])
case("variants in pandas", "apply", "opened_in_pandas", VARIANTS, [("same_variants", "v")])
case("variants inside", "apply", "opened_inside", VARIANTS, [("wrapped", "v")])
case("variants in an aggregate", "aggregate", "first_variant", VARIANTS, "v")
case("variants in a table function", "lateral", "Members", VARIANTS[:1], "v")
case("vectors as results", "apply", "vector", ROWS[:4], "n")
case("vectors as arguments", "apply", "uses_vector", ROWS, [("vector", "n")])
case("vectors in pandas", "apply", "given_pandas", ROWS[:4], [("vector", "n")])
case("vectors from pandas", "apply", "as_vectors", ROWS, "n")
case("vectors in an aggregate", "aggregate", "given_pandas_group", ROWS[:4], [("vector", "n")])
FIELDS = {
    "type": pa.int8(),
    "size": pa.int32(),
    "indices": pa.list_(pa.int32()),
    "values": pa.list_(pa.float64()),
}
FEATURES = pa.table({"features": pa.array([(0, 3, [1], [2.5])], pa.struct(FIELDS)), "k": [1]})
case("vectors in a group", "mapGroups", "given_frame", FEATURES, keys="k", returns="seen string")
case("vectors in a map", "map", "given_frames", FEATURES, returns="seen string")
case("vectors in a column", "apply", "uses_vector", FEATURES, "features")
DIGITS = "1234567890" * 3
case(
    "a variant's long decimal",
    "apply",
    "large",
    pa.table({"text": [DIGITS]}),
    "text",
    spark=["1.234567890123456789012345679E+29"],
    ours=[DIGITS],
)
for kind in "char(3)", "varchar(3)":
    case(
        f"{kind} in a chain",
        "apply",
        "shout",
        pa.table({"text": ["'a'", "'abcde'"]}),
        [(f"pickled__{kind}", "text")],
    )

# More of what Spark's own tests of UDFs rely on.

returned("pandas", "struct<>", "pd.DataFrame(index=[0])")
returned("pandas", "a int, inner struct<b string>", "pd.DataFrame({'a': [1], 'inner': [Row(b='x')]})")
returned("pandas", "map<string, long>", "pd.Series([{}, {'a': 1}])", "")
returned("pandas", "decimal(10,2)", "pd.Series([Decimal(3.0), None])", "")
returned("pandas", "binary", "pd.Series([bytearray(b'a'), None])", "")
returned("table", "x struct<a string, b string>", "({'a': 0, 'b': 1.1},)", "(Row(a=0, b=1.1),)")
returned("table", "x struct<a int>", "({'a': 0, 'z': 1.1},)")
case("a key of no columns", "mapGroups", "given_key", ROWS, returns="seen string")

for name, tables, keys in [
    ("missing groups", [NAMED, RIGHT], "k"),
    ("null keys", [ROWS, ROWS[3:]], "k"),
    ("two keys", [NAMED, NAMED[1:3]], "n k"),
    ("no key", [NAMED, RIGHT], ""),
    ("an empty left", [NAMED[:0], RIGHT], "k"),
    ("an empty right and no key", [NAMED, RIGHT[:0]], ""),
    ("two empty sides", [NAMED[:0], RIGHT[:0]], ""),
    ("every leaf", [LEAVES, LEAVES[:1]], "small"),
]:
    case(f"cogroup of {name}", "cogroup", "given_sides", tables, keys=keys, returns=SEEN)
case("cogroup in Arrow", "cogroup", "given_arrow_sides", ROWS, keys="k", returns=SEEN, view="PYARROW")
case("cogroup beyond a batch", "cogroup", "sizes", [HALVES, HALVES[1:]], keys="k", returns="k long, n long")
for function, call, kind, text, *errors in [
    ("evaluate_left", "cogroup", PAIR, "pd.DataFrame([[1, 2]])"),
    ("evaluate_left", "cogroup", PAIR, "pd.DataFrame({'b': [1], 'a': [2]})"),
    ("evaluate_left", "cogroup", PAIR, "pd.DataFrame()"),
    ("evaluate_left", "cogroup", PAIR, "7", "int", "ConversionException"),
    ("evaluate_left", "cogroup", PAIR, "pd.DataFrame([[1, 2, 3]])", "Actual: 3", "ConversionException"),
    ("evaluate_left", "cogroup", "a double", "pd.DataFrame({'a': ['x']})", "double", "ConversionException"),
    ("evaluate_all_frames", "map", PAIR, "iter([])"),
    ("evaluate_all_frames", "map", PAIR, "[pd.DataFrame({'a': [1], 'b': [2]})] * 2"),
    ("evaluate_all_frames", "map", PAIR, "iter([pd.DataFrame([[1, 2]]), pd.DataFrame()])"),
    ("evaluate_all_frames", "map", PAIR, "iter([pd.DataFrame({'a': [], 'b': []})])"),
    ("evaluate_all_frames", "map", PAIR, "iter([pd.DataFrame({'a': range(99), 'b': 1}, range(99, 0, -1))])"),
    ("evaluate_all_frames", "map", PAIR, "7", "int", "ConversionException"),
    ("evaluate_all_frames", "map", PAIR, "iter([7])", "int", "ConversionException"),
    ("evaluate_all_frames", "map", PAIR, "iter([pd.DataFrame({'a': [1], 'z': [2]})])", "b", "'b'"),
    ("evaluate_all_frames", "map", PAIR, "iter([pd.DataFrame([[1]])])", "Actual: 1", "ConversionException"),
]:
    source = pa.table({"text": [text]})
    case(
        f"{call} returns {text} as {kind}",
        call,
        function,
        [source, source] if call == "cogroup" else source,
        keys="text",
        returns=kind,
        **dict(zip(["spark", "ours"], map(Fails, errors))),
    )
case(
    "cogroup returns an integer as a decimal",
    "cogroup",
    "evaluate_left",
    [pa.table({"text": ["pd.DataFrame({'a': [98765]})"]})] * 2,
    keys="text",
    returns="a decimal(10,2)",
    spark=Fails("int64"),
    ours=[Decimal(98765)],
)
case("a map of no rows", "map", "evens", ROWS[:0], returns=COUNTS)
case("a map that returns its iterator", "map", "same_batches", RIGHT, returns="k string, w double")
BY_NAME = [argument("n", "w"), argument("v", "v")]
case("an aggregate of **kwargs", "aggregate", "weighted_by_name", ROWS, BY_NAME, keys="k")
case("an aggregate with a default", "aggregate", "padded_sum", ROWS, "v", keys="k")
case("an aggregate with a default given", "aggregate", "padded_sum", ROWS, ["v", BY_NAME[0]], keys="k")
case("an aggregate of no groups", "aggregate", "median", ROWS[:0], "v", keys="k")
case("an aggregate of no rows", "aggregate", "padded_sum", ROWS[:0], "v", spark=[], ours=[0.5])
case("an aggregate of its key", "aggregate", "collected", ROWS, "n", keys="n")
for kind, text in ("float", "np.float64(0.1)"), ("int", "np.int64(5)"), ("double", "np.nan"):
    returned("pandas aggregate", kind, text)
