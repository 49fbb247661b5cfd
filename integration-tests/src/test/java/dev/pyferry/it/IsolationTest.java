package dev.pyferry.it;

import static dev.pyferry.it.Support.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.pyferry.Bulk;
import dev.pyferry.CallTimeoutException;
import dev.pyferry.PoolBuilder;
import dev.pyferry.PoolOverloadedException;
import dev.pyferry.Pure;
import dev.pyferry.PythonException;
import dev.pyferry.PythonPool;
import dev.pyferry.Source;
import dev.pyferry.WorkerCrashedException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** One caller cannot harm another. The scheduler's simulation covers the timing, and this the real workers' part. */
class IsolationTest {
    private static final int CALLS = 5000;
    private static final int CULPRIT = 4000;

    record Pair(long id, String text) {}

    interface Neighbours {
        CompletableFuture<Long> number(long x, String action);

        CompletableFuture<Pair> pair(long x, String action);

        CompletableFuture<Long> column(long x, String action);

        CompletableFuture<Long> later(long x, String action);

        @Bulk
        CompletableFuture<long[]> slowRows(long[] x);
    }

    interface PureNumber {
        @Pure
        CompletableFuture<Long> number(long x, String action);
    }

    interface Trivial {
        @Pure
        CompletableFuture<Long> trivial(long x);
    }

    @TempDir
    Path directory;

    private PoolBuilder pool(int workers) throws IOException {
        return Support.pool(workers)
                .env(
                        "RUNS",
                        Files.write(directory.resolve("runs"), new byte[CALLS]).toString())
                .grace(Duration.ofMillis(300))
                .closeTimeout(Duration.ofMillis(1));
    }

