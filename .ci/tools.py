"""What the scripts here share: finding or fetching a JDK or a Python, and running tests on them."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
MODULES = "protocol", "runtime-jvm", "integration-tests"
PORTABLE = f"-Dsurefire.includesFile={ROOT / '.ci/portable-tests'}"
"""Has Maven run only the suites that work on every system."""


def arguments(parts: list[str]) -> tuple[list[str], list[str]]:
    """The parts that the command line names, or else all of them, and its options for Maven."""
    options = [word for word in sys.argv[1:] if word.startswith("-")]
    names = [word for word in sys.argv[1:] if word not in options] or parts
    if not set(names) <= set(parts):
        sys.exit(f"Choose among: {', '.join(parts)}.")
    if not all((ROOT / module / "target/test-classes").is_dir() for module in MODULES):
        sys.exit("The tests are not compiled. Run `mvn verify` first.")
    return names, options


def passes_tests(name: str, java: Path, python: Path | str, options: list[str]) -> bool:
    """Runs the library's tests, as they are compiled already."""
    # Maven finds one module's classes for another only after a compile phase, even one that is skipped.
    maven = ["mvn", "--batch-mode", "--no-transfer-progress", "compile", "surefire:test"]
    maven += [f"--projects={','.join(MODULES)}", "--also-make", "-Dmaven.main.skip", "-Dexec.skip"]
    maven += ["-DexcludedGroups=large"]
    maven += [f"-Djvm={java}", f"-Dtest.python={python}", f"-Dsurefire.reportNameSuffix={name}", *options]
    return subprocess.call(maven, cwd=ROOT) == 0


def java(version: int) -> Path:
    homes = [Path(value) for name, value in os.environ.items() if name.startswith("JAVA_HOME")]
    homes += [Path(shutil.which("java") or "java").resolve().parent.parent]
    homes += [*Path("/usr/lib/jvm").glob("*"), *Path("/Library/Java").glob("*/*/Contents/Home")]
    for home in homes:
        if _says(home / "bin" / "javac", f"javac {version}"):
            return home / "bin" / "java"
    return fetch("openjdk", str(version)) / "bin" / "java"


def python(version: str) -> Path:
    name = f"python{version}"
    places = [Path(directory) / name for directory in os.get_exec_path()]
    if pyenv := os.environ.get("PYENV_ROOT"):
        places += Path(pyenv).glob(f"versions/*/bin/{name}")
    for place in places:
        if _says(place, f"Python {version}."):
            return place
    return fetch("python", version) / "bin" / name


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


def fetch(package: str, version: str, platform: str | None = None) -> Path:
    """The directory of a package from conda-forge, for this machine or for a platform such as win-64."""
    tools = ROOT / ".pyferry" / "tools"
    prefix = tools / "-".join(filter(None, [package, version, platform]))
    marker = prefix / "complete"
    if not marker.exists():
        if not shutil.which("micromamba"):
            sys.exit(f"Found no {package} {version}. Install it, or install micromamba to have it fetched.")
        print(f"Fetching {package} {version} from conda-forge", flush=True)
        shutil.rmtree(prefix, ignore_errors=True)
        where = f"--root-prefix={tools / 'mamba'}", f"--prefix={prefix}"
        channel = "--override-channels", "--channel=conda-forge"
        create = "micromamba", "create", "--yes", "--quiet", *where, *channel, f"{package}={version}"
        subprocess.run([*create, *([f"--platform={platform}"] if platform else [])], check=True)
        marker.touch()
    return prefix
