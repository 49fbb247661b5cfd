package dev.pyferry.it;

import static dev.pyferry.it.Support.eventually;
import static dev.pyferry.it.Support.pool;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.pyferry.Broadcast;
import dev.pyferry.PythonPool;
import dev.pyferry.Source;
import dev.pyferry.Udf;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What callers load is shared while they hold it, and freed when they no longer do. */
class LifeCycleTest {
    private static final Source MODEL = Source.text("""
            import gc, pathlib, time

            class Model:
                def __init__(self, home: str, name: str):
                    self.log = pathlib.Path(home, "log")
                    self.name = name + pathlib.Path(home, "weights").read_text()
                    self.note("built")
                def note(self, what):
                    with self.log.open("a") as log:
                        log.write(f"{what} {self.name}\\n")
                def first(self) -> str: return self.name
                def second(self) -> int: return id(self)
                def pause(self) -> str:
                    while not self.log.with_name("gate").exists(): time.sleep(0.002)
                    return self.name
                def close(self): self.note("closed")

            def size(x: int, table: dict[int, int]) -> int: return len(table)

            def held() -> int:
                gc.unfreeze()
                (server,) = (each for each in gc.get_objects() if type(each).__name__ == "Server")
                return len(server._plans) + len(server._targets._broadcasts)
            """);

    interface First extends AutoCloseable {
        String first();

        CompletableFuture<String> pause();

        @Override
        void close();
    }

    interface Second extends AutoCloseable {
        long second();

        @Override
        void close();
    }

    interface Unclosable {
        String first();
    }

    @TempDir
    Path directory;

    @BeforeEach
    void writeWeights() throws IOException {
        Files.writeString(directory.resolve("weights"), "");
    }

    private <T> T bind(PythonPool pool, Class<T> type, String name) {
        return pool.bind(type, MODEL, "Model", directory.toString(), name);
    }

