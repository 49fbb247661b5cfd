package dev.pyferry.internal.scheduler;

import dev.pyferry.PyFerryException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A call that stays open on one worker over several jobs, such as a generator that waits for its next batch. It has
 * that worker to itself until it is done, so no other call can crash it, hold it up, or run inside its Python context.
 */
public final class Stream {
    final JobSource source;

    @Nullable
    Worker worker;

    long call;

    /** Whether it has waited for its caller, after which nobody can tell when it will give its worker back. */
    boolean hasRested;

    /** Why its worker is gone. The next step fails with it. */
    @Nullable
    Supplier<PyFerryException> loss;

    public Stream(JobSource source) {
        this.source = source;
    }
}
