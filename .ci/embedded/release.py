"""A release is complete, exports only the public API, and can be built again bit for bit."""

import filecmp
import re
import sys
from pathlib import Path

import tools

from .outside import NO_FLAGS, Outside, run, say

# The packages that each jar exports to every module.
EXPORTS = {
    "pyferry-protocol": [],
    "pyferry-runtime": ["dev.pyferry", "dev.pyferry.micrometer"],
    "pyferry-spring-boot-starter": ["dev.pyferry.spring"],
    "pyferry-duckdb": ["dev.pyferry.duckdb"],
}
LIBRARIES = [*EXPORTS, "pyferry-spark"]


def check(outside: Outside) -> None:
    first = _deploy(outside, "first", "UTC")
    expected = {f"{name}.pom" for name in ("pyferry-parent", "pyferry-bom", *LIBRARIES)}
    expected |= {f"{name}{kind}.jar" for name in LIBRARIES for kind in ("", "-sources", "-javadoc")}
    if difference := expected ^ first.keys():
        sys.exit(f"These files are missing from the release, or do not belong in it: {sorted(difference)}")
    listed = re.findall(r"<artifactId>(pyferry-.*)</", first["pyferry-bom.pom"].read_text())
    if set(listed) != {"pyferry-bom", *LIBRARIES}:
        sys.exit(f"The BOM lists {listed}")
    say("A release has a BOM, and each library's sources and Javadoc, built with no warning")

    for name, packages in EXPORTS.items():
        describe = tools.java(17).with_name("jar"), "--describe-module", f"--file={first[f'{name}.jar']}"
        description = run(*describe, cwd=outside.directory)
        if (
            "module-info.class" not in description
            or re.findall(r"(?m)^exports (.*)", description) != packages
        ):
            sys.exit(f"{description}\n{name} should be a module that exports {packages}")
    say("The modules export only the public API")

    second = _deploy(outside, "second", "Asia/Tokyo")
    if changed := [name for name in first if not filecmp.cmp(first[name], second[name], shallow=False)]:
        sys.exit(f"Two builds of one commit differ in {sorted(changed)}")
    say("A second build, in another directory and time zone, gives the same bytes")


def _deploy(outside: Outside, name: str, zone: str) -> dict[str, Path]:
    """Releases a new clone to a directory, and returns the files by their names without the version."""
    target = outside.directory / f"{name}-release"
    options = "-Prelease", "-Dquick", f"-DaltDeploymentRepository=directory::{target.as_uri()}"
    outside.maven(outside.new_clone(outside.clone, name), "deploy", *options, env=NO_FLAGS | {"TZ": zone})
    files = [*target.rglob("*.pom"), *target.rglob("*.jar")]
    return {file.name.replace(f"-{file.parent.name}", ""): file for file in files}
