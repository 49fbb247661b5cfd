"""Decimals that fit in one word take a shorter way to and from Arrow than wider ones do."""

from decimal import Decimal, getcontext, localcontext

import pyarrow as pa
import pytest

from pyferry.worker.arrow import lists, objects
from pyferry.worker.types import Type
from pyferry.worker.values import exact


@pytest.mark.parametrize(
    ("name", "arrow"), [("decimal", pa.decimal128(38, 2)), ("decimal256", pa.decimal256(38, 2))]
)
@pytest.mark.parametrize(
    "counts",
    [[], [0, -1, 150], [2**63 - 1, -(2**63)], [5, 2**63], [5, -(2**63) - 1], [2**64], [None, -7], [None]],
)
def test_decimals_cross_unchanged(name, arrow, counts):
    kind = Type.of({"kind": "int64", "name": "x"})._replace(kind=name, size=38, scale=2)
    decimals = [None if count is None else Decimal(count).scaleb(-2) for count in counts]
    array = pa.array([Decimal(9), *decimals], arrow)[1:]

    assert lists.to_column(array, kind) == counts
    assert lists.to_array(counts, kind).equals(array)
    assert list(map(repr, objects.as_ndarray(kind)(array))) == list(map(repr, array.to_pylist()))


def test_a_function_that_has_lowered_the_precision_still_gets_every_digit():
    kind = Type.of({"kind": "int64", "name": "x"})._replace(kind="decimal", size=38, scale=2)
    with localcontext() as context:
        context.prec = 3
        given = exact.reader(kind)([10**37 + 1, None])
        assert getcontext() is context
    assert given == [Decimal("1" + "0" * 35 + ".01"), None]
