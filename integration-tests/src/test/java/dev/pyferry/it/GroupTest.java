package dev.pyferry.it;

import static dev.pyferry.it.Support.drain;
import static dev.pyferry.it.Support.eventually;
import static dev.pyferry.it.Tables.lines;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.pyferry.Groups;
import dev.pyferry.Window;
import java.io.IOException;
import java.util.List;
import java.util.stream.LongStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class GroupTest extends ShapeTest {
    private static final String UNSORTED = "k=['b', 'a', None, 'b', 'a', 'b'], v=[5, 2, 9, 3, 1, 4]";
    private static final String SORTED = "k=[None, 'a', 'a', 'b', 'b', 'b'], v=[9, 2, 1, 5, 3, 4]";
    private static final Groups BY_K = Groups.by("k");

    @Test
    void groupsComeInTheOrderOfTheirFirstRows() throws IOException {
        assertThat(lines(udf("rank").mapGroups(tables.of(UNSORTED), BY_K)))
                .containsExactly("k v rank", "b 5 3", "b 3 1", "b 4 2", "a 2 2", "a 1 1", "null 9 1");
        assertThat(lines(udf("rank").mapGroups(tables.of(SORTED), BY_K.sorted())))
                .containsExactly("k v rank", "null 9 1", "a 2 2", "a 1 1", "b 5 3", "b 3 1", "b 4 2");
    }

    @Test
    void nullAndNanAreOneGroupEachAndZeroHasNoSign() throws IOException {
        List<String> expected = List.of("key dtype first", "(None,) int64 1", "(-0.0,) int64 3", "(nan,) int64 5");
        assertThat(lines(udf("describe")
                        .mapGroups(tables.of("k=[None, -0.0, nan, 0.0, -nan, None], v=[1, 3, 5, 4, 6, 2]"), BY_K)))
                .isEqualTo(expected);
        assertThat(lines(udf("describe")
                        .mapGroups(
                                tables.of("k=[None, None, -0.0, 0.0, nan, -nan], v=[1, 2, 3, 4, 5, 6]"),
                                BY_K.sorted())))
                .isEqualTo(expected);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "[None, -0.0, 0.0, nan, -nan], pa.float32()",
                "[[None], [-0.0], [0.0], [nan], [-nan]]",
                "[None, {'a': None}, {'a': None}, {'a': nan}, {'a': -nan}]",
                "[None, [], [], [None], [None]], pa.list_(pa.int8())",
                "[None, '', '', 'a', 'a'], pa.dictionary(pa.int8(), pa.string())",
                "[None, 2**53, 2**53, 2**53 + 1, 2**53 + 1]",
                "[0, 2**63, 2**63, 2**64 - 1, 2**64 - 1], pa.uint64()",
                "[None, 1636263000, 1636263000, 1636266600, 1636266600], pa.timestamp('s', 'America/New_York')"
            })
    void keysOfAnyTypeAndDepthAreNeitherSplitNorMerged(String keys) throws IOException {
        for (Groups groups : List.of(BY_K, BY_K.sorted())) {
            String input = "k=pa.array(" + keys + "), v=[1, 2, 4, 8, 16]";
            assertThat(drain(udf("total").aggregate(tables.of(input), groups, "v"), "result"))
                    .containsExactly(1L, 6L, 24L);
        }
    }

    /** Each list is in ascending order, and is given in reverse. */
    @ParameterizedTest
    @ValueSource(
            strings = {
                "[None, -1e300, -1.5, -1e-300, 0.0, 2.5, nan]",
                "[None, -2**63, -2**63 + 1, -1, 0, 1, 2**63 - 1]",
                "[None, 0, 1, 2**63 - 1, 2**63, 2**63 + 1, 2**64 - 1], pa.uint64()",
                "[None, '', 'abcdefgh', 'abcdefgh\\0', 'abcdefghi', 'abcdefghé', 'b']",
                "[None, [], [None], [''], ['a'] * 9, ['a'] * 9 + [None], ['b']]"
            })
    void rowsAreOrderedByAnyType(String order) throws IOException {
        String input = "k=[1] * 7, o=pa.array(" + order + ")[::-1], v=list(range(7))";
        assertThat(lines(udf("listed").aggregate(tables.of(input), BY_K.orderBy("o"), "v")))
                .containsExactly("k result", "1 [6,5,4,3,2,1,0]");
        assertThat(drain(udf("total").aggregate(tables.of(input), Groups.by("o"), "v"), "result"))
                .containsExactly(0L, 1L, 2L, 3L, 4L, 5L, 6L);
    }

    @Test
    void aGroupDoesNotFeelTheOthersInItsFrame() throws IOException {
        String input = "k=list(range(200)), v=[None if i == 150 else 2**60 + 1 for i in range(200)]";
        List<String> lines = lines(udf("describe").mapGroups(tables.of(input), BY_K));
        assertThat(lines.remove(151)).isEqualTo("(150,) Int64 null");
        assertThat(lines.subList(1, 200)).allMatch(line -> line.endsWith("int64 1152921504606846977"));
    }

    @Test
    void keysMayBeSeveralAndNested() throws IOException {
        String input = "a=[[1], [1], [1, 2], [1]], b=[{'é': 'x'}, {'é': 'z'}, {'é': 'x'}, {'é': 'x'}], v=[1, 2, 4, 8]";
        assertThat(drain(udf("total").aggregate(tables.of(input), Groups.by("a", "b"), "v"), "result"))
                .containsExactly(9L, 2L, 4L);
    }

    @Test
    void aKeyOutOfOrderIsAnError() {
        for (String keys : List.of("[1, 3, 2]", "['a', 'é', 'a']", "['b', 'a', 'b']", "[[None], [1], [None]]")) {
            assertThatThrownBy(() -> sortedTotals("k=" + keys + ", v=[1, 2, 3]"))
                    .as(keys)
                    .hasMessageContainingAll("not sorted by [k]", "row 2", "nulls first");
        }
    }

    @Test
    void textMayBeInAnyOrderThatKeepsEachKeyTogether() throws IOException {
        assertThat(sortedTotals("k=['a', 'é', 'é', 'z', 'B'], v=[1, 2, 4, 8, 16]"))
                .containsExactly(1L, 6L, 8L, 16L);
        String descending = "k=[f'{999 - i:03}' for i in range(200)]";
        assertThat(sortedTotals(descending + ", v=[1] * 200")).hasSize(200);
        assertThatThrownBy(() -> sortedTotals(descending + " + ['998'], v=[1] * 201"))
                .hasMessageContainingAll("not sorted by [k]", "row 200");
    }

    private List<Object> sortedTotals(String columns) throws IOException {
        return drain(udf("total").aggregate(tables.of(columns), BY_K.sorted(), "v"), "result");
    }

    @Test
    void severalAggregatesInAnyViewMakeOneTrip() throws IOException {
        assertThat(lines(POOL.aggregate(
                        tables.of(UNSORTED),
                        BY_K,
                        udf("median").of("v"),
                        udf("total").of("v").as("sum"),
                        udf("listed").of("v"),
                        udf("streamed_total").of("v").as("again"))))
                .containsExactly(
                        "k median sum listed again", "b 4.0 12 [5,3,4] 12", "a 1.5 3 [2,1] 3", "null 9.0 9 [9] 9");
    }

    @Test
    void aNumpyAggregateMayReturnAZonedTimeOrAMaskedValue() throws IOException {
        String input = "k=[1, 1, 2], t=pa.array([5, 7, 6], pa.timestamp('us', 'Asia/Tokyo')), v=[1, None, None]";
        assertThat(lines(POOL.aggregate(
                        tables.of(input),
                        BY_K,
                        udf("latest").of("t"),
                        udf("total").of("v"))))
                .containsExactly("k latest total", "1 7 1", "2 6 null");
    }

    @Test
    void withNoKeyThereIsAlwaysOneRow() throws IOException {
        assertThat(lines(udf("total").aggregate(counting(5, 2), Groups.by(), "x")))
                .containsExactly("result", "10");
        assertThat(lines(udf("median").aggregate(counting(0, 2), Groups.by(), "x")))
                .containsExactly("result", "null");
        assertThat(lines(udf("median").aggregate(counting(0, 2), Groups.by("x"), "x")))
                .containsExactly("x result");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void cogroupGivesAnEmptyTableForAMissingSide(boolean sorted) throws IOException {
        assertThat(lines(udf("both")
                        .cogroup(
                                tables.of(SORTED),
                                tables.of("w=[10, 20, 30], k=['b', 'b', 'c']"),
                                sorted ? BY_K.sorted() : BY_K)))
                .containsExactly("k left right", "null 9 0", "a 3 0", "b 12 30", "c 0 30");
    }

    @Test
    void cogroupRefusesKeysThatOnlyPrintAlike() throws IOException {
        try (var left = tables.of("k=pa.array([1], pa.decimal128(10)), v=[1]");
                var right = tables.of("k=pa.array([1], pa.decimal256(10)), w=[1]")) {
            assertThatThrownBy(() -> udf("both").cogroup(left, right, BY_K))
                    .hasMessageContainingAll("different types", "128", "256");
        }
    }

    @Test
    void windowsCoverAPartitionOrASpanOfRows() throws IOException {
        assertThat(lines(udf("total").window(tables.of(UNSORTED), Window.over(BY_K), "sum", "v")))
                .containsExactly("k v sum", "b 5 12", "b 3 12", "b 4 12", "a 2 3", "a 1 3", "null 9 9");
        Window ordered = Window.over(BY_K.orderBy("v"));
        assertThat(lines(udf("listed").window(tables.of(UNSORTED), ordered.rows(-1, 0), "w", "v")))
                .containsExactly("k v w", "b 3 [3]", "b 4 [3,4]", "b 5 [4,5]", "a 1 [1]", "a 2 [1,2]", "null 9 [9]");
        assertThat(drain(udf("median").window(tables.of(UNSORTED), ordered.rows(1, Window.LAST), "w", "v"), "w"))
                .containsExactly(4.5, 5.0, null, 2.0, null, null);
    }

    @Test
    void anErrorNamesItsGroup() {
        assertThatThrownBy(() -> lines(udf("inverse").aggregate(tables.of("k=[7, 8, 9], v=[1, 0, 1]"), BY_K, "v")))
                .hasMessageStartingWith("shapes:inverse raised ZeroDivisionError for the group 8");
        assertThatThrownBy(() -> lines(udf("halves").mapGroups(tables.of("k=range(99), v=[2] * 70 + [3] * 29"), BY_K)))
                .hasMessageStartingWith("shapes:halves returned 1.5 (float) for the group 70");
    }

    @Test
    void oneGiantGroupArrivesWholeOrStreamsInBatches() throws IOException {
        long rows = 3_000_000;
        String sum = "" + rows * (rows - 1) / 2;
        try (BufferAllocator small = allocator.newChildAllocator("small", 0, 4 << 20)) {
            for (String name : List.of("total", "streamed_total")) {
                assertThat(lines(udf(name).aggregate(new Counting(small, rows, 50_000), Groups.by(), "x")))
                        .containsExactly("result", sum);
            }
        }
        assertThat(drain(udf("batch_sizes").batchRows(2).mapGroups(tables.of(UNSORTED), BY_K), "size"))
                .containsExactly(2L, 1L, 2L, 1L);
        assertThat(drain(
                        udf("total").batchRows(2).window(tables.of(SORTED), Window.over(BY_K.sorted()), "sum", "v"),
                        "sum"))
                .containsExactly(9L, 3L, 3L, 12L, 12L, 12L);
    }

    @Test
    void aMillionGroupsOfOneRow() throws IOException {
        assertThat(drain(udf("total").aggregate(counting(1_000_000, 50_000), Groups.by("x"), "x"), "result"))
                .isEqualTo(LongStream.range(0, 1_000_000).boxed().toList());
    }

    @Test
    void pastTheAllocatorsLimitOnlySortedInputCanBeGrouped() throws IOException {
        try (BufferAllocator small = allocator.newChildAllocator("small", 0, 2 << 20)) {
            assertThatThrownBy(() ->
                            lines(udf("total").aggregate(new Counting(small, 200_000, 5_000), Groups.by("x"), "x")))
                    .hasMessageContainingAll("more memory than the allocator allows", "sorted()");
            assertThat(drain(
                            udf("total")
                                    .aggregate(
                                            new Counting(small, 200_000, 5_000),
                                            Groups.by("x").sorted(),
                                            "x"),
                            "x"))
                    .hasSize(200_000);
        }
    }

    @Test
    void aReaderClosedAfterItsFirstBatchLeavesNothingBehind() throws IOException {
        try (ArrowReader out = udf("median").aggregate(counting(500_000, 50_000), Groups.by("x"), "x")) {
            assertThat(out.loadNextBatch()).isTrue();
        }
        assertThat(allocator.getAllocatedMemory()).isZero();
        eventually("the workers are free", () -> POOL.health().busy() == 0);
        assertThat(POOL.health().crashes()).isZero();
    }
}
