"""Results whose own type is not the declared one, and exceptions that could pass for something else.

The functions are those of udfs.py that evaluate their argument.
"""

from datetime import date

import pyarrow as pa
from cases import PAIR, REFUSED, case, fails, returned

ARRAY = "__import__('array').array('i', [1])"

for kind, *texts in [
    ("tinyint", "1.0", "Decimal(2)"),
    ("float", "1"),
    ("float", "Decimal('0.1')"),
    ("float", "'1.1'"),
    ("boolean", "1.0", "0.0"),
    ("date", "1.0", "Decimal(2)"),
    ("int", "date(1970, 1, 3)"),
    ("long", "datetime(1970, 1, 1, 0, 0, 1)"),
    ("long", "datetime(1970, 1, 1, 3, tzinfo=timezone(timedelta(hours=2)))"),
    ("decimal(38,18)", "Decimal(1.234)"),
    ("string", "bytearray(b'a')", ARRAY),
    ("binary", "bytearray(b'a')"),
    ("array<int>", "(1,)", ARRAY, "Row(a=2)", "range(2)", "np.array([3])"),
    ("array<int>", "bytearray(b'AB')", "b'C'"),
    ("a int", "{'z': 1}"),
    ("map<int, string>", "{1: 2}", "{}"),
]:
    returned("value", kind, *texts)
for kind, *texts in [
    ("array<int>", "(1,)", ARRAY),
    ("binary", "bytearray(b'a')"),
    ("date", "datetime(2024, 7, 1)"),
    ("a int, b int", "[1, 2]"),
]:
    returned("pickled", kind, *texts)

for kind, text in [
    ("string", "pd.Series(['a', None], dtype='category')"),
    ("binary", "pd.Series(['a', 'b'], dtype='category')"),
    ("long", "pd.Series([7, 8], dtype='category')"),
    ("tinyint", "pd.Series([1, 2], dtype='uint64')"),
    ("int", "pd.Series([1, 2], dtype='float16')"),
    ("double", "pd.Series([1.5, 2], dtype='float16')"),
    ("int", "pd.Series([Decimal(1), None])"),
    ("double", "pd.Series([Decimal('0.1'), None])"),
    ("decimal(10,0)", "pd.Series([1, 2], dtype='uint32')"),
    ("decimal(10,0)", "pd.Series(['12', '34'])"),
    ("date", "pd.Series([1, 2], dtype='int32')"),
    ("date", "pd.Series([Decimal(1), None])"),
    ("timestamp", "pd.Series([Decimal(1), None])"),
    ("long", "pd.Series(pd.to_datetime(['1970-01-02', None]))"),
    ("long", "pd.Series(pd.to_datetime(['1970-01-02', None], utc=True))"),
    ("timestamp", "pd.Series(pd.to_datetime(['2024-07-01', None]).tz_localize('Asia/Tokyo'))"),
    ("array<int>", "pd.Series([np.array([1, 2]), None])"),
    ("array<array<string>>", "pd.Series([[['a'], []], [None]])"),
    ("int", "pd.Series([None, None])"),
    ("int", "pd.Series(2).repeat(2)"),
    ("int", "pd.Index([1, 2])"),
    (
        "t timestamp, n array<long>",
        "pd.DataFrame({'t': pd.to_datetime(['2024-07-01', None]), 'n': [[1], []]})",
    ),
]:
    returned("pandas", kind, text, "")
for kind, text in [
    ("string", "pa.array(['a', None]).dictionary_encode()"),
    ("string", "pa.array(['a', None], pa.large_string())"),
    ("array<int>", "pa.array([[1], None], pa.large_list(pa.int64()))"),
    ("array<int>", "pa.array([[1], [2]], pa.list_(pa.int64(), 1))"),
    ("map<string, int>", "pa.array([{'a': 1}, None], pa.map_(pa.string(), pa.int64()))"),
    ("a int, b int", "pa.array([{'b': 1, 'a': 2}, None])"),
    ("a int, b int", "pa.array([{'a': 2}, None])"),
    ("timestamp", "pa.array([1, None], pa.timestamp('s', 'Asia/Tokyo'))"),
    ("double", "pa.array([np.nan, None])"),
    ("int", "pa.nulls(2)"),
]:
    returned("arrow", kind, text, "")
