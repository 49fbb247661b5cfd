package dev.pyferry.internal.vectors;

import dev.pyferry.internal.columns.ColumnBuilder;
import dev.pyferry.internal.columns.Type;
import dev.pyferry.internal.memory.ArrowMemory;
import java.io.IOException;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.Schema;

/**
 * Rows from outside Arrow, as an ArrowReader with an allocator of its own. Results and groups draw on that allocator too,
 * and a result reader frees them before it closes its input. So closing this reader last checks that nothing has leaked.
 */
public final class ColumnReader extends ArrowReader {
    /** Where the rows come from. */
    public interface RowSource {
        /** Appends one row to a builder of a struct, or returns false at the end. Rows are numbered from 0. */
        boolean appendNext(ColumnBuilder rows, long number) throws IOException;

        void close() throws IOException;
    }

    private static final int BATCH_ROWS = 32_768;
    private static final long BATCH_BYTES = 4 << 20;

    private final Type row;
    private final Table table;
    private final RowSource source;
    private long rowsRead;
    private boolean ended;
    private boolean closed;

    /** @param row a struct, whose fields become the columns */
    public ColumnReader(Type row, RowSource source) {
        // The JVM gives direct buffers the same limit. It turns a grouping that is too large into a clear error.
        super(ArrowMemory.newAllocator(Runtime.getRuntime().maxMemory()));
        this.row = row;
        this.source = source;
        table = new Table(row.children());
    }

    @Override
    protected Schema readSchema() {
        return new Schema(table.fields());
    }

    @Override
    public boolean loadNextBatch() throws IOException {
        if (closed) {
            throw new IllegalStateException("This input is closed. Records.of(...) gives a reader for one use.");
        }
        ColumnBuilder batch = new ColumnBuilder(row, 0);
        int rows = 0;
        while (!ended && rows < BATCH_ROWS && batch.bytes() < BATCH_BYTES) {
            if (source.appendNext(batch, rowsRead + rows)) {
                rows++;
            } else {
                ended = true;
            }
        }
        rowsRead += rows;
        table.load(Table.spread(batch.build()), rows, getVectorSchemaRoot());
        return rows > 0;
    }

    @Override
    public long bytesRead() {
        return 0;
    }

    @Override
    protected void closeReadSource() throws IOException {
        if (!closed) {
            closed = true;
            try (allocator) {
                source.close();
            }
        }
    }
}
