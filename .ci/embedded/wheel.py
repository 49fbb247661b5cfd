"""The Python package builds from its source distribution, and gives editors and tests what they need."""

import shutil
import sys
import zipfile

from .outside import Outside, run, say


def check(outside: Outside) -> None:
    project = outside.directory / "python-project"
    run(sys.executable, "-m", "venv", project / ".venv", cwd=outside.directory)
    python = project / ".venv" / "bin" / "python"
    package = outside.clone / "worker-python"
    install = python, "-m", "pip", "install", "--no-compile"
    run(*install, f"--constraint={package / 'requirements-test.txt'}", "build", "mypy", "pytest", cwd=project)

    # This builds the source distribution, and the wheel from that.
    run(python, "-m", "build", "--outdir=dist", package, cwd=project)
    (wheel,) = project.glob("dist/*-py3-none-any.whl")
    sources = {file.relative_to(package / "src").as_posix() for file in package.glob("src/**/*.py")}
    with zipfile.ZipFile(wheel) as archive:
        if missing := sources.difference(archive.namelist()):
            sys.exit(f"{wheel.name} lacks {sorted(missing)}")
    run(*install, wheel, cwd=project)

    shutil.copy(outside.clone / ".ci" / "decorated.py", project)
    run(python, "-m", "mypy", "--strict", "decorated.py", cwd=project)
    run(python, "-m", "pytest", "decorated.py", cwd=project)
    say("From the wheel: mypy sees a decorated function's signature, and pytest a plain function")
