package dev.pyferry.duckdb;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Arrays;
import java.util.regex.Pattern;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.duckdb.DuckDBConnection;
import org.jspecify.annotations.Nullable;

/** A query that streams its result from a connection of its own, unless only the caller's {@link Session} can run it. */
final class StreamingQuery {
    /** All that the driver says of a streaming query that fails before its first few megabytes are ready. */
    private static final String NO_REASON = "Invalid result set";

    private static final Pattern SEVERAL_STATEMENTS = Pattern.compile(";\\s*\\S");

    private final String sql;
    private final @Nullable Object[] parameters;
    private final Callbacks.Mark start;

    StreamingQuery(String sql, @Nullable Object[] parameters, Callbacks.Mark start) {
        this.sql = sql;
        this.parameters = parameters;
        this.start = start;
    }

    ArrowReader open(DuckDBConnection origin, Session session, BufferAllocator allocator, int batchRows)
            throws SQLException {
        // A parameter can name a table too, through query_table.
        if (!session.isNeededBy(sql + " " + Arrays.toString(parameters))) {
            Connection connection = origin.duplicate();
            try {
                session.copyTo(connection);
                PreparedStatement streaming = prepareToStream(connection);
                if (streaming != null) {
                    return new ResultReader(stream(connection, streaming), connection, allocator, batchRows, start);
                }
            } catch (SQLException | RuntimeException e) {
                try (connection) {
                    throw e;
                }
            }
            connection.close();
        }
        PreparedStatement statement = origin.prepareStatement(sql);
        try {
            return new ResultReader(execute(statement), statement, allocator, batchRows, start);
        } catch (SQLException | RuntimeException e) {
            try (statement) {
                start.rethrowCauseOf(e.getMessage());
                throw e;
            }
        }
    }

    /** Returns null if the query needs a temporary object or is wrong. The caller's own connection will show which. */
    private @Nullable PreparedStatement prepareToStream(Connection connection) throws SQLException {
        setStreaming(connection, true);
        try {
            return connection.prepareStatement(sql);
        } catch (SQLException e) {
            // Preparing several statements runs all but the last, and those must not run twice.
            if (SEVERAL_STATEMENTS.matcher(sql).find()) {
                throw e;
            }
            return null;
        }
    }

    private ResultSet stream(Connection connection, PreparedStatement statement) throws SQLException {
        try {
            return execute(statement);
        } catch (SQLException e) {
            if (!String.valueOf(e.getMessage()).endsWith(NO_REASON)) {
                throw e;
            }
            RuntimeException failure = start.failure().orElse(null);
            if (failure != null) {
                throw failure;
            }
            if (!start.isRepeatable()) {
                throw new SQLException(
                        "The query failed, and DuckDB's driver gives no reason for a stream. It has called"
                                + " a function that is not pure, so it is not run again. Run it with execute() to see why.",
                        e);
            }
            // Without streaming it fails just as early, with the reason.
            setStreaming(connection, false);
            return execute(connection.prepareStatement(sql));
        }
    }

    private static void setStreaming(Connection connection, boolean streams) throws SQLException {
        try (Statement setting = connection.createStatement()) {
            setting.execute("SET SESSION jdbc_stream_results = " + streams);
        }
    }

    private ResultSet execute(PreparedStatement statement) throws SQLException {
        for (int index = 0; index < parameters.length; index++) {
            statement.setObject(index + 1, parameters[index]);
        }
        return statement.executeQuery();
    }
}
