package dev.pyferry.internal.transport;

import dev.pyferry.internal.memory.Bytes;
import dev.pyferry.internal.memory.Payload;
import dev.pyferry.internal.protocol.Frame;
import dev.pyferry.internal.protocol.Hello;
import dev.pyferry.internal.protocol.ProtocolException;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.lang.reflect.Field;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The memory that the host shares with one worker. Each end allocates in its own half, and says in a frame where a body
 * lies. The socket thus orders all access, and nobody ever waits for room: a body that does not fit goes inline.
 *
 * <pre>
 * 0                        half                     2 * half
 * | written by the host    | written by the worker  |
 * </pre>
 *
 * Touching unmapped memory would crash the JVM, so the mapping lasts until its owner and every lease have let go.
 *
 * <p>A result may be {@linkplain Lease#lend lent} to the caller where it lies, who may then keep it for ever. Two limits
 * keep that from harming others. Loans take at most a quarter of a worker's half, so its other results still find room.
 * And the JVM has only so many loans, since each keeps a whole mapping alive after its worker has gone.
 */
final class SharedMemory {
    private static final Logger LOG = LoggerFactory.getLogger(SharedMemory.class);
    private static final int STEP = 256 * 1024;
    private static final Semaphore LOANS =
            new Semaphore(2 * Runtime.getRuntime().availableProcessors());

    /** The place of one body in the host's half. It is free once the worker has released it and its lease is closed. */
    private static final class Region {
        final long end;
        boolean released;
        boolean leased = true;

        Region(long end) {
            this.end = end;
        }
    }

    private final RandomAccessFile file;
    private final ByteBuffer mapping;
    private final Bytes bytes;
    private final long half;
    private final TreeMap<Long, Region> regions = new TreeMap<>();
    private long reserved;
    private long lent;
    private int leases;
    private boolean closed;

    private SharedMemory(RandomAccessFile file, long size) throws IOException {
        this.file = file;
        mapping = file.getChannel().map(FileChannel.MapMode.READ_WRITE, 0, size);
        // Netty gives the mapping's address, because Arrow's way of finding it needs a JVM flag.
        ByteBuf wrapped = Unpooled.wrappedBuffer(mapping);
        if (!wrapped.hasMemoryAddress()) {
            throw new IOException("this JVM does not give the address of a mapping");
        }
        bytes = Bytes.at(wrapped.memoryAddress(), size);
        half = size / 2;
    }

    /** Maps what a worker offers, or returns null if it cannot be mapped. */
    static @Nullable SharedMemory open(Hello.Offer offer) {
        File path = new File(offer.path());
        long size = offer.bytes();
        try {
            // Opening would create a missing file, and mapping would extend a short one.
            if (size <= 0 || size > Integer.MAX_VALUE || path.length() != size) {
                throw new IOException(path + " is not there, or is not of the stated size");
            }
            RandomAccessFile file = new RandomAccessFile(path, "rw");
            try {
                return new SharedMemory(file, size);
            } catch (IOException e) {
                file.close();
                throw e;
            }
        } catch (IOException e) {
            LOG.debug("No shared memory; all bodies go through the socket", e);
            return null;
        }
    }

    @Nullable
    Lease write(Payload payload) {
        long offset = allocate(payload.size());
        if (offset < 0) {
            return null;
        }
        Frame.Shared place = new Frame.Shared(offset, payload.size());
        Lease lease = new Lease(place, bytes.slice(offset, payload.size()), () -> returned(offset));
        try {
            payload.writer().accept(lease.bytes());
            return lease;
        } catch (RuntimeException | Error e) {
            released(offset);
            lease.close();
            throw e;
        }
    }

    /**
     * Returns the offset of the first gap that fits, or -1. Taking the first keeps the memory in use small and in the
     * cache.
     */
    private synchronized long allocate(long size) {
        long start = 0;
        for (Map.Entry<Long, Region> region : regions.entrySet()) {
            if (region.getKey() - start >= size) {
                break;
            }
            start = region.getValue().end;
        }
        long end = (start + size + 63) & ~63L;
        if (closed || end > half || !reserve(end)) {
            return -1;
        }
        regions.put(start, new Region(end));
        leases++;
        return start;
    }

    /** Has the kernel commit new pages now, when it can refuse with an error and not with SIGBUS. */
    private boolean reserve(long end) {
        try {
            while (reserved < end) {
                byte[] zeros = new byte[(int) Math.min(STEP, half - reserved)];
                file.seek(reserved);
                file.write(zeros);
                reserved += zeros.length;
            }
            return true;
        } catch (IOException e) {
            return false;
        }
    }

    synchronized void released(long offset) {
        Region region = regions.get(offset);
        if (region == null || region.released) {
            throw new ProtocolException("RELEASE names the offset " + offset + ", which the worker does not hold");
        }
        region.released = true;
        if (!region.leased) {
            regions.remove(offset);
        }
    }

    private synchronized void returned(long offset) {
        regions.computeIfPresent(offset, (unused, region) -> {
            region.leased = false;
            return region.released ? null : region;
        });
        letGo();
    }

    synchronized Lease read(Frame.Shared place, Runnable release) {
        if (closed || place.offset() < half || place.length() < 0 || place.length() > 2 * half - place.offset()) {
            throw new ProtocolException("a body lies outside the worker's half of the shared memory");
        }
        // A file that is not sealed can be cut short, and reading past its end is a bus error.
        try {
            if (file.length() < bytes.size()) {
                throw new ProtocolException("the shared memory has shrunk");
            }
        } catch (IOException e) {
            throw new ProtocolException("the shared memory has no size: " + e, e);
        }
        leases++;
        Runnable end = () -> {
            release.run();
            letGo();
        };
        return new Lease(place, bytes.slice(place.offset(), place.length()), end, () -> permitLoan(place.length()));
    }

    private synchronized @Nullable Runnable permitLoan(long size) {
        if (closed || lent + size > half / 4 || !LOANS.tryAcquire()) {
            return null;
        }
        lent += size;
        return () -> endLoan(size);
    }

    private synchronized void endLoan(long size) {
        lent -= size;
        LOANS.release();
    }

    /** Copies a body from either half to the heap, so that it needs no lease. */
    synchronized Bytes copy(Frame.Shared place) {
        if (closed) {
            throw new IllegalStateException("the shared memory is closed");
        }
        return Bytes.of(bytes.slice(place.offset(), place.length()).toArray());
    }

    synchronized void close() {
        if (!closed) {
            closed = true;
            leases++;
            letGo();
        }
    }

    private synchronized void letGo() {
        if (--leases > 0 || !closed) {
            return;
        }
        try (file) {
            // Java 17 has no other way to unmap before the garbage collector does.
            Field unsafe = Class.forName("sun.misc.Unsafe").getDeclaredField("theUnsafe");
            unsafe.setAccessible(true);
            unsafe.getType().getMethod("invokeCleaner", ByteBuffer.class).invoke(unsafe.get(null), mapping);
        } catch (IOException | ReflectiveOperationException e) {
            LOG.debug("Left shared memory to the garbage collector", e);
        }
    }
}
