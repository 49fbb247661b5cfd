package dev.pyferry.internal.memory;

import dev.pyferry.PyFerryException;
import java.util.Objects;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.memory.util.MemoryUtil;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Arrow's access to native memory, which the application controls: it picks the JVM's flags, Arrow's version and the
 * allocator. Calls with Java values need none of it, since their bodies can stay on the heap and go over the socket.
 */
public final class ArrowMemory {
    /** The reason why Arrow cannot reach native memory, or null if it can. */
    private static final @Nullable String OBSTACLE = probe();

    private ArrowMemory() {}

    private static @Nullable String probe() {
        try {
            MemoryUtil.freeMemory(MemoryUtil.allocateMemory(1));
            return null;
        } catch (LinkageError e) {
            String obstacle = "Arrow cannot reach native memory. Arrow 18 needs --add-opens=java.base/java.nio="
                    + Objects.requireNonNullElse(
                            BufferAllocator.class.getModule().getName(), "ALL-UNNAMED")
                    + ", and every version needs a JVM without --sun-misc-unsafe-memory-access=deny. Arrow says: "
                    + Objects.requireNonNullElse(e.getCause(), e);
            LoggerFactory.getLogger(ArrowMemory.class).warn("Pools will use no shared memory. {}", obstacle);
            return obstacle;
        }
    }

    /** Whether a view from {@link Bytes#at} can be used in this JVM. */
    public static boolean isReachable() {
        return OBSTACLE == null;
    }

    /** An allocator of the kind that the application has chosen. The caller closes it. */
    public static BufferAllocator newAllocator(long limit) {
        if (OBSTACLE != null) {
            throw new PyFerryException(OBSTACLE);
        }
        try {
            return new RootAllocator(limit);
        } catch (LinkageError e) {
            throw new PyFerryException(
                    "Arrow has no allocator that works. If the application has none, add the dependency"
                            + " org.apache.arrow:arrow-memory-unsafe. A module must also require"
                            + " org.apache.arrow.memory.unsafe.",
                    e);
        }
    }
}
