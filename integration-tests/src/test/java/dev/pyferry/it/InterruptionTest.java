package dev.pyferry.it;

import static dev.pyferry.it.Support.eventually;
import static dev.pyferry.it.Support.pool;
import static dev.pyferry.it.Tables.lines;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.pyferry.CallTimeoutException;
import dev.pyferry.Groups;
import dev.pyferry.PyFerryException;
import dev.pyferry.PythonPool;
import dev.pyferry.Udf;
import dev.pyferry.Window;
import dev.pyferry.WorkerCrashedException;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Every shape, stopped at each of its stages, fails for the right reason and leaves nothing behind. */
class InterruptionTest {
    private static final Groups BY_X = Groups.by("x");

    @AutoClose
    private static final PythonPool POOL = pool(1).build();

    @AutoClose
    private final BufferAllocator allocator = new RootAllocator();

    @TempDir
    Path directory;

    /** @param stage where the function stops: at a value of x, or at its start or end */
    record Trap(String shape, String function, String stage, BiFunction<Udf, Supplier<ArrowReader>, ArrowReader> call) {
        @Override
        public String toString() {
            return shape + " at " + stage;
        }
    }

    static Stream<Trap> traps() {
        return Stream.of(
                new Trap("scalar", "scalar", "10", (f, in) -> f.append(in.get(), "y", "x")),
                new Trap("iterator", "iterator", "start", (f, in) -> f.append(in.get(), "y", "x")),
                new Trap("iterator", "iterator", "10", (f, in) -> f.append(in.get(), "y", "x")),
                new Trap("iterator", "iterator", "end", (f, in) -> f.append(in.get(), "y", "x")),
                new Trap("map", "table", "10", (f, in) -> f.map(in.get())),
                new Trap("table", "rows", "10", (f, in) -> f.lateral(in.get(), "x")),
                new Trap("table class", "Rows", "end", (f, in) -> f.flatMap(in.get(), "x")),
                new Trap("grouped map", "table", "10", (f, in) -> f.mapGroups(in.get(), BY_X)),
                new Trap("cogroup", "pair", "10", (f, in) -> f.cogroup(in.get(), in.get(), BY_X.sorted())),
                new Trap("window", "first", "10", (f, in) -> f.window(in.get(), Window.over(BY_X), "y", "x")),
                new Trap(
                        "long group",
                        "streamed",
                        "10",
                        (f, in) -> f.batchRows(2).aggregate(in.get(), Groups.by(), "x")));
    }

    @ParameterizedTest
    @MethodSource("traps")
    void byItsCaller(Trap trap) throws IOException {
        long crashes = POOL.health().crashes();
        assertThat(stop(POOL, trap, Thread::interrupt)).hasMessageContaining("Interrupted");
        assertThat(POOL.udf("traps:generators").call()).isEqualTo(0L);
        assertThat(POOL.health().crashes()).isEqualTo(crashes);
    }

    @ParameterizedTest
    @MethodSource("traps")
    void byItsDeadline(Trap trap) {
        POOL.udf("traps:warm_up").call();
        long crashes = POOL.health().crashes();
        Udf function = udf(POOL, trap, directory.resolve(trap.stage)).timeout(Duration.ofMillis(150));
        assertThatThrownBy(() -> lines(trap.call.apply(function, this::input)))
                .isInstanceOf(CallTimeoutException.class);
        assertThat(POOL.udf("traps:generators").call()).isEqualTo(0L);
        assertThat(POOL.health().crashes()).isEqualTo(crashes);
    }

    @ParameterizedTest
    @MethodSource("traps")
    void byTheDeathOfItsWorker(Trap trap) throws IOException {
        long crashes = POOL.health().crashes();
        assertThat(stop(POOL, trap, caller -> Support.kill(POOL.health().pids().get(0))))
                .isInstanceOf(WorkerCrashedException.class);
        eventually("the death is counted", () -> POOL.health().crashes() == crashes + 1);
    }

    @ParameterizedTest
    @MethodSource("traps")
    void byClosingThePool(Trap trap) throws IOException {
        Duration brief = Duration.ofMillis(1);
        try (PythonPool pool = pool(1).closeTimeout(brief).grace(brief).build()) {
            assertThat(stop(pool, trap, caller -> pool.close())).hasMessageContaining("closed");
        }
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void resultsThatNobodyWantsGiveBackTheirSharedMemory() throws IOException {
        Trap trap = new Trap("map", "yields_much", "end", (f, in) -> f.map(new Counting(allocator, 1, 1)));
        try (PythonPool pool = pool(1).build()) {
            for (int i = 0; i < 10; i++) {
                assertThat(stop(pool, trap, Thread::interrupt)).hasMessageContaining("Interrupted");
            }
            assertThat((Long) pool.udf("traps:shared_bytes").call()).isBetween(2_000_000L, 7_000_000L);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"imports", "imports_in_a_stream"})
    void anImportIsNotCutShort(String function) throws IOException {
        try (PythonPool pool = pool(1).build()) {
            Trap trap = new Trap("map", function, "import", (f, in) -> f.map(in.get()));
            assertThat(stop(pool, trap, Thread::interrupt)).hasMessageContaining("Interrupted");
            assertThat(pool.udf("traps:has_imported").call()).isEqualTo(true);
        }
    }

    private ArrowReader input() {
        return new Counting(allocator, 40, 2);
    }

    private static Udf udf(PythonPool pool, Trap trap, Path file) {
        return pool.udf("traps:" + trap.function).with("trap", file.toString());
    }

    /** Reads on another thread, acts once the function is in its trap, and returns the reader's failure. */
    private Throwable stop(PythonPool pool, Trap trap, Consumer<Thread> action) throws IOException {
        Path file = directory.resolve(trap.stage);
        ArrowReader out = trap.call.apply(udf(pool, trap, file), this::input);
        FutureTask<List<String>> reading = new FutureTask<>(() -> lines(out));
        Thread caller = new Thread(reading);
        caller.start();
        // Windows refuses while the function still has the file open.
        eventually("the function has made its file", file.toFile()::delete);
        action.accept(caller);
        return assertThatThrownBy(reading::get)
                .cause()
                .isInstanceOf(PyFerryException.class)
                .actual();
    }
}
