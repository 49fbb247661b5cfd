"""Errors as the host is told them. The host words the message, since it knows the row's number."""

import os
import reprlib
from collections.abc import Callable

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
        if error is not None and not isinstance(error, Cancelled | GeneratorExit):
            failure = error if isinstance(error, Failed) else raised(error)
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
    return Failed(kind="binding", message=message, cause=cause and raised(cause).error)


def raised(error: BaseException) -> Failed:
    """An exception from the user's code."""
    import traceback

    leave_if_forked(error)
    summary = traceback.TracebackException.from_exception(error)
    pending = [summary]
    for each in pending:
        each.stack[:] = [frame for frame in each.stack if not is_own(frame.filename)]
        pending += filter(
            None, [each.__cause__, each.__context__, *(getattr(each, "exceptions", None) or ())]
        )
    kind = type(error)
    name = kind.__qualname__ if kind.__module__ == "builtins" else f"{kind.__module__}.{kind.__qualname__}"
    return Failed(
        kind="exception", type=name, message=str(summary), traceback="".join(summary.format()).rstrip()
    )


def brief(value: object) -> str:
    try:
        return _clean(_brief.repr(value))
    except ValueError:  # An integer of thousands of digits.
        return "a huge value"


def show(value: object) -> str:
    return "None" if value is None else f"{brief(value)} ({type(value).__name__})"


def is_own(file: str) -> bool:
    return file.startswith(_OWN_FILES) or file.endswith(os.path.join("importlib", "__init__.py"))


def _clean(text: str) -> str:
    if len(text) > _MAX_TEXT:
        text = f"{text[: _MAX_TEXT // 2]} [...] {text[-_MAX_TEXT // 2 :]}"
    return text.encode(errors="backslashreplace").decode()
