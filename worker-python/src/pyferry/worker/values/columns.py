"""The list form of a column: what pickle carries, and what Arrow arrays are turned into for row functions.

A plain column is a list of None, bool, int, float, str or bytes; times and decimals are integers. A nested
one is ``[sizes, child, ...]``. For a list, map or struct, ``sizes`` has None for a null row and else the
number of child rows that it owns, which for a struct is 1. A struct without nulls may give its row count
in place of ``sizes``. The children hold nothing for null rows.

Where the encoding allows, a plain column without nulls can be *packed* into one bytes object: numbers as
they lie in memory, or strings as UTF-8 with a NUL between each two. One with nulls can be *sparse*: a tuple
of its row count, the packed column with a blank for each null, and the null rows as ascending 32-bit numbers.
"""

from array import array
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator
from itertools import accumulate, chain, pairwise, repeat
from typing import Any

from pyferry.worker.errors import not_utf8
from pyferry.worker.types import CODES, NESTED, Type

Column = list[Any]
Sparse = tuple[int, bytes, bytes]


def unpack(column: Any, kind: Type, nested: bool = False) -> Any:
    """A column with no packed part. Numbers that will only be looped over stay a view, which is faster."""
    if type(column) is list:
        return [column[0], *map(unpack, column[1:], kind.children, repeat(True))] if kind.children else column
    if type(column) is tuple:
        return next(_split_sparse(column, kind, [column[0]]))
    code: Any = CODES.get(kind.kind)
    if code is None:
        return _text(column).split("\0")
    numbers = memoryview(column).cast("B").cast(code)
    return numbers.tolist() if nested else numbers


def _text(packed: bytes) -> str:
    try:
        return packed.decode()
    except UnicodeDecodeError as error:
        raise not_utf8(error) from None


def weight(column: Any, kind: Type) -> int:
    """About how many small objects the longest plain part of a column becomes."""
    if type(column) is tuple:
        return weight(column[1], kind)
    if type(column) is bytes:
        return len(column) // (8 if kind.kind in CODES else 32)
    return max(map(weight, column[1:], kind.children)) if kind.children else len(column)


def split(column: Any, kind: Type, counts: list[int]) -> Iterator[Column]:
    """Cuts a column into parts of ``counts`` rows. A packed part is unpacked only when its turn comes."""
    if kind.kind in NESTED:
        heads: list[Any] = counts
        if not isinstance(column[0], int):
            heads = list(_slices(column[0], counts))
            counts = [sum(filter(None, head)) for head in heads]
        return map(list, zip(heads, *map(split, column[1:], kind.children, repeat(counts))))
    if type(column) is tuple:
        return _split_sparse(column, kind, counts)
    if type(column) is bytes and kind.kind not in CODES:
        return _split_text(_text(column) + "\0", counts)
    return _slices(unpack(column, kind), counts)


def _split_sparse(column: Sparse, kind: Type, counts: list[int]) -> Iterator[Column]:
    """Splits the packed values, and writes None over each blank. Rows with a value cost nothing extra."""
    _, packed, packed_nulls = column
    null_rows = memoryview(packed_nulls).cast("i")
    start = done = 0
    for part in split(packed, kind, counts):
        values = part.tolist() if isinstance(part, memoryview) else part
        end = bisect_left(null_rows, start + len(values), done)
        for row in null_rows[done:end]:
            values[row - start] = None
        start, done = start + len(values), end
        yield values


def _slices(values: Any, counts: list[int]) -> Iterator[Column]:
    return (values[start:end] for start, end in pairwise(accumulate(counts, initial=0)))


def _split_text(text: str, counts: list[int]) -> Iterator[Column]:
    """Splits text at its NULs into lists of ``counts`` strings.

    Each list is split from a slice of about the right length, since ``str.split`` copies all the text that is
    left.
    """
    start, usual = 0, len(text) // max(1, sum(counts)) + 2
    for count in counts:
        end = start + count * usual
        while len(strings := text[start:end].split("\0", count)) <= count and end < len(text):
            end += end - start
        start = min(end, len(text)) - len(strings.pop())
        yield strings


def cut(column: Column, kind: Type, start: int, end: int) -> Column:
    _, wanted = split(column, kind, [start, end - start])
    return wanted


def spread(present: Iterable[Any], sizes: list[Any]) -> list[Any]:
    """Puts None back among the values of the rows that are not null."""
    values = iter(present)
    return [None if size is None else next(values) for size in sizes]


def each_present(convert: Callable[[Any], Any]) -> Callable[[Column], Column]:
    return lambda column: [None if value is None else convert(value) for value in column]


def join(parts: list[Any], kind: Type) -> Any:
    if kind.kind not in NESTED:
        return _join_plain(parts, kind)
    heads = [part[0] for part in parts]
    if all(isinstance(head, int) for head in heads):
        sizes = sum(heads)
    else:
        sizes = list(chain.from_iterable([1] * head if isinstance(head, int) else head for head in heads))
    return [sizes, *(join([part[i] for part in parts], child) for i, child in enumerate(kind.children, 1))]


def _join_plain(parts: list[Any], kind: Type) -> Any:
    forms = set(map(type, parts))
    if list in forms:
        values: Column = []
        for part in parts:
            values += unpack(part, kind)
        return values
    code = CODES.get(kind.kind)
    packed = (b"" if code else b"\0").join(part[1] if type(part) is tuple else part for part in parts)
    if tuple not in forms:
        return packed
    rows, null_rows = 0, bytearray()
    for part in parts:
        if type(part) is tuple:
            null_rows += _shifted(part[2], rows)
            rows += part[0]
        else:
            rows += len(part) // array(code).itemsize if code else part.count(0) + 1
    return rows, packed, bytes(null_rows)


def _shifted(null_rows: bytes, by: int) -> bytes:
    """Adds to all the 32-bit numbers in one long addition. No sum of rows is large enough to carry."""
    addends = by.to_bytes(4, "little") * (len(null_rows) // 4)
    total = int.from_bytes(null_rows, "little") + int.from_bytes(addends, "little")
    return total.to_bytes(len(null_rows), "little")


def rounded(column: Column, kind: Type) -> Column:
    """Rounds the values of the type ``float`` to 32 bits, as the host would."""
    if kind.kind in NESTED:
        return [column[0], *map(rounded, column[1:], kind.children)]
    if kind.kind == "float" and type(column) is list:
        return [each and array("f", [each])[0] for each in column]
    return column


def nulls(rows: int, kind: Type) -> Column:
    column: Column = [None] * rows
    return [column, *(nulls(0, child) for child in kind.children)] if kind.kind in NESTED else column
