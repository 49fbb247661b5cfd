"""Builds the jars and lays them out in .pyferry/lib. The launcher runs this when they are stale.

The launcher runs copies, so that a later Maven build cannot change a jar under a running JVM.
"""

import os
import platform
import runpy
import shutil
import subprocess
import sys
import tempfile
import zipfile
from contextlib import suppress
from pathlib import Path

HOME = Path(__file__).resolve().parent.parent
STATE = HOME / ".pyferry"
LIB = STATE / "lib"
locked = runpy.run_path(str(HOME / "worker-python/src/pyferry/environment.py"))["locked"]


def build(lock: list[int]) -> list[Path]:
    """Returns the class path."""
    print("Building pyferry with Maven", flush=True)
    os.chdir(HOME)  # On Windows, which() looks in the current directory first, and that may be anyone's.
    maven = shutil.which("mvn") or str(HOME / ("mvnw.cmd" if sys.platform == "win32" else "mvnw"))
    command = [maven, "-B", "-q", "-Dquick", "-pl", "cli", "-am", "package"]
    # Maven inherits the lock, so one that outlives this process still keeps others out.
    result = subprocess.run(command, cwd=HOME, stdin=subprocess.DEVNULL, capture_output=True, pass_fds=lock)
    if result.returncode != 0:
        sys.stdout.buffer.write(result.stdout + result.stderr)
        sys.exit(f"pyferry could not be built: '{' '.join(command)}' failed in {HOME}.")
    target = HOME / "cli" / "target"
    return [target / "pyferry-cli.jar", *map(Path, (target / "classpath").read_text().split(os.pathsep))]


def copy_duckdb(jar: Path) -> None:
    """Puts the native library beside the driver, which otherwise unpacks it at every start."""
    machine = platform.machine().lower()
    machine = {"x86_64": "amd64", "aarch64": "arm64"}.get(machine, machine)
    system = {"darwin": "macos", "win32": "windows"}.get(sys.platform, sys.platform)
    with zipfile.ZipFile(jar) as whole, zipfile.ZipFile(LIB / jar.name, "w") as classes:
        for name in whole.namelist():
            if not name.startswith("libduckdb_java"):
                classes.writestr(name, whole.read(name))
            elif name.endswith(f"_{system}_{machine}"):
                whole.extract(name, LIB)


def archive_classes(java: str) -> None:
    """Rehearses a small job, so that later JVMs map its classes ready-made. They also run without."""
    with tempfile.TemporaryDirectory() as directory:
        Path(directory, "job.py").write_text("def same(x: float) -> float:\n    return x\n")
        Path(directory, "in.csv").write_text("x,y\n1.5,a\n")
        command = [java, f"@{HOME}/cli/jvm.options", f"-XX:ArchiveClassesAtExit={LIB}/classes.jsa"]
        command += ["-cp", str(LIB / "*"), "dev.pyferry.cli.Main", "run", "job.py:same", "in.csv"]
        command += ["--python", sys.executable, "--workers", "1", "-o", "out.parquet"]
        nothing = subprocess.DEVNULL
        subprocess.run(command, cwd=directory, stdin=nothing, stdout=nothing, stderr=nothing)
    # The JVM makes the archive read-only, and Windows would then refuse to delete it for the next build.
    with suppress(FileNotFoundError):
        (LIB / "classes.jsa").chmod(0o644)


def stamp() -> int | None:
    try:
        return (LIB / "built").stat().st_mtime_ns
    except FileNotFoundError:
        return None


def main(java: str) -> None:
    STATE.mkdir(exist_ok=True)
    seen = stamp()
    with locked(STATE / "build.lock") as lock:
        if stamp() not in (seen, None):
            return  # Another launcher built it while this one waited.
        # Dated before the build, so that an edit made meanwhile counts as newer.
        started = STATE / "building"
        started.touch()
        jars = build(lock)
        (LIB / "built").unlink(missing_ok=True)
        shutil.rmtree(LIB, ignore_errors=True)
        LIB.mkdir()
        for jar in jars:
            if jar.name.startswith("duckdb_jdbc"):
                copy_duckdb(jar)
            else:
                shutil.copy(jar, LIB)
        archive_classes(java)
        if sys.platform != "win32":
            (LIB / "python").symlink_to(sys.executable)
        started.replace(LIB / "built")


if __name__ == "__main__":
    try:
        main(sys.argv[1])
    except OSError as error:
        sys.exit(f"pyferry could not be built: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
