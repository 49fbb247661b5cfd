package dev.pyferry.it;

import static dev.pyferry.it.Support.awaitFile;
import static dev.pyferry.it.Support.drain;
import static dev.pyferry.it.Support.eventually;
import static dev.pyferry.it.Support.pool;
import static dev.pyferry.it.Tables.lines;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.pyferry.CallTimeoutException;
import dev.pyferry.Groups;
import dev.pyferry.PythonPool;
import dev.pyferry.Shape;
import dev.pyferry.WorkerCrashedException;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class IteratorTest extends ShapeTest {
    @TempDir
    Path directory;

    @Test
    void oneGeneratorIsSetUpOnceAndSeesEveryBatchInOrder() throws IOException {
        long before = POOL.counters().getOrDefault("set up", 0L);
        assertThat(drain(udf("running_sum").append(counting(50_000, 100), "sum", "x"), "sum"))
                .isEqualTo(LongStream.range(0, 50_000)
                        .map(x -> x * (x + 1) / 2)
                        .boxed()
                        .toList());
        assertThat(POOL.counters()).containsEntry("set up", before + 1);
    }

    @Test
    void severalColumnsComeAsTuples() throws IOException {
        assertThat(drain(udf("product").apply(counting(4, 3), "x", "x"), "result"))
                .containsExactly(0L, 1L, 4L, 9L);
        assertThat(drain(udf("product").apply(counting(0, 3), "x", "x"), "result"))
                .isEmpty();
    }

    @Test
    void valuesAreMatchedToRowsHoweverTheyAreBatched() throws IOException {
        List<String> lines = lines(udf("all_at_the_end").append(counting(100, 3), "y", "x"));
        assertThat(lines).hasSize(101).contains("0 0", "50 50", "99 99");
        assertThatThrownBy(() -> lines(udf("too_few").apply(counting(9, 3), "x")))
                .hasMessageContainingAll("ended after 3 values", "at least 6 rows");
        assertThatThrownBy(() -> lines(udf("too_many").apply(counting(9, 3), "x")))
                .hasMessageContainingAll("yielded 6 values", "only 3 rows");
    }

    @Test
    void aNullStructStaysNull() throws IOException {
        assertThat(lines(udf("same_structs").apply(tables.of("s=[{'a': 1}, None, {'a': None}]"), "s")))
                .containsExactly("result", "{\"a\":1}", "null", "{}");
    }

    @Test
    void severalGeneratorsRunOnlyOnRequest() throws IOException {
        assertThat(Set.copyOf(drain(udf("pids").apply(counting(100, 5), "x"), "result")))
                .hasSize(1);
        eventually("both workers are free", () -> POOL.health().busy() == 0);
        assertThat(Set.copyOf(drain(udf("pids").parallel(2).apply(counting(100, 5), "x"), "result")))
                .hasSize(2);
        assertThat(drain(udf("product").parallel(3).apply(counting(5, 1), "x", "x"), "result"))
                .containsExactly(0L, 1L, 4L, 9L, 16L);
    }

    @Test
    void aMapGivesAnyNumberOfRowsAndMayStopEarly() throws IOException {
        assertThat(lines(udf("evens").map(counting(5, 1)))).containsExactly("x", "0", "2", "4");
        assertThat(lines(udf("odds").map(counting(5, 1)))).containsExactly("x", "1", "3");
        assertThat(lines(udf("first_batch").map(counting(Long.MAX_VALUE, 2)))).containsExactly("x", "0", "1");
    }

    @Test
    void everyShapeFeedsEveryOtherOnOneWorkerBesideAnAbandonedReader() throws IOException {
        try (PythonPool one = pool(1).build();
                ArrowReader abandoned = one.udf("shapes:count_up").flatMap(counting(1, 1), "x")) {
            assertThat(abandoned.loadNextBatch()).isTrue();
            ArrowReader rows = one.udf("shapes:evens").map(counting(2_000, 10));
            rows = one.udf("shapes:running_sum").append(rows, "a", "x");
            rows = one.udf("plain:double").append(rows, "b", "x");
            rows = one.udf("shapes:Tally").flatMap(rows, "b");
            rows = one.udf("shapes:total").aggregate(rows, Groups.by(), "total");
            assertThat(lines(rows)).containsExactly("result", "-1998000");
        }
    }

    @Test
    void closingAfterTheFirstBatchEndsAGeneratorThatWouldNot() throws IOException {
        String marker = directory + "/finally";
        try (ArrowReader out = udf("endless").with("marker", marker).map(counting(Long.MAX_VALUE, 1000))) {
            assertThat(out.loadNextBatch()).isTrue();
        }
        awaitFile(marker);
        assertThat(POOL.health().crashes()).isZero();
    }

    @Test
    void closingTheInputTooSoonFreesNothingThatIsStillBeingRead() throws IOException {
        // So large that the system takes the memory back, and a stray read would crash.
        int rows = 5_000_000;
        Counting input = counting(rows, rows);
        try (ArrowReader out = udf("odds").map(input)) {
            long odds = 0;
            while (out.loadNextBatch()) {
                input.close();
                odds += out.getVectorSchemaRoot().getRowCount();
            }
            assertThat(odds).isEqualTo(rows / 2);
        }
    }

    @Test
    void aGeneratorThatStallsTimesOutAndIsStopped() {
        assertThatThrownBy(
                        () -> lines(udf("stalls").timeout(Duration.ofSeconds(1)).map(counting(9, 3))))
                .isInstanceOf(CallTimeoutException.class);
        eventually("its worker is free", () -> POOL.health().busy() == 0);
        assertThat(POOL.health().crashes()).isZero();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aFailureComesAfterTheBatchesBeforeIt(boolean crash) throws IOException {
        try (PythonPool one = pool(1).build();
                ArrowReader out =
                        one.udf("shapes:fails_later").with("crash", crash).map(counting(90, 3))) {
            assertThat(out.loadNextBatch()).isTrue();
            assertThatThrownBy(out::loadNextBatch)
                    .hasMessageContaining(
                            crash ? "exited with code 4" : "raised ValueError for rows 3 to 5: second batch");
        }
    }

    @Test
    void aGeneratorKeepsItsWorkerThroughAReloadAndFailsIfItDies() throws IOException {
        try (PythonPool one = pool(1).build();
                ArrowReader out = one.udf("shapes:pids").apply(counting(1_000, 1), "x")) {
            long first = one.health().pids().get(0);
            out.loadNextBatch();
            one.reload();
            for (int i = 0; i < 20; i++) {
                out.loadNextBatch();
            }
            assertThat(out.getVectorSchemaRoot().getVector(0).getObject(0)).isEqualTo(first);
            Support.kill(first);
            assertThatThrownBy(() -> lines(out)).isInstanceOf(WorkerCrashedException.class);
        }
    }

    @Test
    void hintsTellTheShapeAndAWrongCallSaysWhichIsRight() throws IOException {
        assertThat(Stream.of("tenth", "running_sum", "first_batch", "words", "Tally", "describe", "median")
                        .map(name -> udf(name).signature().shape()))
                .containsExactly(
                        Shape.SCALAR,
                        Shape.ITERATOR,
                        Shape.MAP,
                        Shape.TABLE,
                        Shape.TABLE,
                        Shape.GROUPED_MAP,
                        Shape.AGGREGATE);
        try (Counting input = counting(1, 1)) {
            assertThatThrownBy(() -> udf("words").apply(input, "x")).hasMessageContaining("flatMap");
            assertThatThrownBy(() -> udf("median").apply(input, "x")).hasMessageContaining("aggregate");
            assertThatThrownBy(() -> udf("running_sum").call(1)).hasMessageContaining("Give it an ArrowReader");
        }
    }
}
