"""The binary form of variants. The differential suite checks it against Spark's own bytes."""

import random
from contextlib import suppress
from datetime import date, datetime, time, timezone
from decimal import Decimal
from uuid import UUID

import pytest

from pyferry.spark.variant import decode, encode

VALUES = [
    [None, True, False, 1.5, -0.0, "", "é" * 40, b"\0", UUID(int=5), time(1, 2, 3, 4), date(1, 1, 1)],
    [sign * 2**bits + step for sign in (1, -1) for bits in (7, 15, 31, 62) for step in (-1, 0)],
    [Decimal(text) for text in ("0.000", "-1.50", "123456789.1", "1E-38", "9" * 38)],
    [datetime(1, 1, 1), datetime(9999, 12, 31, tzinfo=timezone.utc)],
    {f"{key:03}": {"a": [key] * (key % 3)} for key in range(300)},
    list(range(30_000)),
]


@pytest.mark.parametrize("value", VALUES, ids=range(len(VALUES)))
def test_a_value_comes_back_as_it_was(value):
    assert repr(decode(*encode(value))) == repr(value)


def test_items_that_share_their_bytes_are_refused():
    value = b"\0"
    for _ in range(40):
        value = bytes([3, 2, 0, 0, len(value)]) + value
    with pytest.raises(ValueError, match="damaged"):
        decode(value, b"\1\0\0")


def test_damage_raises_only_what_the_worker_expects():
    rng = random.Random(16)
    parts = encode({"a": VALUES[:4], "b": {}})
    for _ in range(2000):
        damaged = list(map(bytearray, parts))
        part = rng.choice(damaged)
        part[rng.randrange(len(part))] = rng.randrange(256)
        with suppress(ValueError, LookupError, OverflowError):
            decode(*map(bytes, damaged))
