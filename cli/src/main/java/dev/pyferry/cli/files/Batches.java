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
 * Presents another reader's batches under a different schema, without copying them. Each field must have the memory
 * layout of the column that fills it. Closing this reader closes the source.
 */
class Batches extends ArrowReader {
    /** A subclass may close this reader and put another with the same columns in its place. */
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

    /** Makes the columns the current batch. The caller still owns them, and must close them. */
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
