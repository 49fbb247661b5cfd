"""The README's first example runs as it stands, with the install command and dependency beside it."""

import os
import re
import shutil
import sys
from pathlib import Path

import tools

from .outside import NO_FLAGS, Outside, run, say


def check(outside: Outside) -> None:
    page = (outside.clone / "README.md").read_text()

    def block(language: str) -> str:
        return str(re.findall(rf"(?ms)^```{language}\b[^\n]*\n(.*?)^```$", page)[0])

    def new_project(name: str, java_file: str = "Example.java", header: str = "") -> Path:
        project = outside.directory / name
        _write(project / "udfs/text.py", block("python"))
        _write(project / "src/main/java" / java_file, header + block("java"))
        return project

    def maven_path(project: Path) -> str:
        _write(
            project / "pom.xml", (example / "pom.xml").read_text().replace("<!-- README -->", block("xml"))
        )
        return os.pathsep.join(outside.class_path(project))

    def expect(output: str, kind: str) -> None:
        if block("text output") not in output:
            sys.exit(f"{output}\nThe README's example printed something else in {kind}.")
        say(f"The README's example runs in {kind}")

    example = outside.clone / ".ci" / "embedded" / "example"
    (install,) = re.findall(r"(?m)^\./mvnw install[^#\n]*", block("sh"))
    run(*install.split(), outside.repository_option, cwd=outside.clone)

    project = new_project("maven")
    expect(run("java", "-cp", maven_path(project), "Example", cwd=project), "a Maven project")

    # A module can have no class outside a package.
    project = new_project("modular", "example/Example.java", "package example;\n")
    shutil.copy(example / "module-info.java", project / "src/main/java")
    modules = "--module-path", maven_path(project), "--module", "example/example.Example"
    for version in 17, 25:
        expect(run(tools.java(version), *modules, cwd=project), f"a modular application on JDK {version}")

    project = new_project("gradle")
    _write(project / "settings.gradle", "")
    _write(project / "build.gradle", (example / "build.gradle").read_text() + block("groovy"))
    homes = {"JAVA_HOME": tools.java(17).parent.parent, "GRADLE_USER_HOME": tools.ROOT / ".pyferry/gradle"}
    env = NO_FLAGS | {name: str(home) for name, home in homes.items()}
    gradle = (
        tools.fetch("gradle", "9") / "bin" / "gradle",
        "--no-daemon",
        "--quiet",
        outside.repository_option,
    )
    expect(run(*gradle, "run", cwd=project, env=env), "a Gradle project")


def _write(file: Path, text: str) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text)
