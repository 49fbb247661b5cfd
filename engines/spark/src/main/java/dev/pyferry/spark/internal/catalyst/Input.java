package dev.pyferry.spark.internal.catalyst;

import java.io.IOException;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;

/** Presents a Spark partition as the {@link ArrowReader} that the library takes. */
final class Input extends ArrowReader {
    interface Filler {
        /** Writes the next batch over the last, and returns its number of rows, which is 0 at the end. */
        int fill(VectorSchemaRoot root);
    }

    private final Schema schema;
    private final Filler filler;

    Input(BufferAllocator allocator, List<Field> fields, Filler filler) {
        super(allocator);
        // The library takes its allocator from a column, so a function of no arguments needs one that it ignores.
        schema = new Schema(fields.isEmpty() ? List.of(Field.nullable("unused", ArrowType.Bool.INSTANCE)) : fields);
        this.filler = filler;
    }

    @Override
    public boolean loadNextBatch() throws IOException {
        VectorSchemaRoot root = getVectorSchemaRoot();
        root.setRowCount(filler.fill(root));
        return root.getRowCount() > 0;
    }

    @Override
    protected Schema readSchema() {
        return schema;
    }

    @Override
    public long bytesRead() {
        return 0;
    }

    @Override
    protected void closeReadSource() {}
}