    private byte[] runs() {
        try {
            return Files.readAllBytes(directory.resolve("runs"));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @ParameterizedTest
    @CsvSource({
        "number, exit",
        "number, segfault",
        "number, sleep",
        "number, native",
        "pair, segfault",
        "pair, native",
        "pure, exit",
        "pure, native",
        "column, exit",
        "column, sleep"
    })
    void oneBadCallAmongThousandsCostsOnlyItself(String function, String action) throws Exception {
        try (PythonPool pool = pool(2).build()) {
            Neighbours code = pool.bind(Neighbours.class, "neighbours");
            BiFunction<Long, String, CompletableFuture<?>> call = switch (function) {
                case "number" -> code::number;
                case "pair" -> code::pair;
                case "column" -> code::column;
                default -> pool.bind(PureNumber.class, "neighbours")::number;
            };
            List<CompletableFuture<?>> calls = new ArrayList<>();
            for (long x = 0; x < CALLS; x++) {
                calls.add(call.apply(x, x == CULPRIT ? action : x % 500 == 499 ? "raise" : ""));
            }

            for (int x = 0; x < CALLS; x++) {
                if (x % 500 == 499) {
                    assertThatThrownBy(calls.get(x)::get).hasMessageContaining("ValueError: " + x);
                } else if (x != CULPRIT) {
                    assertThat(calls.get(x).get())
                            .isEqualTo(function.equals("pair") ? new Pair(x, "é".repeat(x % 300)) : (Object) (x + 1L));
                }
            }
            if (action.equals("sleep") || action.equals("native")) {
                assertThat(calls.get(CULPRIT)).isNotDone();
            } else {
                assertThatThrownBy(calls.get(CULPRIT)::get).hasCauseInstanceOf(WorkerCrashedException.class);
            }
            if (!function.equals("pure") && !function.equals("column")) {
                assertThat(runs()).containsOnly(1);
                assertThat(pool.statistics().get("neighbours:" + function).batches())
                        .as("merged")
                        .isLessThan(CALLS / 2);
            }
        }
    }

    /** Such calls go without a journal at first, so the bad one has to be found in a second run. */
    @ParameterizedTest
    @CsvSource({"-1, true", "-2, false", "-3, false"})
    void oneBadCallAmongTrivialPureOnesCostsOnlyItself(long bad, boolean crashes) throws Exception {
        try (PythonPool pool = pool(2).build()) {
            Trivial code = pool.bind(Trivial.class, "neighbours");
            List<CompletableFuture<Long>> calls = new ArrayList<>();
            CompletableFuture<Long> culprit = null;
            for (long x = 0; x < 50_000; x++) {
                calls.add(code.trivial(x));
                culprit = x == 45_000 ? code.trivial(bad) : culprit;
            }

            for (int x = 0; x < calls.size(); x++) {
                assertThat(calls.get(x).get()).isEqualTo(x + 1L);
            }
            if (crashes) {
                assertThatThrownBy(culprit::get).hasCauseInstanceOf(WorkerCrashedException.class);
            } else {
                assertThat(culprit).isNotDone();
            }
        }
    }

    @Test
    void callsThatOnlyAwaitHoldNoWorker() throws Exception {
        try (PythonPool pool = pool(2).build()) {
            Neighbours code = pool.bind(Neighbours.class, "neighbours");
            var waiting = List.of(code.later(1, "wait"), code.later(2, "wait"), code.later(3, "wait"));
            eventually("all three wait", () -> runs()[1] + runs()[2] + runs()[3] == 3);

            assertThat(code.number(4, "").get()).isEqualTo(5);
            assertThat(code.later(5, "").get()).isEqualTo(6);
            assertThatThrownBy(code.later(6, "quit")::get)
                    .hasCauseInstanceOf(PythonException.class)
                    .hasMessageContaining("no credentials");
            try (BufferAllocator allocator = new RootAllocator()) {
                assertThat(Support.drain(
                                pool.udf("neighbours:held").apply(new Counting(allocator, 3, 1), "x"), "result"))
                        .containsExactly(0L, 1L, 2L);
            }
            assertThat(waiting).noneMatch(CompletableFuture::isDone);
            assertThat(pool.health().crashes()).isZero();
        }
    }

    @Test
    void anAsyncCallThatBlocksItsLoopKeepsNoLaterCallAndCanBeCancelled() throws Exception {
        try (PythonPool pool = pool(2).grace(Duration.ofMinutes(1)).build()) {
            Neighbours code = pool.bind(Neighbours.class, "neighbours");
            var blocking = code.later(0, "sleep");
            eventually("it blocks", () -> runs()[0] == 1);
            List<CompletableFuture<Long>> others = LongStream.range(1, 200)
                    .mapToObj(x -> x % 2 == 0 ? code.later(x, "") : code.number(x, ""))
                    .toList();
            for (int x = 1; x < 200; x++) {
                assertThat(others.get(x - 1).get()).isEqualTo(x + 1);
            }

            blocking.cancel(true);
            eventually("its worker is free", () -> pool.health().busy() == 0);
            assertThat(Arrays.copyOf(runs(), 200)).containsOnly(1);
            assertThat(pool.health().crashes()).isZero();
        }
    }

    @Test
    void aSingleCallOvertakesBulkRowsThatHaveTurnedSlow() throws Exception {
        try (PythonPool pool = pool(1).build()) {
            Neighbours code = pool.bind(Neighbours.class, "neighbours");
            code.number(1, "").get();
            var endless = code.slowRows(LongStream.range(0, 200_000).toArray());
            eventually("the slow rows have begun", () -> runs()[0] == 1);
            assertThat(code.number(2, "").get()).isEqualTo(3);
            endless.cancel(true);

            long[] rows = LongStream.range(0, 100_030).toArray();
            assertThat(code.slowRows(rows).get()).isEqualTo(rows);
        }
    }

    @Test
    void aCrashSparesAStreamThatWaitsForItsReader() throws Exception {
        try (BufferAllocator allocator = new RootAllocator();
                PythonPool pool = pool(1).build();
                ArrowReader out = pool.udf("neighbours:held").apply(new Counting(allocator, 100, 1), "x")) {
            assertThat(out.loadNextBatch()).isTrue();
            assertThatThrownBy(() -> pool.udf("neighbours:number").call(1, "exit"))
                    .isInstanceOf(WorkerCrashedException.class);
            assertThat(Support.drain(out, "result")).hasSize(99);
        }
    }

    interface Sizes {
        CompletableFuture<Long> size(byte[] data);

        CompletableFuture<Long> size(String data);
    }

    @Test
    void largeArgumentsFillTheQueueButDoNotCrowdOutSmallOnes() throws Exception {
        try (PythonPool pool = pool(1).queueBytes(3_500_000).build()) {
            Sizes sizes = pool.bind(Sizes.class, Source.text("def size(data) -> int: return len(data)"));
            var held = pool.bind(Neighbours.class, "neighbours").number(0, "sleep");
            eventually("the worker is held", () -> runs()[0] == 1);
            for (int round = 0; round < 2; round++) {
                var accepted = Stream.generate(() -> sizes.size(new byte[1_000_000]))
                        .limit(3)
                        .toList();
                if (round == 0) {
                    assertThatThrownBy(sizes.size(new byte[1_000_000])::join)
                            .hasCauseInstanceOf(PoolOverloadedException.class)
                            .hasMessageContaining("queueBytes");
                }
                var small = sizes.size("abc");
                held.cancel(true);
                assertThat(accepted).map(CompletableFuture::join).containsOnly(1_000_000L);
                assertThat(small.get()).isEqualTo(3);
            }
        }
    }

    @Test
    void interruptingThePoolsThreadsHasNoEffect() throws Exception {
        try (PythonPool pool = pool(1).build()) {
            Neighbours code = pool.bind(Neighbours.class, "neighbours");
            Thread.getAllStackTraces().keySet().stream()
                    .filter(thread -> thread.getName().matches("pyferry-(supervisor|keeper|callback|io).*"))
                    .forEach(Thread::interrupt);

            assertThatThrownBy(() -> pool.udf("neighbours:number")
                            .timeout(Duration.ofMillis(100))
                            .call(0, "sleep"))
                    .isInstanceOf(CallTimeoutException.class);
            assertThatThrownBy(code.number(1, "exit")::get).hasMessageContaining("exited with code 3");
            assertThat(code.number(2, "").get()).isEqualTo(3);
        }
    }
}
