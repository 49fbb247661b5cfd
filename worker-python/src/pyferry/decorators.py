from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar, overload

F = TypeVar("F", bound=Callable[..., Any])

ATTRIBUTE = "__pyferry__"


class Declared(NamedTuple):
    returns: str | None = None
    pure: bool = False
    concurrency: int = 64
    shape: str | None = None
    view: str | None = None
    iterates: bool = False
    spark: bool = False
    function: Callable[..., Any] | None = None
    """What to call, if that is not the object which carries this."""


@overload
def udf(returns: F, /) -> F: ...
@overload
def udf(returns: str | None = None, *, pure: bool = False, concurrency: int = 64) -> Callable[[F], F]: ...
def udf(returns: Any = None, *, pure: bool = False, concurrency: int = 64) -> Any:
    """Tells pyferry what hints cannot. The function itself is returned, so tests call it as before.

    Args:
        returns: The return type as DDL, such as ``"double"`` or ``"tier string, bonus double"``.
        pure: Promises no side effects, and that each result depends on its own row alone. pyferry may
            then merge and split batches, and run a call once more after a crash.
        concurrency: How many rows of an ``async def`` function one worker runs at once.
    """
    if callable(returns) and (hasattr(returns, "eval") or not isinstance(returns, type)):
        return udf()(returns)
    if returns is not None and not isinstance(returns, str):
        raise TypeError(f'the return type must be DDL text such as "double", not {returns!r}')
    if concurrency < 1:
        raise ValueError(f"concurrency must be at least 1, but is {concurrency}")

    def declare(function: F) -> F:
        setattr(function, ATTRIBUTE, Declared(returns, pure, concurrency))
        return function

    return declare
