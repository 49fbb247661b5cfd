package dev.pyferry.it;

import static dev.pyferry.it.Support.awaitFile;
import static dev.pyferry.it.Support.drain;
import static dev.pyferry.it.Support.eventually;
import static dev.pyferry.it.Support.pool;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.pyferry.CallTimeoutException;
import dev.pyferry.Environment;
import dev.pyferry.PythonPool;
import dev.pyferry.Source;
import dev.pyferry.Timeout;
import dev.pyferry.WorkerCrashedException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.AclEntry;
import java.nio.file.attribute.AclFileAttributeView;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.LongStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** What each operating system does in a way of its own, and a caller must find the same on all. */
class PlatformTest {
    private static final Source CODE = Source.text("""
            import os, sys, time
            def pid() -> int: return os.getpid()
            def prefix() -> str: return sys.prefix
            def sleep() -> None: time.sleep(600)
            def spin() -> None:
                while True: pass
            async def block() -> None: time.sleep(600)
            """);

    interface Probe {
        long pid();

        String prefix();

        @Timeout(millis = 500)
        void sleep();

        @Timeout(millis = 500)
        void spin();

        @Timeout(millis = 500)
        void block();
    }

    @TempDir
    Path directory;

    @Test
    void aPandasStreamGoesThroughSharedMemoryBothWays() throws IOException {
        Source code = Source.text("""
                import pandas as pd, pyferry
                @pyferry.udf("long")
                def triple(x: pd.Series) -> pd.Series: return 3 * x
                """);
        List<String> frames = new CopyOnWriteArrayList<>();
        try (BufferAllocator allocator = new RootAllocator();
                PythonPool pool = pool(1).trace(frames::add).build()) {
            assertThat(drain(pool.udf(code, "triple").apply(new Counting(allocator, 200_000, 50_000), "x"), "result"))
                    .isEqualTo(LongStream.range(0, 200_000).mapToObj(x -> 3 * x).toList());
        }
        for (String type : List.of("DATA", "RESULT")) {
            assertThat(frames).anyMatch(line -> line.contains(type) && line.contains("shared"));
        }
    }

    @Test
    void aDeadlineEndsASleepOrALoopAndKeepsTheWorker() {
        try (PythonPool pool = pool(1).build()) {
            Probe probe = pool.bind(Probe.class, CODE);
            long pid = probe.pid();
            for (Runnable call : List.<Runnable>of(probe::sleep, probe::spin, probe::block)) {
                assertThatThrownBy(call::run).isInstanceOf(CallTimeoutException.class);
                assertThat(probe.pid()).isEqualTo(pid);
            }
        }
    }

    @Test
    void aWorkerThatCrashesTakesItsChildrenWithIt() {
        try (PythonPool pool = pool(1).build()) {
            Plain plain = pool.bind(Plain.class, "plain");
            long child = plain.litter();
            eventually("the child runs", () -> Support.isRunning(child));
            assertThatThrownBy(plain::segfault).isInstanceOf(WorkerCrashedException.class);
            eventually("the child is gone", () -> !Support.isRunning(child));
        }
    }

    @Test
    void onlyItsOwnerCanEnterTheWorkDirectory() throws IOException {
        try (PythonPool pool = pool(1).workDirectory(directory).build()) {
            Path own = directory.toFile().listFiles()[0].toPath();
            if (OS.WINDOWS.isCurrentOs()) {
                // Wine keeps no lists, and makes one from a file's mode that always has the system itself.
                assertThat(Files.getFileAttributeView(own, AclFileAttributeView.class)
                                .getAcl())
                        .map(AclEntry::principal)
                        .filteredOn(principal -> !principal.getName().equals("NT AUTHORITY\\SYSTEM"))
                        .containsOnly(Files.getOwner(own));
            } else {
                assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(own)))
                        .isEqualTo("rwx------");
            }
        }
    }

    /** On Windows, an environment's python.exe only starts the real one, so the worker is the JVM's grandchild. */
    @Test
    void aWorkerInABuiltEnvironmentIsSupervisedLikeAnyOther() throws IOException {
        Path script = Files.writeString(directory.resolve("script.py"), "# /// script\n# dependencies = []\n# ///\n");
        long last;
        try (PythonPool pool = pool(1).workDirectory(directory)
                .environment(Environment.script(script))
                .build()) {
            Probe probe = pool.bind(Probe.class, CODE);
            Plain plain = pool.bind(Plain.class, "plain");
            assertThat(Path.of(probe.prefix())).startsWith(directory.resolve("environments"));
            assertThatThrownBy(() -> plain.exitWith(42)).hasMessageContaining("exited with code 42");

            long stuck = probe.pid();
            CompletableFuture<Long> call = plain.holdGil(directory + "/in");
            awaitFile(directory + "/in");
            Support.kill(pool.health().pids().get(0));
            assertThatThrownBy(call::join).hasCauseInstanceOf(WorkerCrashedException.class);
            eventually("the killed worker is gone", () -> !Support.isRunning(stuck));
            last = probe.pid();
        }
        eventually("the last worker is gone", () -> !Support.isRunning(last));
    }

    @Test
    void theActiveVirtualEnvironmentIsFound() throws Exception {
        Process venv = new ProcessBuilder(Support.PYTHON.toString(), "-m", "venv", "--without-pip", directory + "/env")
                .start();
        assertThat(venv.waitFor()).isZero();
        try (PythonPool pool = PythonPool.builder()
                .workers(1)
                .env("VIRTUAL_ENV", directory + "/env")
                .build()) {
            assertThat(Path.of(pool.bind(Probe.class, CODE).prefix()).toRealPath())
                    .isEqualTo(directory.resolve("env").toRealPath());
        }
    }

    @Test
    void theArgumentsOfACommandArriveAsTheyAre() {
        List<String> odd = List.of("a; python_version<\"3.12\"", "\"b\"", "c\\\"d", "e f\\", "%PATH% & *");
        List<String> command = new ArrayList<>(List.of(Support.PYTHON.toString(), "-c", """
                import os, runpy, sys; sys.given = sys.argv[1:]; \
                runpy.run_path(os.environ["PYFERRY_DIRECTORY"] + "/pyferry-worker.zip", run_name="__main__")"""));
        command.addAll(odd);
        try (PythonPool pool =
                pool(1).workerCommand(command.toArray(String[]::new)).build()) {
            assertThat(pool.udf(Source.text("import sys\ndef given() -> list[str]: return sys.given"), "given")
                            .call())
                    .isEqualTo(odd);
        }
    }

    /** uv installs packages without their bytecode, so a worker that wrote none would compile them at every start. */
    @Test
    void anInstalledPackageIsCompiledOnlyOnce() throws IOException {
        Files.writeString(directory.resolve("installed.py"), "");
        Source code = Source.text("def compiled() -> str: import installed; return installed.__spec__.cached");
        try (PythonPool pool = pool(1).env("PYTHONPATH", directory.toString())
                .env("PYTHONDONTWRITEBYTECODE", "")
                .build()) {
            assertThat(Path.of((String) pool.udf(code, "compiled").call())).exists();
        }
    }
}
