package dev.pyferry.internal.scheduler;

import dev.pyferry.CallTimeoutException;
import dev.pyferry.Health;
import dev.pyferry.PoolOverloadedException;
import dev.pyferry.PyFerryException;
import dev.pyferry.WorkerCrashedException;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * Words the errors with which the scheduler fails calls. Each is a supplier, so that every caller gets an exception of
 * its own, and so that it is made outside the pool's lock.
 */
final class Causes {
    private Causes() {}

    static Supplier<PyFerryException> timeout(JobSource source, boolean started, Health health) {
        String what = switch (source.kind) {
            case CALLS -> "A call of ";
            case GENERATOR -> "The wait for an item of ";
            default -> "A batch of ";
        };
        return () -> new CallTimeoutException(
                what + source.traits.label() + " timed out after "
                        + source.traits.timeout() / 1_000_000 + " ms, "
                        + (started ? "in Python" : "before a worker was free") + " ("
                        + health.pids().size() + " of " + health.size() + " workers up, " + health.busy() + " busy, "
                        + health.queued() + " calls queued).",
                health.startFailure().orElse(null));
    }

    static Supplier<PyFerryException> loss(
            boolean ofObject, Function<String, WorkerCrashedException> report, String activity) {
        return () -> {
            WorkerCrashedException death = report.apply(activity);
            return !ofObject
                    ? death
                    : new WorkerCrashedException(
                            "This object's state is lost, since its worker died. Create a new one. "
                                    + death.getMessage(),
                            death.exitStatus());
        };
    }

    static Supplier<PyFerryException> tooMany(JobSource source, Limits limits) {
        String why = source.isNested()
                ? "waiting for callbacks. Nest fewer calls in callbacks."
                : "kept by streams that nobody reads. Close their readers.";
        return () -> new PoolOverloadedException("Refused a call of " + source.traits.label() + ": " + limits.size()
                + " workers and " + Limits.MAX_EXTRA + " more processes are " + why);
    }

    static Supplier<PyFerryException> deadlock(JobSource source) {
        return () -> new PyFerryException("Refused a callback's call of " + source.traits.label()
                + ", which would deadlock: that object, or its worker, is busy with a call that waits for this"
                + " callback. Call the object after the callback has returned.");
    }
}
