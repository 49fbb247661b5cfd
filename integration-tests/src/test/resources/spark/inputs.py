"""The tables that the cases share."""

from datetime import date, datetime, timedelta, timezone
from decimal import Decimal

import pyarrow as pa


def utc(*fields):
    return datetime(*fields, tzinfo=timezone.utc)


NOON = utc(2024, 7, 1, 16, 0, 0, 5)
ROWS = pa.table(
    {
        "k": ["a", "b", "a", None, "a"],
        "n": [1, 2, 3, 4, 5],
        "v": [1.5, 2.0, -4.0, 8.25, 0.5],
        "name": ["ann", None, "bö", "", "eve"],
    }
)
RIGHT = pa.table({"k": ["b", "c", "b"], "w": [0.5, 1.5, 2.5]})
POINTS = pa.table({"p": [{"x": 1, "y": "a"}, {"x": 2, "y": None}]})
MANY = pa.table({"n": range(10_003)})
ONE = ROWS.slice(0, 1)
TIMES = pa.table({"t": [NOON, utc(2024, 1, 1, 3), utc(1969, 7, 20, 20, 17)]})
LEAVES = pa.table(
    {
        "flag": [True, None],
        "small": pa.array([1, 2], pa.int8()),
        "int": pa.array([1, None], pa.int32()),
        "float": pa.array([0.1, None], pa.float32()),
        "decimal": [Decimal("1.50"), None],
        "text": ["a", None],
        "bytes": [b"a", None],
        "date": [date(2024, 2, 29), None],
        "zoned": [NOON, None],
        "naive": [datetime(2024, 7, 1, 12), None],
        "elapsed": [timedelta(1, 2, 3), None],
    }
)
NESTED = pa.table(
    {
        "longs": [[1, 2], None],
        "holes": [[1, None], [2]],
        "texts": [["a", None], []],
        "flags": [[True], [False]],
        "times": [[NOON], None],
        "grid": [[[1.0], [2.0, 3.0]], None],
        "map": pa.array([[("a", [1])], None], pa.map_(pa.string(), pa.list_(pa.int64()))),
        "structs": [[{"x": 1, "t": NOON}], None],
        "struct": [{"x": 1, "inner": {"y": ["a"], "t": NOON}}, {"x": 2, "inner": None}],
    }
)
NAMED = ROWS.filter(ROWS["k"].is_valid())
HALVES = MANY.append_column("k", [[n % 10_002 // 10_001 for n in range(10_003)]])
# What Spark's own parse_json makes of {"b": 1, "a": [1.5, 1e3, "x"]}.
PARSED = bytes.fromhex("020201000200190c01030300060f1120010f0000001c0000000000408f400578"), b"\1\2\0\1\2ba"
MARKED = pa.field("metadata", pa.binary(), False, {"variant": "true"})
VARIANTS = pa.table(
    {"v": pa.array([PARSED, None], pa.struct([pa.field("value", pa.binary(), False), MARKED]))}
)
