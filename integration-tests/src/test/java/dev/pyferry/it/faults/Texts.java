package dev.pyferry.it.faults;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;

/** The column "text", in batches. */
class Texts extends ArrowReader {
    private final List<String> texts;
    private final int batchRows;
    int next;

    Texts(BufferAllocator allocator, List<String> texts, int batchRows) {
        super(allocator);
        this.texts = texts;
        this.batchRows = batchRows;
    }

    @Override
    public boolean loadNextBatch() throws IOException {
        int count = Math.min(batchRows, texts.size() - next);
        VarCharVector vector = (VarCharVector) getVectorSchemaRoot().getVector(0);
        vector.reset();
        for (int row = 0; row < count; row++) {
            vector.setSafe(row, texts.get(next++).getBytes(UTF_8));
        }
        getVectorSchemaRoot().setRowCount(count);
        return count > 0;
    }

    @Override
    protected Schema readSchema() {
        return new Schema(List.of(Field.nullable("text", new ArrowType.Utf8())));
    }

    @Override
    public long bytesRead() {
        return 0;
    }

    @Override
    protected void closeReadSource() {}
}
