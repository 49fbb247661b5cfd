package dev.pyferry.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.pyferry.Batched;
import dev.pyferry.BindingException;
import dev.pyferry.Bulk;
import dev.pyferry.ConversionException;
import dev.pyferry.Pure;
import dev.pyferry.Udf;
import dev.pyferry.View;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** An array or list in a single call is one value, and a bulk call's list is one batch. */
class WholeValueTest extends ShapeTest {
    record Sale(String store, double amount) {}

    @SuppressWarnings("ArrayRecordComponent")
    record Document(float[][] embedding) {}

    interface Whole {
        String nested(List<List<Double>> rows, Document document);

        double[] descending(double[] v);

        long[] top(long[] v, int count);

        @Pure
        CompletableFuture<Double> median(double[] v);

        float[][] transposed(float[][] m);

        long[] halves(long[] v);

        List<Double> changes(double[] v);

        String forms(List<Long> a, List<Sale> b, int[] c, List<String> d);

        List<Sale> totals(List<Sale> sales, double least);

        Sale dearest(List<Sale> sales);

        Sale[] inPolars(Sale[] sales);

        List<Sale> inPyarrow(List<Sale> sales);

        List<Sale> salesOf(String store);

        int[] counting(int count);

        double[] products(double[] prices, int[] quantities);
    }

    interface Maps {
        List<Map<String, Object>> totals(List<Map<String, Object>> sales, double least);

        List<Map<String, Double>> inPolars(List<Map<String, Double>> rows);

        List<Map<String, Object>> inPyarrow(List<Sale> sales);

        List<Map<String, Object>> unchanged(List<Map<String, Object>> rows);

        double[] products(double[][] rows);
    }

    interface Batches {
        @Batched
        String shapes(double[] row);

        String batchedShapes(double[] row);

        int[] codes(String text);

        @Batched
        double[] scaled(double[] v, double factor);
    }

    interface Mixed {
        double[] scaled(double[] v, double factor);

        String shapes(double[] row);

        double products(double[] prices, int quantity);
    }

    interface Lists {
        @Bulk
        double[] share(List<Sale> sales);

        @Bulk("share")
        CompletableFuture<double[]> shareLater(List<Sale> sales);

        @Bulk(value = "batch_size", batchRows = 3)
        int[] cut(List<byte[]> rows);

        @Bulk(value = "batch_size", batchRows = 3)
        CompletableFuture<int[]> cutLater(List<byte[]> rows);
    }

    private static final Whole WHOLE = POOL.bind(Whole.class, "whole");
    private static final List<Sale> SALES = List.of(new Sale("a", 1), new Sale("b", 5), new Sale("a", 2));

    private static Udf function(String name) {
        return POOL.udf("whole:" + name);
    }

    @Test
    void anArrayIsAnArrayOfAsManyDimensions() {
        assertThat(WHOLE.descending(new double[] {1, 3, 2})).containsExactly(3, 2, 1);
        assertThat(WHOLE.descending(new double[0])).isEmpty();
        assertThat(WHOLE.top(new long[] {1, Long.MAX_VALUE, 2}, 2)).containsExactly(Long.MAX_VALUE, 2);
        assertThat(WHOLE.transposed(new float[][] {{1, 2, 3}, {4, 5, 6}})).isDeepEqualTo(new float[][] {
            {1, 4}, {2, 5}, {3, 6}
        });
        assertThat(WHOLE.changes(new double[] {1, 4, 9})).containsExactly(null, 3.0, 5.0);
    }

    @Test
    void callsThatQueueTogetherEachKeepTheirOwnArray() {
        var medians = IntStream.range(0, 200)
                .mapToObj(n -> WHOLE.median(new double[] {n + 9, n, -1}))
                .toList();
        assertThat(medians)
                .map(median -> median.join().intValue())
                .isEqualTo(IntStream.range(0, 200).boxed().toList());
    }

    @Test
    void eachParameterGetsWhatItsHintSays() {
        assertThat(WHOLE.forms(Arrays.asList(1L, null), SALES, new int[] {1}, List.of("x")))
                .isEqualTo("Int64 (3, 2) ['store', 'amount'] [1] ['x']");
        assertThat(WHOLE.forms(null, List.of(), null, null)).isEqualTo("None (0, 2) ['store', 'amount'] None None");
    }

    @Test
    void anArrayFollowsItsHintInsideAnotherValueAndWhenBound() {
        Document document = new Document(new float[2][3]);
        assertThat(WHOLE.nested(List.of(List.of(1.0), List.of(2.0, 3.0)), document))
                .isEqualTo("[[2.0], [4.0, 6.0]] float32 (2, 3)");
        assertThat(function("weighted").with("weights", new double[] {1, 2}).call(new double[] {1, 1}))
                .isEqualTo(List.of(3.0, 5.0));
        assertThatThrownBy(() -> WHOLE.nested(List.of(Arrays.asList(1.0, null)), document))
                .isInstanceOf(ConversionException.class)
                .hasMessageContaining("has no nulls");
        assertThatThrownBy(() -> WHOLE.nested(List.of(), new Document(new float[][] {{1}, {}})))
                .isInstanceOf(ConversionException.class)
                .hasMessageContaining("different lengths");
    }

    @Test
    void bytesAreNotTakenForABatchOfNumpy() {
        assertThatThrownBy(() -> function("descending").returns("binary").call((Object) new byte[] {1, 3, 2}))
                .isInstanceOf(BindingException.class)
                .hasMessageContainingAll("np.frombuffer", "@Batched");
    }

