package dev.pyferry.benchmarks;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.VectorLoader;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.VectorUnloader;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.ipc.ArrowStreamReader;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;

/** A workload's input, held in memory: the counterpart of Spark's cache. */
public final class Input implements AutoCloseable {
    private final BufferAllocator memory;
    private final List<ArrowRecordBatch> batches = new ArrayList<>();
    private final Schema schema;

    public Input(Path file) throws IOException {
        this(file, new RootAllocator());
    }

    /** Takes over the allocator, and closes it with itself. */
    public Input(Path file, BufferAllocator memory) throws IOException {
        this.memory = memory;
        try (ArrowReader reader = new ArrowStreamReader(FileChannel.open(file), memory)) {
            schema = reader.getVectorSchemaRoot().getSchema();
            while (reader.loadNextBatch()) {
                batches.add(new VectorUnloader(reader.getVectorSchemaRoot()).getRecordBatch());
            }
        }
    }

    public String[] columns() {
        return schema.getFields().stream().map(Field::getName).toArray(String[]::new);
    }

    public long rows() {
        return batches.stream().mapToLong(ArrowRecordBatch::getLength).sum();
    }

    /** The first rows, without a copy. After the last row it starts again. */
    public ArrowReader head(long rows) {
        return new ArrowReader(memory) {
            private int next;
            private long left = rows;

            @Override
            public boolean loadNextBatch() throws IOException {
                if (left == 0) {
                    return false;
                }
                VectorSchemaRoot batch = getVectorSchemaRoot();
                new VectorLoader(batch).load(batches.get(next++ % batches.size()));
                if (left < batch.getRowCount()) {
                    batch.setRowCount((int) left);
                }
                left -= batch.getRowCount();
                return true;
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
        };
    }

    @Override
    public void close() {
        batches.forEach(ArrowRecordBatch::close);
        memory.close();
    }
}
