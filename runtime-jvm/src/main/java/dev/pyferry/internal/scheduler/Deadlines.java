package dev.pyferry.internal.scheduler;

import dev.pyferry.PyFerryException;
import java.util.function.BiFunction;
import java.util.function.Supplier;

/**
 * Applies every limit on time, once a tick. A row's timeout begins when it was submitted or when its source's turn
 * came, whichever is later, and is the same whether the row waits or runs. A job that nobody waits for is cancelled, and
 * a worker that overstays a cancel, a request or its own exit is killed.
 */
final class Deadlines {
    private final State state;
    private final Fleet fleet;

    /** Makes the error for a source's rows, given whether they had reached a worker. */
    private final BiFunction<JobSource, Boolean, Supplier<PyFerryException>> timeout;

    Deadlines(State state, Fleet fleet, BiFunction<JobSource, Boolean, Supplier<PyFerryException>> timeout) {
        this.state = state;
        this.fleet = fleet;
        this.timeout = timeout;
    }

    void expireWaiting(JobSource source) {
        // A caller whose own open streams keep the workers is waiting for itself, so that time does not count.
        if (source.streams > 0 && !source.stepsTakeTurns()) {
            return;
        }
        for (Span head = source.head(); head != null && isLate(source, head, head.from()); head = source.head()) {
            Span late = source.take(lateRows(source, head.sealed()));
            fail(source, late, source.kind != JobSource.Kind.CALLS && !source.jobs.isEmpty());
        }
    }

    private boolean isLate(JobSource source, Span span, int row) {
        long age = Math.min(state.now - span.input().submittedAt(row), state.now - source.turnAt);
        return source.traits.timeout() > 0 && age > source.traits.timeout() && !state.limits.debugging();
    }

    /**
     * How many rows at the front of the span are late. Each single call has a deadline of its own, but the rows of a
     * batch share one.
     */
    private int lateRows(JobSource source, Span span) {
        int row = span.from();
        while (row < span.to() && isLate(source, span, row)) {
            row = source.kind == JobSource.Kind.CALLS ? row + 1 : span.to();
        }
        return row - span.from();
    }

    private void fail(JobSource source, Span span, boolean started) {
        state.emit(new Action.Fail(span.input(), span.from(), span.to(), timeout.apply(source, started), false));
    }

    void tick(Worker worker) {
        for (Job job : worker.jobs()) {
            Span owed = job.owed;
            int late = lateRows(job.source, owed);
            if (late > 0) {
                job.owed = owed.range(owed.from() + late, owed.to());
                fail(job.source, owed.range(owed.from(), owed.from() + late), true);
            }
            // No answer can come from a worker that is stopping, so whatever it still runs only delays its exit.
            if (!job.cancelled && (worker.state == Worker.State.STOPPING || isAbandoned(job))) {
                cancel(job);
            }
        }
        if (worker.state != Worker.State.STOPPING) {
            watch(worker);
        } else if (state.now - worker.changedAt > state.limits.grace()) {
            state.emit(new Action.Kill(worker, "it did not exit when its connection ended", true));
        }
    }

    /** A job that was taken back before it began needs no cancel, and its worker is not to blame for it. */
    private static boolean isAbandoned(Job job) {
        return !job.takenBack && !job.owed.isWanted();
    }

    void cancel(Job job) {
        job.cancelled = true;
        job.cancelledAt = state.now;
        state.emit(new Action.Cancel(job.worker, job));
    }

    private void watch(Worker worker) {
        Limits limits = state.limits;
        if (limits.debugging()) {
            return;
        }
        long silence = state.now - worker.changedAt;
        if (worker.asked != null && silence > limits.startTimeout()) {
            fleet.kill(worker, "it took longer than the start timeout of " + limits.startTimeout() / 1_000_000 + " ms");
            return;
        }
        long oldest = worker.asked != null ? silence : 0;
        for (Job job : worker.jobs()) {
            long age = worker.age(job, state.now);
            oldest = Math.max(oldest, age);
            // Without a journal, nobody can tell whether an async job holds up the job that seems to be running.
            boolean suspect = job.awaits() && !worker.hasJournal && silence > limits.stuckAfter();
            if (job.cancelled
                    && (hasTurn(job) || suspect)
                    && Math.min(silence, state.now - job.cancelledAt) > limits.grace()) {
                fleet.kill(
                        worker,
                        "a cancelled call of " + job.source.traits.label() + " did not stop within "
                                + limits.grace() / 1_000_000 + " ms");
                return;
            }
            if (job.source.kind == JobSource.Kind.GENERATOR && !job.cancelled) {
                // One step may bring many items, and only a long wait for the next is suspicious.
                age = Math.min(age, state.now - job.input().submittedAt(0));
            }
            if (hasTurn(job) && !job.reportedStuck && job.source.traits.timeout() == 0 && age > limits.stuckAfter()) {
                job.reportedStuck = true;
                state.emit(new Action.ReportStuck(job, age));
            }
        }
        if (oldest > limits.grace()) {
            state.emit(new Action.Examine(worker, state.now - oldest));
        }
    }

    /** Whether nothing else holds the main thread, so that the job itself is what takes the time. */
    private static boolean hasTurn(Job job) {
        Worker worker = job.worker;
        return job.awaits()
                ? worker.deaf || (worker.asked == null && worker.running.isEmpty())
                : worker.running.get(0).equals(job);
    }
}
