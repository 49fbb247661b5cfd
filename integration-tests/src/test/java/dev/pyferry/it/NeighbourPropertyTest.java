package dev.pyferry.it;

import static dev.pyferry.it.Support.drain;
import static dev.pyferry.it.Support.pool;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.pyferry.Expression;
import dev.pyferry.Groups;
import dev.pyferry.PythonPool;
import dev.pyferry.Udf;
import dev.pyferry.View;
import dev.pyferry.Window;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.ipc.ArrowStreamReader;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * The result of a row, or of a group, depends on its own values alone. The functions spell out the dtypes and axes that
 * they are given, so any influence of a neighbour shows in their results. The data is random, from fixed seeds.
 */
class NeighbourPropertyTest extends ShapeTest {
    private static final List<Long> SEEDS = List.of(1L, 2L);
    private static final String[] COLUMNS = {"id", "flag", "weight", "name", "counts", "grid", "part"};
    private static final Groups BY_KEY = Groups.by("key");
    /** As many as the functions describe of a group. */
    private static final int GROUP_ROWS = 6;

    @AutoClose
    static final PythonPool ONE_WORKER = pool(1).build();

    record Part(Integer size, Boolean spare) {}

    record Row(
            int key,
            Long id,
            Boolean flag,
            Double weight,
            String name,
            List<Long> counts,
            List<List<Double>> grid,
            Part part) {}

    interface Typed {
        CompletableFuture<String> describe(
                Long id,
                Boolean flag,
                Double weight,
                String name,
                List<Long> counts,
                List<List<Double>> grid,
                Part part);

        default CompletableFuture<String> call(Row row) {
            return describe(row.id, row.flag, row.weight, row.name, row.counts, row.grid, row.part);
        }
    }

    /** Makes rows in which every part may be null, and in which most lists, but not all, have one length. */
    private record Maker(Random random, double nulls) {
        List<Row> rows(int key, int count) {
            return Stream.generate(() -> new Row(
                            key,
                            maybe(this::integer),
                            maybe(random::nextBoolean),
                            maybe(this::real),
                            maybe(() -> "x".repeat(random.nextInt(3))),
                            list(() -> maybe(this::integer)),
                            list(() -> list(() -> maybe(this::real))),
                            maybe(() -> new Part(maybe(random::nextInt), maybe(random::nextBoolean)))))
                    .limit(count)
                    .toList();
        }

        private long integer() {
            return random.nextLong() >> (random.nextBoolean() ? 2 : 34);
        }

        private double real() {
            return random.nextInt(4) == 0 ? Double.NaN : random.nextInt(100) / 8.0;
        }

        private <T> List<T> list(Supplier<T> item) {
            return maybe(() -> Stream.generate(item)
                    .limit(random.nextDouble() < 2 * nulls ? random.nextInt(4) : 2)
                    .toList());
        }

        private <T> T maybe(Supplier<T> value) {
            return random.nextDouble() < nulls ? null : value.get();
        }
    }

    private ArrowReader reader(List<Row> rows, int batchRows, int repeats) {
        byte[] stream = (byte[]) POOL.udf("row_forms:stream").call(rows, batchRows, repeats);
        return new ArrowStreamReader(new ByteArrayInputStream(stream), allocator);
    }

    private ArrowReader reader(List<Row> rows) {
        return reader(rows, rows.size(), 1);
    }

    private static Udf function(PythonPool pool, String name, View view) {
        return pool.udf("row_forms:" + name).view(view);
    }

    private static List<String> texts(ArrowReader reader) throws IOException {
        return drain(reader, "result").stream().map(String::valueOf).toList();
    }

