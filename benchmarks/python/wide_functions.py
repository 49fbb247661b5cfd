"""The functions of `bench --wide`. None changes its arguments, and only ``Climbs`` needs ordered rows."""

import zlib
from collections.abc import Callable, Iterator
from datetime import date, datetime, timedelta
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

_TAX = Decimal("1.19")
_MONTH = timedelta(days=30)

# Python values


def weigh(count: int | None, weight: float | None) -> float | None:
    return weight if count is None or weight is None else count * weight


def label(flag: bool | None, word: str | None) -> str | None:
    return word if flag else None


def fold(text: str) -> str:
    return text.casefold()


def slug(text: str) -> str:
    return text.replace(" ", "-")


def with_tax(price: Decimal) -> Decimal:
    return price * _TAX


def due(day: date) -> date:
    return day + _MONTH


def expiry(moment: datetime) -> datetime:
    return moment + _MONTH


def in_order(words: list[str]) -> list[str]:
    return sorted(words)


def popular(tags: dict[str, int]) -> dict[str, int]:
    return {tag: count for tag, count in tags.items() if count > 300}


def parcel(order: Any) -> dict[str, Any]:
    address = order["buyer"]["address"]
    items = [line["item"] for line in order["lines"]]
    return {"to": {"city": address["city"], "lat": address["at"]["lat"]}, "items": items}


# Java binds these to other types than it does `parcel`: to beans, and to JSON trees.
parcel_bean = parcel_json = parcel


def peak(*readings: float) -> float:
    return max(readings)


def behead(blob: bytes) -> bytes:
    return blob[16:]


def checksum(blob: bytes) -> int:
    return zlib.crc32(blob)


def shorten(embedding: list[float]) -> list[float]:
    return embedding[:256]


def tokens(text: str) -> Iterator[tuple[int, str]]:
    yield from enumerate(text.split())


def entries(tags: dict[str, int]) -> Iterator[tuple[str, int]]:
    yield from sorted(tags.items())


def halve(value: float) -> float:
    return value / 2


class Climbs:
    """Counts the rows of a partition whose value is higher than the one before."""

    def __init__(self) -> None:
        self.key, self.last, self.climbs = -1, 0.0, 0

    def eval(self, row: Any) -> None:
        self.climbs += row.double2 > self.last
        self.key, self.last = row.key0, row.double2

    def terminate(self) -> Iterator[tuple[int, int]]:
        # Spark also terminates the object of a task that has no rows, and fails if that yields one.
        if self.key >= 0:
            yield self.key, self.climbs


def total(prices: list[Decimal]) -> Decimal:
    return sum(prices, Decimal())


# Generators, objects and callbacks


def words(text: str) -> Iterator[str]:
    yield from text.split()


class Session:
    def fold(self, text: str) -> str:
        return text.casefold()


# Java calls `Session.fold` for these: on a new object for each row, or on one for all rows.
fold_in_new = fold_in_kept = fold


def count_spaces(text: str, ask: Callable[[str], int] = lambda text: text.count(" ")) -> int:
    """The floor has no Java to call back, so it uses the default."""
    return ask(text)


def count_words(text: str, ask: Callable[[str], int] = lambda text: text.count(" ")) -> int:
    return sum(ask(word) + 1 for word in text.split())


# pandas


def fill(counts: pd.Series, weights: pd.Series) -> pd.Series:
    return counts.fillna(1) * weights


def trim(texts: pd.Series) -> pd.Series:
    return texts.str.slice(2, 20)


def with_taxes(prices: pd.Series) -> pd.Series:
    return prices * _TAX


def hours(moments: pd.Series) -> pd.Series:
    return moments.dt.floor("h")


def tag_counts(tags: pd.Series) -> pd.Series:
    return tags.map(len)


def dues(batches: Iterator[pd.Series]) -> Iterator[pd.Series]:
    for days in batches:
        yield days + _MONTH


def extremes(frames: Iterator[pd.DataFrame]) -> Iterator[pd.DataFrame]:
    for frame in frames:
        yield pd.DataFrame({"low": frame.min(axis=1), "high": frame.max(axis=1)})


def centre(group: pd.DataFrame) -> pd.DataFrame:
    values = group.iloc[:, 1]
    return pd.DataFrame({"offset": values - values.median()})


def reconcile(left: pd.DataFrame, right: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame({"gap": [left.iloc[:, 1].max() - right.iloc[:, 1].min()]})


def latest(moments: pd.Series) -> datetime:
    moment: datetime = moments.max()
    return moment


def highest(values: pd.Series) -> float:
    return float(values.max())


# pyarrow


def lower(texts: pa.Array) -> pa.Array:
    return pc.utf8_lower(texts)


def addresses(orders: pa.Array) -> pa.Array:
    return pc.struct_field(orders, ["buyer", "address"])


def beheaded(batches: Iterator[pa.Array]) -> Iterator[pa.Array]:
    for blobs in batches:
        yield pc.binary_slice(blobs, 16, 1 << 20)


def complete(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    for batch in batches:
        yield batch.drop_null()


def dearest(group: pa.RecordBatch) -> pa.RecordBatch:
    return group.sort_by([(group.column_names[1], "descending")]).slice(0, 3)


# numpy


def normalise(embeddings: NDArray[np.float32]) -> NDArray[np.float32]:
    units: NDArray[np.float32] = embeddings / np.linalg.norm(embeddings, axis=1, keepdims=True)
    return units


def spread(values: NDArray[np.float64]) -> float:
    return float(values.max() - values.min())


# polars


def joined(words: pl.Series) -> pl.Series:
    return words.list.join(" ")


def ranked(group: pl.DataFrame) -> pl.DataFrame:
    return group.with_columns(rank=pl.nth(1).rank())


def distinct(texts: pl.Series) -> int:
    count: int = texts.n_unique()
    return count
