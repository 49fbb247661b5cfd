package dev.pyferry.internal.fuzz;

import com.sun.management.ThreadMXBean;
import dev.pyferry.internal.codec.Codec;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.function.Supplier;

/** A parser under test. Whatever the input, it gives a value that survives a round trip, or its own error. */
interface Target {
    /** Returns whether the parser took the input. Anything thrown is a finding. */
    boolean check(byte[] input);

    /** Valid inputs for a fuzzer to start from. */
    List<byte[]> seeds() throws IOException;

    static Target named(String name) {
        return switch (name) {
            case "frames" -> new FramesTarget();
            case "ddl" -> new DdlTarget(0);
            case "long-ddl" -> new DdlTarget(100_000);
            case "pickle" -> new BodyTarget(Codec.PICKLE);
            case "packed" -> new BodyTarget(Codec.SPARSE);
            case "arrow" -> new BodyTarget(Codec.ARROW);
            default -> throw new IllegalArgumentException("There is no target " + name);
        };
    }

    /** Fails if the parser allocates far more than its input could fill. */
    static <T> T frugally(int inputBytes, Supplier<T> parser) {
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        // The first try may be charged for loading a class, and for instrumenting it.
        for (int tries = 0; tries < 2; tries++) {
            long most = threads.getCurrentThreadAllocatedBytes() + (8 << 20) + 1000L * inputBytes;
            try {
                T value = parser.get();
                if (threads.getCurrentThreadAllocatedBytes() < most) {
                    return value;
                }
            } catch (RuntimeException e) {
                if (threads.getCurrentThreadAllocatedBytes() < most) {
                    throw e;
                }
            }
        }
        throw new AssertionError("it allocated too much");
    }

    static void require(boolean holds, String finding) {
        if (!holds) {
            throw new AssertionError(finding);
        }
    }
}
