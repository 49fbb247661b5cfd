package dev.pyferry.internal.vectors;

import dev.pyferry.BindingException;
import dev.pyferry.internal.columns.Column;
import dev.pyferry.internal.columns.ColumnBuilder;
import dev.pyferry.internal.columns.Encoded;
import dev.pyferry.internal.columns.Slice;
import dev.pyferry.internal.columns.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntUnaryOperator;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.NullVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.pojo.Field;

/** An output that is made of columns alone, with nothing passed through as vectors. */
record Table(List<Type> columns) {
    Table {
        List<String> names = columns.stream().map(Type::name).toList();
        if (names.isEmpty() || names.stream().distinct().count() < names.size()) {
            throw new BindingException("The output needs columns with different names, but would have " + names + ".");
        }
    }

    /** The columns that a function returns: the fields of a struct, or else one called result. */
    static List<Type> spread(Type result) {
        return Encoded.isRecord(result) ? result.children() : List.of(result.named("result"));
    }

    static List<List<Slice>> spread(Column result) {
        if (!Encoded.isRecord(result.type())) {
            return List.of(List.of(result.all()));
        }
        List<List<Slice>> fields = new ArrayList<>();
        boolean whole = result.all().nulls() == 0;
        for (int i = 0; i < result.children().size(); i++) {
            Column field = result.children().get(i);
            fields.add(List.of(
                    whole
                            ? result.all().child(i)
                            : gather(field, result.length(), row -> result.isNull(row) ? -1 : row)));
        }
        return fields;
    }

    /** The rows of a column that a function picks, with -1 for a null. */
    static Slice gather(Column source, int rows, IntUnaryOperator pick) {
        ColumnBuilder builder = new ColumnBuilder(source.type(), rows);
        for (int row = 0; row < rows; row++) {
            int picked = pick.applyAsInt(row);
            if (picked < 0) {
                builder.appendNull();
            } else {
                builder.append(source, picked);
            }
        }
        return builder.build().all();
    }

    List<Field> fields() {
        return columns.stream().map(ArrowTypes::toField).toList();
    }

    void load(List<List<Slice>> contents, int rows, VectorSchemaRoot output) {
        output.getFieldVectors().forEach(FieldVector::clear);
        for (int i = 0; i < columns.size(); i++) {
            if (output.getVector(i) instanceof NullVector) {
                continue; // It has only a length, and Arrow 18 throws when asked for its allocator.
            }
            try (Buffers buffers = new Buffers(output.getVector(i).getAllocator())) {
                buffers.join(columns.get(i), contents.get(i));
                buffers.loadInto(output.getVector(i));
            }
        }
        output.setRowCount(rows);
    }
}
