package dev.pyferry.it;

import static dev.pyferry.it.Support.awaitFile;
import static dev.pyferry.it.Support.pool;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.pyferry.BindingException;
import dev.pyferry.CallTimeoutException;
import dev.pyferry.PythonException;
import dev.pyferry.PythonPool;
import dev.pyferry.Source;
import dev.pyferry.Udf;
import dev.pyferry.WorkerCrashedException;
import dev.pyferry.internal.system.Platform;
import java.io.File;
import java.io.IOException;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.PathMatcher;
import java.time.Duration;
import java.time.LocalDate;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** A pool runs one version of the code, in its workers and their children, whatever happens on the disk. */
class CodeLifeTest {
    @TempDir
    Path directory;

    private Path write(String name, String text) throws IOException {
        Files.createDirectories(directory.resolve(name).getParent());
        return Files.writeString(directory.resolve(name), text);
    }

    private static void delete(Path tree) throws IOException {
        try (Stream<Path> paths = Files.walk(tree)) {
            for (Path path : paths.sorted(Comparator.reverseOrder()).toList()) {
                Files.delete(path);
            }
        }
    }

    private static void replaceWorker(PythonPool pool) {
        assertThatThrownBy(() -> pool.udf("os:_exit").returns("void").call(1))
                .isInstanceOf(WorkerCrashedException.class);
    }

    private void release(int version) throws IOException {
        write(version + "/app.py", """
                def lazy() -> int:
                    from package.inner import first
                    return first.VERSION
                def plugins() -> str:
                    import importlib, pkgutil, plugins
                    names = [each.name for each in pkgutil.iter_modules(plugins.__path__)]
                    return " ".join(importlib.import_module(f"plugins.{name}").NAME for name in names)
                def place() -> str: return __file__
                def fails() -> int: raise ValueError  # in release %d
                """.formatted(version));
        write(version + "/package/inner/first.py", "from ..second import VERSION");
        write(version + "/package/second.py", "VERSION = " + version);
        write(version + "/plugins/__init__.py", "");
        write(version + "/plugins/one.py", "NAME = 'one" + version + "'");
        write(version + "-file/job.py", "def f() -> int:\n import extra\n return extra.VERSION");
        write(version + "-file/extra.py", "VERSION = " + version);
        for (String suffix : List.of("", "-file")) {
            Files.deleteIfExists(directory.resolve("current" + suffix));
            Files.createSymbolicLink(directory.resolve("current" + suffix), directory.resolve(version + suffix));
        }
    }

    @Test
    @DisabledOnOs(value = OS.WINDOWS, disabledReason = "Wine makes no symbolic links")
    void replacementsRunTheLoadedVersionAndAReloadFollowsLinksAnew() throws IOException {
        release(1);
        String place = directory.resolve("1/app.py").toRealPath().toString();
        try (PythonPool pool = pool(1).path(directory.resolve("current")).build()) {
            Map<String, Udf> app = pool.udfs(Source.module("app"));
            Udf job = pool.udf(directory + "/current-file/job.py:f");
            release(2);
            write("1/package/second.py", "VERSION = -1");
            write("1/plugins/added.py", "NAME = 'added'");
            for (int worker = 0; worker < 2; worker++) {
                assertThat(app.get("lazy").call()).isEqualTo(1L);
                assertThat(app.get("plugins").call()).isEqualTo("one1");
                assertThat(app.get("place").call()).isEqualTo(place);
                assertThat(job.call()).isEqualTo(1L);
                assertThatThrownBy(() -> app.get("fails").call())
                        .isInstanceOfSatisfying(
                                PythonException.class,
                                e -> assertThat(e.traceback()).contains("# in release 1"));
                if (worker == 0) {
                    delete(directory.resolve("1"));
                    delete(directory.resolve("1-file"));
                    replaceWorker(pool);
                }
            }
            pool.reload();
            assertThat(app.get("lazy").call()).isEqualTo(2L);
            assertThat(job.call()).isEqualTo(2L);
        }
    }

