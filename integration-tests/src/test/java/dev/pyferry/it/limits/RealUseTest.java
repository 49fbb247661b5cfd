package dev.pyferry.it.limits;

import static dev.pyferry.it.Support.pool;
import static dev.pyferry.it.Support.values;
import static org.assertj.core.api.Assertions.assertThat;

import dev.pyferry.Mode;
import dev.pyferry.PythonPool;
import dev.pyferry.Udf;
import dev.pyferry.View;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** The widest and deepest data that people have is inside the limits. */
class RealUseTest {
    @AutoClose
    private static final PythonPool POOL = pool(1).build();

    @AutoClose
    private final BufferAllocator allocator = new RootAllocator();

    private VectorSchemaRoot oneRow(int columns) {
        List<FieldVector> vectors = new ArrayList<>();
        for (int i = 0; i < columns; i++) {
            BigIntVector vector = new BigIntVector("c" + i, allocator);
            vector.allocateNew(1);
            vector.set(0, i);
            vector.setValueCount(1);
            vectors.add(vector);
        }
        return new VectorSchemaRoot(vectors);
    }

    @ParameterizedTest
    @CsvSource({"500, PICKLE_ROW", "10000, PICKLE_BATCH", "10000, ARROW"})
    void manyColumnsGoThereAndBack(int count, Mode mode) {
        List<String> names = IntStream.range(0, count).mapToObj(i -> "c" + i).toList();
        Udf all = POOL.udf("limits:as_tuple")
                .mode(mode)
                .returns(names.stream().map(name -> name + " long").collect(Collectors.joining(", ")));
        try (VectorSchemaRoot input = oneRow(count);
                VectorSchemaRoot output = all.apply(input, names.toArray(String[]::new))) {
            assertThat(output.getVector(0).getChildrenFromFields().stream().map(field -> field.getObject(0)))
                    .isEqualTo(input.getFieldVectors().stream()
                            .map(column -> column.getObject(0))
                            .toList());
        }
    }

    @ParameterizedTest
    @CsvSource({
        "AUTO, VALUES",
        "PICKLE_BATCH, VALUES",
        "ARROW, VALUES",
        "ARROW, PYARROW",
        "ARROW, PANDAS",
    })
    void theDeepestStructGoesThereAndBack(Mode mode, View view) {
        String type = "struct<a: ".repeat(59) + "long" + ">".repeat(59);
        Udf nested = POOL.udf("limits:nested").with("depth", 59).mode(mode).returns(type);
        Udf same = POOL.udf("limits:identity").mode(mode).view(view).returns(type);
        try (VectorSchemaRoot input = oneRow(1);
                VectorSchemaRoot deep = nested.apply(input, "c0");
                VectorSchemaRoot output = same.apply(deep, "result")) {
            assertThat(values(output.getVector(0))).hasToString("[" + "{\"a\":".repeat(59) + 0 + "}".repeat(59) + "]");
        }
    }

    @ParameterizedTest
    @EnumSource
    void valuesOf1MiBGoThereAndBack(Mode mode) throws IOException {
        Texts input = new Texts(allocator, 10, 7, 1 << 20);
        Texts.assertHolds(POOL.udf("limits:same_text").mode(mode).apply(input, "text"), "result", 10, 1 << 20);
    }
}
