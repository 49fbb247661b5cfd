package dev.pyferry.it.limits;

import static dev.pyferry.it.Support.drain;
import static dev.pyferry.it.Support.pool;
import static dev.pyferry.it.limits.Texts.assertHolds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.pyferry.Bulk;
import dev.pyferry.ConversionException;
import dev.pyferry.Groups;
import dev.pyferry.Mode;
import dev.pyferry.PythonPool;
import dev.pyferry.Udf;
import java.io.IOException;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Data on both sides of 1 GiB, which is the limit of a frame, and of 2 GiB, where a 32-bit offset ends. */
@Tag("large")
class LargeDataTest {
    private static final int MIB = 1 << 20;
    private static final int OVER_A_FRAME = 1030;
    private static final int OVER_AN_OFFSET = 2060;

    @AutoClose
    private final PythonPool pool = pool(2).build();

    @AutoClose
    private final BufferAllocator allocator = new RootAllocator();

    private Udf udf(String name) {
        return pool.udf("limits:" + name);
    }

    private Texts mebibytes(int rows, int batchRows) {
        return new Texts(allocator, rows, batchRows, MIB);
    }

    private Texts keys(int rows) {
        return new Texts(allocator, rows, rows, 1);
    }

    private static void assertRefused(ThrowingCallable call, String... words) {
        assertThatThrownBy(call).isInstanceOf(ConversionException.class).hasMessageContainingAll(words);
    }

    @AfterEach
    void thePoolIsStillUsable() {
        assertThat(udf("length").call("abc")).isEqualTo(3L);
    }

    @ParameterizedTest
    @EnumSource
    void aStreamOfMoreThan2GiBGoesThereAndBackInLittleMemory(Mode mode) throws IOException {
        int rows = 16 * OVER_AN_OFFSET;
        Texts input = new Texts(allocator, rows, 64, MIB / 16);
        assertHolds(udf("same_text").mode(mode).append(input, "same", "text"), "same", rows, MIB / 16);
        assertThat(allocator.getPeakMemoryAllocation()).isLessThan(64L * MIB);
    }

    @Test
    void soItDoesThroughOneGenerator() throws IOException {
        Udf same = udf("same_batches").returns("text string");
        assertHolds(same.map(mebibytes(OVER_AN_OFFSET, 4), "text"), "text", OVER_AN_OFFSET, MIB);
    }

    @ParameterizedTest
    @EnumSource
    void aValueOf200MiBGoesThereAndBack(Mode mode) {
        String text = "é" + "x".repeat(200 * MIB);
        assertThat(text.equals(udf("same_text").mode(mode).call(text))).isTrue();
    }

    @Test
    void aBatchMayBeLargerThanAFrame() throws IOException {
        Texts input = mebibytes(OVER_A_FRAME, OVER_A_FRAME);
        assertHolds(udf("same_text").apply(input, "text"), "result", OVER_A_FRAME, MIB);
    }

    @Test
    void soMayTheResultOfOneCall() throws IOException {
        Udf grown = udf("grown_column").with("size", MIB).returns("string");
        assertHolds(grown.append(keys(OVER_A_FRAME), "grown", "key"), "grown", OVER_A_FRAME, MIB);
    }

    @Test
    void soMayABatchThatAFunctionYields() throws IOException {
        Udf grown = udf("grown_batch").with("size", MIB).returns("text string");
        assertHolds(grown.map(keys(OVER_A_FRAME), "key"), "text", OVER_A_FRAME, MIB);
    }

    @Test
    void aTableFunctionMayGrowASmallBatchPast2GiB() throws IOException {
        Udf grown = udf("grown_rows").with("size", MIB).returns("text string");
        assertHolds(grown.flatMap(keys(OVER_AN_OFFSET), "key"), "text", OVER_AN_OFFSET, MIB);
    }

    @Test
    void aRowFunctionMayNotSinceItsResultsAreOneBatch() {
        Udf grown = udf("grown").mode(Mode.ARROW).with("size", MIB).returns("string");
        assertRefused(() -> drain(grown.append(keys(OVER_AN_OFFSET), "grown", "key"), "key"), "2 GiB", "smaller");
    }

    @Test
    void norMayAVectorisedOne() {
        Udf grown = udf("grown_column").with("size", MIB).returns("string");
        assertRefused(() -> drain(grown.append(keys(OVER_AN_OFFSET), "grown", "key"), "key"), "2 GiB");
    }

    @ParameterizedTest
    @EnumSource(names = {"ARROW", "PICKLE_BATCH"})
    void aResultOfMoreThan1GiBInOneRowIsRefused(Mode mode) {
        assertRefused(() -> udf("zeros").mode(mode).call(OVER_A_FRAME * MIB), "limits:zeros", "1 GiB");
    }

    @Test
    void aBroadcastThatFitsNoFrameIsRefused() {
        assertRefused(() -> pool.broadcast(new byte[800 * MIB]).close(), "512 MiB");
        pool.reload();
    }

    @Test
    void unsortedInputOfMoreThan2GiBIsGrouped() throws IOException {
        Udf same = udf("same_group").returns("key long, text string");
        assertHolds(same.mapGroups(mebibytes(OVER_AN_OFFSET, 8), Groups.by("key")), "text", OVER_AN_OFFSET, MIB);
    }

    @Test
    void oneGroupOfMoreThan2GiBReachesAFunctionThatTakesAnIterator() throws IOException {
        // Sixteen of these rows are more than a frame.
        Texts input = new Texts(allocator, 30, 1, 70 * MIB);
        assertThat(drain(udf("streamed_length").aggregate(input, Groups.by().sorted(), "text"), "result"))
                .isEqualTo(Collections.singletonList(30 * 70L * MIB));
    }

    @Test
    void butIsRefusedForOneThatTakesItWhole() {
        Texts input = mebibytes(OVER_AN_OFFSET, 8);
        assertRefused(
                () -> drain(udf("total_length").aggregate(input, Groups.by().sorted(), "text"), "result"),
                "2 GiB",
                "iterator");
    }

    interface Sizes {
        @Bulk("batch_size")
        int[] whole(List<byte[]> rows);

        @Bulk("batch_size")
        CompletableFuture<int[]> wholeLater(List<byte[]> rows);
    }

    @Test
    void aBulkListThatMustStayWholeHasToFitAFrame() {
        Sizes sizes = pool.bind(Sizes.class, "whole");
        List<byte[]> rows = Collections.nCopies(100 * OVER_A_FRAME, new byte[MIB]);
        assertRefused(() -> sizes.whole(rows), "more than 1 GiB in one batch", "@Bulk(batchRows = ...)");
        assertThatThrownBy(sizes.wholeLater(rows)::join).hasMessageContaining("more than 1 GiB in one batch");
        assertThat(sizes.whole(rows.subList(0, 100))).containsOnly(100);
    }
}
