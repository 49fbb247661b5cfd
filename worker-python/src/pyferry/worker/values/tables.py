"""Makes an array, a Series or a table from one list, where such a hint is inside a value or on a bound one.

A parameter that is itself a column gets its view's conversion, from Arrow. These have the same dtypes.
"""

import importlib
from typing import Any

from pyferry.worker import hints
from pyferry.worker.errors import Failed, described, mismatch, show
from pyferry.worker.types import CODES, Type


def of_list(wanted: Any, arguments: tuple[Any, ...], items: list[Any], kind: Type | None = None) -> Any:
    """``kind`` is the type of the items, if they have one."""
    if not _is_table(wanted):
        return _converting(wanted, items, lambda: _column(wanted, arguments, items, kind))
    if not all(row is None or isinstance(row, dict) for row in items):
        raise mismatch(
            f"was given {show(items)}", f"a {wanted.__name__} is made of records, or of named lists."
        )
    known = {child.name: child for child in kind.children} if kind and kind.kind == "struct" else {}
    names = known or dict.fromkeys(name for row in items for name in row or ())
    columns = {name: [row and dict.get(row, name) for row in items] for name in names}
    return _converting(wanted, items, lambda: _table(wanted, columns, known))


def of_dict(wanted: Any, entries: dict[Any, Any]) -> Any:
    """A Series with the keys as its index, or a table with a column for each list."""
    columns = dict(dict.items(entries))
    if wanted.__name__ == "Series" and hints.library(wanted) == "pandas":
        return of_list(wanted, (), list(columns.values())).set_axis(list(columns))
    are_lists = all(type(each) is list for each in columns.values())
    if _is_table(wanted) and are_lists and len(set(map(len, columns.values()))) < 2:
        return _converting(wanted, columns, lambda: _table(wanted, columns, {}))
    raise mismatch(
        f"was given {show(columns)}", f"that is no {wanted.__name__}. Pass a list, or hint a dict."
    )


def _is_table(wanted: Any) -> bool:
    return bool(wanted.__name__.endswith(("Frame", "Table", "Batch")))


def _converting(wanted: Any, value: Any, make: Any) -> Any:
    try:
        return make()
    except Failed:
        raise
    except Exception as error:
        raise mismatch(
            f"was given {show(value)}", f"that is no {wanted.__name__}. {described(error)}"
        ) from None


def _table(wanted: Any, columns: dict[Any, list[Any]], kinds: dict[str, Type]) -> Any:
    library: Any = importlib.import_module(str(hints.library(wanted)))
    column = library.Array if library.__name__ == "pyarrow" else library.Series
    made = {name: _column(column, (), items, kinds.get(name)) for name, items in columns.items()}
    return wanted.from_pydict(made) if library.__name__ == "pyarrow" else wanted(made)


def _column(wanted: Any, arguments: tuple[Any, ...], items: list[Any], kind: Type | None) -> Any:
    import numpy as np

    name = hints.library(wanted)
    if name == "numpy":
        return _ndarray(items, kind, hints.item(wanted[arguments]) if arguments else None)
    library: Any = importlib.import_module(str(name))
    code = _code(kind, items)
    if name == "pandas":
        return _series(library, items, code)
    if name == "polars":
        return library.Series(items, dtype=code and library.Series(np.empty(0, code)).dtype)
    array = library.array(items, code and library.from_numpy_dtype(np.dtype(code)))
    return library.chunked_array([array]) if wanted.__name__ == "ChunkedArray" else array


def _code(kind: Type | None, items: list[Any]) -> str | None:
    """numpy's code for items that are numbers or booleans of one kind."""
    if kind is not None and not kind.is_free_form:
        return "?" if kind.kind == "boolean" else CODES.get(kind.kind)
    kinds = set(map(type, items)) - {type(None)}
    if kinds == {int, float} and all(type(each) is not int or abs(each) <= 2**53 for each in items):
        return "d"
    return {bool: "?", int: CODES["int64"], float: "d"}.get(kinds.pop()) if len(kinds) == 1 else None


def _series(pd: Any, items: list[Any], code: str | None) -> Any:
    import numpy as np

    if code is None:
        is_mixed = len(set(map(type, items)) - {type(None)}) > 1
        return pd.Series(items, dtype=object if is_mixed else None)
    if None not in items or (code in "fd" and all(each == each for each in items)):
        return pd.Series(np.array(items, code))
    masked = {"?": "BooleanArray", "f": "FloatingArray", "d": "FloatingArray"}.get(code, "IntegerArray")
    values = np.array([0 if each is None else each for each in items], code)
    return pd.Series(getattr(pd.arrays, masked)(values, np.array([each is None for each in items])))


def _ndarray(items: list[Any], kind: Type | None, dtype: Any) -> Any:
    import numpy as np

    while kind and kind.kind in ("list", "fixed_list"):
        kind = kind.children[0]
    leaves, is_even = items, True
    while leaves and type(leaves[0]) is list and all(type(each) is list for each in leaves):
        is_even &= len(set(map(len, leaves))) == 1
        leaves = [leaf for each in leaves for leaf in each]
    code = _code(kind, leaves) if leaves or kind else "d"
    if code is None:
        return as_dtype(np.fromiter(items, object, len(items)), dtype)
    # numpy would take a null for NaN or for False.
    if not is_even or None in leaves:
        raise mismatch(
            f"was given {show(items)}",
            "its hint is an ndarray, which has no nulls and no rows of different lengths. Hint a list.",
        )
    return as_dtype(np.array(items, code), dtype)


def as_dtype(array: Any, dtype: Any) -> Any:
    """The array with the numbers that ``NDArray[dtype]`` names. Only a float type may round them."""
    is_exact = getattr(dtype, "__module__", "") == "numpy" and hints.ddl(dtype) not in (
        None,
        "string",
        "binary",
    )
    if not is_exact or array.dtype == dtype:
        return array
    import numpy as np

    source, target = array.dtype.kind, np.dtype(dtype).kind
    if not array.size:
        return array.astype(dtype)
    if source in "iuf" and target in "iuf":
        with np.errstate(all="ignore"):
            cast = array.astype(dtype)
            if target == "f":
                same = np.isinf(cast) == np.isinf(array)
            else:
                same = (cast.astype(array.dtype) == array) & ((cast < 0) == (array < 0))
        if np.ma.filled(same, True).all():
            return cast
    raise mismatch(
        f"was given {show(array)}", f"its hint is an array of {dtype.__name__}, which cannot hold that."
    )
