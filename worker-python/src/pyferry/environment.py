"""Builds a virtual environment once, caches it, and prints the path of its interpreter.

The library, the launcher and the Maven build all run this file as a script, so it imports nothing
but the standard library. An environment is named by a hash of what it was made from. A lock makes
concurrent builders take turns, and a marker written last tells a whole one from an interrupted one.
"""

import argparse
import errno
import hashlib
import importlib
import os
import re
import shutil
import stat
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

_INCLUDE = re.compile(r"^\s*(?:-[rc]|--requirement|--constraint)[\s=]*(\S+)", re.MULTILINE)
_METADATA = re.compile(r"^# /// script\n((?:#(?: .*)?\n)*?)# ///$", re.MULTILINE)


def prepare(cache: Path, packages: list[str], requirements: list[Path]) -> Path:
    """Returns the directory of an environment that holds the packages, building it if need be."""
    recipe = [os.path.realpath(sys.executable), sys.version, sorted(packages)]
    recipe += [text for file in requirements for text in _with_includes(file, set())]
    home = cache.resolve() / hashlib.sha256(repr(recipe).encode()).hexdigest()[:16]
    marker = home / "complete"
    cache.mkdir(parents=True, exist_ok=True)
    _refuse_if_planted(cache)
    if not marker.exists():
        with locked(Path(f"{home}.lock")) as lock:
            if not marker.exists():
                shutil.rmtree(home, ignore_errors=True)
                _build(home, packages, requirements, lock)
                marker.touch()
    return home


def _refuse_if_planted(cache: Path) -> None:
    """In a directory that all may write to, such as /tmp, another user could supply the interpreter."""
    if sys.platform != "win32":
        shared = cache.absolute().parent.stat().st_mode & stat.S_IWOTH
        if shared and cache.lstat().st_uid not in (0, os.getuid()):
            raise ValueError(f"{cache} belongs to another user. Use a work directory of your own.")


def interpreter(home: Path) -> Path:
    return home / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")


@contextmanager
def locked(path: Path) -> Iterator[list[int]]:
    """Holds a file lock, and yields the descriptors to give to child processes as ``pass_fds``.

    A child that has them keeps the lock held even if it outlives this process.
    """
    with open(path, "a") as lock:
        if sys.platform == "win32":
            import msvcrt

            while True:
                try:
                    msvcrt.locking(lock.fileno(), msvcrt.LK_LOCK, 1)
                    break
                except OSError as error:
                    if error.errno != errno.EDEADLOCK:  # This one only means that ten seconds have passed.
                        raise
            yield []
        else:
            import fcntl

            fcntl.flock(lock, fcntl.LOCK_EX)
            yield [lock.fileno()]


def script_dependencies(script: Path) -> list[str]:
    """Returns the packages that a script's inline metadata (PEP 723) asks for."""
    block = _METADATA.search(script.read_text(encoding="utf-8-sig"))
    if block is None:
        raise ValueError(f"{script} has no '# /// script' block that lists its dependencies")
    # Python 3.10 has no TOML parser of its own, but the pip that comes with it has.
    toml = importlib.import_module("tomllib" if sys.version_info >= (3, 11) else "pip._vendor.tomli")
    try:
        metadata = toml.loads(re.sub(r"(?m)^# ?", "", block[1]))
    except ValueError as error:
        raise ValueError(f"The '# /// script' block of {script} is not valid TOML: {error}") from None
    required = metadata.get("requires-python", "")
    if not isinstance(required, str):
        raise ValueError(f'The requires-python of {script} must be text such as ">=3.10", not {required!r}')
    for clause in filter(str.strip, required.split(",")):
        if not _satisfies(clause.strip()):
            raise ValueError(
                f"{script} requires Python {required}, but {sys.executable} is "
                f"{sys.version.split()[0]}. Give the pool a suitable interpreter."
            )
    dependencies = metadata.get("dependencies", [])
    # A bare string would otherwise install one package for each of its letters.
    if not isinstance(dependencies, list) or not all(isinstance(name, str) for name in dependencies):
        raise ValueError(f"The dependencies of {script} must be a list of strings, not {dependencies!r}")
    return dependencies