for kind, text in [
    ("int", "pa.scalar(1)"),
    ("int", "None"),
    ("double", "np.nan"),
    ("array<int>", "pa.scalar([1, 2])"),
    ("array<double>", "[pa.scalar(1.5)]"),
    ("map<int, int>", "pa.scalar({1: 2}, pa.map_(pa.int32(), pa.int32()))"),
    ("a int, b double", "{'a': 1, 'b': 2.5}"),
]:
    returned("arrow aggregate", kind, text)
for kind, text in [
    ("x float, y string", "1, 1"),
    ("x array<string>, y array<float>", "[0, 1.1], [0, 1.1]"),
    ("x map<string, string>, y map<int, float>", "{'a': 1.1}, {1: 2}"),
]:
    returned("table", kind, text)

for form, kind, text, spark, ours in [
    ("pickled", "int", "'1'", [None], [1]),
    ("pickled", "int", "True", [None], [1]),
    ("pickled", "boolean", "1", [None], [True]),
    ("pickled", "array<int>", "[0, 1.5]", [[0, None]], REFUSED),
    ("pandas", "binary", "pd.Series([256])", [b""], REFUSED),
    ("value", "date", "1.5", [date(1970, 1, 2)], REFUSED),
]:
    returned(form, kind, text, spark=spark, ours=ours)
for form, kind, text, spark, ours in [
    ("value", "int", "'1.1'", "Failed to parse", "Round the value"),
    ("value", "tinyint", "128", "not in range", "-128 to 127"),
    ("value", "timestamp", "date(2024, 7, 1)", "AssertionError", "(date)"),
    ("value", "array<string>", "{'a': 1}", "AssertionError", "(dict)"),
    ("pandas", "tinyint", "pd.Series([128])", "not in range", "-128 to 127"),
    ("pandas", "int", "pd.Series([0.5])", "truncated", "Round the value"),
    ("pandas", "int", "pd.Series([1, 2])", "ROWS_MISMATCH", "returned 2 values"),
    ("pandas", "int", "1", "pandas.Series", "a value for each row"),
    ("pandas", "a string", "pd.Series(['a'])", "DataFrame", "struct<a: string>"),
    ("pandas", "timestamp", "pd.Series([pd.Timestamp(1)])", "lose data", "finer"),
    ("arrow", "int", "pa.array([2**31])", "TYPES_MISMATCH", "2147483648"),
    ("arrow", "int", "pa.array([1, 2])", "ROWS_MISMATCH", "returned 2 values"),
    ("arrow aggregate", "int", "pa.scalar(2**31)", "TYPES_MISMATCH", "2147483648"),
]:
    returned(form, kind, text, **fails(spark, ours))

# A StopIteration that a function lets out must not look like the end of its rows.

STOP = "next(iter(()))"
for form in "value", "pickled", "pandas", "arrow", "pandas aggregate", "arrow aggregate":
    returned(form, "int", STOP, **fails("StopIteration"))
returned("table", "a int", STOP, **fails("StopIteration"))
STOPPING = pa.table({"text": [STOP]})
for call, function in (
    ("mapGroups", "evaluate_frame"),
    ("cogroup", "evaluate_left"),
    ("map", "evaluate_frames"),
):
    tables = [STOPPING] * (2 if call == "cogroup" else 1)
    case(
        f"StopIteration in {call}",
        call,
        function,
        tables,
        keys="text",
        returns=PAIR,
        **fails("StopIteration"),
    )
case(
    "StopIteration in a window", "window", "pandas aggregate__int", STOPPING, "text", **fails("StopIteration")
)
