"""The calls of the functions in hint_udfs.py."""

from cases import Fails, argument, case

from inputs import ONE, POINTS, ROWS

BOTH = POINTS.append_column("n", [[3, 4]])

case("the evaluation types that udf infers", "apply", "hint_udfs:evaluation_types", ONE, "")
for forms, function, kind, columns in [
    ("udf pandas_udf pickled", "series", "long", "n"),
    ("pickled", "array", "long", "n"),
    ("udf pandas_udf", "either", "long", "n"),
    ("udf pandas_udf", "frame_and_keyword", "long", ["p", argument("n", "by")]),
    ("pandas_udf", "series_and_frames", "x long", ["n", "n", argument("p", "p")]),
    ("udf pandas_udf", "frames_and_series", "long", "p n"),
    ("udf arrow_udf", "arrays", "long", "n n"),
    ("udf", "of_nothing", "long", ""),
    ("udf", "value_to_series", "long", "n"),
    ("udf", "series_and_value", "long", "n n"),
    ("udf", "partly_hinted", "long", "n n"),
    ("udf", "without_result", "long", "n"),
    ("udf", "series_to_tuple", "a long, b long", "n"),
    ("udf", "series_and_array", "long", "n n"),
    ("udf pandas_udf", "any_series", "long", "n n"),
    ("udf", "ndarray", "long", "n"),
    ("udf", "misleading", "long", "n"),
]:
    for form in forms.split():
        case(f"hints: {form} of {function}", "apply", f"hint_udfs:{form}__{function}__{kind}", BOTH, columns)

for forms, function, kind, columns in [
    ("udf pandas_udf", "to_numpy_scalar", "double", "n"),
    ("pandas_udf", "to_numpy_array", "array<long>", "n"),
    ("udf arrow_udf", "to_anything", "long", "n"),
    ("arrow_udf", "to_struct", "x long", "n"),
    ("pandas_udf", "to_none", "long", "n"),
    ("udf pandas_udf", "pairs_to_number", "double", "n v"),
    ("udf arrow_udf", "arrays_to_number", "double", "n v"),
]:
    for form in forms.split():
        defined = f"hint_udfs:{form}__{function}__{kind}"
        case(f"hints: {form} of {function}", "aggregate", defined, ROWS, columns, keys="k")
case(
    "hints: pandas_udf of of_nothing",
    "aggregate",
    "hint_udfs:pandas_udf__of_nothing__long",
    ROWS,
    keys="k",
    spark=[1, 1, 1],
    ours=Fails("needs a column"),
)
case("hints: udf in a window", "window", "hint_udfs:udf__to_anything__long", ROWS, "n", keys="k")
