package dev.pyferry.internal.groups;

import dev.pyferry.PyFerryException;
import dev.pyferry.Remedy;
import dev.pyferry.internal.columns.Column;
import dev.pyferry.internal.columns.Packing;
import dev.pyferry.internal.memory.Bytes;
import java.util.IdentityHashMap;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.OutOfMemoryException;

/** Memory from the caller's allocator, so that its limit is the limit of grouping. All of it is freed together. */
final class Arena implements AutoCloseable {
    private final BufferAllocator allocator;
    private final IdentityHashMap<Bytes, ArrowBuf> buffers = new IdentityHashMap<>();

    Arena(BufferAllocator allocator) {
        this.allocator = allocator;
    }

    /** Allocates memory whose contents are undefined. */
    Bytes allocate(long size) {
        try {
            ArrowBuf buffer = allocator.buffer(size);
            Bytes bytes = Bytes.at(buffer.memoryAddress(), size);
            buffers.put(bytes, buffer);
            return bytes;
        } catch (OutOfMemoryException e) {
            throw new PyFerryException(
                    "Grouping needs more memory than the allocator allows; it has " + allocator.getAllocatedMemory()
                            + " bytes in use.",
                    Remedy.ALLOW_MORE_MEMORY,
                    e);
        }
    }

    Bytes zeros(long size) {
        Bytes bytes = allocate(size);
        bytes.fill(0);
        return bytes;
    }

    Column copy(Column column) {
        return Packing.copy(column, payload -> {
            Bytes target = allocate(payload.size());
            payload.writer().accept(target);
            return target;
        });
    }

    void free(Bytes bytes) {
        ArrowBuf buffer = buffers.remove(bytes);
        if (buffer != null) {
            buffer.close();
        }
    }

    @Override
    public void close() {
        buffers.values().forEach(ArrowBuf::close);
        buffers.clear();
    }
}
