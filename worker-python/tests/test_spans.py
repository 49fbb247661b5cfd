import random
from contextlib import suppress
from itertools import accumulate, pairwise
from types import SimpleNamespace

import pandas as pd
import pyarrow as pa
import pytest

from pyferry.worker import spark
from pyferry.worker.arrow.types import arrow_type
from pyferry.worker.spark.groups import sliding
from pyferry.worker.types import SparkRules, Type
from pyferry.worker.views import View
from pyferry.worker.views import pandas as view

VALUES = {
    "int64": [1, 2, 3, 4, 5, None, 2**53, -(2**53), 2**53 - 1],
    "double": [0.5, 1.5, 2.5, 3.5, None, float("nan")],
    "boolean": [True, False, True, False, None],
    "string": ["a", "é", None],
}


@pytest.mark.parametrize("caller", ["plain", "pure", "spark"])
@pytest.mark.parametrize("seed", range(6))
def test_groups_that_are_converted_together_get_what_each_would_alone(caller, seed):
    draw = random.Random(seed)
    kinds = [Type.of({"kind": name, "name": name}) for name in draw.sample(list(VALUES), 3)]
    if caller == "spark":
        kinds = [spark.dialect(kind, SparkRules("UTC", "pandas", "grouped_map", False)) for kind in kinds]
    planned = SimpleNamespace(
        arguments=kinds, result=kinds[0], masked=False, pure=caller == "pure", packs_arguments=True
    )
    spans = list(pairwise(accumulate((draw.randint(0, 4) for _ in range(25 if seed else 400)), initial=0)))
    arrays = [pa.array(draw.choices(VALUES[kind.kind], k=spans[-1][1]), arrow_type(kind)) for kind in kinds]
    convert = view.arguments(planned)
    for [together], (start, end) in zip(view.split(planned, convert, arrays, spans), spans, strict=True):
        [alone] = convert([array[start:end] for array in arrays])
        pd.testing.assert_frame_equal(together, alone, check_exact=True, check_index_type=True)


def test_windows_that_overlap_share_no_free_form_value():
    kind = Type.of({"kind": "string", "detail": "json", "name": "doc"})
    planned = SimpleNamespace(
        arguments=[kind], result=kind, masked=False, pure=False, packs_arguments=True, view="pandas"
    )
    windows = View(planned).split([pa.array(['{"n": 1}'] * 3)], [(0, 2), (1, 3)])
    assert [[doc.pop("n", None) for doc in frame["doc"]] for [frame] in windows] == [[1, 1], [1, 1]]


def test_a_pyspark_functions_windows_share_no_free_form_value_beside_a_null():
    rules = SparkRules("UTC", "pandas", "aggregate", False)
    kind = spark.dialect(Type.of({"kind": "string", "detail": "json", "name": "doc"}), rules)
    planned = SimpleNamespace(
        arguments=[kind], result=kind, masked=False, pure=False, packs_arguments=True, view="pandas"
    )
    docs = pa.array(['{"n": 1}', '{"n": 1}', None])
    windows = sliding(planned, View(planned), [docs], [(0, 3)], [(0, 2), (1, 3), (2, 3)])
    popped = [[doc.pop("n", None) for doc in frame["doc"].dropna()] for [frame] in windows]
    assert popped == [[1, 1], [1], []]


def test_a_write_to_the_column_labels_reaches_no_other_group_or_batch():
    kinds = [Type.of({"kind": "int64", "name": name}) for name in "xy"]
    planned = SimpleNamespace(
        arguments=kinds, result=kinds[0], masked=False, pure=False, packs_arguments=True
    )
    convert, arrays = view.arguments(planned), [pa.array([1, 2])] * 2
    [first], [second] = view.split(planned, convert, arrays, [(0, 1), (1, 2)])
    for frame in first, convert(arrays)[0]:
        for labels in frame.columns.values, frame.columns.array:
            with suppress(ValueError):  # Some versions of pandas refuse the write.
                labels[0] = "z"
    assert list(second.columns) == list(convert(arrays)[0].columns) == ["x", "y"]
