package dev.pyferry.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.pyferry.Bulk;
import dev.pyferry.CallTimeoutException;
import dev.pyferry.ConversionException;
import dev.pyferry.Groups;
import dev.pyferry.PythonException;
import dev.pyferry.PythonPool;
import dev.pyferry.Records;
import dev.pyferry.Source;
import dev.pyferry.Tally;
import dev.pyferry.Udf;
import dev.pyferry.WorkerCrashedException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ForkJoinPool;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.OutOfMemoryException;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.Float8Vector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

/** The shortcuts for batches keep the rules of the long way: lent results, brief batches, and results made aside. */
class BulkPathsTest {
    private static final Source CODE = Source.text("""
            import os, time
            import pyarrow as pa
            import pyferry

            @pyferry.udf("long")
            def echo(x: pa.Array) -> pa.Array:
                return x

            @pyferry.udf("n long, text string")
            def described(x: pa.Array) -> pa.Array:
                text = pa.array([None if n % 3 == 0 else f"é{n}" for n in x.to_pylist()])
                return pa.StructArray.from_arrays([x, text], ["n", "text"])

            def moody(x: int) -> int:
                if x == -1:
                    raise ValueError("refused")
                if x == -2:
                    os._exit(3)
                if x == -3:
                    time.sleep(600)
                return x

            def kind(x) -> str:
                return type(x).__name__
            """);
    private static final int ROWS = 65_536;
    private static final PythonPool POOL = Support.pool(2).build();

    private final BufferAllocator allocator = new RootAllocator();

    @AfterEach
    void closeAllocator() {
        allocator.close();
    }

