package dev.pyferry.internal.pool;

import dev.pyferry.PoolOverloadedException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Limits the number and the size of the calls that may wait for a worker. Streams do not count, since their readers
 * hold them back.
 */
public final class QueueLimit {
    private final int maxCalls;
    private final long maxBytes;
    private final AtomicInteger calls = new AtomicInteger();
    private final AtomicLong bytes = new AtomicLong();

    QueueLimit(int maxCalls, long maxBytes) {
        this.maxCalls = maxCalls;
        this.maxBytes = maxBytes;
    }

    int calls() {
        return calls.get();
    }

    /**
     * Takes a place for one call, and returns the bytes to give back with it. Small arguments are bounded well enough by
     * their number and cost nothing, so large ones cannot crowd them out. One call alone may be of any size.
     */
    public long enter(String function, long size) {
        if (calls.incrementAndGet() > maxCalls) {
            calls.decrementAndGet();
            throw refusal(function, maxCalls + ". Slow down, add workers, or raise queueLimit.");
        }
        if (size * maxCalls <= maxBytes) {
            return 0;
        }
        long before = bytes.getAndAdd(size);
        if (before > 0 && before + size > maxBytes) {
            leave(1, size);
            throw refusal(function, maxBytes + " bytes. Slow down, add workers, or raise queueBytes.");
        }
        return size;
    }

    public void leave(int count, long size) {
        calls.addAndGet(-count);
        bytes.addAndGet(-size);
    }

    private static PoolOverloadedException refusal(String function, String limit) {
        return new PoolOverloadedException("Refused a call of " + function + ": the queue is at its limit of " + limit);
    }
}
