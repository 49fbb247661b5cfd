package dev.pyferry.it;

import static dev.pyferry.it.Support.eventually;
import static dev.pyferry.it.Support.pool;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.pyferry.BindingException;
import dev.pyferry.Mode;
import dev.pyferry.PythonPool;
import dev.pyferry.Source;
import dev.pyferry.Udf;
import dev.pyferry.WorkerCrashedException;
import dev.pyferry.internal.system.Platform;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZonedDateTime;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

class LoadingTest {
    @AutoClose
    static final PythonPool POOL = pool(1).build();

    @TempDir
    Path directory;

    @Test
    void functionsComeFromModulesFilesResourcesAndText() throws IOException {
        Path odd =
                Files.createDirectories(directory.resolve(OS.WINDOWS.isCurrentOs() ? "with space é" : "with space: é"));
        Files.writeString(odd.resolve("sibling.py"), "FACTOR = 5");
        Path file = Files.writeString(
                odd.resolve("my-udf.py"), "import sibling\ndef f(x: int) -> int: return sibling.FACTOR * x");
        assertThat(POOL.udf("plain:double").call(2)).isEqualTo(4L);
        assertThat(POOL.udf("math:sqrt").returns("double").call(9)).isEqualTo(3.0);
        assertThat(POOL.udf(file + ":f").call(2)).isEqualTo(10L);
        assertThat(POOL.udf(Source.resource(getClass(), "/packaged.py"), "triple")
                        .call(2))
                .isEqualTo(6L);
        assertThat(POOL.udf(Source.text("def f(x: str) -> str: return x + 'é'"), "f")
                        .call("a"))
                .isEqualTo("aé");
    }

    @Test
    void aModuleListsItsOwnPublicFunctionsAsOfTheLastReload() throws IOException {
        String code = """
                import dataclasses, pyferry
                from math import sqrt
                @dataclasses.dataclass
                class Point: x: int
                class Split:
                    def eval(self, text): yield text
                class Model:
                    def eval(self): return self
                def _hidden(x): return x
                @pyferry.udf("long", pure=True)
                def twice(x): return 2 * x
                """;
        Path file = Files.writeString(directory.resolve("listed.py"), code);
        try (PythonPool pool = pool(1).build()) {
            var udfs = pool.udfs(Source.file(file));
            assertThat(udfs).containsOnlyKeys("Split", "twice");
            assertThat(udfs.get("twice").signature().pure()).isTrue();
            assertThat(udfs.get("Split").signature().pure()).isFalse();

            Files.writeString(file, "def added(x: int) -> int: return x\n" + code);
            pool.reload();
            assertThat(pool.udfs(Source.file(file))).containsOnlyKeys("Split", "added", "twice");
            assertThat(udfs.get("twice").call(2)).isEqualTo(4L);
            assertThat(pool.udfs(Source.text(code + "__all__ = ['sqrt']"))).containsOnlyKeys("sqrt");
        }
    }

    @Test
    void reloadRefusesToRenameOnlyAParameterThatIsPassedByName() throws IOException {
        Path root = Files.createDirectory(directory.resolve("my-packages"));
        Path file = Files.writeString(root.resolve("scaled.py"), "def f(x: int, rate: int) -> int: return x * rate");
        try (PythonPool pool = pool(1).path(root).build()) {
            var scaled = pool.udf("scaled:f").with("rate", 2);
            assertThat(scaled.call(3)).isEqualTo(6L);
            Files.writeString(file, "def f(x: int, factor: int) -> int: return x * factor");
            assertThatThrownBy(pool::reload).hasMessageContaining("does not fit the callers of scaled:f");
            Files.writeString(file, "def f(y: int, rate: int) -> int: return y + rate");
            pool.reload();
            assertThat(scaled.call(3)).isEqualTo(5L);

            // A directory's name does not make its files pass for installed ones, which are not pinned.
            Files.writeString(file, "def f(y: int, rate: int) -> int: return 0");
            assertThatThrownBy(() -> pool.udf("os:_exit").returns("void").call(1))
                    .isInstanceOf(WorkerCrashedException.class);
            assertThat(scaled.call(3)).isEqualTo(5L);
        }
    }

    @Test
    void thePathComesBeforePythonpath() throws IOException {
        Files.writeString(directory.resolve("plain.py"), "def double(x: int) -> int: return 0");
        Files.writeString(directory.resolve("only_here.py"), "def one() -> int: return 1");
        try (PythonPool pool = pool(1).env("PYTHONPATH", directory.toString()).build()) {
            assertThat(pool.udf("plain:double").call(2)).isEqualTo(4L);
            assertThat(pool.udf("only_here:one").call()).isEqualTo(1L);
        }
    }

