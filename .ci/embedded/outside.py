"""A place outside the checkout, and the commands that run there."""

import os
import shutil
import subprocess
import sys
import time
from collections.abc import Mapping
from pathlib import Path

import tools

START = time.monotonic()
# Each of these would hand the JVM flags behind our back.
NO_FLAGS = {
    name: value
    for name, value in os.environ.items()
    if name not in ("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS")
}


def say(text: str) -> None:
    print(f"[{time.monotonic() - START:3.0f} s] {text}", flush=True)


def run(*command: str | Path, cwd: Path, env: Mapping[str, str] = NO_FLAGS, fails_with: str = "") -> str:
    """Returns a command's output. Ends the script unless it succeeds, or fails with the given text."""
    done = subprocess.run(
        command, cwd=cwd, env=env, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    )
    if bool(done.returncode) != bool(fails_with) or fails_with not in done.stdout:
        problem = f'Did not fail with "{fails_with}"' if fails_with else "Failed"
        sys.exit(f"{done.stdout}\n{problem} in {cwd}: {' '.join(map(str, command))}")
    return done.stdout


class Outside:
    """Has a clone of HEAD, and a Maven repository that shares all but dev.pyferry with the user's."""

    def __init__(self, directory: Path) -> None:
        self.directory = directory
        self.clone = self.new_clone(tools.ROOT, "clone")
        self._repository = directory / "repository"
        self.repository_option = f"-Dmaven.repo.local={self._repository}"
        shared = Path.home() / ".m2" / "repository"
        (self._repository / "dev").mkdir(parents=True)
        for entry in [*shared.glob("*"), *shared.glob("dev/*")]:
            name = entry.relative_to(shared)
            if name.as_posix() not in ("dev", "dev/pyferry"):
                (self._repository / name).symlink_to(entry)

    def new_clone(self, origin: Path, name: str) -> Path:
        run("git", "clone", origin.as_uri(), name, cwd=self.directory)
        return self.directory / name

    def copy(self, project: str, name: str) -> Path:
        """Copies a project out of the clone, so that Maven cannot see the clone's settings or modules."""
        return Path(shutil.copytree(self.clone / project, self.directory / name))

    def maven(self, project: Path, *arguments: str, env: Mapping[str, str] = NO_FLAGS) -> str:
        return run("mvn", "--batch-mode", self.repository_option, *arguments, cwd=project, env=env)

    def install(self, modules: str) -> None:
        self.maven(self.clone, "install", "-Dquick", f"--projects={modules}", "--also-make")

    def uninstall(self) -> None:
        shutil.rmtree(self._repository / "dev" / "pyferry", ignore_errors=True)

    def class_path(self, project: Path, *arguments: str) -> list[str]:
        """Compiles a project, and returns its classes and all that they depend on."""
        listing = project / "target" / "class-path"
        goals = "compile", "dependency:build-classpath", f"-Dmdep.outputFile={listing}"
        self.maven(project, *goals, *arguments)
        return [str(project / "target" / "classes"), *listing.read_text().split(os.pathsep)]
