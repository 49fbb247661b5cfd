"""The calls of the functions in table_udfs.py."""

import pyarrow as pa
from cases import TABLE, argument, case, constant, fails

from inputs import HALVES, LEAVES, MANY, NESTED, ONE, ROWS, VARIANTS


def called(call, function, table, columns, name="", **more):
    case(f"{function} {name}".strip(), call, f"table_udfs:{function}", table, columns, **more)


for function in "Given", "PickledGiven":
    for label, table in {"leaves": LEAVES, "nested values": NESTED}.items():
        called("lateral", function, table, table.column_names, label)
for function in "Given", "ArrowGiven":
    called("flatMap", function, ROWS, [constant(1), TABLE, constant("a")], "a table in the middle")
    called("flatMap", function, ROWS, [constant(1, "z"), argument(TABLE, "rows")], "a table by name")
    called("flatMap", function, ONE, [constant(1), constant(2.5, "by")], "constants")
    called("flatMap", function, NESTED, [TABLE], "a table of nested values")
called(
    "partitions",
    "Given",
    ROWS,
    [argument(TABLE, "rows"), constant(1, "z")],
    "partitions by name",
    keys="k",
    order="n",
)
called(
    "partitions",
    "ArrowLengths",
    ROWS[:2],
    [TABLE, constant(1)],
    keys="k",
    order="n",
    spark=[[1, 2]] * 2,
    ours=[[1, 1]] * 2,
)
called("flatMap", "Given", ONE, [constant(None)], "null")
called("lateral", "WithDefault", ROWS, "n")
called("lateral", "WithDefault", ROWS, [constant(1, "b"), argument("n", "a")], "given")
called("lateral", "WithDefault", ROWS, "n n n", "and too many", **fails("too many positional", "is given 3"))
called("lateral", "Misleading", ROWS, "n")

for function in "Counted", "PickledCounted", "ArrowCounted":
    called(
        "flatMap",
        function,
        ROWS[:0],
        [TABLE],
        "no rows",
        spark=[],
        ours=[0] if "Arrow" in function else [0, -1],
    )
    called("partitions", function, HALVES, [TABLE], "beyond a batch", keys="k", order="n")
called("partitions", "ArrowCounted", ROWS[:0], [TABLE], "no partitions", keys="k", order="n")
called("partitions", "ArrowSkipped", HALVES, [TABLE], keys="k", order="n")
called("flatMap", "ArrowSkipped", MANY, [TABLE], "without partitions")
for function, method in [
    ("FailsToStart", "__init__"),
    ("FailsInEval", "eval"),
    ("FailsAtTheEnd", "terminate"),
    ("FailsToClean", "cleanup"),
]:
    called("flatMap", function, ROWS, [TABLE], **fails(f"trouble in {method}"))

for function, text, *errors in [
    ("Returns", "[(1, 2), [3, 4], None]"),
    ("Returns", "{(1, 2)}"),
    ("Returns", "zip([1], [2])"),
    ("Returns", "np.array([[1, 2]])"),
    ("Returns", "[]"),
    ("Returns", "7", "NOT_ITERABLE", "not iterable"),
    ("Returns", "(1, 2)", "CONVERSION_ERROR", "returned 1 (int)"),
    ("Returns", "[(1,)]", "SCHEMA_MISMATCH", "1 values for 2"),
    ("Returns", "[(1, 2, 3)]", "SCHEMA_MISMATCH", "3 values for 2"),
    ("Returns", "[()]", "SCHEMA_MISMATCH", "0 values for 2"),
    ("ArrowReturns", "[pa.table({'a': [1], 'b': [0.1]}), pa.record_batch({'a': ['2'], 'b': [3]})]"),
    ("ArrowReturns", "[pa.table({'a': [1], 'b': [0.1]})[:0]]"),
    ("ArrowReturns", "None"),
    ("ArrowReturns", "[pa.table({'b': [1], 'a': [2]})]"),
    ("ArrowReturns", "[pa.table({'a': [2**31], 'b': [0.1]})]", "TYPES_MISMATCH", "2147483648"),
    ("ArrowReturns", "[pa.table({'a': ['x'], 'b': [0.1]})]", "TYPES_MISMATCH", "'x'"),
    ("ArrowReturns", "[pa.table({'x': [1], 'y': [0.1]})]", "NAMES_MISMATCH", "Add 'a' and 'b'"),
    ("ArrowReturns", "pa.table({'a': [1], 'b': [0.1]})", "NOT_ITERABLE", "ConversionException"),
    ("ArrowReturns", "['text']", "CONVERSION_ERROR", "'text'"),
]:
    called("flatMap", function, ONE, [constant(text)], text, **(fails(*errors) if errors else {}))

for label, table in {"leaves": LEAVES, "nested values": NESTED, "a variant": VARIANTS[:1]}.items():
    called("lateral", "Mirror", table, table.column_names, label)
called("flatMap", "Mirror", ONE, [constant(None), constant("a", "z"), constant(1, "y")], "constants")
called("flatMap", "Mirror", pa.table({"a b": [1], "c`d": [[2]]}), [TABLE], "odd names")
called("flatMap", "Repeat", ROWS, [constant(2), TABLE])
called("flatMap", "Repeat", ROWS, [argument(TABLE, "table"), constant(2, "times")], "by name")
called("flatMap", "Repeat", ROWS, [constant(0), TABLE], "never", **fails("times must be positive"))
called("flatMap", "Repeat", ROWS, [constant(1)], "of no table", **fails("missing a required", "is given 1"))
called("flatMap", "NullsLast", ROWS, [TABLE])
called("flatMap", "NullsLast", ROWS, [argument(TABLE, "row"), constant("k", "key")], "by a key", keys="k")
called(
    "partitions",
    "NullsLast",
    ROWS,
    [TABLE],
    "partitioned twice",
    keys="k",
    order="n",
    **fails("INCOMPATIBLE_WITH_CALL", "without groups"),
)
called("flatMap", "BadAnalysis", ONE, "", **fails("AnalyzeResult"))
