package dev.pyferry.internal.run;

import dev.pyferry.internal.pool.Pool;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * The blocked callers of one job, in the moment between getting their answers and running again. The next chunk stays
 * open for that long.
 *
 * <p>Such callers often call again at once. If their worker got its next job first, they would all just miss it, and the
 * callers would stay split into small jobs that each pay a job's fixed cost. The wait is not for calls that may never
 * come. It ends when the last of these threads is running, which takes microseconds, and they need the processor in that
 * time anyway.
 */
final class Gathering {
    /** After this long, the pool's next event ends the wait, in case a thread has given up or does not get to run. */
    private static final long LIMIT_NANOS = 1_000_000;

    private final Pool pool;
    private final long answeredAt = System.nanoTime();
    private final AtomicInteger asleep = new AtomicInteger();
    private volatile boolean heldBack;

    Gathering(Pool pool) {
        this.pool = pool;
    }

    /** Counts a caller that is about to get its answer. */
    void expect(BlockedCall call) {
        asleep.incrementAndGet();
        call.gathering = this;
    }

    void woke() {
        if (asleep.decrementAndGet() == 0 && heldBack) {
            // Another thread sends the chunk, so that this last caller also has the time to join it.
            pool.placeSoon();
        }
    }

    boolean isUnderWay() {
        // The flag is set before the count is read, so either the last caller sees the flag, or we see no caller.
        heldBack = true;
        return asleep.get() > 0 && System.nanoTime() - answeredAt < LIMIT_NANOS;
    }
}
