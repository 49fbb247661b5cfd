package dev.pyferry.benchmarks;

import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.ser.std.ToStringSerializer;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.complex.MapVector;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.util.Text;
import org.jspecify.annotations.Nullable;

/** Reads a job's input as Java values and writes such results, with none of pyferry's own conversions. */
final class JavaValues {
    /** The floor would read a decimal that is written as a number as a double. */
    private static final ObjectMapper MAPPER = new ObjectMapper()
            .registerModule(new SimpleModule().addSerializer(BigDecimal.class, ToStringSerializer.instance));

    private JavaValues() {}

    /** The first column, which has no nulls. */
    static <T> List<T> read(Request request, Class<T> type) throws IOException {
        return read(request, 0, MAPPER.constructType(type)).stream()
                .map(type::cast)
                .toList();
    }

    static List<@Nullable Object> read(Request request, int column, JavaType type) throws IOException {
        List<@Nullable Object> values = new ArrayList<>();
        try (Input input = new Input(Path.of(request.input()));
                ArrowReader reader = input.head(input.rows())) {
            while (reader.loadNextBatch()) {
                FieldVector vector = reader.getVectorSchemaRoot().getVector(column);
                for (int row = 0; row < vector.getValueCount(); row++) {
                    values.add(convert(vector.getObject(row), type));
                }
            }
        }
        return values;
    }

    /** Writes a JSON list beside the file, and returns its path. */
    static Path write(Path file, Object values) throws IOException {
        Path json = Path.of(file + ".json");
        MAPPER.writeValue(json.toFile(), values);
        return json;
    }

    private static @Nullable Object convert(@Nullable Object value, JavaType type) {
        if (value == null || type.getRawClass().isInstance(value)) {
            return value;
        }
        if (value instanceof Text text) {
            return text.toString();
        }
        if (type.isMapLikeType()) {
            Map<String, @Nullable Object> map = new LinkedHashMap<>();
            for (Object item : (List<?>) value) {
                Map<?, ?> entry = (Map<?, ?>) item;
                map.put(String.valueOf(entry.get(MapVector.KEY_NAME)), entry.get(MapVector.VALUE_NAME));
            }
            return map;
        }
        return MAPPER.convertValue(value, type);
    }
}
