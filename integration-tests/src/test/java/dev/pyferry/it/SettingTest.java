package dev.pyferry.it;

import static dev.pyferry.Expression.column;
import static dev.pyferry.Expression.constant;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.pyferry.Batched;
import dev.pyferry.BindingException;
import dev.pyferry.Bulk;
import dev.pyferry.Groups;
import dev.pyferry.Pure;
import dev.pyferry.Udf;
import dev.pyferry.View;
import dev.pyferry.Window;
import java.io.IOException;
import java.util.function.Consumer;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.junit.jupiter.api.Test;

/** A setting that does not apply is an error that names it. */
class SettingTest extends ShapeTest {
    private static final Groups BY_X = Groups.by("x");

    interface Misplaced {
        @Batched
        long plain(long x);

        @Batched
        @Bulk
        String[] shapes(double[][] rows);

        @Bulk(batchRows = -1)
        long[] batchSize(long[] rows);

        long notAsync(long x);

        @Pure
        default long twice(long x) {
            return 2 * plain(x);
        }
    }

    private static Udf function(String name) {
        return POOL.udf("whole:" + name).returns("x long");
    }

    private void refuses(String setting, Consumer<ArrowReader> call) throws IOException {
        try (ArrowReader input = counting(2, 2)) {
            assertThatThrownBy(() -> call.accept(input))
                    .isInstanceOf(BindingException.class)
                    .hasMessageStartingWith(setting + " does not apply to whole:");
        }
    }

    @Test
    void parallelIsForAFunctionWithState() throws IOException {
        refuses("parallel", in -> function("plain").parallel(1).apply(in, "x"));
        refuses("parallel", in -> function("plain").parallel(2).call(1));
        refuses("parallel", in -> function("in_polars").parallel(2).map(in));
        refuses("parallel", in -> function("words").parallel(2).flatMap(in, "x"));
        refuses("parallel", in -> function("in_polars").parallel(2).mapGroups(in, BY_X));
    }

    @Test
    void maskedIsForPandas() throws IOException {
        refuses("masked", in -> function("plain").masked().apply(in, "x"));
        refuses("masked", in -> function("median").masked().aggregate(in, BY_X, "x"));
        refuses(
                "masked",
                in -> POOL.select(
                        in, function("plain").of(function("halves").masked().of("x"))));
    }

    @Test
    void pureAndBatchedAreForOneValueForEachRow() throws IOException {
        refuses("pure", in -> function("in_polars").pure().map(in));
        refuses("pure", in -> function("words").pure().lateral(in, "x"));
        refuses("pure", in -> function("changes").window(in, Window.over(BY_X), "y", "x"));
        refuses("@Batched or batched=True", in -> function("batched_shapes").aggregate(in, BY_X, "x"));
        refuses(
                "@Batched or batched=True",
                in -> function("batched_shapes").view(View.VALUES).call(1));
    }

    @Test
    void aWholeValueHasNoBatchRows() throws IOException {
        refuses("batchRows", in -> function("median").batchRows(2).call(new double[3]));
    }

    @Test
    void aKeywordCannotNameAColumnOfATable() throws IOException {
        refuses(
                "The keyword \"rate\"",
                in -> POOL.select(
                        in, function("discounted").of(column("x"), constant(0.5).keyword("rate"))));
    }

    @Test
    void bindingReportsEachMisplacedAnnotation() {
        assertThatThrownBy(() -> POOL.bind(Misplaced.class, "whole"))
                .isInstanceOf(BindingException.class)
                .hasMessageContainingAll(
                        "plain: @Batched or batched=True does not apply to whole:plain",
                        "shapes: @Batched is for single calls",
                        "batchSize: Its batchRows must be at least 1",
                        "notAsync: Cannot use whole:not_async. Its concurrency is set",
                        "twice: @Pure does not apply to a method that Java implements");
    }
}
