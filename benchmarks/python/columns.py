"""The kinds of column that an input is made of. Each is a function of a random generator and a length."""

import string
from collections.abc import Callable
from decimal import Decimal
from functools import cache, partial
from typing import Any

import numpy as np
import pyarrow as pa

Random = np.random.Generator
Kind = Callable[[Random, int], pa.Array]

_LARGEST_CUBE_ROOT = 2_097_151
_MICROS_IN_50_YEARS = 50 * 365 * 86_400 * 10**6
_SCRIPTS = ("àéîõüßçñEZRT", "бвгджзиЛФЯ", "東京大阪市区町村語", "😀🚀🌍🎉", string.ascii_letters)
_TAGS = [f"tag{number}" for number in range(40)]

_ADDRESS = pa.struct({"city": pa.string(), "at": pa.struct({"lat": pa.float64(), "lon": pa.float64()})})
_ORDER = pa.struct(
    {
        "id": pa.int64(),
        "buyer": pa.struct({"name": pa.string(), "address": _ADDRESS}),
        "lines": pa.list_(pa.struct({"item": pa.string(), "count": pa.int64()})),
    }
)


def _drawn(value: Callable[[Random], object], kind: pa.DataType, distinct: int) -> Kind:
    """Rows drawn from some distinct values, since making each row in Python would outlast the measuring."""

    @cache
    def values() -> pa.Array:
        random = np.random.default_rng(1)
        return pa.array([value(random) for _ in range(distinct)], kind)

    return lambda random, rows: values().take(random.integers(0, distinct, rows))


def _word(random: Random, letters: str = string.ascii_lowercase) -> str:
    return "".join(letters[index] for index in random.integers(0, len(letters), random.integers(3, 13)))


def _text(random: Random, words: int) -> str:
    return " ".join(_word(random, _SCRIPTS[script]) for script in random.integers(0, len(_SCRIPTS), words))


def _tags(random: Random) -> dict[str, int]:
    return {_TAGS[index]: int(random.integers(1000)) for index in random.integers(0, len(_TAGS), 6)}


def _order(random: Random) -> dict[str, Any]:
    address = {"city": _word(random), "at": {"lat": random.uniform(-90, 90), "lon": random.uniform(0, 180)}}
    return {
        "id": int(random.integers(1 << 60)),
        "buyer": {"name": _text(random, 2), "address": address},
        "lines": [{"item": _word(random), "count": count} for count in range(random.integers(1, 6))],
    }


def _vectors(length: int, kind: Any, random: Random, rows: int) -> pa.Array:
    values = random.random(rows * length, kind)
    return pa.ListArray.from_arrays(np.arange(rows + 1, dtype=np.int32) * length, values)


def _keys(group_rows: int, random: Random, rows: int) -> pa.Array:
    return pa.array(random.permutation(rows) // group_rows)


def _repeated_urls(random: Random, rows: int) -> pa.Array:
    """There are a hundred rows for each distinct value, spread over the whole input."""
    distinct = -(-rows // 100)
    urls = [f"https://{_word(random)}.example/{_word(random)}?page={page}" for page in range(distinct)]
    return pa.array(urls).take(random.permutation(rows) % distinct)


def _with_nulls(kind: str, share: float) -> Kind:
    return lambda random, rows: KINDS[kind](random, rows).take(
        pa.array(np.arange(rows), mask=random.random(rows) < share)
    )


KINDS: dict[str, Kind] = {
    "long": lambda random, rows: pa.array(random.integers(0, _LARGEST_CUBE_ROOT, rows)),
    "years": lambda random, rows: pa.array(random.integers(0, 40, rows)),
    "double": lambda random, rows: pa.array(random.uniform(0, 120, rows)),
    "flag": lambda random, rows: pa.array(random.random(rows) < 0.5),
    "decimal": _drawn(
        lambda random: Decimal(int(random.integers(10**12))) / 10**4, pa.decimal128(18, 4), 20_000
    ),
    "date": lambda random, rows: pa.array(random.integers(0, 20_000, rows, np.int32), pa.date32()),
    "timestamp": lambda random, rows: pa.array(
        random.integers(0, _MICROS_IN_50_YEARS, rows), pa.timestamp("us", "UTC")
    ),
    "word": _drawn(_word, pa.string(), 50_000),
    "any_word": _drawn(partial(_text, words=1), pa.string(), 50_000),
    "repeated_url": _repeated_urls,
    "phrase": _drawn(partial(_text, words=4), pa.string(), 10_000),
    "query": _drawn(lambda random: " ".join(_word(random) for _ in range(3)), pa.string(), 10_000),
    "document": _drawn(partial(_text, words=400), pa.string(), 100),
    "blob": _drawn(lambda random: random.bytes(1 << 20), pa.binary(), 8),
    "words": _drawn(
        lambda random: _text(random, int(random.integers(12))).split(), pa.list_(pa.string()), 5000
    ),
    "embedding": partial(_vectors, 768, np.float32),
    "features": partial(_vectors, 20, np.float64),
    "tags": _drawn(_tags, pa.map_(pa.string(), pa.int64()), 5000),
    "order": _drawn(_order, _ORDER, 5000),
    "serial": partial(_keys, 1),
    "tiny_key": partial(_keys, 4),
    "key": partial(_keys, 200),
    "text_key": lambda random, rows: _keys(200, random, rows).cast(pa.string()),
    # The largest group has nearly two fifths of the rows, and most groups have one.
    "skewed_key": lambda random, rows: pa.array(random.zipf(1.5, rows)),
    **{f"sparse_{kind}": _with_nulls(kind, 3 / 5) for kind in ("long", "double", "flag", "word", "text_key")},
    **{f"gappy_{kind}": _with_nulls(kind, 1 / 7) for kind in ("word", "years")},
}