    private List<String> log() {
        try {
            return Files.readAllLines(directory.resolve("log"));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static void afterCollections(String what, BooleanSupplier condition) {
        eventually(what, () -> {
            System.gc();
            LockSupport.parkNanos(50_000_000);
            return condition.getAsBoolean();
        });
    }

    @Test
    void proxiesShareAnObjectWhichClosesOnceWithTheLast() throws IOException {
        try (PythonPool pool = pool(2).build()) {
            First first = bind(pool, First.class, "a");
            Second second = bind(pool, Second.class, "a");
            assertThat(log()).containsExactly("built a", "built a");

            first.close();
            first.close();
            assertThatThrownBy(first::first).hasMessageContaining("has been closed");
            assertThat(second.second()).isPositive();
            assertThat(log()).hasSize(2);
            second.close();
            assertThat(log()).containsExactly("built a", "built a", "closed a", "closed a");

            First busy = bind(pool, First.class, "b");
            var call = busy.pause();
            busy.close();
            assertThat(log()).doesNotContain("closed b");
            Files.createFile(directory.resolve("gate"));
            assertThat(call.join()).isEqualTo("b");
            eventually("it is closed after its last call", () -> Collections.frequency(log(), "closed b") == 2);
        }
        assertThat(log()).hasSize(8);
    }

    @Test
    void droppedObjectsAreFreedButTheLastFewStay() {
        try (PythonPool pool = pool(1).build()) {
            for (int version = 0; version < 10; version++) {
                assertThat(bind(pool, Unclosable.class, "v" + version).first()).isEqualTo("v" + version);
            }
            afterCollections("six are closed", () -> log().size() == 16);
            bind(pool, Unclosable.class, "v9");
            assertThat(log()).hasSize(16).doesNotContain("closed v9");
        }
    }

    @Test
    void plansValuesAndBroadcastsAreFreed() {
        try (PythonPool pool = pool(1).build()) {
            Udf size = pool.udf(MODEL, "size");
            Udf held = pool.udf(MODEL, "held");
            Udf kept = size.with("table", pool.broadcast(Map.of(1L, 1L, 2L, 2L)));
            for (long i = 0; i < 100; i++) {
                size.with("table", Map.of(i, i)).call(1);
                size.with("table", pool.broadcast(Map.of(i, i))).call(1);
                try (Broadcast table = pool.broadcast(Map.of(i, i))) {
                    size.with("table", table).call(1);
                }
            }
            afterCollections(
                    "one plan and one broadcast are left", () -> held.call().equals(2L));
            assertThat(kept.call(1)).isEqualTo(2L);
        }
    }

    @Test
    void aReaderThatIsDroppedGivesItsWorkerBack() throws IOException {
        try (BufferAllocator allocator = new RootAllocator();
                PythonPool pool = pool(1).build();
                Counting input = new Counting(allocator, Long.MAX_VALUE, 1)) {
            long pid = pool.health().pids().get(0);
            ArrowReader out = pool.udf("shapes:pids").apply(input, "x");
            out.loadNextBatch();
            out.getVectorSchemaRoot().close();
            out = null;
            pool.reload();
            afterCollections("its old worker has gone", () -> !Support.isRunning(pid));
        }
    }

    @Test
    void aReplacementThatCannotBuildItsObjectTakesNoneOfItsCallsAndHealthSaysWhy() throws IOException {
        try (PythonPool pool = pool(2).build();
                First model = bind(pool, First.class, "a")) {
            Files.delete(directory.resolve("weights"));
            Support.kill(pool.health().pids().get(0));
            eventually(
                    "the replacement has failed",
                    () -> pool.health().startFailure().isPresent());
            assertThat(pool.health()).matches(health -> health.isReady() && !health.isHealthy());
            assertThat(pool.health().startFailure().orElseThrow()).hasMessageContaining("FileNotFoundError");
            assertThat(IntStream.range(0, 200).parallel().mapToObj(i -> model.first()))
                    .containsOnly("a");

            writeWeights();
            eventually("it has recovered", () -> pool.health().isHealthy());
            assertThat(pool.health().crashes()).isEqualTo(1);
        }
    }

    @Test
    void aReloadBringsNewSignaturesAndIgnoresWhatNobodyCalled() throws IOException {
        Path file =
                Files.writeString(directory.resolve("tools.py"), "def f(x: int) -> int: return x\ndef helper(): pass");
        try (PythonPool pool = pool(1).build()) {
            Udf before = pool.udfs(Source.file(file)).get("f");
            assertThat(before.call(1)).isEqualTo(1L);
            Udf named = pool.udf(file + ":f");
            Files.writeString(file, "def f(x: int, y: int = 10) -> int: return x + y");
            pool.reload();

            assertThat(List.of(
                            before.call(1), named.call(1), pool.udf(file + ":f").call(1, 2)))
                    .containsExactly(11L, 11L, 3L);
            assertThat(pool.udfs(Source.file(file))).containsOnlyKeys("f");
        }
    }

    @Test
    void aStreamKeepsOneVersionOfTheCodeThroughAReload() throws IOException {
        Path file = Files.writeString(directory.resolve("version.py"), "def f(x: int) -> int: return 1");
        try (BufferAllocator allocator = new RootAllocator();
                PythonPool pool = pool(1).build()) {
            Udf version = pool.udf(file + ":f");
            ArrowReader out = version.apply(new Counting(allocator, 100, 1), "x");
            out.loadNextBatch();
            Files.writeString(file, "def f(x: int) -> int: return 2");
            pool.reload();

            assertThat(version.call(0)).isEqualTo(2L);
            assertThat(Support.drain(out, "result")).hasSize(99).containsOnly(1L);
        }
    }

    @Test
    void twoSourcesWithOneLabelHaveTheirOwnStatistics() {
        try (PythonPool pool = pool(1).build()) {
            Udf one = pool.udf(Source.text("def f() -> int: return 1"), "f");
            Udf two = pool.udf(Source.text("def f() -> int: return 2"), "f");
            assertThat(List.of(one.call(), two.call(), two.call())).containsExactly(1L, 2L, 2L);
            assertThat(Stream.of(one, two)
                            .map(udf -> pool.statistics().get(udf.toString()).rows()))
                    .containsExactly(1L, 2L);
        }
    }
}
