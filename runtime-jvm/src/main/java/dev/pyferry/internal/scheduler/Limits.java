package dev.pyferry.internal.scheduler;

/**
 * The pool's settings that the scheduler applies. Times are in nanoseconds, and PoolBuilder documents each.
 *
 * @param size the number of workers that the pool wants
 * @param debugging whether a worker may stand at a breakpoint, so that no limit on a call or a load applies
 */
public record Limits(
        int size, boolean merging, long grace, long stuckAfter, long startTimeout, long maxCalls, boolean debugging) {
    /** How long one job should keep a worker from a single call. */
    static final long SLICE = 20_000_000;

    /** How long a job may run, or work may wait for a worker of its own, before it counts as holding others up. */
    static final long PATIENCE = 250_000_000;

    /** How many processes the pool may run beyond its size, for streams that keep theirs. */
    static final int MAX_EXTRA = 32;
}