    @AfterAll
    static void closePool() {
        POOL.close();
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void resultsThatAreKeptNeverChangeAndOnlyAFewAreLent() throws IOException {
        List<VectorSchemaRoot> kept = new ArrayList<>();
        try (PythonPool pool = Support.pool(1).build()) {
            // Together they are more than a worker's half of the shared memory.
            for (int batch = 0; batch < 150; batch++) {
                kept.add(apply(pool.udf(CODE, "echo"), batch, ROWS));
            }
            assertThat(isShared(kept.get(0))).isTrue();
            assertThat(isShared(kept.get(40))).isFalse();
            kept.remove(0).close();
            kept.add(apply(pool.udf(CODE, "echo"), 150, ROWS));
            assertThat(isShared(kept.get(149))).isTrue();
        }
        for (int batch = 1; batch <= 150; batch++) {
            try (VectorSchemaRoot result = kept.get(batch - 1)) {
                BigIntVector values = (BigIntVector) result.getVector(0);
                long first = batch;
                assertThat(IntStream.range(0, ROWS).allMatch(row -> values.get(row) == first + row))
                        .isTrue();
            }
        }
    }

    @Test
    void aLentResultIsAnOrdinaryVector() {
        try (VectorSchemaRoot result = apply(POOL.udf(CODE, "described"), 0, 10_000);
                BufferAllocator other = allocator.newChildAllocator("other", 0, Long.MAX_VALUE);
                BigIntVector moved = new BigIntVector("moved", other)) {
            assertThat(result.getVector(0).getObject(9_998)).hasToString("{\"n\":9998,\"text\":\"é9998\"}");
            assertThat(result.getVector(0).getObject(9_999)).hasToString("{\"n\":9999}");

            result.getVector(0)
                    .getChildrenFromFields()
                    .get(0)
                    .makeTransferPair(moved)
                    .transfer();
            result.clear();
            apply(POOL.udf(CODE, "described"), 500, 10_000).close();
            moved.set(0, -1);
            moved.setSafe(10_000, -2);
            assertThat(List.of(moved.get(0), moved.get(9_999), moved.get(10_000)))
                    .containsExactly(-1L, 9_999L, -2L);
        }
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void aLoanCountsAgainstTheAllocatorAndEndsIfThatRefusesIt() throws IOException {
        Udf echo = POOL.udf(CODE, "echo");
        try (VectorSchemaRoot input = numbers(0, ROWS)) {
            allocator.setLimit(allocator.getAllocatedMemory() + 4L * ROWS);
            for (int i = 0; i <= 2 * Runtime.getRuntime().availableProcessors(); i++) {
                assertThatThrownBy(() -> echo.apply(input, "x")).isInstanceOf(OutOfMemoryException.class);
            }
            allocator.setLimit(Long.MAX_VALUE);
            try (VectorSchemaRoot result = echo.apply(input, "x")) {
                assertThat(isShared(result)).isTrue();
            }
        }
    }

    @Test
    void aBriefBatchThatGoesWrongCostsOnlyItself() {
        Udf moody = POOL.udf(CODE, "moody");
        Udf timed = moody.timeout(Duration.ofMillis(300));
        callOften(moody);
        assertThatThrownBy(() -> apply(moody, -1, 4)).isInstanceOf(PythonException.class);
        callOften(moody);
        assertThatThrownBy(() -> apply(moody, -2, 4)).isInstanceOf(WorkerCrashedException.class);
        callOften(moody);
        assertThatThrownBy(() -> apply(timed, -3, 1)).isInstanceOf(CallTimeoutException.class);
        List<CompletableFuture<Void>> callers = IntStream.range(0, 3)
                .mapToObj(i -> CompletableFuture.runAsync(() -> callOften(moody), task -> new Thread(task).start()))
                .toList();
        callers.forEach(CompletableFuture::join);
    }

    @Test
    void oneFunctionFollowsItsInputsTypeAndAllocator() {
        Udf kind = POOL.udf(CODE, "kind");
        try (BufferAllocator other = new RootAllocator();
                VectorSchemaRoot longs = numbers(0, 1);
                VectorSchemaRoot doubles = oneDouble(allocator);
                VectorSchemaRoot elsewhere = oneDouble(other)) {
            for (VectorSchemaRoot input : List.of(longs, doubles, elsewhere, elsewhere, longs)) {
                try (VectorSchemaRoot result = kind.apply(input, "x")) {
                    assertThat(result.getVector(0).getObject(0)).hasToString(input.equals(longs) ? "int" : "float");
                    assertThat(result.getVector(0).getAllocator())
                            .isSameAs(input.getVector(0).getAllocator());
                }
            }
        }
    }

    public record Word(String text) {
        static final Set<Thread> MAKERS = ConcurrentHashMap.newKeySet();

        public Word {
            MAKERS.add(Thread.currentThread());
        }
    }

    public interface Texts {
        @Bulk("same")
        List<String> same(List<String> texts);

        @Bulk("same")
        List<Character> characters(List<String> texts);

        @Bulk("word")
        List<Word> words(List<String> texts);
    }

    @Test
    void resultsAreMadeAsideInOrderAndNeverByTheUsersCode() {
        Texts texts = POOL.bind(Texts.class, Source.text("""
                def same(text):
                    return text

                def word(text):
                    return {"text": text}
                """));
        List<String> many = IntStream.range(0, 250_000).mapToObj(i -> "ж" + i).toList();
        assertThat(texts.same(many).equals(many)).isTrue();
        assertThat(texts.words(many)).hasSize(many.size());
        assertThat(Word.MAKERS).containsExactly(Thread.currentThread());
        assertThatThrownBy(() -> texts.characters(many))
                .isInstanceOf(ConversionException.class)
                .hasMessageContaining("for row 0");

        CompletableFuture<Void> end = new CompletableFuture<>();
        try {
            for (int i = 0; i < ForkJoinPool.getCommonPoolParallelism(); i++) {
                ForkJoinPool.commonPool().execute(() -> {
                    Support.eventually("the call has returned", end::isDone);
                });
            }
            assertThat(texts.same(many).equals(many)).isTrue();
        } finally {
            end.complete(null);
        }
    }

    public interface Blobs {
        @Bulk("behead")
        List<byte[]> behead(List<byte[]> blobs);
    }

    @Test
    void largeValuesComeBackWholeWithAndWithoutNullsAmongThem() {
        Blobs blobs = POOL.bind(Blobs.class, Source.text("def behead(blob): return blob and blob[1:]"));
        Random random = new Random(1);
        List<byte[]> given = new ArrayList<>();
        for (int row = 0; row < 60; row++) {
            byte[] blob = new byte[row == 20 ? 0 : 200_000 + row];
            random.nextBytes(blob);
            given.add(row == 50 ? null : blob);
        }
        List<byte[]> results = blobs.behead(given);
        for (int row = 0; row < given.size(); row++) {
            byte[] blob = given.get(row);
            byte[] wanted = blob == null ? null : Arrays.copyOfRange(blob, Math.min(1, blob.length), blob.length);
            assertThat(Arrays.equals(results.get(row), wanted))
                    .as("row %d", row)
                    .isTrue();
        }
    }

    @Test
    void aWideRowDoesNotTravelAlone() {
        Udf wide = POOL.udf(Source.text("def wide(x): return (x,) * 5000"), "wide")
                .returns(IntStream.range(0, 5000)
                        .mapToObj(i -> "c" + i + " long")
                        .collect(Collectors.joining(",")));
        Tally tally = new Tally();
        try (VectorSchemaRoot result = apply(wide.tally(tally), 0, 60)) {
            assertThat(result.getVector(0).getChildrenFromFields().get(4999).getObject(59))
                    .isEqualTo(59L);
        }
        assertThat(tally.statistics().batches()).isLessThan(50);
    }

    public record Keyed(long key, long x) {}

    @Test
    void groupingOnTwoThreadsKeepsTheOrderOfGroupsAndOfTheirRows() throws IOException {
        Udf rising = POOL.udf(Source.text("""
                import numpy as np

                def rising(x: np.ndarray) -> int:
                    return int(x.sum()) if (np.diff(x) > 0).all() else -1
                """), "rising");
        List<Keyed> rows =
                LongStream.range(0, 100_000).mapToObj(x -> new Keyed(x % 7, x)).toList();
        List<Long> sums = LongStream.range(0, 7)
                .mapToObj(key -> rows.stream()
                        .filter(row -> row.key == key)
                        .mapToLong(Keyed::x)
                        .sum())
                .toList();
        assertThat(Support.drain(rising.aggregate(Records.of(Keyed.class, rows), Groups.by("key"), "x"), "result"))
                .isEqualTo(sums);
    }

    /** After a few batches in a row, their caller reads the worker's socket itself. */
    private void callOften(Udf identity) {
        for (int first = 0; first < 40; first++) {
            try (VectorSchemaRoot result = apply(identity, first, 4)) {
                assertThat(Support.values(result.getVector(0)))
                        .isEqualTo(LongStream.range(first, first + 4).boxed().toList());
            }
        }
    }

    private VectorSchemaRoot apply(Udf function, long first, int rows) {
        try (VectorSchemaRoot input = numbers(first, rows)) {
            return function.apply(input, "x");
        }
    }

    private VectorSchemaRoot numbers(long first, int rows) {
        BigIntVector x = new BigIntVector("x", allocator);
        x.allocateNew(rows);
        for (int row = 0; row < rows; row++) {
            x.set(row, first + row);
        }
        x.setValueCount(rows);
        return VectorSchemaRoot.of(x);
    }

    private static VectorSchemaRoot oneDouble(BufferAllocator allocator) {
        Float8Vector x = new Float8Vector("x", allocator);
        x.setSafe(0, 0.5);
        x.setValueCount(1);
        return VectorSchemaRoot.of(x);
    }

    /** Whether the values lie in a mapping that is shared with another process. */
    private static boolean isShared(VectorSchemaRoot result) throws IOException {
        long address = result.getVector(0).getDataBuffer().memoryAddress();
        return Files.readAllLines(Path.of("/proc/self/maps")).stream()
                .map(line -> line.split("[- ]", 3))
                .anyMatch(parts -> parts[2].startsWith("rw-s")
                        && Long.parseUnsignedLong(parts[0], 16) <= address
                        && address < Long.parseUnsignedLong(parts[1], 16));
    }
}
