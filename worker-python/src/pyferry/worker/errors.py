"""Errors in the form that is sent to the host. The host words the message, since it knows the row number."""

import builtins
import os
import reprlib
from collections.abc import Callable
from functools import partial
from operator import attrgetter
from types import ModuleType
from typing import Any, TypeVar

from pyferry.exceptions import JavaException
from pyferry.worker import attributes
from pyferry.worker.frames import Json
from pyferry.worker.process import leave_if_forked

GENERATED = "<pyferry>"
"""The file name of code that the worker writes for itself."""

_OWN_FILES = (os.path.dirname(os.path.dirname(__file__)) + os.sep, GENERATED, "<frozen importlib")
_MAX_TEXT = 20_000
_MAX_CLASSES = 50

_T = TypeVar("_T")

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


class Forked(BaseException):
    """Raised in a worker that has just been forked, to leave the template's main loop."""


class Cancelled(BaseException):
    """Raised in the user's code when its call is cancelled. ``except Exception`` does not catch it."""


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


def unusable(message: str, cause: BaseException | None = None, remedy: str | None = None) -> Failed:
    """Code that cannot be loaded or called. The host words the remedy, which SPEC.md names, for its user."""
    behind = None if cause is None else raised(cause).error
    return Failed(kind="binding", message=message, cause=behind, remedy=remedy)


def raised(error: BaseException) -> Failed:
    """An exception from the user's code. Any of its methods may raise in turn, even ``__getattr__``."""
    leave_if_forked(error)
    name, message = _name(type(error)), _message(error)
    text = _text_or(lambda: _traceback(error), "") or f"{_own_stack(error)}{name}: {message}"
    classes = _slot(type, "__mro__", type(error))[:-1]
    return Failed(
        kind="exception",
        type=name,
        message=message,
        traceback=text.rstrip(),
        bases=[_clean(_name(base)) for base in classes[1:][-_MAX_CLASSES:]],
        attributes=_attributes(error, classes),
        **_thrown(error),
    )


def _thrown(error: BaseException | None) -> Json:
    """Gives the number of the callback's Java exception that is this error or one of its causes, if any."""
    for _ in range(100):  # A chain of causes may be a circle.
        if error is None:
            break
        if type(error) is JavaException:
            return {"thrown": error._number}
        error = _slot(BaseException, "__cause__", error)
    return {}


def check_classes(names: list[str], module: ModuleType) -> None:
    """Checks that each name is that of an exception class, spelled as ``raised`` reports it.

    The host matches exceptions by that spelling, so an alias would never match.
    """
    problems = []
    for name in names:
        kind = _unless_it_raises(partial(_find_class, name, module), None)
        if not (isinstance(kind, type) and issubclass(kind, BaseException)):
            problems.append(f"There is no exception class {name}.")
        elif _name(kind) != name:
            problems.append(f"Write {name} as {_name(kind)}.")
    if problems:
        raise unusable(" ".join(problems))


def _find_class(name: str, module: ModuleType) -> object:
    import pkgutil

    if hasattr(builtins, name):
        return getattr(builtins, name)
    try:
        return attrgetter(name.removeprefix(f"{_module_name(module.__name__)}."))(module)
    except AttributeError:
        return pkgutil.resolve_name(name)


def _attributes(error: BaseException, classes: tuple[type, ...]) -> Json:
    found: Json = {}
    names: list[str] = _unless_it_raises(partial(attributes.names, error, classes), [])
    for name in names:
        value = _unless_it_raises(partial(attributes.read, error, name), None)
        if value is not None:
            found[_clean(name)] = value
        if len(found) == attributes.MAX_ATTRIBUTES:
            break
    return found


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
    return _text_or(lambda: f"{_module_name(kind.__module__)}.{name}".removeprefix("builtins."), name)


def _module_name(name: str) -> str:
    """Drops the digest with which a text, or a file whose name is taken, is imported. No caller knows it."""
    stem, _, digest = name.rpartition("_")
    return stem if stem and len(digest) == 16 and not digest.strip("0123456789abcdef") else name


def _message(error: BaseException) -> str:
    return _text_or(lambda: str(error), "<exception str() failed>")


def _slot(owner: type, name: str, instance: object) -> Any:
    """Reads a built-in attribute without running any code of a subclass."""
    return vars(owner)[name].__get__(instance)


def _text_or(text: Callable[[], str], otherwise: str) -> str:
    # A subclass of str would bring methods of its own.
    return _unless_it_raises(lambda: str.__str__(text()), otherwise)


def _unless_it_raises(attempt: Callable[[], _T], otherwise: _T) -> _T:
    try:
        return attempt()
    except Cancelled:
        raise
    except BaseException:
        return otherwise


def brief(value: object) -> str:
    """A short ``repr`` that never raises, even for a faulty ``__repr__`` or an integer too long to print."""
    otherwise = "a huge value" if type(value) is int else "a value that cannot be printed"
    return _clean(_text_or(lambda: _brief.repr(value), otherwise))


def show(value: object) -> str:
    return "None" if value is None else f"{brief(value)} ({_slot(type, '__name__', type(value))})"


def is_own(file: str) -> bool:
    return file.startswith(_OWN_FILES) or file.endswith(os.path.join("importlib", "__init__.py"))


def _clean(text: str) -> str:
    if len(text) > _MAX_TEXT:
        text = f"{text[: _MAX_TEXT // 2]} [...] {text[-_MAX_TEXT // 2 :]}"
    return text.encode(errors="backslashreplace").decode()
