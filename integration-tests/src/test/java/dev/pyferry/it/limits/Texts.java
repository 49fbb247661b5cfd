package dev.pyferry.it.limits;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;

/** The columns key = 0, 1, 2, ... and text, which repeats the key's letter: a for 0, b for 1, and a again for 26. */
final class Texts extends ArrowReader {
    private final int rows;
    private final int batchRows;
    private final int size;
    private int next;

    Texts(BufferAllocator allocator, int rows, int batchRows, int size) {
        super(allocator);
        this.rows = rows;
        this.batchRows = batchRows;
        this.size = size;
    }

    /** Checks every byte of a column against the text of such a reader, and closes the reader. */
    static void assertHolds(ArrowReader reader, String column, int rows, int size) throws IOException {
        try (reader) {
            byte[] wanted = new byte[size];
            int key = 0;
            while (reader.loadNextBatch()) {
                VarCharVector text =
                        (VarCharVector) reader.getVectorSchemaRoot().getVector(column);
                for (int row = 0; row < text.getValueCount(); row++, key++) {
                    assertThat(Arrays.mismatch(text.get(row), fill(wanted, key)))
                            .as("the first wrong byte of row %d", key)
                            .isEqualTo(-1);
                }
            }
            assertThat(key).isEqualTo(rows);
        }
    }

    private static byte[] fill(byte[] text, int key) {
        Arrays.fill(text, (byte) ('a' + key % 26));
        return text;
    }

    @Override
    public boolean loadNextBatch() throws IOException {
        int count = Math.min(batchRows, rows - next);
        if (count == 0) {
            return false;
        }
        VectorSchemaRoot root = getVectorSchemaRoot();
        VarCharVector text = (VarCharVector) root.getVector("text");
        text.allocateNew((long) count * size, count);
        byte[] value = new byte[size];
        for (int row = 0; row < count; row++, next++) {
            ((BigIntVector) root.getVector("key")).setSafe(row, next);
            text.set(row, fill(value, next));
        }
        root.setRowCount(count);
        return true;
    }

    @Override
    protected Schema readSchema() {
        return new Schema(List.of(
                Field.nullable("key", new ArrowType.Int(64, true)), Field.nullable("text", new ArrowType.Utf8())));
    }

    @Override
    public long bytesRead() {
        return (long) next * size;
    }

    @Override
    protected void closeReadSource() {}
}
