from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar, overload

F = TypeVar("F", bound=Callable[..., Any])

ATTRIBUTE = "__pyferry__"
DEFAULT_CONCURRENCY = 64


class Declared(NamedTuple):
    returns: str | None = None
    pure: bool = False
    concurrency: int = DEFAULT_CONCURRENCY
    sets_concurrency: bool = False
    batched: bool = False
    shape: str | None = None
    view: str | None = None
    iterates: bool = False
    spark: bool = False
    pickled: bool = False
    function: Callable[..., Any] | None = None
    """What to call, if that is not the object which carries this."""


@overload
def udf(returns: F, /) -> F: ...
@overload
def udf(
    returns: str | None = None, *, pure: bool = False, batched: bool = False, concurrency: int | None = None
) -> Callable[[F], F]: ...
def udf(
    returns: Any = None, *, pure: bool = False, batched: bool = False, concurrency: int | None = None
) -> Any:
    """Tells pyferry what hints cannot. The function itself is returned, so tests call it as before.

    Args:
        returns: The return type as DDL, such as ``"double"`` or ``"tier string, bonus double"``.
        pure: Promises no side effects, and that each result depends on its own row alone. pyferry may
            then merge and split batches, and run a call again after a crash.
        batched: Says that each array or table holds a row for each single call, even where Java passes
            an array or a list. Otherwise that array or list is the whole argument.
        concurrency: How many rows of an ``async def`` function one worker runs at once; 64 by default.
    """
    if callable(returns) and (hasattr(returns, "eval") or not isinstance(returns, type)):
        return udf()(returns)
    if returns is not None and not isinstance(returns, str):
        raise TypeError(f'the return type must be DDL text such as "double", not {returns!r}')
    if concurrency is not None and concurrency < 1:
        raise ValueError(f"concurrency must be at least 1, but is {concurrency}")

    def declare(function: F) -> F:
        declared = Declared(
            returns, pure, concurrency or DEFAULT_CONCURRENCY, concurrency is not None, batched
        )
        setattr(function, ATTRIBUTE, declared)
        return function

    return declare
