package dev.pyferry.duckdb;

import dev.pyferry.BindingException;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Optional;
import org.apache.arrow.c.ArrowArrayStream;
import org.apache.arrow.c.Data;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.duckdb.DuckDBConnection;

/** Makes a reader's rows available to queries under a name. {@link PythonSql#view} creates it. */
public final class ArrowView implements AutoCloseable {
    private final Connection connection;
    private final String name;
    private final Feed feed;

    ArrowView(Connection connection, String name, ArrowReader rows, BufferAllocator allocator, Callbacks callbacks)
            throws SQLException, IOException {
        this.connection = connection;
        this.name = name;
        Optional<String> refusal =
                refusal(rows.getVectorSchemaRoot().getSchema().getFields());
        if (refusal.isPresent()) {
            throw new BindingException("DuckDB cannot take the rows of \"" + name + "\": " + refusal.get() + ".");
        }
        feed = new Feed(rows, allocator, callbacks);
        try (ArrowArrayStream stream = ArrowArrayStream.allocateNew(allocator)) {
            Data.exportArrayStream(allocator, feed, stream);
            connection.unwrap(DuckDBConnection.class).registerArrowStream(name, stream);
        }
    }

    /**
     * Tells why DuckDB cannot take a table of these columns unchanged: it would rename a column, or change its values.
     * The result is empty if it can.
     */
    public static Optional<String> refusal(List<Field> columns) {
        return clash(columns)
                .map(clash -> "the column " + clash)
                .or(() -> columns.stream()
                        .flatMap(column -> refusal(column).stream())
                        .findFirst());
    }

    /**
     * Tells why DuckDB cannot take a column's values unchanged: it cannot hold a type, or would rename a struct's
     * field. The result is empty if it can.
     */
    public static Optional<String> refusal(Field column) {
        return change(column).map(change -> "column '" + column.getName() + "' " + change);
    }

    private static Optional<String> change(Field part) {
        if (!survives(part.getType())) {
            return Optional.of("holds " + part.getType() + ", which would be changed");
        }
        Optional<String> clash =
                part.getType() instanceof ArrowType.Struct ? clash(part.getChildren()) : Optional.empty();
        return clash.map(text -> "has a field whose " + text)
                .or(() -> part.getChildren().stream()
                        .flatMap(child -> change(child).stream())
                        .findFirst());
    }

    private static Optional<String> clash(List<Field> fields) {
        return Sql.clash(fields.stream().map(Field::getName).toList())
                .map(name -> "name '" + name + "' is empty or repeats another, letter case aside");
    }

    private static boolean survives(ArrowType type) {
        if (type instanceof ArrowType.Decimal decimal) {
            return decimal.getBitWidth() == 128 && decimal.getScale() >= 0;
        }
        if (type instanceof ArrowType.Duration duration) {
            return duration.getUnit() != TimeUnit.NANOSECOND;
        }
        return !(type instanceof ArrowType.Interval || type instanceof ArrowType.Union);
    }

    /** Closes the reader, which stops what Python still has to do for it, and drops the view. */
    @Override
    public void close() throws SQLException, IOException {
        feed.end();
        if (!connection.isClosed()) {
            try (Statement statement = connection.createStatement()) {
                statement.execute("DROP VIEW IF EXISTS temp.main." + Sql.identifier(name));
            }
        }
    }

    /**
     * The reader that DuckDB pulls from. DuckDB may use it on any of its threads and release it at any time, so only
     * the view closes the rows.
     */
    private static final class Feed extends ForwardingReader {
        private final Callbacks callbacks;
        private boolean ended;

        Feed(ArrowReader rows, BufferAllocator allocator, Callbacks callbacks) {
            super(rows, allocator);
            this.callbacks = callbacks;
        }

        @Override
        public synchronized boolean loadNextBatch() {
            return callbacks.run(false, () -> {
                if (ended) {
                    throw new IOException("The view is closed.");
                }
                return source.loadNextBatch();
            });
        }

        synchronized void end() throws IOException {
            if (!ended) {
                ended = true;
                source.close();
            }
        }

        @Override
        protected void closeReadSource() {}
    }
}