    @Test
    void onlyWhatTheCodeCanImportIsPinnedAndAFailedLoadPinsNothing() throws IOException {
        write("app/used.py", """
                import os, sys
                sys.path.insert(0, os.path.dirname(__file__) + "-lib")
                try: import optional
                except ImportError: optional = None
                def f() -> str:
                    import outside
                    return f"{outside.NAME} {optional}"
                def by_name(name: str) -> int: return eval(f"__import__({name!r})").X
                """);
        write("app-lib/outside.py", "NAME = 'old'");
        write("app/other.py", "import part\ndef g() -> int: return 1");
        write("app/part.py", "X = 0");
        write("app/named.py", "X = 1");
        try (PythonPool pool = pool(1).path(directory.resolve("app")).build()) {
            Map<String, Udf> used = pool.udfs(Source.module("used"));
            write("app/other.py", "import part\nY = 1 / part.X\ndef g() -> float: return Y");
            assertThatThrownBy(() -> pool.udf("other:g")).hasMessageContaining("ZeroDivisionError");
            write("app/part.py", "X = 2");
            assertThat(pool.udf("other:g").call()).isEqualTo(0.5);

            write("app-lib/outside.py", "NAME = 'new'");
            replaceWorker(pool);
            write("app/optional.py", "");
            write("app/named.py", "X = 2");
            replaceWorker(pool);
            assertThat(used.get("f").call()).isEqualTo("old None");
            assertThatThrownBy(() -> used.get("by_name").call("named")).hasMessageContainingAll("named.py", "reload()");
        }
    }

    @Test
    void twoModulesOfOneNameAreAnErrorThatNamesBoth() throws IOException {
        for (String root : List.of("a", "b")) {
            write(root + "/helpers.py", "NAME = only_in_" + root + " = '" + root + "'");
            write(root + "/lib/tools.py", "NAME = '" + root + "'");
        }
        write("a/f.py", "def f() -> str:\n import helpers, lib.tools\n return helpers.NAME + lib.tools.NAME");
        Map<String, String> clashes = Map.of(
                "from helpers import only_in_b", "helpers.py",
                "def h(): import helpers", "helpers.py",
                "def h(): from lib import tools", "lib/tools.py",
                "def h(name): __import__(name)", "",
                "import os, sys; sys.path.insert(0, os.path.dirname(__file__)); import helpers", "helpers.py");
        try (PythonPool pool = pool(1).build()) {
            Udf f = pool.udf(directory + "/a/f.py:f");
            for (var clash : clashes.entrySet()) {
                Path g = write("b/g.py", clash.getKey() + "\ndef g() -> int: return 1");
                assertThatThrownBy(() -> pool.udf(g + ":g"))
                        .isInstanceOf(BindingException.class)
                        .hasMessageContainingAll(
                                Path.of("/a", clash.getValue()).toString(),
                                Path.of("/b", clash.getValue()).toString());
            }
            assertThat(f.call()).isEqualTo("aa");
            assertThat(pool.udf(write("b/f.py", "def f() -> str: return 'b'") + ":f")
                            .call())
                    .isEqualTo("b");
        }
    }

