package dev.pyferry.internal.vectors;

import dev.pyferry.internal.columns.Column;
import dev.pyferry.internal.plan.UdfSpec;
import java.util.List;

/** The inside of an Expression. */
public sealed interface Term {
    /** A term with the name of its column or field, and the keyword by which it is passed. Either may be empty. */
    record Named(Term term, String name, String keyword) {}

    record Reference(String column) implements Term {}

    /** The value is a column of one row. */
    record Constant(Column value) implements Term {}

    record Struct(List<Named> fields) implements Term {}

    record Call(UdfSpec spec, List<Named> arguments) implements Term {}

    static List<Named> references(List<String> columns) {
        return columns.stream()
                .map(name -> new Named(new Reference(name), name, ""))
                .toList();
    }
}
