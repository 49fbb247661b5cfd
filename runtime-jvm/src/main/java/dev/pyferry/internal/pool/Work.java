package dev.pyferry.internal.pool;

import dev.pyferry.PyFerryException;
import dev.pyferry.internal.scheduler.Input;
import dev.pyferry.internal.scheduler.Job;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Rows that a caller has handed to the pool. Each row ends once: in a trip's {@link Trip#complete}, in {@link #recover}
 * or in {@link #fail}. The methods run on the pool's threads, so they must be quick and run no code of the user's.
 */
public interface Work extends Input {
    Trip trip(Job job);

    /** The callbacks of the call, if it has any. Such a call is never merged, so it is the only one in this work. */
    default @Nullable Dialogue dialogue() {
        return null;
    }

    /** The MDC of each row's caller, or just one if the rows have one caller. It is empty if no caller has an MDC. */
    List<Map<String, String>> mdc(int from, int to);

    /**
     * Fails some rows.
     *
     * @param lost whether only a job with these rows was lost. Otherwise the caller has timed out, or the pool is
     *     closed.
     */
    void fail(int from, int to, Supplier<PyFerryException> cause, boolean lost);

    /** Takes the answers of merged calls from a worker's journal. No other work is journaled. */
    default void recover(int from, List<byte[]> entries) {
        throw new IllegalStateException("only single calls are journaled");
    }
}
