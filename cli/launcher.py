"""Runs the command line from this checkout, first building whatever is missing or stale.

``pyferry`` and ``pyferry.cmd`` only find a Python for this script. Everything it makes is under .pyferry/
and the modules' target/ directories. It runs before every command, so it imports little.
"""

from __future__ import annotations

import os
import stat
import sys
from os.path import join

WINDOWS = sys.platform == "win32"
PYTHON = os.path.realpath(sys.executable)
HOME = os.path.dirname(os.path.dirname(os.path.realpath(__file__)))
STATE = join(HOME, ".pyferry")
LIB = join(STATE, "lib")


def find_java() -> str:
    home = os.environ.get("JAVA_HOME")
    for directory in [join(home, "bin")] if home else os.get_exec_path():
        java = join(directory, "java.exe" if WINDOWS else "java")
        if os.path.isfile(java):
            return os.path.abspath(java)
    sys.exit(f"pyferry needs a JDK, version 17 or later, but there is no java in {home or 'the PATH'}.")


def changed_since(made: str, *sources: str) -> bool:
    """Whether a source is newer than ``made``. Directories count, as a deletion changes only their time."""

    def is_newer(path: str) -> bool:
        try:
            status = os.stat(path)
        except (FileNotFoundError, NotADirectoryError):
            return False
        inside = os.listdir(path) if stat.S_ISDIR(status.st_mode) else []
        return status.st_mtime_ns > made_at or any(
            is_newer(join(path, name)) for name in inside if name != "__pycache__"
        )

    if not os.path.exists(made):
        return True
    made_at = os.stat(made).st_mtime_ns
    return any(is_newer(join(HOME, source)) for source in sources)


def run_script(script: str, *arguments: str) -> None:
    """Runs a script of the checkout. If it fails, it has printed the reason, and the launcher exits."""
    import subprocess

    command = [PYTHON, "-I", "-B", join(HOME, script), *arguments]
    if status := subprocess.call(command, stdin=subprocess.DEVNULL, stdout=sys.stderr):
        sys.exit(status)


def build_if_stale(java: str) -> None:
    modules = ".", *os.listdir(HOME), "engines/duckdb"
    sources = [join(module, part) for module in modules for part in ("pom.xml", "src/main")]
    if changed_since(join(LIB, "built"), *sources, "worker-python/src", "cli/install.py", "cli/jvm.options"):
        run_script("cli/install.py", java)


def workers_python(arguments: list[str]) -> str:
    """The default of --python: the active virtual environment, or else one with the usual packages."""
    if any(argument.partition("=")[0] == "--python" for argument in arguments):
        return PYTHON
    environment = os.environ.get("VIRTUAL_ENV") or join(STATE, "cli")
    python = join(environment, "Scripts\\python.exe" if WINDOWS else "bin/python")
    requested, requirements = join(environment, "requested"), join(HOME, "cli", "requirements.txt")
    is_ours = not os.environ.get("VIRTUAL_ENV")
    if is_ours and (changed_since(requested, requirements) or not os.path.exists(python)):
        options = "--link", environment, "--requirements", requirements, "--answer", requested
        run_script("worker-python/src/pyferry/environment.py", join(STATE, "environments"), *options)
    return python


def become(command: list[str]) -> None:
    if sys.platform != "win32":
        os.execv(command[0], command)
    else:
        import ctypes
        import signal
        import subprocess

        # Windows has no exec. Ctrl-C reaches the JVM too, and the prompt must wait until that has tidied up.
        signal.signal(signal.SIGINT, lambda *_: None)
        # The command line writes UTF-8, which a console shows only if it is told so.
        kernel = ctypes.windll.kernel32
        code_page = kernel.GetConsoleOutputCP()
        kernel.SetConsoleOutputCP(65001)
        status = subprocess.call(command)
        kernel.SetConsoleOutputCP(code_page)
        sys.exit(ctypes.c_int32(status).value)


def main(arguments: list[str]) -> None:
    if sys.version_info < (3, 10):  # noqa: UP036
        sys.exit(f"pyferry needs Python 3.10 or later, but {PYTHON} is {sys.version.split()[0]}.")
    # In the C locale, Java on Linux cannot open a file whose name is not ASCII.
    locale = next(filter(None, map(os.environ.get, ("LC_ALL", "LC_CTYPE", "LANG"))), "C")
    if sys.platform == "linux" and locale in ("C", "POSIX"):
        os.environ["LC_ALL"] = "C.UTF-8"
    java = find_java()
    build_if_stale(java)
    command = [java, f"@{join(HOME, 'cli', 'jvm.options')}", f"-XX:SharedArchiveFile={LIB}/classes.jsa"]
    command += os.environ.get("PYFERRY_JAVA_OPTIONS", "").split()
    command += [f"-Dpyferry.home={HOME}", f"-Dpyferry.python={workers_python(arguments)}"]
    command += [f"-Dpyferry.terminal={str(os.isatty(2)).lower()}"]
    become([*command, "-cp", join(LIB, "*"), "dev.pyferry.cli.Main", *arguments])


if __name__ == "__main__":
    try:
        main(sys.argv[1:])
    except OSError as error:
        sys.exit(f"pyferry could not start: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
