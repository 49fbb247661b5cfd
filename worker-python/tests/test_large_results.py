import pickle
from array import array

import pytest

from pyferry.worker import encodings
from pyferry.worker.types import Type
from pyferry.worker.values import columns

TEXT, NUMBER = {"kind": "string"}, {"kind": "int64"}


@pytest.mark.parametrize(
    ("tree", "column"),
    [
        (TEXT, [None, *map(str, range(99))]),
        (TEXT, "\0".join(map(str, range(100))).encode()),
        (NUMBER, array("q", range(100)).tobytes()),
        (NUMBER, (100, array("q", range(100)).tobytes(), array("i", [0, 49, 50, 99]).tobytes())),
        ({"kind": "list", "children": [NUMBER]}, [[2, None] * 50, array("q", range(100)).tobytes()]),
    ],
    ids=["strings", "packed strings", "packed numbers", "sparse numbers", "lists"],
)
def test_a_pickle_that_fits_no_frame_is_cut_between_rows(tree, column, monkeypatch):
    monkeypatch.setattr(encodings, "MAX_RESULT_BODY", 100)
    kind = Type.of(tree)
    parts = encodings.framed(encodings.Pickle("sparse", kind), column, 100)
    assert sum(rows for rows, _ in parts) == 100
    assert all(len(body) <= 100 for _, body in parts)
    joined = columns.join([pickle.loads(body)[0] for _, body in parts], kind)
    assert columns.unpack(joined, kind, nested=True) == columns.unpack(column, kind, nested=True)