    @Test
    void aZoneThatOnlyJavaKnowsArrivesAsItsOffset() {
        var text = POOL.udf(Source.text("def text(moment) -> str: return str(moment)"), "text");
        assertThat(text.call(ZonedDateTime.parse("2024-01-01T00:00+02:00[GMT+02:00]")))
                .isEqualTo("2024-01-01 00:00:00+02:00");
    }

    @Test
    void aFileNamedLikeAStandardModuleIsItselfAndBreaksNothing() throws IOException {
        Files.writeString(directory.resolve("statistics.py"), "def mean(x: int) -> int: return -1");
        try (PythonPool pool = pool(1).path(directory).build()) {
            assertThat(pool.udf(directory + "/statistics.py:mean").call(1)).isEqualTo(-1L);
            assertThatThrownBy(() -> pool.udf("statistics:mean")).hasMessageContaining("one of Python's own modules");
        }
    }

    @Test
    void whatIsMissingIsReportedAtOnceWithTheFix() {
        assertThatThrownBy(
                        () -> PythonPool.builder().python(Path.of("/no/python")).build())
                .hasMessageContainingAll("Cannot run " + Path.of("/no/python"), "python(...)");
        assertThatThrownBy(() -> POOL.udf("nowhere:f"))
                .isInstanceOf(BindingException.class)
                .hasMessageContainingAll("no module 'nowhere'", "path(...)");
        assertThatThrownBy(() -> POOL.udf("plain:tripple"))
                .hasMessageContainingAll("no function 'tripple'", "double, add");
        assertThatThrownBy(() -> POOL.udf(directory + "/none.py:f")).hasMessageContaining("There is no file");
        assertThatThrownBy(() -> POOL.udf(Source.text("import not_installed"), "f"))
                .hasMessageContaining(Support.PYTHON.getFileName() + " -m pip install not_installed");
        assertThatThrownBy(() -> POOL.udf("plain")).hasMessageContaining("module:name");
    }

    @Test
    void aBrokenImportShowsItsTracebackAndCanBeMended() throws IOException {
        Path file = Files.writeString(directory.resolve("draft.py"), "x = 1 / 0");
        assertThatThrownBy(() -> POOL.udf(file + ":f"))
                .hasMessageContaining("ZeroDivisionError")
                .cause()
                .hasMessageContaining("x = 1 / 0")
                .hasMessageNotContaining("importlib");
        Files.writeString(file, "def f() -> int: return 1");
        assertThat(POOL.udf(file + ":f").call()).isEqualTo(1L);
    }

    @Test
    void thePickleModesNeedNoPackages() throws Exception {
        new ProcessBuilder(Support.PYTHON.toString(), "-m", "venv", "--without-pip", directory.toString())
                .start()
                .waitFor();
        Path python = Platform.interpreters(directory).get(0);
        try (PythonPool bare = pool(1).python(python).build()) {
            Udf twice = bare.udf("plain:double");
            for (Mode mode : List.of(Mode.AUTO, Mode.PICKLE_BATCH, Mode.PICKLE_ROW)) {
                assertThat(twice.mode(mode).call(4)).isEqualTo(8L);
            }
            assertThatThrownBy(() -> twice.mode(Mode.ARROW).call(4))
                    .hasMessageContaining(python + " -m pip install pyarrow numpy");
        }
    }

    @Test
    void printAndLoggingReachTheLogAndDisturbNothing() {
        try (Log log = new Log()) {
            Plain plain = POOL.bind(Plain.class, "plain");
            assertThat(plain.talk("héllo {}")).isEmpty();
            eventually("all is logged", () -> log.lines.size() >= 4);
            assertThat(log.lines)
                    .contains(
                            "INFO dev.pyferry.python.stdout: héllo {}",
                            "WARN dev.pyferry.python.stderr: raw \ufffd bytes",
                            "INFO dev.pyferry.python.shop.cart: two",
                            "INFO dev.pyferry.python.shop.cart: lines of héllo {}");
            assertThat(plain.flood(4)).isEqualTo(4);
        }
    }

    @Test
    void nativeThreadsAreSharedOutUnlessTheUserSetsThem() {
        try (PythonPool pool = pool(1).env("OMP_NUM_THREADS", "7").build()) {
            Plain plain = pool.bind(Plain.class, "plain");
            assertThat(plain.variable("OMP_NUM_THREADS")).isEqualTo("7");
            assertThat(plain.variable("POLARS_MAX_THREADS"))
                    .isEqualTo("" + Runtime.getRuntime().availableProcessors());
            assertThat(plain.variable("PYFERRY_SECRET")).isNull();
        }
    }
}
