package dev.pyferry;

import dev.pyferry.internal.metrics.Counters;

/**
 * The cost of some calls, such as those of one request or task, apart from that of a function's other callers. Give it to
 * {@link Udf#tally}. It is safe to share between threads.
 */
public final class Tally {
    final Counters counters = new Counters();

    /** Starts at zero. */
    public Tally() {}

    /** The totals so far. They include every result that has been read. */
    public FunctionStatistics statistics() {
        return counters.snapshot();
    }
}
