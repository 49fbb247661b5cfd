import bisect
import copy
import dataclasses
import heapq
import json
import operator
import pickle
import random
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from pyferry.row import row_class
from pyferry.worker.values.shared import read_only


@dataclasses.dataclass
class Settings:
    words: list[str]

    def __post_init__(self):
        self.known = set(self.words)
        self.weights = np.ones(2)
        self.flags = bytearray(2)


@dataclasses.dataclass(frozen=True, slots=True)
class Slotted:
    words: list[str]


class Pair(NamedTuple):
    left: list[int]
    right: int


def ordinary():
    row = row_class((("update", "update"), ("tags", "tags")))(update=1, tags=["t"])
    return {
        "list": [3, 1, 2],
        "dict": {"a": 1},
        "grid": [[1, 2], [3, 4]],
        "rows": [row, copy.deepcopy(row)],
        "settings": Settings(["w"]),
        "slotted": Slotted(["w"]),
        "pair": Pair([1], 2),
    }


WRITES = {
    "append": lambda v: v["list"].append(1),
    "sort": lambda v: v["list"].sort(),
    "+=": lambda v: operator.iadd(v["list"], [1]),
    "shuffle": lambda v: random.shuffle(v["list"]),
    "insort": lambda v: bisect.insort(v["list"], 0),
    "heappush": lambda v: heapq.heappush(v["list"], 0),
    "heapify": lambda v: heapq.heapify(v["grid"][0]),
    "setdefault": lambda v: v["dict"].setdefault("b", 2),
    "del": lambda v: operator.delitem(v["dict"], "a"),
    "|=": lambda v: operator.ior(v["dict"], {"b": 2}),
    "inner list": lambda v: operator.setitem(v["grid"][0], 0, 9),
    "field of a row": lambda v: setattr(v["rows"][0], "update", 2),
    "list in a row": lambda v: v["rows"][0].tags.clear(),
    "field of a dataclass": lambda v: setattr(v["settings"], "words", []),
    "list in a dataclass": lambda v: v["settings"].words.pop(),
    "derived set": lambda v: v["settings"].known.add("x"),
    "derived bytearray": lambda v: v["settings"].flags.append(1),
    "list in a frozen dataclass": lambda v: v["slotted"].words.pop(),
    "list in a named tuple": lambda v: v["pair"].left.pop(),
}


@pytest.mark.parametrize("write", WRITES.values(), ids=WRITES)
def test_a_write_is_refused_but_works_on_a_copy(write):
    shared = read_only(ordinary())
    with pytest.raises(TypeError, match=r"All calls share it.*copy\.deepcopy"):
        write(shared)
    write(copy.deepcopy(shared))
    write(pickle.loads(pickle.dumps(shared)))
    assert shared == ordinary()


def test_a_derived_array_is_read_only():
    with pytest.raises(ValueError, match="read-only"):
        read_only(Settings([])).weights[0] = 2


def test_the_objects_in_an_array_are_read_only():
    shared = read_only(np.fromiter([["a"], ["b"]], object))
    with pytest.raises(TypeError, match="All calls share it"):
        shared[0].append("c")
    assert shared.tolist() == [["a"], ["b"]]


def test_what_is_made_from_it_belongs_to_the_function():
    shared = read_only(ordinary())
    items, entries, settings = shared["list"], shared["dict"], shared["settings"]
    lists = [copy.copy(items), items.copy(), items[:], items * 2, dataclasses.asdict(settings)["words"]]
    assert {type(each) for each in lists} == {list}
    assert {type(each) for each in [copy.copy(entries), entries.copy(), entries | {}]} == {dict}
    assert {type(each) for each in [copy.copy(settings), dataclasses.replace(settings)]} == {Settings}


def test_a_dataclass_may_refer_to_itself():
    settings = Settings([])
    settings.words.append(settings)
    shared = read_only(settings)
    assert shared.words[0] is shared


READS = {
    "repr": repr,
    "classes": lambda v: [
        isinstance(v["list"], list),
        isinstance(v["dict"], dict),
        isinstance(v["pair"], Pair),
    ],
    "json": lambda v: json.dumps([v["list"], v["dict"], v["rows"]]),
    "nsmallest": lambda v: heapq.nsmallest(2, v["list"]),
    "row": lambda v: v["rows"][0].update,
    "map": lambda v: pd.Series(["a", "b"]).map(v["dict"]),
    "replace": lambda v: pd.Series(["a", "b"], dtype=object).replace(v["dict"]),
    "isin": lambda v: pd.Series([1, 5]).isin(v["list"]),
    "frames": lambda v: [pd.DataFrame(v["grid"]), pd.DataFrame(v["rows"]), pd.DataFrame({"a": v["list"]})],
    "columns": lambda v: pd.DataFrame({"w": [1], "x": [2]})[v["settings"].words],
    "groupby": lambda v: pd.DataFrame({"w": [1], "x": [2]}).groupby(v["settings"].words).sum(),
    "categories": lambda v: pd.Categorical([1], v["list"]),
    "tuples": lambda v: pd.MultiIndex.from_tuples(v["grid"]),
    "normalize": lambda v: pd.json_normalize(v["rows"]),
    "numpy": lambda v: [np.array(v["grid"]), np.arange(5)[v["list"]]],
    "pyarrow": lambda v: [pa.array(v["grid"]).to_pylist(), pa.array(v["rows"]).to_pylist()],
}


@pytest.mark.parametrize("read", READS.values(), ids=READS)
def test_reading_code_sees_no_difference(read):
    assert repr(read(read_only(ordinary()))) == repr(read(ordinary()))
