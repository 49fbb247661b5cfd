package dev.pyferry.cli.files;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** The select list that makes {@link Rows} from a text file. */
final class Selection {
    private final List<String> names = new ArrayList<>();
    private final List<String> expressions = new ArrayList<>();
    private final List<String> arguments = new ArrayList<>();
    private final List<String> copies = new ArrayList<>();

    private final boolean passesThrough;

    Selection(Request request) {
        passesThrough = request.passesThrough();
    }

    void keep(String name, String expression) {
        names.add(name);
        expressions.add(expression);
    }

    /**
     * Adds an argument for the function. If the column's own name is taken or goes on to the output, and no column has
     * this expression yet, the argument becomes a copy under another name.
     */
    void pass(String name, String expression) {
        if (!passesThrough && !names.contains(name)) {
            keep(name, expression);
        } else if (!expressions.contains(expression)) {
            String copy = name + " (argument)";
            while (names.contains(copy)) {
                copy += "'";
            }
            keep(copy, expression);
            copies.add(copy);
        }
        arguments.add(names.get(expressions.indexOf(expression)));
    }

    Rows from(DuckDb database, String table, int batchRows) throws IOException {
        String query = "SELECT " + String.join(", ", expressions) + " FROM " + table;
        return new Rows(database.stream(query, names, batchRows), arguments, copies);
    }
}
