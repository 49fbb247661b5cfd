"""The Spring Boot example works as a fat jar, with no JVM flags."""

import os
import shutil
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import load
import tools

from .outside import NO_FLAGS, Outside, say


def check(outside: Outside) -> None:
    work = outside.directory / "work"

    def build(name: str, *options: str) -> Path:
        project = outside.copy("examples/search-service", name)
        shutil.copytree(outside.clone / ".mvn", project / ".mvn")
        outside.maven(project, "verify", f"-Dwork={work}", *options)
        return project / "target" / "search-service.jar"

    def serve_on_each_jdk(jar: Path, origin: str) -> None:
        for version in 17, 25:
            _serve(str(tools.java(version)), jar, work)
            say(f"From {origin} on JDK {version}: the fat jar serves with no JVM flags")

    _install_built_jars(outside)
    jar = build("from-jars", "-Dmaven.test.skip")
    _serve("java", jar, work, watch_jvm=True)
    say("A first start, which fetches the packages and the model, writes only to the work directory")
    serve_on_each_jdk(jar, "the built jars")

    outside.uninstall()
    outside.install("spring-boot-starter")
    jar = build("from-git", "-Plint")
    say("From a git URL: the example passes its linters, and its fat jar the tests over HTTP")
    serve_on_each_jdk(jar, "a git URL")


def _install_built_jars(outside: Outside) -> None:
    def install(file: Path, pom: Path) -> None:
        outside.maven(outside.directory, "install:install-file", f"-Dfile={file}", f"-DpomFile={pom}")

    install(tools.ROOT / "pom.xml", tools.ROOT / "pom.xml")
    for name in "protocol", "runtime-jvm", "spring-boot-starter":
        module = tools.ROOT / name
        jars = list(module.glob("target/pyferry-*[0-9].jar"))
        if len(jars) != 1:
            sys.exit(
                f"Expected one jar in {module / 'target'}, but found {len(jars)}. Run `mvn clean verify`."
            )
        install(jars[0], module / "pom.xml")


def _serve(java: str, jar: Path, work: Path, *, watch_jvm: bool = False) -> None:
    """Has the service index and search, with one new directory as its home, temporary and current one."""
    home = Path(tempfile.mkdtemp(dir=work.parent))
    # Without a document root, Spring would make one for Tomcat in the temporary directory.
    (home / "public").mkdir()
    os.utime(home, (0, 0))
    env = NO_FLAGS | dict.fromkeys(["HOME", "TMPDIR", "XDG_CACHE_HOME"], str(home))
    # Tools keep what they had in the real home: pip's configuration, the rustc that pip asks for its version,
    # and the interpreter behind a version manager's python3.
    env.setdefault("XDG_CONFIG_HOME", str(Path.home() / ".config"))
    env.setdefault("RUSTUP_HOME", str(Path.home() / ".rustup"))
    env["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{env['PATH']}"
    if watch_jvm:
        # Java takes these two from no variable, so only a run with flags can watch them.
        env["JDK_JAVA_OPTIONS"] = f'"-Djava.io.tmpdir={home}" "-Duser.home={home}"'
    with (
        load.service(
            java, jar, f"--pyferry.work-directory={work}", "--pyferry.timeout=1m", cwd=home, env=env
        ) as port,
        closing(load.connect(port)) as connection,
    ):
        load.index(port)
        if not load.finds_the_refund(connection):
            sys.exit("A search did not find its document")
    # The time also tells of a file that was deleted again.
    if home.stat().st_mtime != 0:
        sys.exit(f"The service wrote outside its work directory, and left {list(home.rglob('*'))}")