def _satisfies(clause: str) -> bool:
    parts = re.fullmatch(r"(~=|==|!=|<=|>=|<|>)\s*(\d+(?:\.\d+)*)(\.\*)?", clause)
    if parts is None:
        raise ValueError(f"cannot read {clause!r} in requires-python")
    given = tuple(map(int, parts[2].split(".")))
    wanted, have = (*given, 0, 0)[:3], tuple(sys.version_info[:3])
    same = have[: len(given)] == given if parts[3] else have == wanted
    return {
        "==": same,
        "!=": not same,
        "<": have < wanted,
        "<=": have <= wanted,
        ">": have > wanted,
        ">=": have >= wanted,
        "~=": have >= wanted and have[: len(given) - 1] == given[:-1],
    }[parts[1]]


def _with_includes(file: Path, seen: set[Path]) -> Iterator[str]:
    seen.add(file.resolve())
    text = file.read_bytes().decode(errors="replace")
    yield text
    for name in _INCLUDE.findall(text):
        included = (file.parent / name).resolve()
        if included.is_file() and included not in seen:
            yield from _with_includes(included, seen)


def _find_uv() -> str | None:
    """Given a bare name on Windows, ``shutil.which`` would look in the current directory before the PATH."""
    name = "uv.exe" if sys.platform == "win32" else "uv"
    found = (shutil.which(os.path.join(directory, name)) for directory in os.get_exec_path() if directory)
    return next(filter(None, found), None)


def _build(home: Path, packages: list[str], requirements: list[Path], lock: list[int]) -> None:
    python = str(interpreter(home))
    if uv := _find_uv():
        create = [uv, "venv", "--quiet", "--python", sys.executable, str(home)]
        install = [uv, "pip", "install", "--quiet", "--compile-bytecode", "--python", python]
    else:
        # Isolated, or pip would take a package on PYTHONPATH as installed, and leave it out for good.
        create = [sys.executable, "-I", "-B", "-m", "venv", str(home)]
        install = [python, "-I", "-B", "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    wanted = [argument for file in requirements for argument in ("-r", str(file))]
    if packages:
        wanted += ["--", *packages]
    print(f"Preparing a Python environment in {home}", file=sys.stderr, flush=True)
    steps = {f"Making a virtual environment from {sys.executable}": create}
    if wanted:
        steps[f"Installing {', '.join([*packages, *map(str, requirements)])}"] = install + wanted
    for step, command in steps.items():
        if subprocess.call(command, stdin=subprocess.DEVNULL, stdout=sys.stderr, pass_fds=lock):
            shutil.rmtree(home, ignore_errors=True)
            raise ValueError(f"{step} failed, for the reason above.")


def link(name: Path, home: Path) -> None:
    if sys.platform == "win32":
        import _winapi

        # Unlike a symbolic link, a junction needs no privilege.
        name.unlink(missing_ok=True)
        _winapi.CreateJunction(str(home), str(name))
    else:
        temporary = name.with_name(f"{name.name}.{os.getpid()}")
        temporary.symlink_to(home)
        temporary.replace(name)


def main() -> None:
    parser = argparse.ArgumentParser(description="Builds and caches a virtual environment.")
    parser.add_argument("cache", type=Path, help="the directory that holds the environments")
    parser.add_argument("--package", action="append", default=[])
    parser.add_argument("--requirements", action="append", default=[], type=Path)
    parser.add_argument("--script", action="append", default=[], type=Path, help="has PEP 723 metadata")
    parser.add_argument("--link", type=Path, help="a link to point at the environment")
    parser.add_argument("--answer", type=Path, help="a file for the interpreter's path, which is not printed")
    options = parser.parse_args()
    try:
        packages = options.package + [name for path in options.script for name in script_dependencies(path)]
        home = prepare(options.cache, packages, options.requirements)
    except (OSError, ValueError) as error:
        sys.exit(str(error))
    if options.link:
        link(options.link, home)
    if options.answer:
        options.answer.write_text(str(interpreter(home)), encoding="utf-8")
    else:
        print(interpreter(home))


if __name__ == "__main__":
    main()
