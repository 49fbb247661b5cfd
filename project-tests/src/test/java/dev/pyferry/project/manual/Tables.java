package dev.pyferry.project.manual;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.util.StringJoiner;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.Field;

/** Lets the program around a page's examples compare a result with text. */
public final class Tables {
    private Tables() {}

    /** A line of names, and one for each row. It closes the reader. */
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
}
