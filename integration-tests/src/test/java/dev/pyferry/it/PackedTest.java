package dev.pyferry.it;

import static dev.pyferry.it.Support.drain;
import static dev.pyferry.it.Support.values;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.pyferry.ConversionException;
import dev.pyferry.Mode;
import dev.pyferry.Source;
import dev.pyferry.Udf;
import java.io.IOException;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Columns are packed, and cut into chunks, only from some length on, which the short cases of the value tests never reach. */
class PackedTest extends ShapeTest {
    private static final Udf SAME = POOL.udf(Source.text("def same(x): return x"), "same");
    private static final Udf SPOIL =
            POOL.udf(Source.text("def spoil(x, good, bad): return eval(bad if x == 1500 else good)"), "spoil");

    /** One list, so that all its items are one column in one frame. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
                    int8    | [-128, 127, 0]
                    uint16  | [0, 65535]
                    int32   | [-2**31, 2**31 - 1]
                    int64   | [-2**63, 2**63 - 1, 1]
                    uint64  | [0, 2**64 - 1]
                    float32 | [0.1, -0.0, nan, 3e38]
                    float64 | [0.1, -0.0, nan, 1e308]
                    string  | ['']
                    string  | ['', 'é😀', 'x' * 16, 'y' * 17, 'z' * 300, '\\x01\\x7f']
                    string  | ['a\\0b', '\\0']
                    string  | ['a', None]
                    string  | [None, '', 'é😀', None, None]
                    string  | [None]
                    int16   | [None, -1, 0]
                    float64 | [nan, None, -0.0]
                    """)
    void valuesComeBackUnchanged(String type, String values) throws IOException {
        String input = "x=pa.array([%s * 40, None, [], %1$s * 17], pa.list_(pa.%s()))".formatted(values, type);
        List<Object> expected = drain(tables.of(input), "x");
        for (Mode mode : Mode.values()) {
            Udf same = SAME.mode(mode).returns("array<" + type + ">");
            assertThat(drain(same.apply(tables.of(input), "x"), "result")).hasToString(expected.toString());
            assertThat(drain(POOL.select(tables.of(input), same.of(same.of("x"))), "same"))
                    .hasToString(expected.toString());
        }
    }

    /** Each row is heavy, so that even the first small pieces are cut. The one null or NUL spoils one chunk's packing. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
                    array<long>                       | [i * 1000 + j for j in range(i % 700)]
                    array<long>                       | [None if i == 301 else j for j in range(500)]
                    string                            | None if i == 301 else 'é' * (20_000 + i)
                    array<struct<a: long, b: string>> | [dict(a=j % 5 or None, b=str(j) if (i + j) % 7 else None) for j in range(399)]
                    array<string>                     | ['\\0' if i == 301 else f'{i} {j}' * 9 for j in range(400)]
                    array<struct<a: long, b: string>> | None if i % 7 == 0 else [dict(a=i, b=str(j)) for j in range(400)]
                    """)
    void chunksJoinUpInOrder(String type, String row) throws IOException {
        String input = "x=pa.array([%s for i in range(600)])".formatted(row);
        List<Object> expected = drain(tables.of(input), "x");
        for (Mode mode : List.of(Mode.AUTO, Mode.PICKLE_BATCH, Mode.ARROW)) {
            Udf same = SAME.mode(mode).returns(type);
            assertThat(drain(same.apply(tables.of(input), "x"), "result")).isEqualTo(expected);
        }
    }

    @ParameterizedTest
    @EnumSource(Mode.class)
    void aNumpyVectorIsCopiedBeforeTheNextRowOverwritesIt(Mode mode) throws IOException {
        Udf vector = POOL.udf(Source.text("""
                import numpy as np
                shared = np.zeros(4, "float32")
                def vector(x):
                    shared[:] = x
                    return [shared, shared[::2], shared.astype(">f4"), shared.astype("i1"), shared[:0]][x % 5]
                """), "vector");
        List<Object> rows = drain(vector.mode(mode).returns("array<float>").apply(counting(100, 100), "x"), "result");
        for (int x = 0; x < 100; x++) {
            assertThat(rows.get(x))
                    .isEqualTo(Collections.nCopies(List.of(4, 2, 4, 4, 0).get(x % 5), (float) x));
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
                    long   | 1   | True
                    long   | 1   | 2**63
                    uint64 | 1   | -1
                    int    | 1   | 2**31
                    float  | 1.0 | 1e300
                    string | 'a' | '\\ud800'
                    string | 'a' | b'a'
                    """)
    void oneBadValueAmongManyIsFound(String type, String good, String bad) {
        for (Mode mode : List.of(Mode.AUTO, Mode.PICKLE_BATCH, Mode.ARROW)) {
            Udf spoil = SPOIL.mode(mode).returns(type).with("good", good).with("bad", bad);
            assertThatThrownBy(() -> drain(spoil.apply(counting(2_000, 2_000), "x"), "result"))
                    .isInstanceOf(ConversionException.class)
                    .hasMessageContaining("for row 1,500");
        }
    }
}
