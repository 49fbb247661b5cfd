package dev.pyferry.it;

import static dev.pyferry.it.Support.awaitFile;
import static dev.pyferry.it.Support.drain;
import static dev.pyferry.it.Support.eventually;
import static dev.pyferry.it.Support.pool;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.pyferry.BindingException;
import dev.pyferry.Bulk;
import dev.pyferry.CallTimeoutException;
import dev.pyferry.FunctionStatistics;
import dev.pyferry.Outcome;
import dev.pyferry.Pure;
import dev.pyferry.PythonPool;
import dev.pyferry.Source;
import dev.pyferry.Timeout;
import dev.pyferry.Udf;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BindingTest {
    @AutoClose
    static final PythonPool POOL = pool(1).build();

    static final Plain PLAIN = POOL.bind(Plain.class, "plain");

    @TempDir
    Path directory;

    record Item(double unitPrice, int count) {}

    interface Scores {
        CompletableFuture<Double> score(Item item);
    }

    interface PureScores {
        @Pure
        CompletableFuture<Double> score(Item item);
    }

    interface Counter {
        long nextValue();

        long pid();
    }

    interface Wrong {
        long missing();

        long add(String a);

        String pid();

        long failOn();

        long exitWith(Thread code);
    }

    /** Makes calls while the only worker is held, so that they are all queued together. */
    private <T> List<CompletableFuture<T>> queued(PythonPool pool, int calls, IntFunction<CompletableFuture<T>> call)
            throws IOException {
        Path gate = Files.createTempDirectory(directory, "gate").resolve("open");
        var held = pool.bind(Plain.class, "plain").waitFor(gate.toString());
        awaitFile(gate + ".started");
        List<CompletableFuture<T>> futures =
                IntStream.range(0, calls).mapToObj(call).toList();
        Files.createFile(gate);
        held.join();
        return futures;
    }

    @Test
    void methodsBlockOrReturnFuturesOrTakeManyRows() {
        assertThat(PLAIN.add(2, 3)).isEqualTo(5);
        assertThat(PLAIN.increment(2)).isEqualTo(3);
        assertThat(PLAIN.failOn(1, 5).join()).isEqualTo(1);
        assertThat(PLAIN.doubles(new long[] {1, 2})).containsExactly(2, 4);
        assertThat(PLAIN.doubles(new long[0])).isEmpty();
        assertThat(PLAIN.doublesLater(List.of(3, 4)).join()).containsExactly(6, 8);
        assertThat(PLAIN.doublesLater(List.of()).join()).isEmpty();
        assertThat(PLAIN).hasToString("the binding of Plain to plain").isNotEqualTo(POOL.bind(Plain.class, "plain"));
    }

    @Test
    void aBulkCallCanGiveAValueOrAnErrorForEachRow() {
        List<Outcome<Long>> outcomes = PLAIN.tryEach(new long[] {1, 2, 3}, List.of(9L, 2L, 9L));
        assertThat(outcomes.get(0).get()).isEqualTo(1);
        assertThatThrownBy(outcomes.get(1)::get).hasMessageContaining("ValueError for row 1: no 2");
        assertThat(outcomes.get(2).get()).isEqualTo(3);
        assertThatThrownBy(() -> PLAIN.tryEach(new long[2], List.of(1L)))
                .hasMessageContaining("different sizes: [2, 1]");
    }

    interface Lists {
        @Bulk("check")
        List<Outcome<Long>> outcomes(long[] numbers);

        @Bulk
        long[] check(long[] numbers);

        @Bulk
        List<Integer> length(List<String> texts);

        @Bulk
        @Timeout(millis = 1000)
        List<Integer> slow(List<byte[]> blobs);
    }

    private static final Lists LISTS = POOL.bind(Lists.class, Source.text("""
            import time
            def check(x): return 1 // (x != 99_999) * x
            def length(text): return len(text)
            def slow(blob): return time.sleep(0.3) or 0
            """));

    @Test
    void aLongBulkCallKeepsItsOrderAndCountsRowsAcrossBatches() {
        long[] numbers = LongStream.range(0, 150_000).toArray();
        List<Outcome<Long>> outcomes = LISTS.outcomes(numbers);
        assertThat(outcomes).hasSize(150_000);
        assertThat(outcomes.get(149_999).get()).isEqualTo(149_999);
        assertThatThrownBy(outcomes.get(99_999)::get).hasMessageContaining("for row 99,999");
        assertThatThrownBy(() -> LISTS.check(numbers)).hasMessageContaining("for row 99,999");
        numbers[99_999] = -1;
        assertThat(LISTS.check(numbers)).isEqualTo(numbers);

        List<String> texts = new ArrayList<>(Collections.nCopies(70_000, "a"));
        texts.set(69_000, "\ud800");
        assertThatThrownBy(() -> LISTS.length(texts)).hasMessageContaining("for row 69,000");
    }

    @Test
    void theBatchesOfABulkCallShareOneDeadline() {
        assertThatThrownBy(() -> LISTS.slow(Collections.nCopies(40, new byte[5 << 20])))
                .isInstanceOf(CallTimeoutException.class);
    }

    @Test
    void bindingReportsEveryMismatchTogether() {
        assertThatThrownBy(() -> POOL.bind(Wrong.class, "plain"))
                .isInstanceOf(BindingException.class)
                .hasMessageContainingAll(
                        "no function 'missing'",
                        "plain:add takes long for \"a\", but Java passes String",
                        "plain:pid returns long, but Java expects String",
                        "plain:fail_on takes 1 to 2 arguments [x, bad], but is given 0",
                        "exitWith: The Java type Thread cannot be passed");
    }

    @Test
    void anObjectIsBuiltOncePerWorkerRestoredOnANewOneAndClosedAtTheEnd() {
        String log = directory + "/counter";
        try (PythonPool pool = pool(1).build()) {
            Counter counter = pool.bind(Counter.class, "plain:Counter", log, 10);
            assertThat(List.of(counter.nextValue(), counter.nextValue())).containsExactly(10L, 11L);
            Support.kill(counter.pid());
            eventually("the death is seen", () -> pool.health().crashes() == 1);
            assertThat(counter.nextValue()).isEqualTo(10);
            assertThatThrownBy(() -> pool.bind(Counter.class, "plain:Counter"))
                    .hasMessageContaining("missing 2 required");
        }
        assertThat(Path.of(log + ".opened")).hasContent("xx");
        assertThat(Path.of(log + ".closed")).hasContent("x");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void queuedCallsTravelTogetherAndEachGetsItsOwnAnswer(boolean merging) throws IOException {
        try (PythonPool pool = pool(1).merging(merging).build()) {
            Plain plain = pool.bind(Plain.class, "plain");
            var futures = queued(pool, 1_000, x -> plain.failOn(x, 990));
            for (int x = 0; x < futures.size(); x++) {
                if (x >= 990 && x % 2 == 0) {
                    assertThatThrownBy(futures.get(x)::join).hasMessageContaining("raised ValueError: no " + x);
                } else {
                    assertThat(futures.get(x).join()).isEqualTo(x);
                }
            }
            FunctionStatistics statistics = pool.statistics().get("plain:fail_on");
            assertThat(statistics.rows()).isEqualTo(1_000);
            assertThat(statistics.errors()).isEqualTo(5);
            assertThat(statistics.batches() < 500).isEqualTo(merging);
        }
    }

    @Test
    void callsOfAFunctionOfADataFrameAreMergedOnlyIfItIsPure() throws IOException {
        try (Log log = new Log()) {
            Scores apart = POOL.bind(Scores.class, "vectorised");
            POOL.bind(Scores.class, "vectorised");
            assertThat(log.with("not declared pure")).hasSize(1);
            // The function adds a thousandth for each row of its batch.
            assertThat(queued(POOL, 4, n -> apart.score(new Item(2, 5))))
                    .map(CompletableFuture::join)
                    .containsOnly(10.001);
        }
        PureScores merged = POOL.bind(PureScores.class, "vectorised");
        // How many calls travel together follows the function's pace, which its first calls have to show.
        List<Double> scores = List.of();
        for (int round = 0; round < 50 && !scores.contains(10.004); round++) {
            scores = queued(POOL, 4, n -> merged.score(new Item(2, 5))).stream()
                    .map(CompletableFuture::join)
                    .toList();
        }
        assertThat(scores).containsOnly(10.004);

        var oneBad = queued(POOL, 4, n -> merged.score(new Item(n == 2 ? -1 : 1, 1)));
        assertThatThrownBy(oneBad.get(2)::join).hasMessageContaining("negative price");
        assertThat(Stream.of(0, 1, 3).map(n -> oneBad.get(n).join().intValue())).containsOnly(1);
    }

    @Test
    void aCallbackRunsOffThePoolsThreadsAndMayBlockOnALaterCall() throws IOException {
        CompletableFuture<Long> later = new CompletableFuture<>();
        var futures = queued(
                POOL,
                2,
                n -> n == 0
                        ? PLAIN.failOn(1, 9)
                                .thenApply(x -> Thread.currentThread().getName() + later.join() + PLAIN.add(x, 1))
                        : PLAIN.failOn(7, 9).thenApply(x -> "" + later.complete(x)));
        assertThat(futures.get(0).join()).isEqualTo("pyferry-callback72");
    }

    @Test
    void asyncFunctionsOverlapUpToTheirLimit() throws IOException {
        try (BufferAllocator allocator = new RootAllocator();
                PythonPool other = pool(1).build()) {
            var futures = queued(POOL, 30, n -> PLAIN.overlap(n == 5 ? -1 : n));
            assertThatThrownBy(futures.get(5)::join).hasMessageContaining("KeyError");
            assertThat(futures.get(29).join()).isEqualTo(8);
            assertThat(drain(other.udf("plain:overlap").apply(new Counting(allocator, 40, 40), "x"), "result"))
                    .hasSize(40)
                    .endsWith(8L);
        }
    }

    @Test
    void aSlowAsyncCallDelaysNoOtherAndCanBeCancelled() {
        String gate = directory + "/never";
        CompletableFuture<Integer> slow = PLAIN.awaitFile(gate);
        awaitFile(gate + ".started");
        assertThat(PLAIN.awaitFile(gate + ".started").join()).isEqualTo(1);
        slow.cancel(true);
        awaitFile(gate + ".ended");
        assertThat(PLAIN.add(1, 1)).isEqualTo(2);
        assertThat(POOL.health().crashes()).isZero();
    }

    @Test
    void statisticsAndAProfileShowWhereTimeGoes() {
        Udf slow = POOL.udf("plain:slow_pid");
        String profile =
                POOL.profile("plain:slow_pid", () -> IntStream.range(0, 5).forEach(slow::call));
        assertThat(profile)
                .containsPattern(" 5 .* slow_pid \\(.*plain.py")
                .contains("time.sleep")
                .doesNotContain("pyferry-worker");

        FunctionStatistics statistics = POOL.statistics().get("plain:slow_pid");
        assertThat(statistics.rows()).isEqualTo(5);
        assertThat(statistics.function()).isGreaterThanOrEqualTo(Duration.ofMillis(10));
        assertThat(List.of(statistics.bytesSent(), statistics.bytesReceived())).allMatch(bytes -> bytes > 0);
        assertThat(List.of(
                        statistics.queue(),
                        statistics.javaEncode(),
                        statistics.transfer(),
                        statistics.pythonDecode(),
                        statistics.pythonEncode(),
                        statistics.javaDecode()))
                .noneMatch(Duration::isZero);
    }
}
