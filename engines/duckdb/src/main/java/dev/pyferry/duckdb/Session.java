package dev.pyferry.duckdb;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;

/** What a connection has that a second connection to its database lacks. A query must mean the same on both. */
final class Session {
    /** The schema is left out, since the search path begins with it. */
    private static final String SETTINGS = """
            SELECT name, value FROM system.main.duckdb_settings()
            WHERE scope = 'LOCAL' AND name <> 'schema' AND value IS NOT NULL""";

    /**
     * The words whose meaning would change without an error: those of temporary objects that hide lasting ones, and those
     * that read a variable. Any other temporary object is simply not found.
     */
    private static final String PRIVATE_WORDS = """
            SELECT system.main.lower(name) FROM (
                SELECT 'table', table_name, database_name FROM system.main.duckdb_tables()
                UNION ALL SELECT 'table', view_name, database_name FROM system.main.duckdb_views() WHERE NOT internal
                UNION ALL SELECT 'function', function_name, database_name FROM system.main.duckdb_functions()
                UNION ALL SELECT 'sequence', sequence_name, database_name FROM system.main.duckdb_sequences()
                UNION ALL SELECT 'type', type_name, database_name FROM system.main.duckdb_types() WHERE NOT internal
            ) objects(kind, name, db)
            GROUP BY kind, 1 HAVING system.main.bool_or(db = 'temp') AND system.main.bool_or(db <> 'temp')
            UNION SELECT unnest(['getvariable', '$' || name]) FROM system.main.duckdb_variables()""";

    private final Connection connection;
    private final Macros macros;

    Session(Connection connection, Macros macros) {
        this.connection = connection;
        this.macros = macros;
    }

    /** The driver does not know of a transaction that BEGIN has opened. Outside one, each statement has its own id. */
    static boolean isInTransaction(Connection connection) throws SQLException {
        String id = "SELECT system.main.txid_current()";
        return !connection.getAutoCommit() || rows(connection, id).equals(rows(connection, id));
    }

    static boolean hasFunction(Connection connection, String name) throws SQLException {
        String query = "SELECT 1 FROM system.main.duckdb_functions() WHERE function_name = " + Sql.literal(name);
        return !rows(connection, query).isEmpty();
    }

    /** Gives another connection this one's search path, settings and Python functions. */
    void copyTo(Connection other) throws SQLException {
        List<List<String>> settings = rows(connection, SETTINGS);
        settings.removeAll(rows(other, SETTINGS));
        for (List<String> setting : settings) {
            try (Statement statement = other.createStatement()) {
                statement.execute(
                        "SET SESSION " + Sql.identifier(setting.get(0)) + " = " + Sql.literal(setting.get(1)));
            }
        }
        macros.copyTo(other);
    }

    /** Whether the text may name something that cannot be copied, and that another connection would not miss. */
    boolean isNeededBy(String text) throws SQLException {
        return rows(connection, PRIVATE_WORDS).stream()
                .map(row -> row.get(0))
                .filter(word -> !macros.has(word))
                .map(word -> Pattern.compile("(?iu)(?<!\\w)" + Pattern.quote(word) + "(?!\\w)"))
                .anyMatch(word -> word.matcher(text).find());
    }

    private static List<List<String>> rows(Connection connection, String query) throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(query);
                ResultSet result = statement.executeQuery()) {
            List<List<String>> rows = new ArrayList<>();
            while (result.next()) {
                List<String> row = new ArrayList<>();
                for (int column = 1; column <= result.getMetaData().getColumnCount(); column++) {
                    row.add(Objects.requireNonNull(result.getString(column)));
                }
                rows.add(row);
            }
            return rows;
        }
    }
}
