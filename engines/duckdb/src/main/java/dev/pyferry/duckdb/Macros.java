package dev.pyferry.duckdb;

import static java.util.stream.Collectors.joining;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/**
 * The names under which queries call Python functions.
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

    private final Connection connection;
    private final Map<String, String> definitions = new LinkedHashMap<>();

    Macros(Connection connection) {
        this.connection = connection;
    }

    /** Makes the name call a registered function, with any of these numbers of arguments. */
    void forward(String name, String function, List<Integer> counts) throws SQLException {
        define(name, definition(name, counts, arguments -> Sql.identifier(function) + arguments));
    }

    /** Makes the name fail with a reason. That of a function that gives rows is also likely to stand after FROM. */
    void refuse(String name, String reason, boolean givesRows) throws SQLException {
        String error = "system.main.error(" + Sql.literal(reason) + ")";
        define(
                name,
                definition(name, LIKELY_COUNTS, arguments -> error)
                        + (givesRows
                                ? definition(name, LIKELY_COUNTS, arguments -> "TABLE (SELECT " + error + ")")
                                : ""));
    }

    synchronized void copyTo(Connection other) throws SQLException {
        for (String definition : definitions.values()) {
            execute(other, definition);
        }
    }

    private synchronized void define(String name, String definition) throws SQLException {
        execute(connection, definition);
        definitions.put(name.toLowerCase(Locale.ROOT), definition);
    }

    private static String definition(String name, List<Integer> counts, UnaryOperator<String> body) {
        return counts.stream()
                .map(count -> IntStream.rangeClosed(1, count)
                        .mapToObj(index -> "p" + index)
                        .collect(joining(", ", "(", ")")))
                .map(parameters -> parameters + " AS " + body.apply(parameters))
                .collect(joining(", ", "CREATE OR REPLACE TEMP MACRO " + Sql.identifier(name), ";"));
    }

    private static void execute(Connection connection, String sql) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.execute(sql);
        }
    }
}
