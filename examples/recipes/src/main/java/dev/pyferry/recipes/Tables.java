package dev.pyferry.recipes;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.lang.reflect.Method;
import java.lang.reflect.RecordComponent;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.Float8Vector;
import org.apache.arrow.vector.IntVector;
import org.apache.arrow.vector.VarBinaryVector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.Types.MinorType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/** Stands in for a real source and sink of Arrow data, such as a database or a Parquet file. */
public final class Tables {
    /** Small, so that even the samples have groups and log entries that span batches. */
    private static final int BATCH_ROWS = 3;

    private static final Map<Class<?>, MinorType> TYPES = Map.of(
            int.class, MinorType.INT,
            double.class, MinorType.FLOAT8,
            Double.class, MinorType.FLOAT8,
            String.class, MinorType.VARCHAR,
            byte[].class, MinorType.VARBINARY);

    private Tables() {}

    /** A column for each component of the records, of which there must be at least one. */
    public static ArrowReader reader(BufferAllocator allocator, List<? extends Record> rows) {
        RecordComponent[] components = rows.get(0).getClass().getRecordComponents();
        return new ArrowReader(allocator) {
            private int next;

            @Override
            protected Schema readSchema() {
                return new Schema(Arrays.stream(components).map(Tables::field).toList());
            }

            @Override
            public boolean loadNextBatch() throws IOException {
                VectorSchemaRoot batch = getVectorSchemaRoot();
                batch.allocateNew();
                int count = Math.min(BATCH_ROWS, rows.size() - next);
                for (int row = 0; row < count; row++) {
                    Record source = rows.get(next++);
                    for (RecordComponent component : components) {
                        set(batch.getVector(component.getName()), row, valueOf(component, source));
                    }
                }
                batch.setRowCount(count);
                return count > 0;
            }

            @Override
            public long bytesRead() {
                return 0;
            }

            @Override
            protected void closeReadSource() {}
        };
    }

    static void print(ArrowReader reader) throws IOException {
        System.out.print(text(reader));
    }

    /** Reads all rows and closes the reader, which closes the input behind it too. */
    public static String text(ArrowReader reader) throws IOException {
        StringJoiner lines = new StringJoiner("\n", "", "\n");
        try (reader) {
            VectorSchemaRoot batch = reader.getVectorSchemaRoot();
            lines.add(batch.getSchema().getFields().stream().map(Field::getName).collect(joining(" | ")));
            while (reader.loadNextBatch()) {
                for (int row = 0; row < batch.getRowCount(); row++) {
                    StringJoiner line = new StringJoiner(" | ");
                    for (FieldVector column : batch.getFieldVectors()) {
                        line.add(String.valueOf(column.getObject(row)));
                    }
                    lines.add(line.toString());
                }
            }
        }
        return lines.toString();
    }

    private static Field field(RecordComponent component) {
        MinorType type =
                requireNonNull(TYPES.get(component.getType()), () -> "Tables has no column type for " + component);
        return Field.nullable(component.getName(), type.getType());
    }

    private static @Nullable Object valueOf(RecordComponent component, Record row) {
        try {
            Method accessor = component.getAccessor();
            accessor.setAccessible(true);
            return accessor.invoke(row);
        } catch (ReflectiveOperationException failure) {
            throw new IllegalArgumentException("Cannot read " + component + " of " + row, failure);
        }
    }

    private static void set(FieldVector column, int row, @Nullable Object value) {
        if (value == null) {
            column.setNull(row);
        } else if (value instanceof Integer number) {
            ((IntVector) column).setSafe(row, number);
        } else if (value instanceof Double number) {
            ((Float8Vector) column).setSafe(row, number);
        } else if (value instanceof String text) {
            ((VarCharVector) column).setSafe(row, text.getBytes(UTF_8));
        } else {
            ((VarBinaryVector) column).setSafe(row, (byte[]) value);
        }
    }
}
