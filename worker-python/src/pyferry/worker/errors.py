"""Errors as the host is told them. The host words the message, since it knows the row's number."""

import os
import reprlib
from collections.abc import Callable
from typing import Any

from pyferry.worker.frames import Json
from pyferry.worker.process import leave_if_forked

GENERATED = "<pyferry>"
"""The file name of code that the worker writes for itself."""

_OWN_FILES = (os.path.dirname(os.path.dirname(__file__)) + os.sep, GENERATED, "<frozen importlib")
_MAX_TEXT = 20_000

_brief = reprlib.Repr()
_brief.maxstring = _brief.maxother = _brief.maxlong = 100


class Failed(Exception):
    """The error of some rows, or of a request.

    A frame that raises one must not keep it in a variable. That makes a cycle with the traceback, which
    would hold the call's input, and its shared memory, until the collector happened to run.
    """

    def __init__(self, **error: object) -> None:
        self.error: Json = {
            key: _clean(item) if isinstance(item, str) else item for key, item in error.items()
        }

    def summary(self) -> str:
        """One line, for a row that gets its error as a value."""
        form = "{type}: {message}" if self.error["kind"] == "exception" else "It {what}, but {why}"
        return form.format(**self.error)


class Cancelled(BaseException):
    """Nobody waits for this call. It is no Exception, so that ``except Exception`` lets it pass."""


class Locating:
    """Turns whatever the user's code raises into Failed, and adds where it happened."""

    def __init__(self, where: Callable[[], Json], keep: bool = False) -> None:
        self._where = where
        self._keep = keep

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        # isinstance would ask the user's exception for its __class__.
        if error is not None and not issubclass(type(error), Cancelled | GeneratorExit):
            failure = error if type(error) is Failed else raised(error)
            failure.error = self._where() | failure.error if self._keep else failure.error | self._where()
            try:
                raise failure from None
            finally:
                del failure, error, traceback  # See Failed.


def mismatch(what: str, why: str) -> Failed:
    """A value that cannot cross unchanged: "f {what} for row 3, but {why}"."""
    return Failed(kind="conversion", what=what, why=why)


def not_utf8(error: UnicodeDecodeError) -> Failed:
    return mismatch(
        f"was given the string {error.object[max(0, error.start - 40) : error.end + 40]!r}",
        "that is not valid UTF-8.",
    )


def unusable(message: str, cause: BaseException | None = None) -> Failed:
    """Code that cannot be loaded or called."""
    return Failed(kind="binding", message=message, cause=None if cause is None else raised(cause).error)


def raised(error: BaseException) -> Failed:
    """An exception from the user's code. Any of its methods may raise in turn, even ``__getattr__``."""
    leave_if_forked(error)
    name, message = _name(type(error)), _message(error)
    text = _unless_it_raises(lambda: _traceback(error), "") or f"{_own_stack(error)}{name}: {message}"
    return Failed(kind="exception", type=name, message=message, traceback=text.rstrip())


def described(error: BaseException) -> str:
    """The class and the message of an exception that the user's code may have raised."""
    return f"{_slot(type, '__name__', type(error))}: {_message(error)}"


def _traceback(error: BaseException) -> str:
    import traceback

    summary = traceback.TracebackException.from_exception(error)
    pending = [summary]
    for each in pending:
        each.stack[:] = [frame for frame in each.stack if not is_own(frame.filename)]
        pending += filter(
            None, [each.__cause__, each.__context__, *(getattr(each, "exceptions", None) or ())]
        )
    return "".join(summary.format())


def _own_stack(error: BaseException) -> str:
    """Where it was raised, without its causes and notes, which only the exception itself can tell."""
    import traceback

    stack = traceback.extract_tb(_slot(BaseException, "__traceback__", error))
    lines = traceback.format_list([frame for frame in stack if not is_own(frame.filename)])
    return "".join(["Traceback (most recent call last):\n", *lines])


def _name(kind: type) -> str:
    name = _slot(type, "__qualname__", kind)
    return _unless_it_raises(lambda: f"{kind.__module__}.{name}".removeprefix("builtins."), name)


def _message(error: BaseException) -> str:
    return _unless_it_raises(lambda: str(error), "<exception str() failed>")


def _slot(owner: type, name: str, instance: object) -> Any:
    """Reads a built-in attribute without running any code of a subclass."""
    return vars(owner)[name].__get__(instance)


def _unless_it_raises(text: Callable[[], str], otherwise: str) -> str:
    try:
        return str.__str__(text())  # A subclass of str would bring methods of its own.
    except Cancelled:
        raise
    except BaseException:
        return otherwise


def brief(value: object) -> str:
    """Besides a faulty ``__repr__``, an integer of thousands of digits cannot be printed."""
    otherwise = "a huge value" if type(value) is int else "a value that cannot be printed"
    return _clean(_unless_it_raises(lambda: _brief.repr(value), otherwise))


def show(value: object) -> str:
    return "None" if value is None else f"{brief(value)} ({_slot(type, '__name__', type(value))})"


def is_own(file: str) -> bool:
    return file.startswith(_OWN_FILES) or file.endswith(os.path.join("importlib", "__init__.py"))


def _clean(text: str) -> str:
    if len(text) > _MAX_TEXT:
        text = f"{text[: _MAX_TEXT // 2]} [...] {text[-_MAX_TEXT // 2 :]}"
    return text.encode(errors="backslashreplace").decode()
