package dev.pyferry.internal.vectors;

import dev.pyferry.internal.columns.Column;
import dev.pyferry.internal.columns.ColumnBuilder;
import dev.pyferry.internal.columns.Type;
import dev.pyferry.internal.plan.UdfSpec;
import java.util.List;
import org.apache.arrow.vector.FieldVector;

/** The tree behind a public {@code Expression}: a column, a constant, a struct or a call. */
public sealed interface Term {
    /** A term with the name of its column or field, and the keyword by which it is passed. Either may be empty. */
    record Named(Term term, String name, String keyword) {}

    record Reference(String column) implements Term {}

    /** The value is a column of one row. */
    record Constant(Column value) implements Term {
        public static Constant firstOf(FieldVector vector) {
            if (vector.getValueCount() == 0) {
                throw new IllegalArgumentException("The vector of a constant has no value. Call setValueCount on it.");
            }
            Type type = ArrowTypes.toType(vector.getField(), ArrowTypes.NO_DICTIONARIES)
                    .nullable(true);
            ColumnBuilder first = new ColumnBuilder(type, 1);
            first.append(VectorColumns.borrow(vector, type, ArrowTypes.NO_DICTIONARIES), 0);
            return new Constant(first.build());
        }
    }

    /** A table is the struct that a table function takes as a {@code TABLE} argument. With no fields, it has all columns. */
    record Struct(List<Named> fields, boolean isTable) implements Term {
        List<Named> fieldsOf(Inputs input) {
            return isTable && fields.isEmpty() ? references(input.names()) : fields;
        }
    }

    record Call(UdfSpec spec, List<Named> arguments) implements Term {}

    static List<Named> references(List<String> columns) {
        return columns.stream()
                .map(name -> new Named(new Reference(name), name, ""))
                .toList();
    }
}
