package dev.pyferry.cli.files;

import java.io.IOException;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.VectorUnloader;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;

/**
 * Another reader's batches under a schema of our choice, without a copy. Each field must have the
 * memory layout of the column that fills it. Closing this reader closes the source.
 */
class Batches extends ArrowReader {
    /** A subclass may go on to another reader of the same columns, once it has closed this one. */
    ArrowReader source;

    private final Schema schema;

    Batches(BufferAllocator allocator, ArrowReader source, List<Field> fields) throws IOException {
        super(allocator);
        this.source = source;
        this.schema =
                new Schema(fields, source.getVectorSchemaRoot().getSchema().getCustomMetadata());
    }

    @Override
    public boolean loadNextBatch() throws IOException {
        if (!source.loadNextBatch()) {
            return false;
        }
        VectorSchemaRoot batch = source.getVectorSchemaRoot();
        load(batch.getFieldVectors(), batch.getRowCount());
        return true;
    }

    /** Makes the columns the current batch. They stay their owner's. */
    void load(List<FieldVector> columns, int rows) throws IOException {
        prepareLoadNextBatch();
        loadRecordBatch(new VectorUnloader(new VectorSchemaRoot(schema, columns, rows)).getRecordBatch());
    }

    @Override
    public long bytesRead() {
        return source.bytesRead();
    }

    @Override
    protected Schema readSchema() {
        return schema;
    }

    @Override
    protected void closeReadSource() throws IOException {
        source.close();
    }
}
