package dev.pyferry;

import dev.pyferry.internal.metrics.Counters;

/**
 * Measures chosen calls, such as those of one request or task, separately from the other calls of the same function.
 * Pass it to {@link Udf#tally}. It is safe to share between threads.
 */
public final class Tally {
    final Counters counters = new Counters();

    /** Makes a tally whose totals are zero. */
    public Tally() {}

    /** Returns the totals so far. They include every result that has been read. */
    public FunctionStatistics statistics() {
        return counters.snapshot();
    }
}
