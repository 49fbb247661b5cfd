package dev.pyferry.it;

import static dev.pyferry.it.Tables.lines;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.pyferry.ConversionException;
import dev.pyferry.Groups;
import dev.pyferry.Source;
import dev.pyferry.Udf;
import dev.pyferry.View;
import java.io.IOException;
import java.util.List;
import java.util.function.Function;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A table that lacks a declared column is an error, in every shape and view. */
class AbsentColumnTest extends ShapeTest {
    private static final Source MODULE = Source.text("""
            import numpy as np, pandas as pd, polars as pl, pyarrow as pa

            def one(given, result: str): return eval(result)
            def two(left, right, result: str): return eval(result)
            def many(given, result: str): yield eval(result)
            """);

    private static Udf returning(String name, View view, String result) {
        return POOL.udf(MODULE, name).returns("a long, b long").view(view).with("result", result);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            PANDAS  | pd.DataFrame(dict(a=[1]))
            PYARROW | pa.table(dict(a=[1]))
            PYARROW | pa.array([dict(a=1)])
            POLARS  | pl.DataFrame(dict(a=[1]))
            NUMPY   | dict(a=np.array([1]))
            NUMPY   | np.rec.fromarrays([[1]], names="a")
            """)
    void theErrorNamesTheColumn(View view, String result) {
        List<Function<ArrowReader, ArrowReader>> shapes = List.of(
                in -> returning("one", view, result).apply(in, "k"),
                in -> returning("one", view, result).mapGroups(in, Groups.by("k")),
                in -> returning("two", view, result).cogroup(in, tables.of("k=[1]"), Groups.by("k")),
                in -> returning("many", view, result).map(in),
                in -> returning("many", view, result).flatMap(in, "k"));
        for (Function<ArrowReader, ArrowReader> shape : shapes) {
            assertThatThrownBy(() -> lines(shape.apply(tables.of("k=[1]"))))
                    .isInstanceOf(ConversionException.class)
                    .hasMessageContainingAll("returned the columns ['a']", "Add 'b'");
        }
    }

    @Test
    void aTableWithNoRowsNeedsNoColumns() throws IOException {
        assertThat(lines(returning("one", View.PANDAS, "pd.DataFrame()").mapGroups(tables.of("k=[1]"), Groups.by("k"))))
                .containsExactly("a b");
    }
}