    @Test
    void childProcessesImportWhatTheWorkerDoesInTheSameVersion() throws IOException {
        String code = """
                import multiprocessing, joblib
                from concurrent.futures import ProcessPoolExecutor
                from pyspark.sql.functions import udf
                def scale(x):
                    import factor
                    return x * factor.FACTOR
                def f(how: str) -> int:
                    if how == "joblib":
                        return sum(joblib.Parallel(2)(joblib.delayed(scale)(x) for x in (1, 2)))
                    with ProcessPoolExecutor(1, multiprocessing.get_context(how)) as children:
                        return sum(children.map(scale, (1, 2)))
                """;
        write("factor.py", "FACTOR = 10");
        try (PythonPool pool = pool(1).build()) {
            Udf file = pool.udf(write("my-udfs.py", code) + ":f");
            write("factor.py", "FACTOR = 0");
            assertThat(file.call("joblib")).isEqualTo(30L);
            assertThat(file.call("spawn")).isEqualTo(30L);
            // joblib's children are older than this source.
            Udf text = pool.udf(Source.text(code), "f");
            assertThat(text.call("joblib")).isEqualTo(30L);
            assertThat(text.call(OS.WINDOWS.isCurrentOs() ? "spawn" : "forkserver"))
                    .isEqualTo(30L);
        }
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void aWorkerThatIsKilledInsideJoblibLeavesNoSharedMemory() {
        Source code = Source.text("""
                import pathlib, time, joblib, numpy
                def slow(array, marker):
                    pathlib.Path(marker).touch()
                    time.sleep(60)
                def fit(marker: str) -> None:
                    joblib.Parallel(2)([joblib.delayed(slow)(numpy.ones(500_000), marker)])
                """);
        try (PythonPool pool = pool(1).build()) {
            Udf fit = pool.udf(code, "fit");
            long pid = pool.health().pids().get(0);
            String files = "glob:**/*[-_]" + pid + "[-_]*";
            var call = CompletableFuture.runAsync(() -> fit.call(directory + "/in"));
            awaitFile(directory + "/in");
            assertThat(Path.of("/dev/shm")).isDirectoryContaining(files);
            Support.kill(pid);
            assertThatThrownBy(call::join).hasCauseInstanceOf(WorkerCrashedException.class);
            Support.eventually("the worker is replaced", () -> pool.health().isHealthy());
            // Only with Linux's own ways does the pool wait for the tracker that deletes them.
            if (!Platform.LINUX) {
                PathMatcher matcher = FileSystems.getDefault().getPathMatcher(files);
                Support.eventually(
                        "the files are gone",
                        () -> Stream.of(new File("/dev/shm").listFiles())
                                .noneMatch(file -> matcher.matches(file.toPath())));
            }
            assertThat(Path.of("/dev/shm")).isDirectoryNotContaining(files);
        }
    }

    @Test
    @DisabledOnOs(value = OS.WINDOWS, disabledReason = "files that are open cannot be deleted")
    void deletingTheWorkDirectoryHasNoEffect() throws IOException {
        Source code = Source.text("""
                import ctypes, datetime, time
                async def same(day: datetime.date) -> datetime.date: return day
                def slow() -> None: time.sleep(60)
                def stuck() -> None: time.sleep(1)
                def crash() -> None: ctypes.string_at(0)
                """);
        Path work = directory.resolve("work");
        try (Log log = new Log();
                PythonPool pool = pool(1).workDirectory(work)
                        .stuckAfter(Duration.ofMillis(100))
                        .build()) {
            Map<String, Udf> udfs = pool.udfs(code);
            List<Long> pids = pool.health().pids();
            delete(work);
            LocalDate day = LocalDate.of(2024, 1, 1);
            assertThat(udfs.get("same").call(day)).isEqualTo(day);
            assertThatThrownBy(() ->
                            udfs.get("slow").timeout(Duration.ofMillis(500)).call())
                    .isInstanceOf(CallTimeoutException.class);
            assertThat(udfs.get("same").call(day)).isEqualTo(day);
            assertThat(pool.health().pids()).isEqualTo(pids);
            udfs.get("stuck").call();
            assertThat(log.lines).anyMatch(line -> line.contains("in stuck"));
            assertThatThrownBy(() -> udfs.get("crash").call()).hasMessageContaining("in crash");
            assertThat(udfs.get("same").call(day)).isEqualTo(day);
        }
        assertThat(work).isEmptyDirectory();
    }

    @Test
    void theDirectoryOfAnEarlierJvmWithThisProcessIdIsRemoved() throws IOException {
        write("pyferry-" + ProcessHandle.current().pid() + "-123/pool.lock", "");
        pool(1).workDirectory(directory).build().close();
        assertThat(directory).isEmptyDirectory();
    }
}
