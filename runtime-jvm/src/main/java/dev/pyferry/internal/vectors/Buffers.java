package dev.pyferry.internal.vectors;

import dev.pyferry.internal.columns.Packing;
import dev.pyferry.internal.columns.Slice;
import dev.pyferry.internal.columns.Type;
import dev.pyferry.internal.memory.Bytes;
import dev.pyferry.internal.memory.Payload;
import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorLoader;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.VectorUnloader;
import org.apache.arrow.vector.compression.NoCompressionCodec;
import org.apache.arrow.vector.ipc.message.ArrowFieldNode;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;
import org.jspecify.annotations.Nullable;

/** The contents of one vector, in buffers of the caller's allocator. This object owns them until it is closed. */
final class Buffers implements AutoCloseable {
    private final BufferAllocator allocator;
    private final List<ArrowFieldNode> nodes = new ArrayList<>();
    private final List<ArrowBuf> buffers = new ArrayList<>();
    private final List<Long> variadicCounts = new ArrayList<>();

    Buffers(BufferAllocator allocator) {
        this.allocator = allocator;
    }

    /** Copies a vector of any type. Sharing its buffers would not do: a reader may write its next batch over them. */
    void copy(FieldVector vector) {
        try (ArrowRecordBatch batch = new VectorUnloader(VectorSchemaRoot.of(vector)).getRecordBatch()) {
            nodes.addAll(batch.getNodes());
            variadicCounts.addAll(batch.getVariadicBufferCounts());
            for (ArrowBuf buffer : batch.getBuffers()) {
                // An empty list vector claims one offset in a buffer that has no room for it.
                boolean claimed = buffer.readableBytes() > buffer.capacity();
                add(Payload.of(
                        claimed
                                ? Bytes.allocate(buffer.readableBytes())
                                : VectorColumns.view(buffer).slice(0, buffer.readableBytes())));
            }
        }
    }

    void join(Type type, List<Slice> slices) {
        join(type, slices, null);
    }

    /**
     * Joins slices into the contents of one vector.
     *
     * @param body a {@link Loan} in which all the slices lie, or null. Their values then stay where they are. Offsets
     *     and bitmaps are small, and are always copied.
     */
    void join(Type type, List<Slice> slices, @Nullable ArrowBuf body) {
        Packing packing = new Packing().add(type, slices);
        packing.nodes().forEach(node -> nodes.add(new ArrowFieldNode(node.length(), node.nulls())));
        for (Payload payload : packing.buffers()) {
            Bytes source = payload.source();
            if (body == null || source == null || source.size() == 0) {
                add(payload);
            } else {
                buffers.add(body.slice(source.address() - body.memoryAddress(), source.size()));
                body.getReferenceManager().retain();
            }
        }
    }

    private void add(Payload payload) {
        ArrowBuf buffer = allocator.buffer(payload.size());
        buffers.add(buffer);
        payload.writer().accept(VectorColumns.view(buffer).slice(0, payload.size()));
        buffer.writerIndex(payload.size());
    }

    /** Gives the vector its own reference to the buffers. */
    void loadInto(FieldVector vector) {
        if (nodes.size() == 1 && variadicCounts.isEmpty()) {
            // This avoids a VectorLoader, whose schema takes longer to build than the rest of a small batch does.
            vector.loadFieldBuffers(nodes.get(0), buffers);
            return;
        }
        int rows = nodes.get(0).getLength();
        try (ArrowRecordBatch batch = new ArrowRecordBatch(
                rows, nodes, buffers, NoCompressionCodec.DEFAULT_BODY_COMPRESSION, variadicCounts, true)) {
            new VectorLoader(VectorSchemaRoot.of(vector)).load(batch);
        }
    }

    @Override
    public void close() {
        buffers.forEach(ArrowBuf::close);
        buffers.clear();
    }
}
