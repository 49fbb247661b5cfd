package dev.pyferry.it;

import static dev.pyferry.it.Support.drain;
import static dev.pyferry.it.Tables.lines;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.pyferry.BindingException;
import dev.pyferry.ConversionException;
import dev.pyferry.Groups;
import dev.pyferry.Mode;
import dev.pyferry.Source;
import dev.pyferry.Udf;
import dev.pyferry.View;
import java.io.IOException;
import java.util.List;
import org.apache.arrow.vector.NullVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.junit.jupiter.api.Test;

/** The Arrow columns that are easily misread. Each has one outcome, whatever the mode and the view. */
class ArrowInputTest extends ShapeTest {
    private static final Source CODE = Source.text("""
            import pandas as pd
            def value(x) -> str: return str(x)
            def column(x):
                return [str(each) for each in (x.to_pylist() if hasattr(x, "to_pylist") else x)]
            def count(x: pd.Series) -> int: return len(x)
            """);

    private final Udf value = POOL.udf(CODE, "value");
    private final Udf column = POOL.udf(CODE, "column").returns("string");
    private final List<Udf> everyWay = List.of(
            value,
            value.mode(Mode.ARROW),
            value.mode(Mode.PICKLE_ROW),
            column.view(View.PANDAS),
            column.view(View.PYARROW),
            column.view(View.POLARS));

    private List<String> texts(Udf udf, String array) throws IOException {
        try (ArrowReader input = tables.of("x=" + array)) {
            return drain(udf.apply(input, "x"), "result").stream()
                    .map(String::valueOf)
                    .toList();
        }
    }

    private void assertAppendIsRefused(String array, String... words) throws IOException {
        try (ArrowReader input = tables.of("id=[1], x=" + array)) {
            assertThatThrownBy(() -> value.append(input, "text", "id"))
                    .isInstanceOf(BindingException.class)
                    .hasMessageContainingAll(words);
        }
    }

    @Test
    void anExtensionTypeIsRefusedByNameAtAnyDepth() throws IOException {
        String flags = "pa.ExtensionArray.from_storage(pa.bool8(), pa.array([1], pa.int8()))";
        for (String array : List.of(
                flags,
                "pa.ListArray.from_arrays([0, 1], " + flags + ")",
                "pa.StructArray.from_arrays([" + flags + "], ['a'])")) {
            assertThatThrownBy(() -> texts(value, array))
                    .isInstanceOf(BindingException.class)
                    .hasMessageContaining("extension type arrow.bool8");
        }
        try (ArrowReader output = value.append(tables.of("id=[1], x=" + flags), "text", "id")) {
            assertThat(output.getVectorSchemaRoot().getSchema().findField("x").getMetadata())
                    .containsValue("arrow.bool8");
        }
        assertThat(texts(value, "pa.ExtensionArray.from_storage(pa.json_(), pa.array(['{}']))"))
                .containsExactly("{}");
    }

    @Test
    void textThatIsNotUtf8IsRefused() {
        String surrogate = "pa.array([bytes.fromhex('eda0bd')]).view(pa.string())";
        for (Udf udf : everyWay) {
            for (String array : List.of(surrogate, "pa.ListArray.from_arrays([0, 1], " + surrogate + ")")) {
                assertThatThrownBy(() -> texts(udf, array))
                        .isInstanceOf(ConversionException.class)
                        .hasMessageContainingAll("\"x\"", "not valid UTF-8", "ed a0 bd");
            }
        }
    }

    @Test
    void aZoneMayBeSpeltInAnyWay() throws IOException {
        for (Udf udf : everyWay) {
            assertThat(texts(udf, epochIn("+0200"))).containsExactly("1970-01-01 02:00:00+02:00");
            assertThat(texts(udf, epochIn("utc"))).containsExactly("1970-01-01 00:00:00+00:00");
            assertThat(texts(udf, epochIn("asia/tokyo"))).containsExactly("1970-01-01 09:00:00+09:00");
            assertThatThrownBy(() -> texts(udf, epochIn("Mars/Olympus")))
                    .isInstanceOf(BindingException.class)
                    .hasMessageContaining("unknown time zone \"Mars/Olympus\"");
        }
    }

    private static String epochIn(String zone) {
        return "pa.array([0], pa.timestamp('us', '" + zone + "'))";
    }

    @Test
    void anIntervalWithoutMonthsIsATimedelta() throws IOException {
        assertThat(texts(value, "pa.array([(0, 2, -1000), None], pa.month_day_nano_interval())"))
                .containsExactly("1 day, 23:59:59.999999", "None");
        assertThatThrownBy(() -> texts(value, "pa.array([(3, 0, 0)], pa.month_day_nano_interval())"))
                .hasMessageContaining("interval of 3 months");
        assertThatThrownBy(() -> texts(value, "pa.array([(0, 0, 1)], pa.month_day_nano_interval())"))
                .hasMessageContaining("too fine");
    }

    @Test
    void theFirstColumnOrEveryColumnMayHaveTheTypeNull() throws IOException {
        Udf count = POOL.udf(CODE, "count");
        assertThat(lines(value.append(tables.of("n=pa.nulls(3), x=[1, 2, 3]"), "text", "x")))
                .containsExactly("n x text", "null 1 1", "null 2 2", "null 3 3");
        assertThat(texts(value, "pa.nulls(3)")).containsExactly("None", "None", "None");
        assertThat(lines(count.aggregate(tables.of("n=pa.nulls(3)"), Groups.by("n"), "n")))
                .containsExactly("n result", "null 3");
        try (VectorSchemaRoot input = VectorSchemaRoot.of(new NullVector("n", 2));
                VectorSchemaRoot output = value.append(input, "text", "n")) {
            assertThat(output.contentToTSVString()).isEqualTo("n\ttext\nnull\tNone\nnull\tNone\n");
        }
    }

    @Test
    void aUnionThatWouldChangeIsNotPassedThrough() throws IOException {
        String sparse = "pa.UnionArray.from_sparse(pa.array([1], pa.int8()), [pa.array([1]), pa.array(['a'])])";
        String dense = "pa.UnionArray.from_dense(pa.array([0], pa.int8()), pa.array([0], pa.int32()), [pa.array([1])])";
        for (String array : List.of(sparse, dense, "pa.ListArray.from_arrays([0, 1], " + sparse + ")")) {
            assertAppendIsRefused(array, "\"x\" holds a Union");
        }
        assertThat(lines(value.apply(tables.of("id=[7], x=" + sparse), "id"))).containsExactly("result", "7");
    }

    @Test
    void aStructWithTwoFieldsOfOneNameIsRefused() throws IOException {
        String struct = "pa.StructArray.from_arrays([pa.array([1]), pa.array([2])], ['a', 'a'])";
        for (String array : List.of(struct, "pa.ListArray.from_arrays([0, 1], " + struct + ")")) {
            assertAppendIsRefused(array, "\"x\"", "two fields named \"a\"");
            assertThatThrownBy(() -> texts(value, array)).hasMessageContaining("two fields named \"a\"");
        }
    }
}
