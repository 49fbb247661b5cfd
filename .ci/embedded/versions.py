"""pyferry makes do with an application's own libraries and JVM flags, or says which of them it cannot use."""

import os

import tools

from .outside import Outside, run, say

OPENS = "--add-opens=java.base/java.nio=ALL-UNNAMED"
DENY = "--sun-misc-unsafe-memory-access=deny"


def check(outside: Outside) -> None:
    outside.install("bom,runtime-jvm")
    project = outside.copy(".ci/embedded/guest", "guest")
    usual = outside.class_path(project)

    def pin(**versions: str) -> list[str]:
        """Compiles nothing again, so that the guest's classes are the same for all versions."""
        options = [f"-D{name}={version}" for name, version in versions.items()]
        return outside.class_path(project, "-Dmaven.main.skip", *options)

    def guest(
        path: list[str],
        arguments: str,
        *flags: str,
        jdk: int = 17,
        module: bool = False,
        fails_with: str = "",
    ) -> None:
        jars = os.pathsep.join(path)
        main = ("-p", jars, "-m", "guest/guest.Guest") if module else ("-cp", jars, "guest.Guest")
        python = tools.ROOT / ".pyferry/test/bin/python"
        run(tools.java(jdk), *flags, *main, python, *arguments.split(), cwd=project, fails_with=fails_with)

    for jdk in 17, 25:
        guest(usual, "AUTO typed arrow", jdk=jdk, module=True)
    say("On the module path, records, callbacks, Arrow and shared memory work with no flag")

    bare = [jar for jar in usual if "arrow-memory-unsafe" not in jar]
    guest(bare, "AUTO typed")
    guest(bare, "AUTO arrow", fails_with="add the dependency org.apache.arrow:arrow-memory-unsafe")
    say("With no allocator, typed calls work, and Records names the dependency")

    pooled, flags = pin(allocator="netty"), (OPENS, "-Dio.netty.tryReflectionSetAccessible=true")
    guest(pooled, "AUTO typed arrow allocate", *flags)
    guest(pooled, "AUTO allocate", *flags, "-XX:MaxDirectMemorySize=128m", fails_with="OutOfMemory")
    say("An application keeps arrow-memory-netty, and with it the limit on direct memory")

    guest(usual, "AUTO typed", DENY, jdk=25)
    guest(usual, "AUTO arrow", DENY, jdk=25, fails_with=f"needs a JVM without {DENY}")
    say("Where sun.misc.Unsafe is denied, typed calls work, and Records names the flag")

    last_of_4_1 = pin(netty="4.1.141.Final")
    for jdk in 17, 25:
        for transport in "UNIX", "TCP":
            guest(last_of_4_1, f"{transport} typed arrow", jdk=jdk)
    say("Netty 4.1 works over both transports")

    oldest = pin(netty="4.1.100.Final", arrow="18.0.0", jackson="2.16.0", slf4j="1.7.36")
    guest(oldest, "AUTO typed arrow", OPENS)
    guest(oldest, "AUTO typed")
    guest(oldest, "AUTO arrow", fails_with=f"Arrow 18 needs {OPENS}")
    guest(oldest, "UNIX", fails_with="pyferry needs netty-transport 4.1.110")
    say("The oldest supported versions work, and what they lack is named")

    guest(pin(arrow="17.0.0"), "AUTO", OPENS, fails_with="pyferry needs arrow-vector 18.0")
    guest(pin(jackson="2.15.4"), "AUTO", fails_with="pyferry needs jackson-core 2.16")
    say("Older versions are refused by build()")
