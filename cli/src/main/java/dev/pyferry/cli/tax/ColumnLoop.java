package dev.pyferry.cli.tax;

import java.io.IOException;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.Schema;

/** Runs Java code over the first column of each batch of a source, and gives a column of the same type. */
final class ColumnLoop extends ArrowReader {
    interface Body {
        /** Writes a result for each row of {@code from}. The vector {@code to} is empty, with room for as many rows. */
        void run(FieldVector from, FieldVector to) throws IOException;
    }

    private final ArrowReader source;
    private final Body body;

    /** Takes over the source, and closes it with itself. */
    ColumnLoop(BufferAllocator memory, ArrowReader source, Body body) {
        super(memory);
        this.source = source;
        this.body = body;
    }

    @Override
    public boolean loadNextBatch() throws IOException {
        if (!source.loadNextBatch()) {
            return false;
        }
        VectorSchemaRoot in = source.getVectorSchemaRoot();
        FieldVector out = getVectorSchemaRoot().getVector(0);
        out.setInitialCapacity(in.getRowCount());
        out.allocateNew();
        body.run(in.getVector(0), out);
        getVectorSchemaRoot().setRowCount(in.getRowCount());
        return true;
    }

    @Override
    protected Schema readSchema() throws IOException {
        return new Schema(List.of(source.getVectorSchemaRoot().getVector(0).getField()));
    }

    @Override
    public long bytesRead() {
        return source.bytesRead();
    }

    @Override
    protected void closeReadSource() throws IOException {
        source.close();
    }
}
