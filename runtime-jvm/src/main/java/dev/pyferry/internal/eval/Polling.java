package dev.pyferry.internal.eval;

import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Lets a blocked caller poll briefly before it parks, since waking an idle core takes longer than a short call does.
 *
 * <p>That pays only while the caller and its worker each have a core. On a busy machine a thread that yields waits out
 * another's whole time slice, so a poll that overruns turns polling off for a while, and for longer each time. The counts
 * are only hints, so races on them do no harm.
 */
final class Polling {
    private static final int CALLERS = Runtime.getRuntime().availableProcessors() / 2;
    private static final long POLL_NANOS = 100_000;
    private static final int MAX_PENALTY = 4096;

    /** The threads that are blocked in a single call, or on a single batch. */
    final AtomicInteger callers = new AtomicInteger();

    private int penalty;
    private int callsToSkip;

    boolean isWorthwhile() {
        return callers.get() <= CALLERS && callsToSkip <= 0;
    }

    @SuppressWarnings("ThreadPriorityCheck") // The thread that will deliver the result may need this core.
    void poll(Future<?> result) {
        if (!isWorthwhile()) {
            callsToSkip = Math.max(0, callsToSkip - 1);
            return;
        }
        long start = System.nanoTime();
        while (!result.isDone() && System.nanoTime() - start < POLL_NANOS) {
            Thread.yield();
        }
        if (System.nanoTime() - start > 4 * POLL_NANOS) {
            callsToSkip = penalty;
            penalty = Math.min(2 * penalty + 8, MAX_PENALTY);
        } else {
            penalty = Math.max(0, penalty - 1 - penalty / 64);
        }
    }
}
