"""The forms that need Arrow. They are apart, so that the others' workers start without it."""

from collections.abc import Iterator

import pyarrow as pa
from shout import row

from pyferry import udf


@udf("string")
def iterator(batches: Iterator[pa.Array]) -> Iterator[pa.Array]:
    for texts in batches:
        yield [row(text) for text in texts.to_pylist()]


def group(texts: pa.Array) -> str:
    return row(texts[0].as_py())
