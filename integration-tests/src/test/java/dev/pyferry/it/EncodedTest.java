package dev.pyferry.it;

import static dev.pyferry.it.Tables.lines;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.pyferry.ConversionException;
import dev.pyferry.Mode;
import dev.pyferry.Source;
import dev.pyferry.Udf;
import java.io.IOException;
import java.util.List;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Variants and Spark ML's vectors, in functions that know nothing of PySpark. */
class EncodedTest extends ShapeTest {
    private static final String VECTORS = """
            v=pa.array([(1, None, None, [1.0, 2.0]), (0, 2, [1], [5.0])], pa.struct(
                {'type': pa.int8(), 'size': pa.int32(), 'indices': pa.list_(pa.int32()), 'values': pa.list_(pa.float64())}))
            """;
    private static final Source MODULE = Source.text("""
            from dataclasses import dataclass
            from datetime import *
            from decimal import Decimal
            import numpy as np
            import pandas as pd
            import pyarrow as pa

            @dataclass
            class Event:
                kind: str

            def evaluate(text):
                return eval(text)

            def show(value) -> str:
                return repr(value)

            def show_event(value: Event) -> str:
                return repr(value)

            def show_list(value: list[float]) -> str:
                return repr(value)

            def show_series(values: pd.Series) -> pd.Series:
                return values.map(repr)

            def same_series(values: pd.Series) -> pd.Series:
                return values

            def one_by_one(values: pa.Array) -> pa.Array:
                return list(values)

            def doubled(matrix: np.ndarray) -> np.ndarray:
                assert matrix.shape == (2, 2)
                return 2 * matrix
            """);

    private static Udf f(String name) {
        return POOL.udf(MODULE, name);
    }

    private static List<String> shown(Udf show, ArrowReader results) throws IOException {
        return lines(show.returns("string").apply(results, "result")).stream()
                .skip(1)
                .toList();
    }

    @ParameterizedTest
    @EnumSource
    void aVariantIsAPlainValue(Mode mode) throws IOException {
        String texts = "t=[\"{'b': [np.int8(1), None], 'a': Decimal('1.50')}\", 'date(2024, 2, 29)', 'None']";
        ArrowReader variants = f("evaluate").mode(mode).returns("variant").apply(tables.of(texts), "t");
        assertThat(shown(f("show").mode(mode), variants))
                .containsExactly("{'a': Decimal('1.50'), 'b': [1, None]}", "datetime.date(2024, 2, 29)", "None");
    }

    @Test
    void aVariantFollowsTheHintAndTheView() throws IOException {
        Udf variants = f("evaluate").returns("variant");
        String texts = "t=[\"{'kind': 'click'}\"]";
        assertThat(shown(f("show_event"), variants.apply(tables.of(texts), "t")))
                .containsExactly("Event(kind='click')");
        ArrowReader again = f("same_series").returns("variant").apply(variants.apply(tables.of(texts), "t"), "result");
        assertThat(shown(f("show_series"), again)).containsExactly("{'kind': 'click'}");
    }

    @Test
    void anArrowFunctionMayReturnTheScalarsThatItWasGiven() throws IOException {
        ArrowReader variants = f("evaluate").returns("variant").apply(tables.of("t=['[1]', 'None']"), "t");
        assertThat(shown(f("show"), f("one_by_one").returns("variant").apply(variants, "result")))
                .containsExactly("[1]", "None");
        assertThat(shown(f("show"), f("one_by_one").returns("vector").apply(tables.of(VECTORS), "v")))
                .containsExactly("array([1., 2.])", "array([0., 5.])");
    }

    @Test
    void aVectorIsANumpyArray() throws IOException {
        assertThat(lines(f("show").apply(tables.of(VECTORS), "v"))).endsWith("array([1., 2.])", "array([0., 5.])");
        assertThat(lines(f("show_list").apply(tables.of(VECTORS), "v"))).endsWith("[1.0, 2.0]", "[0.0, 5.0]");
        assertThat(shown(f("show_series"), f("doubled").returns("vector").apply(tables.of(VECTORS), "v")))
                .containsExactly("array([2., 4.])", "array([ 0., 10.])");
        assertThat(shown(f("show"), f("same_series").returns("vector").apply(tables.of(VECTORS), "v")))
                .containsExactly("array([1., 2.])", "array([0., 5.])");
        assertThatThrownBy(() -> lines(f("show").apply(tables.of(VECTORS.replace("[1]", "[2]")), "v")))
                .hasMessageContaining("was given a vector for row 1, but it cannot be read");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            variant | {1: 2}     | keys of its objects must be strings
            variant | [{1}]      | cannot hold this set
            variant | 10**38     | at most 38 digits
            vector  | [1, None]  | none missing
            vector  | np.eye(2)  | along one axis
            """)
    void whatDoesNotFitIsRefused(String type, String value, String message) {
        assertThatThrownBy(() -> f("evaluate").returns(type).call(value))
                .isInstanceOf(ConversionException.class)
                .hasMessageContaining(message);
    }
}
