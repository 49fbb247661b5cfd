package dev.pyferry.cli.files;

import dev.pyferry.duckdb.ArrowView;
import dev.pyferry.duckdb.PythonSql;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.Field;
import org.duckdb.DuckDBDriver;

/** A private in-memory DuckDB for reading or writing files. It never uses the network. */
public final class DuckDb implements AutoCloseable {
    private final BufferAllocator allocator;
    private final UnaryOperator<String> explain;
    private final boolean streams;
    private final Connection connection;
    private final PythonSql adapter;

    /**
     * Opens a database that streams its results. {@code explain} turns the cause of a failure into the whole message.
     */
    DuckDb(BufferAllocator allocator, UnaryOperator<String> explain) {
        this(allocator, explain, true);
    }

    /** Opens a database. Unless it {@code streams}, it holds each whole result in memory, which is faster. */
    public DuckDb(BufferAllocator allocator, UnaryOperator<String> explain, boolean streams) {
        this.allocator = allocator;
        this.explain = explain;
        this.streams = streams;
        Properties settings = new Properties();
        settings.setProperty("autoinstall_known_extensions", "false");
        settings.setProperty("autoload_known_extensions", "false");
        // By default DuckDB would spill into the working directory, and keep in memory the files that it has read.
        settings.setProperty("temp_directory", "");
        settings.setProperty("enable_external_file_cache", "false");
        try {
            connection = new DuckDBDriver().connect("jdbc:duckdb:", settings);
            adapter = new PythonSql(connection, allocator);
        } catch (SQLException e) {
            throw failure(e);
        }
        execute("SET GLOBAL TimeZone = 'UTC'");
    }

    /** Queries name columns by position, since DuckDB ignores letter case and files do not. */
    static String column(int index) {
        return "c" + index;
    }

    PythonSql adapter() {
        return adapter;
    }

    void execute(String sql) {
        try {
            adapter.execute(sql);
        } catch (SQLException e) {
            throw failure(e);
        }
    }

    interface RowMapper<T> {
        T map(ResultSet row) throws SQLException;
    }

    <T> List<T> list(String sql, RowMapper<T> mapper) {
        try (Statement statement = connection.createStatement();
                ResultSet rows = statement.executeQuery(sql)) {
            List<T> values = new ArrayList<>();
            while (rows.next()) {
                values.add(mapper.map(rows));
            }
            return values;
        } catch (SQLException e) {
            throw failure(e);
        }
    }

    /** Streams a query's result, with the given column names. */
    public ArrowReader stream(String sql, List<String> names, int batchRows) throws IOException {
        ArrowReader result;
        try {
            // The connection closes the statement.
            result = streams
                    ? adapter.query(batchRows, sql)
                    : adapter.read(connection.createStatement().executeQuery(sql), batchRows);
        } catch (SQLException e) {
            throw failure(e);
        }
        return new Batches(allocator, result, renamed(Fields.of(result), names)) {
            @Override
            public boolean loadNextBatch() {
                try {
                    return super.loadNextBatch();
                } catch (IOException e) {
                    throw failure(e);
                }
            }
        };
    }

    /**
     * Runs a statement over the table "batches", whose columns are named by {@link #column}. A
     * failure of the reader is thrown as it was, not as the text that DuckDB makes of it.
     */
    public void consume(ArrowReader reader, List<Field> fields, String sql) throws IOException {
        List<String> names =
                IntStream.range(0, fields.size()).mapToObj(DuckDb::column).toList();
        Batches borrowed = new Batches(allocator, reader, renamed(fields, names)) {
            @Override
            protected void closeReadSource() {}
        };
        // With more than one thread, this one would spin while another waits for the reader, and take a core from
        // Python.
        execute("SET threads = 1");
        try (ArrowView unused = adapter.view("batches", borrowed)) {
            execute(sql);
        } catch (SQLException e) {
            throw failure(e);
        } catch (UncheckedIOException e) {
            throw e.getCause();
        }
    }

    private static List<Field> renamed(List<Field> fields, List<String> names) {
        return IntStream.range(0, fields.size())
                .mapToObj(index -> Fields.renamed(fields.get(index), names.get(index)))
                .toList();
    }

    /**
     * Keeps DuckDB's account of what went wrong, but drops its advice, which names SQL options that our users do not
     * have.
     */
    private FileException failure(Exception cause) {
        String reason = String.valueOf(cause.getMessage())
                .replaceFirst("(?s)^.*?[A-Za-z ]*Error: ", "")
                .replaceFirst("(?s)^Async write failed.*: ([^:\"]+)\",\"errno.*", "$1")
                .replaceFirst("(?s)^(.*)\n  file = ([^\n]*).*", "$2: $1")
                .replaceFirst("(?s)\\s*(Possible (fixes|Solution)|\nLINE \\d+:).*", "");
        return new FileException(explain.apply(reason), cause);
    }

    @Override
    public void close() {
        try {
            connection.close();
        } catch (SQLException e) {
            throw failure(e);
        }
    }
}
