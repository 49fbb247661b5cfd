"""The calls of the functions in group_udfs.py."""

import pyarrow as pa
from cases import PAIR, SEEN, argument, case, constant, fails

from inputs import HALVES, LEAVES, MANY, NESTED, RIGHT, ROWS, TIMES, VARIANTS


def grouped(call, function, table, columns="", name="", **more):
    view = "PYARROW" if "arrow" in function and "returns" in more else None
    case(f"{call} {name or function}", call, f"group_udfs:{function}", table, columns, view=view, **more)


BY_NAME = [argument("n", "w"), argument("v", "v")]
for call, more in ("aggregate", {}), ("window", {}), ("sliding", {"order": "n", "ends": (-2, 1)}):
    for function, columns in {
        "arrow_weighted": BY_NAME,
        "arrow_padded": "v",
        "arrow_largest": "n",
        "arrow_extremes": "n",
        "arrow_index": "n v",
    }.items():
        grouped(call, function, ROWS, columns, keys="k", **more)
    several = [("median", "v"), ("group_udfs:size", "name"), ("weighted", "v", "n"), ("collected", "n")]
    case(f"{call} of several", call, "", ROWS, several, keys="k", **more)
    case(f"{call} by name", call, "weighted_by_name", ROWS, BY_NAME, keys="k", **more)
grouped("aggregate", "arrow_padded", ROWS, ["v", constant(2, "w")], "with a constant", keys="k")
for label, table in {"leaves": LEAVES, "nested": NESTED}.items():
    grouped("aggregate", "arrow_given", table, table.column_names, f"of {label} in Arrow")
for function in "latest", "arrow_latest":
    grouped("aggregate", function, TIMES, "t")
    grouped("window", function, TIMES, "t")
for function in "arrow_last_variant", "arrow_variant_fields":
    grouped("aggregate", function, VARIANTS[:1], "v")
grouped("window", "arrow_last_variant", VARIANTS[:1], "v")
grouped("aggregate", "mean_vector", pa.table({"lists": [[1.0, 2.0], [2.0, 5.0]]}), "lists")
for function in "size", "batch_sizes", "arrow_first", "arrow_unread":
    grouped("aggregate", function, HALVES, "n", keys="k")

for ends in (None, 1), (-1, None), (1, 2), (-3, -2), (None, None):
    grouped("sliding", "arrow_members", ROWS, "n", f"Arrow rows {ends}", keys="k", order="-n", ends=ends)
    case(f"sliding pandas rows {ends}", "sliding", "collected", ROWS, "n", keys="k", order="n", ends=ends)
for ends in (None, 1), (-2, None), (1, 1):
    grouped("range", "arrow_members", ROWS, "n", f"in Arrow {ends}", keys="k", order="n", ends=ends)
case("a window of no rows", "window", "median", ROWS[:0], "v", keys="k")
case(
    "nulls in a sliding window",
    "sliding",
    "given_pandas_group",
    LEAVES,
    "int flag",
    order="small",
    ends=(0, 0),
)
GAPS = pa.table({"k": [1, 1, 1, 2, 2, 3], "id": range(6), "n": [1, 2, None, 4, 5, None]})
for function in "given_pandas_group", "place_of_largest":
    column = "n" if "given" in function else "id"
    case(f"{function} beside gaps", "sliding", function, GAPS, column, keys="k", order="id", ends=(-1, 0))
case("empty windows beside gaps", "range", "given_pandas_group", GAPS, "n", keys="k", order="id", ends=(1, 1))
case("structs in a window", "window", "given_pandas_group", NESTED, "struct longs")

FLAT = "flag boolean, small byte, int int, float float, decimal decimal(3,2), text string, bytes binary, "
FLAT += "date date, zoned timestamp, naive timestamp_ntz, elapsed interval day to second"
DEEP = "longs array<long>, holes array<long>, texts array<string>, flags array<boolean>, "
DEEP += "map map<string, array<long>>, structs array<struct<x long, t timestamp>>"
PARTS = NESTED.select(["longs", "holes", "texts", "flags", "map", "structs"])
grouped("mapGroups", "same", LEAVES, name="same leaves", keys="small", returns=FLAT)
grouped("mapGroups", "same", PARTS, name="same nested", keys="flags", returns=DEEP)
# Spark's applyInArrow does not take back a timestamp in the zone in which it gave it.
for name, table, kinds in (
    ("leaves", LEAVES.drop_columns("zoned"), FLAT.replace("zoned timestamp, ", "")),
    ("nested", PARTS.drop_columns("structs"), DEEP.partition(", structs")[0]),
):
    grouped("mapGroups", "arrow_same", table, name=f"arrow_same {name}", returns=kinds)
