package dev.pyferry.duckdb;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.duckdb.DuckDBConnection;
import org.jspecify.annotations.Nullable;

/** A query that streams its result from a connection of its own. */
final class StreamingQuery {
    /** All that the driver says of a streaming query that fails before its first few megabytes are ready. */
    private static final String NO_REASON = "Invalid result set";

    private final String sql;
    private final @Nullable Object[] parameters;
    private final Callbacks.Mark start;

    StreamingQuery(String sql, @Nullable Object[] parameters, Callbacks.Mark start) {
        this.sql = sql;
        this.parameters = parameters;
        this.start = start;
    }

    ArrowReader open(DuckDBConnection origin, Macros macros, BufferAllocator allocator, int batchRows)
            throws SQLException {
        Connection connection = origin.duplicate();
        try {
            macros.copyTo(connection);
            return new ResultReader(stream(connection), connection, allocator, batchRows, start);
        } catch (SQLException | RuntimeException e) {
            try (connection) {
                throw e;
            }
        }
    }

    private ResultSet stream(Connection connection) throws SQLException {
        try {
            return run(connection, true);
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
            return run(connection, false);
        }
    }

    /** The connection closes the statement. */
    private ResultSet run(Connection connection, boolean streams) throws SQLException {
        try (Statement setting = connection.createStatement()) {
            setting.execute("SET SESSION jdbc_stream_results = " + streams);
        }
        PreparedStatement statement = connection.prepareStatement(sql);
        for (int index = 0; index < parameters.length; index++) {
            statement.setObject(index + 1, parameters[index]);
        }
        return statement.executeQuery();
    }
}