    @ParameterizedTest
    @EnumSource
    void aRowOfAColumnGetsWhatItGetsAlone(View view) throws IOException {
        String name = view == View.VALUES ? "by_value" : "by_batch";
        for (long seed : SEEDS) {
            List<Row> rows = new Maker(new Random(seed), 0.06 * seed).rows(0, 36);
            List<String> alone = texts(function(POOL, name, view).apply(reader(rows, 1, 1), COLUMNS));
            assertThat(alone).hasSameSizeAs(rows);
            for (PythonPool pool : List.of(ONE_WORKER, POOL)) {
                for (int batchRows : List.of(5, rows.size())) {
                    assertThat(texts(function(pool, name, view)
                                    .batchRows(batchRows)
                                    .apply(reader(rows), COLUMNS)))
                            .as("seed %d, batches of %d", seed, batchRows)
                            .isEqualTo(alone);
                }
            }
            Udf same = function(POOL, "same", view);
            Expression[] rest =
                    Stream.of(COLUMNS).skip(1).map(Expression::column).toArray(Expression[]::new);
            Expression chain =
                    function(POOL, name, view).of(same.returns("long").of("id"), rest);
            assertThat(texts(POOL.select(reader(rows), chain.as("result"))))
                    .as("seed %d, in a chain", seed)
                    .isEqualTo(alone);
            if (view != View.VALUES) {
                assertThat(texts(function(POOL, "by_iterator", view).parallel(2).apply(reader(rows, 13, 1), COLUMNS)))
                        .as("seed %d, as an iterator", seed)
                        .isEqualTo(alone);
            }
        }
    }

    @ParameterizedTest
    @EnumSource
    void aMergedCallGetsWhatItGetsAlone(View view) {
        for (long seed : SEEDS) {
            List<Row> rows = new Maker(new Random(-seed), 0.06 * seed).rows(0, 36);
            PythonPool pool = seed == 1 ? ONE_WORKER : POOL;
            Typed typed = pool.bind(Typed.class, "row_forms:Typed", view);
            List<String> alone =
                    rows.stream().map(row -> typed.call(row).join()).toList();

            String label = "row_forms:Typed.describe";
            long before = pool.statistics().get(label).batches();
            // Calls are made far faster than they are answered, so most of them queue and leave together.
            List<CompletableFuture<String>> merged =
                    rows.stream().map(row -> typed.call(row)).toList();
            assertThat(merged).map(CompletableFuture::join).as("seed %d", seed).isEqualTo(alone);
            assertThat(pool.statistics().get(label).batches() - before).isLessThan(rows.size());
        }
    }

    @ParameterizedTest
    @EnumSource
    void aGroupGetsWhatItGetsAloneWhereverFramesEnd(View view) throws IOException {
        for (long seed : SEEDS) {
            Random random = new Random(seed);
            List<Row> all = new ArrayList<>();
            Map<String, List<String>> alone = new TreeMap<>();
            for (int key = 0; key < 3; key++) {
                // The first group has no null and only regular lists, which is what a neighbour could spoil.
                List<Row> group = new Maker(random, 0.1 * key).rows(key, GROUP_ROWS);
                all.addAll(group);
                alone.putAll(ofGroups(view, 1000, () -> reader(group), COLUMNS));
            }
            // The groups are interleaved, and each keeps the order of its rows.
            List<Row> mixed = IntStream.range(0, all.size())
                    .mapToObj(i -> all.get(i % 3 * GROUP_ROWS + i / 3))
                    .toList();
            for (int frameRows : List.of(1000, GROUP_ROWS, GROUP_ROWS - 1, 2)) {
                assertThat(ofGroups(view, frameRows, () -> reader(mixed, 7, 1), COLUMNS))
                        .as("seed %d, frames of %d rows", seed, frameRows)
                        .isEqualTo(alone);
            }
        }
    }

    @ParameterizedTest
    @EnumSource
    void aGroupOfMoreRowsThanAFrameHoldsHasTheFormOfASmallOne(View view) throws IOException {
        List<Row> rows = new ArrayList<>(new Maker(new Random(3), 0.3).rows(0, GROUP_ROWS));
        rows.addAll(new Maker(new Random(4), 0).rows(1, 1));
        Udf fingerprint = function(POOL, "fingerprint", view);
        String[] flat = Arrays.copyOf(COLUMNS, 4);
        List<String> small = texts(fingerprint.aggregate(reader(rows, 1000, GROUP_ROWS), BY_KEY, flat));
        // A frame takes 131,072 rows of one group.
        for (int repeats : List.of(131_072 / GROUP_ROWS, 131_072 / GROUP_ROWS + 1)) {
            assertThat(texts(fingerprint.aggregate(reader(rows, 50_000, repeats), BY_KEY, flat)))
                    .isEqualTo(small);
        }
    }