for function in "same", "arrow_same":
    grouped("map", function, LEAVES, name=f"{function} leaves", returns=FLAT)
    grouped("map", function, PARTS, name=f"{function} nested", returns=DEEP)
grouped("mapGroups", "same", VARIANTS[:1], name="a variant", returns="v variant")
grouped("mapGroups", "arrow_same", ROWS[:0], name="no rows and no key", returns="n long")
grouped("mapGroups", "arrow_describe", ROWS, name="no key in Arrow", returns=SEEN)
grouped("mapGroups", "arrow_describe", LEAVES, keys=" ".join(LEAVES.column_names), returns=SEEN)
grouped("mapGroups", "arrow_describe", HALVES, name="beyond a batch in Arrow", keys="k", returns=SEEN)
for function in "arrow_group_sizes", "arrow_group_start", "group_sizes":
    grouped("mapGroups", function, HALVES, keys="k", returns="n long")
grouped("mapGroups", "labels", ROWS, keys="k", returns=SEEN)
grouped("map", "map_labels", MANY, returns=SEEN)
grouped("mapGroups", "named_sometimes", ROWS, keys="n", returns=PAIR)
grouped("mapGroups", "with_peers", ROWS, keys="k", returns="peers array<long>")
grouped("cogroup", "arrow_both", ROWS, keys="k", returns=SEEN)
grouped("cogroup", "arrow_both", [ROWS, RIGHT[:0]], name="no key in Arrow", returns=SEEN)
grouped("cogroup", "arrow_both", [HALVES, HALVES], name="beyond a batch in Arrow", keys="k", returns=SEEN)
grouped("cogroup", "arrow_join", ROWS, keys="k", returns="n long, w double")
grouped("map", "arrow_batches", MANY, returns=SEEN)
grouped("map", "arrow_first_batch", MANY, returns="n long")

BATCH = "pa.record_batch({'b': [1], 'a': [2]})"
for call, function, text, *errors in [
    ("mapGroups", "arrow_evaluate", "pa.table({'b': [1], 'a': [2]})"),
    ("mapGroups", "arrow_evaluate", "pa.concat_tables([pa.table({'a': [1], 'b': [2]})] * 2)"),
    ("mapGroups", "arrow_evaluate", "pa.table([])"),
    ("mapGroups", "arrow_evaluate", "(1, 2)", "tuple", "ConversionException"),
    ("mapGroups", "arrow_evaluate", "None", "NoneType", "ConversionException"),
    ("mapGroups", "arrow_evaluate", "pa.table({'a': [1], 'z': [2]})", "Missing: b", "Add 'b'"),
    ("mapGroups", "arrow_evaluate", "pa.table({'a': [1], 'b': [2], 'z': [3]})", "Unexpected: z", "'z'"),
    ("mapGroups", "arrow_evaluate", "pa.table({'a': [1], 'b': [2.5]})", "double", "2.5"),
    ("cogroup", "arrow_evaluate_left", "pa.table({'b': [1], 'a': [2]})"),
    ("cogroup", "arrow_evaluate_left", "pa.table([])"),
    ("cogroup", "arrow_evaluate_left", "7", "int", "ConversionException"),
    ("cogroup", "arrow_evaluate_left", "pa.table({'a': [1]})", "Missing: b", "Add 'b'"),
    ("mapGroups", "arrow_evaluate_iterator", "iter([])"),
    ("mapGroups", "arrow_evaluate_iterator", f"iter([{BATCH}] * 2)"),
    ("mapGroups", "evaluate_iterator", "iter([])"),
    ("mapGroups", "evaluate_iterator", "iter([pd.DataFrame(), pd.DataFrame([[1, 2]])])"),
    ("map", "arrow_evaluate_all", "iter([])"),
    ("map", "arrow_evaluate_all", "[pa.record_batch({'a': [1], 'b': [2]})] * 2"),
    ("map", "arrow_evaluate_all", "iter([pa.record_batch({'a': [1], 'b': [2]})[:0]])"),
    ("map", "arrow_evaluate_all", "iter([pa.record_batch({'a': range(10_003), 'b': range(10_003)})])"),
    ("map", "arrow_evaluate_all", "7", "int", "ConversionException"),
    ("map", "arrow_evaluate_all", "iter([7])", "int", "ConversionException"),
]:
    source = pa.table({"text": [text]})
    tables = [source, source] if call == "cogroup" else source
    outcome = fails(*errors) if errors else {}
    grouped(call, function, tables, name=f"{function} {text}", keys="text", returns=PAIR, **outcome)
