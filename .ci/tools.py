"""Finds a JDK or a Python of a given version, and fetches it from conda-forge if the machine has none."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def java(version: int) -> Path:
    homes = [Path(value) for name, value in os.environ.items() if name.startswith("JAVA_HOME")]
    homes += [Path(shutil.which("java") or "java").resolve().parent.parent]
    homes += [*Path("/usr/lib/jvm").glob("*"), *Path("/Library/Java").glob("*/*/Contents/Home")]
    for home in homes:
        if _says(home / "bin" / "javac", f"javac {version}"):
            return home / "bin" / "java"
    return _fetch("openjdk", str(version)) / "bin" / "java"


def python(version: str) -> Path:
    name = f"python{version}"
    places = [Path(directory) / name for directory in os.get_exec_path()]
    if pyenv := os.environ.get("PYENV_ROOT"):
        places += Path(pyenv).glob(f"versions/*/bin/{name}")
    for place in places:
        if _says(place, f"Python {version}."):
            return place
    return _fetch("python", version) / "bin" / name


def environment(base: Path, *packages: str) -> Path:
    """The interpreter of a cached virtual environment."""
    script, cache = ROOT / "worker-python/src/pyferry/environment.py", ROOT / ".pyferry/environments"
    command = [str(base), "-I", str(script), str(cache), *(f"--package={name}" for name in packages)]
    return Path(subprocess.check_output(command, text=True).strip())


def _says(program: Path, version: str) -> bool:
    """Runs the program, since a version manager's stand-in exists whether or not it works."""
    if not program.is_file():
        return False
    return subprocess.run([program, "--version"], capture_output=True, text=True).stdout.startswith(version)


def _fetch(package: str, version: str) -> Path:
    tools = ROOT / ".pyferry" / "tools"
    prefix = tools / f"{package}-{version}"
    marker = prefix / "complete"
    if not marker.exists():
        if not shutil.which("micromamba"):
            sys.exit(f"Found no {package} {version}. Install it, or install micromamba to have it fetched.")
        print(f"Fetching {package} {version} from conda-forge", flush=True)
        shutil.rmtree(prefix, ignore_errors=True)
        where = f"--root-prefix={tools / 'mamba'}", f"--prefix={prefix}"
        channel = "--override-channels", "--channel=conda-forge"
        create = "micromamba", "create", "--yes", "--quiet", *where, *channel, f"{package}={version}"
        subprocess.run(create, check=True)
        marker.touch()
    return prefix
