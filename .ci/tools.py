"""What the scripts here share: finding or fetching a JDK or a Python, and running tests on them."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
MODULES = "protocol", "runtime-jvm", "integration-tests"
PORTABLE_TESTS = ROOT / ".ci/portable-tests"
MAVEN = ["mvn", "--batch-mode", "--no-transfer-progress", f"--projects={','.join(MODULES)}", "--also-make"]
# Maven finds one module's classes for another only after a compile phase, even one that is skipped.
MAVEN += ["compile", "-Dmaven.main.skip", "-Dexec.skip"]


def chosen(names: list[str], parts: list[str]) -> list[str]:
    """The parts of a script that were asked for, or else all. Exits unless they can run."""
    if not set(names) <= set(parts):
        sys.exit(f"Choose among: {', '.join(parts)}.")
    if not all((ROOT / module / "target/test-classes").is_dir() for module in MODULES):
        sys.exit("The tests are not compiled. Run `mvn verify` first.")
    return names or parts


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
    """Whether the program has this version. It is run, since a version manager's shim may not work."""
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
