package dev.pyferry.duckdb;

import static java.util.stream.Collectors.joining;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The names under which one connection's queries call Python functions.
 *
 * <p>A Java function registered with DuckDB belongs to the whole database for good, and joins the overloads of any
 * built-in function of its name, so that {@code add(a, b)} would run one or the other by the arguments' types. Each is
 * therefore registered under a name that nothing else has, and a temporary macro calls it. A macro belongs to one
 * connection, can be replaced, and hides a built-in function altogether.
 */
final class Macros {
    /** A macro has a fixed number of parameters. One that only gives a reason should fit any likely call. */
    private static final List<Integer> LIKELY_COUNTS =
            IntStream.rangeClosed(0, 12).boxed().toList();

    /** @param function kept alive for as long as the macro can call it */
    private record Macro(String definition, @Nullable Registration function) {}

    private final Connection connection;
    private final Map<String, Macro> macros = new LinkedHashMap<>();

    Macros(Connection connection) {
        this.connection = connection;
    }

    /** Makes the name call a function. */
    void forward(String name, Registration function) throws SQLException {
        define(name, new Macro(definition(name, function.counts(), function::call), function));
    }

    /** Makes the name fail with a reason. That of a function that gives rows is also likely to stand after FROM. */
    void refuse(String name, String reason, boolean givesRows) throws SQLException {
        String error = "system.main.error(" + Sql.literal(reason) + ")";
        String table = givesRows ? definition(name, LIKELY_COUNTS, arguments -> "TABLE (SELECT " + error + ")") : "";
        define(name, new Macro(definition(name, LIKELY_COUNTS, arguments -> error) + table, null));
    }

    synchronized boolean has(String name) {
        return macros.containsKey(name.toLowerCase(Locale.ROOT));
    }

    synchronized void copyTo(Connection other) throws SQLException {
        Macros copy = new Macros(other);
        for (Map.Entry<String, Macro> macro : macros.entrySet()) {
            copy.define(macro.getKey(), macro.getValue());
        }
    }

    private synchronized void define(String name, Macro macro) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.execute(macro.definition);
        }
        if (macros.isEmpty()) {
            tieToConnection();
        }
        macros.put(name.toLowerCase(Locale.ROOT), macro);
    }

    /**
     * The functions must live as long as the connection is open and reachable, even if the caller drops the PythonSql, and
     * no longer. A connection holds its open statements for just that long, so this object becomes the parameter of one
     * that is never run.
     */
    private void tieToConnection() throws SQLException {
        PreparedStatement holder = connection.prepareStatement("SELECT ?");
        holder.setObject(1, this);
    }

    private static String definition(String name, List<Integer> counts, Function<List<String>, String> body) {
        return counts.stream()
                .map(count -> IntStream.rangeClosed(1, count)
                        .mapToObj(index -> "p" + index)
                        .toList())
                .map(parameters -> "(" + String.join(", ", parameters) + ") AS " + body.apply(parameters))
                .collect(joining(", ", "CREATE OR REPLACE TEMP MACRO " + Sql.identifier(name), ";"));
    }
}
