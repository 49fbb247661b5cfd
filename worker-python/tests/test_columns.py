import enum
import pickle
import random

import numpy as np
import pytest

from pyferry.worker.encodings import Pickle
from pyferry.worker.shapes import repeats
from pyferry.worker.types import VARIANT, Type
from pyferry.worker.values import columns
from pyferry.worker.values.from_python import from_python_for
from pyferry.worker.values.place import Place
from pyferry.worker.values.snapshot import snapshot_for

VALUES = {
    "string": ["", "a", "é😀", "x" * 300],
    "int16": [0, -5, np.int64(300)],
    "double": [0.5, 3, np.float32(0.25), np.float64(-1e300)],
}


@pytest.mark.parametrize("name", VALUES)
@pytest.mark.parametrize("seed", range(20))
def test_chunks_with_and_without_nulls_join_up_and_split_anywhere(name, seed):
    draw = random.Random(seed)
    kind = Type.of({"kind": name})
    encoding = Pickle("sparse", kind)
    chunks = [
        [None if draw.random() < share else draw.choice(VALUES[name]) for _ in range(draw.randint(16, 60))]
        for share in draw.sample([0, 0, 0.2, 0.9, 1], 4)
    ]
    joined = encoding.join(list(map(from_python_for(Place(kind), encoding.packs), chunks)), kind)
    [column] = pickle.loads(encoding.write(joined))
    assert type(column) is tuple

    values = [value for chunk in chunks for value in chunk]
    cut = draw.randint(0, len(values))
    assert list(columns.split(column, kind, [cut, 0, len(values) - cut])) == [values[:cut], [], values[cut:]]


def test_a_long_text_with_a_nul_is_not_packed():
    kind = Type.of({"kind": "string"})
    texts = ["x" * 500] * 20 + ["a\0b"]
    assert from_python_for(Place(kind), Pickle("sparse", kind).packs)(texts) == texts


def test_a_memo_of_large_results_stays_small_and_is_emptied_when_full():
    memo = repeats.Memo()
    call = memo.remembering(lambda x: (x, [bytes(1 << 20)]), None)
    assert [call(x, x)[0] for x in range(100)] == list(range(100))
    assert len(memo.results) == 16
    assert not memo.pays(lambda: [1, 2, 3], 3, call_nanos=10**6)
    assert not memo.results


@pytest.mark.parametrize(
    ("distinct", "nanos", "pays"), [(3000, 10**6, False), (2700, 500, False), (2700, 5000, True)]
)
def test_a_memo_is_used_only_if_repeats_save_more_than_it_costs(distinct, nanos, pays):
    assert repeats.Memo().pays(lambda: [row % distinct for row in range(3000)], 3000, nanos) == pays


def test_a_column_of_a_few_objects_keeps_each_in_its_rows():
    size = enum.Enum("Size", ["SMALL", "LARGE"])
    members = from_python_for(Place(Type.of({"kind": "string", "detail": "enum"})))
    assert members([size.LARGE, None, size.SMALL] * 30) == ["LARGE", None, "SMALL"] * 30
    flags = from_python_for(Place(Type.of({"kind": "boolean"})))
    assert flags(list(np.arange(90) % 3 == 0)) == [True, False, False] * 30


@pytest.mark.parametrize("beside", [[], [None], ["plain"] * 20])
def test_a_member_of_an_enum_of_strings_gives_its_value_in_a_column_of_any_length(beside):
    class Level(str, enum.Enum):
        def __new__(cls, code, label):
            member = str.__new__(cls, label)
            member._value_ = code
            return member

        LOW = "l", "Low"

    kind = Type.of({"kind": "string"})
    from_python = from_python_for(Place(kind), Pickle("sparse", kind).packs)
    for rows in 1, 40:
        assert columns.unpack(from_python(beside + [Level.LOW] * rows), kind) == beside + ["l"] * rows


def test_a_memo_counts_the_bytes_inside_a_variant():
    kind = Type.of(
        {
            "kind": "struct",
            "detail": VARIANT,
            "children": [{"name": name, "kind": "binary"} for name in ("value", "metadata")],
        }
    )
    memo = repeats.Memo()
    call = memo.remembering(lambda x: "x" * (1 << 20), snapshot_for(Place(kind)))
    for x in range(40):
        call(x, x)
    assert len(memo.results) == 16


def test_a_series_may_begin_with_an_empty_batch():
    assert not repeats.Memo().pays(list, 0, call_nanos=10**6)