    @Test
    void aListOfMapsIsATableInBothDirections() {
        Maps maps = POOL.bind(Maps.class, "whole");
        Map<String, Object> sale = Map.of("store", "a", "amount", 2);
        assertThat(maps.totals(List.of(sale, sale), 1)).containsExactly(Map.of("store", "a", "amount", 4));
        assertThat(maps.inPolars(List.of(Map.of("x", 1.0), Map.of("x", 2.0))))
                .containsExactly(Map.of("x", 2.0), Map.of("x", 1.0));
        assertThat(maps.inPyarrow(SALES)).startsWith(Map.of("store", "b", "amount", 5.0));
        assertThat(maps.unchanged(List.of(sale, Map.of("price", 1.5))))
                .map(row -> Arrays.asList(row.get("store"), row.get("amount"), row.get("price")))
                .containsExactly(Arrays.asList("a", 2, null), Arrays.asList(null, null, 1.5));
        assertThatThrownBy(() -> maps.products(new double[][] {{1, 2}, {3, 4}}))
                .isInstanceOf(ConversionException.class)
                .hasMessageContaining("is made of records");
    }

    @Test
    void aListOfRecordsIsATableInBothDirections() {
        assertThat(WHOLE.totals(SALES, 1)).containsExactly(new Sale("a", 3), new Sale("b", 5));
        assertThat(WHOLE.totals(SALES, 9)).isEmpty();
        assertThat(WHOLE.dearest(SALES)).isEqualTo(new Sale("b", 5));
        assertThat(WHOLE.inPolars(SALES.toArray(Sale[]::new)))
                .containsExactly(SALES.get(2), SALES.get(1), SALES.get(0));
        assertThat(WHOLE.inPyarrow(SALES)).isEqualTo(SALES.subList(1, 3));
    }

    @Test
    void aFunctionOfPlainValuesMayReturnATableOrAColumn() {
        assertThat(WHOLE.salesOf("c")).containsExactly(new Sale("c", 1), new Sale("c", 2));
        assertThat(WHOLE.counting(3)).containsExactly(0, 1, 2);
    }

    @Test
    void severalArraysAreTheColumnsOfOneTable() {
        assertThat(WHOLE.products(new double[] {1.5, 2}, new int[] {2, 4})).containsExactly(3, 8);
        assertThatThrownBy(() -> WHOLE.products(new double[2], new int[1]))
                .isInstanceOf(ConversionException.class)
                .hasMessageContaining("lists of the sizes [2, 1]");
    }

    @Test
    void anItemOfTheResultIsCheckedLikeAnyValue() {
        assertThatThrownBy(() -> WHOLE.halves(new long[] {2, 3}))
                .isInstanceOf(ConversionException.class)
                .hasMessageContaining("whole:halves returned 1.5 (float), but the declared type of result[] is long");
    }

    @Test
    void anUntypedCallIsReadTheSameWay() {
        double[] v = {1, 3, 2};
        assertThat(function("descending").returns("array<double, 3>").call(v)).isEqualTo(List.of(3.0, 2.0, 1.0));
        assertThat(function("median").call(v)).isEqualTo(2.0);
        assertThat(function("median").skipNulls().view(View.PANDAS).call(List.of(1, 2)))
                .isEqualTo(1.5);
        assertThat(function("changes").call(v)).isEqualTo(Arrays.asList(null, 2.0, -1.0));
        assertThat(function("totals").returns("store string, amount double").call(SALES, 3))
                .isEqualTo(List.of(Map.of("store", "b", "amount", 5.0)));
        assertThat(function("batched_shapes").call(v)).isEqualTo("(1, 3)");
        assertThatThrownBy(() -> function("scaled").returns("array<double>").call(v, 2))
                .isInstanceOf(BindingException.class)
                .hasMessageContaining("@Batched");
    }

    @Test
    void aCallIsARowOfABatchIfItIsMarkedOrCanBeNothingElse() {
        Batches batches = POOL.bind(Batches.class, "whole");
        assertThat(batches.shapes(new double[3])).isEqualTo("(1, 3)");
        assertThat(batches.batchedShapes(new double[3])).isEqualTo("(1, 3)");
        assertThat(batches.codes("ab")).containsExactly(97, 98);
        assertThat(batches.scaled(new double[] {1, 2}, 3)).containsExactly(3, 6);
    }

    @Test
    void aCallThatMixesBothReadingsIsRefused() {
        assertThatThrownBy(() -> POOL.bind(Mixed.class, "whole"))
                .isInstanceOf(BindingException.class)
                .satisfies(refusal -> assertThat(refusal.getMessage().lines().skip(1))
                        .hasSize(3)
                        .allMatch(line -> line.contains("one whole value") && line.contains("@Batched")));
    }

    @Test
    void aFunctionThatIsNotPureGetsABulkListWhole() {
        Lists lists = POOL.bind(Lists.class, "whole");
        // These are more rows than a batch has by default, and more than 4 MiB.
        List<Sale> sales = Collections.nCopies(300_000, new Sale("north-west", 1));
        assertThat(Arrays.stream(lists.share(sales)).sum()).isCloseTo(1, within(1e-9));
        assertThat(Arrays.stream(lists.shareLater(sales).join()).sum()).isCloseTo(1, within(1e-9));
    }

    @Test
    void batchRowsAloneSaysWhereItIsCut() {
        Lists lists = POOL.bind(Lists.class, "whole");
        List<byte[]> rows = Collections.nCopies(5, new byte[3 << 20]);
        assertThat(lists.cut(rows)).containsExactly(3, 3, 3, 2, 2);
        assertThat(lists.cutLater(rows).join()).containsExactly(3, 3, 3, 2, 2);
    }
}
