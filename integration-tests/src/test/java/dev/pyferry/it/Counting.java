package dev.pyferry.it;

import java.io.IOException;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;

/** The column x = 0, 1, 2, ... It writes each batch over the last, as some real readers do. */
public class Counting extends ArrowReader {
    private final long rows;
    private final int batchRows;
    public long next;
    boolean closed;

    public Counting(BufferAllocator allocator, long rows, int batchRows) {
        super(allocator);
        this.rows = rows;
        this.batchRows = batchRows;
    }

    @Override
    public boolean loadNextBatch() throws IOException {
        int count = (int) Math.min(batchRows, rows - next);
        BigIntVector x = (BigIntVector) getVectorSchemaRoot().getVector(0);
        for (int row = 0; row < count; row++) {
            x.setSafe(row, next++);
        }
        getVectorSchemaRoot().setRowCount(count);
        return count > 0;
    }

    @Override
    protected Schema readSchema() {
        return new Schema(List.of(Field.nullable("x", new ArrowType.Int(64, true))));
    }

    @Override
    public long bytesRead() {
        return 8 * next;
    }

    @Override
    protected void closeReadSource() {
        closed = true;
    }
}