    /** The results of every grouped shape, by shape and key. */
    private static Map<String, List<String>> ofGroups(
            View view, int frameRows, Supplier<ArrowReader> input, String... columns) throws IOException {
        Udf fingerprint = function(POOL, "fingerprint", view).batchRows(frameRows);
        Map<String, Supplier<ArrowReader>> shapes = Map.of(
                "aggregate", () -> fingerprint.aggregate(input.get(), BY_KEY, columns),
                "window", () -> fingerprint.window(input.get(), Window.over(BY_KEY), "result", columns),
                "sliding",
                        () -> fingerprint.window(
                                input.get(), Window.over(BY_KEY).rows(-1, 0), "result", columns),
                "sliding, flat",
                        () -> fingerprint.window(
                                input.get(), Window.over(BY_KEY).rows(-1, 0), "result", "id", "name"),
                "map",
                        () -> function(POOL, "of_group", view)
                                .batchRows(frameRows)
                                .mapGroups(input.get(), BY_KEY),
                "cogroup",
                        () -> function(POOL, "of_pair", view)
                                .batchRows(frameRows)
                                .cogroup(input.get(), input.get(), BY_KEY));
        Map<String, List<String>> results = new TreeMap<>();
        for (var shape : shapes.entrySet()) {
            try (ArrowReader out = shape.getValue().get()) {
                VectorSchemaRoot root = out.getVectorSchemaRoot();
                while (out.loadNextBatch()) {
                    for (int row = 0; row < root.getRowCount(); row++) {
                        results.computeIfAbsent(
                                        shape.getKey() + " "
                                                + root.getVector("key").getObject(row),
                                        unused -> new ArrayList<>())
                                .add(root.getVector("result").getObject(row).toString());
                    }
                }
            }
        }
        assertThat(results.size()).isGreaterThanOrEqualTo(shapes.size());
        return results;
    }

    @Test
    void aGroupsTimeIsJudgedByItsOwnClass() throws IOException {
        Udf epoch = POOL.udf("row_forms:epoch");
        assertThat(drain(epoch.aggregate(tables.of("key=[0, 1]"), BY_KEY, "key"), "result"))
                .containsExactly(0L, 0L);
        assertThatThrownBy(() -> drain(epoch.aggregate(tables.of("key=[0, 2]"), BY_KEY, "key"), "result"))
                .hasMessageContaining("for the group 2");
    }

    @Test
    void anIntegerStaysExactBesideANull() throws IOException {
        assertThat(drain(POOL.udf("row_forms:bucket").apply(tables.of("id=[123456789, None]"), "id"), "result"))
                .containsExactly(429L, null);
    }

    @Test
    void onlyAColumnWithANullIsMaskedUnlessTheFunctionIsPure() throws IOException {
        String table = "a=[1, None], b=[True, None], c=[1, 2], d=[nan, None]";
        Udf dtypes = POOL.udf("row_forms:dtypes");
        assertThat(texts(dtypes.apply(tables.of(table), "a", "b", "c", "d")))
                .isEqualTo(Collections.nCopies(2, "Int64 boolean int64 Float64"));
        assertThat(texts(dtypes.pure().apply(tables.of(table), "a", "b", "c", "d")))
                .containsExactly("int64 bool int64 float64", "Int64 boolean Int64 float64");
    }

    @Test
    void aNullItemMasksOnlyItsOwnList() throws IOException {
        assertThat(texts(POOL.udf("row_forms:vectors").apply(tables.of("x=[[1, 2], [2**60 + 1, None]]"), "x")))
                .containsExactly("ndarray int64 [1, 2]", "MaskedArray int64 [1152921504606846977, None]");
    }
}
