package dev.pyferry.duckdb;

import dev.pyferry.BindingException;
import java.io.IOException;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.duckdb.DuckDBResultSet;

/** A query's result as Arrow batches. */
final class ResultReader extends ForwardingReader {
    /** What DuckDB exports as its own private bytes, or with a part cut off. A field's name never ends a type. */
    private static final Pattern CHANGED =
            Pattern.compile("\\b(BIT|BIGNUM|UHUGEINT|VARIANT|TIME WITH TIME ZONE)(?=[\\[,)]|$)");

    private static final Pattern WRAPPING = Pattern.compile("(?s).*?CDataJniException\\{errno=-?\\d+, message=(.*)}");

    private final AutoCloseable owner;
    private final Callbacks.Mark start;
    private boolean closed;

    /** The owner is closed with this reader, and must close the result. */
    ResultReader(ResultSet result, AutoCloseable owner, BufferAllocator allocator, int batchRows, Callbacks.Mark start)
            throws SQLException {
        super(export(result, allocator, batchRows), allocator);
        this.owner = owner;
        this.start = start;
    }

    private static ArrowReader export(ResultSet result, BufferAllocator allocator, int batchRows) throws SQLException {
        if (batchRows < 1) {
            throw new IllegalArgumentException("batchRows must be at least 1, not " + batchRows + ".");
        }
        ResultSetMetaData columns = result.getMetaData();
        for (int column = 1; column <= columns.getColumnCount(); column++) {
            Matcher changed = CHANGED.matcher(columns.getColumnTypeName(column));
            if (changed.find()) {
                throw new BindingException("The column \"" + columns.getColumnLabel(column) + "\" holds "
                        + changed.group() + ", which Arrow would change. Cast it, as with ::VARCHAR.");
            }
        }
        return (ArrowReader) result.unwrap(DuckDBResultSet.class).arrowExportStream(allocator, batchRows);
    }

    @Override
    public boolean loadNextBatch() throws IOException {
        if (closed) {
            throw new IOException("The query's result is closed.");
        }
        try {
            if (!source.loadNextBatch()) {
                return false;
            }
        } catch (IOException e) {
            String message = WRAPPING.matcher(String.valueOf(e.getMessage())).replaceFirst("$1");
            start.rethrowCauseOf(message);
            throw new IOException(message, e);
        }
        for (FieldVector column : getVectorSchemaRoot().getFieldVectors()) {
            Vectors.checkFinite(column, column.getName());
        }
        return true;
    }

    /** May be called again, which the driver's reader does not allow. */
    @Override
    protected void closeReadSource() throws IOException {
        if (!closed) {
            closed = true;
            try (owner) {
                source.close();
            } catch (Exception e) {
                throw new IOException(e);
            }
        }
    }
}
