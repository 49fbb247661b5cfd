package dev.pyferry.internal.run;

import dev.pyferry.PyFerryException;
import dev.pyferry.internal.columns.Column;
import dev.pyferry.internal.plan.Failures;
import dev.pyferry.internal.plan.Plan;
import dev.pyferry.internal.pool.LogContexts;
import dev.pyferry.internal.scheduler.JobSource;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A scalar function over a sequence of batches, on all workers at once, with the results in order.
 *
 * <p>The caller lends one batch at a time. Whenever a worker has room, the scheduler cuts a job from it, whose rows are
 * copied straight to that worker. When all of them have been copied the run is <em>hungry</em>, and the caller may lend
 * the next. Nothing here waits for the caller, and a job holds a worker only while Python runs it, so a slow or vanished
 * caller delays nobody.
 */
public final class ScalarRun implements AutoCloseable {
    final Plan plan;
    final List<Map<String, String>> mdc = LogContexts.captureForAllRows();

    /** Guards this run and its batches. The scheduler takes it inside the pool's lock, so no event is sent under it. */
    final Monitor lock = new Monitor();

    /** No row after this one is wanted any more. */
    volatile long firstFailedRow = Long.MAX_VALUE;

    /** How many threads are reading the lent columns at this moment. */
    int copying;

    private final JobSource source;
    private final boolean oneTimeout;
    private final Runnable onDone;

    /** Those not yet released. Only the last can have rows left to copy. */
    private final Deque<Batch> batches = new ArrayDeque<>();

    private long rowsSubmitted;
    private long startedAt;
    private @Nullable Supplier<PyFerryException> failure;

    public ScalarRun(Plan plan) {
        this(plan, JobSource.Kind.BATCHES, () -> {});
    }

    /** For the batches of one call, which share a timeout that runs from the first. */
    public static ScalarRun withOneTimeout(Plan plan) {
        return new ScalarRun(plan, JobSource.Kind.BULK, () -> {});
    }

    /** @param onDone is told, under the lock, whenever a batch may have become done */
    ScalarRun(Plan plan, JobSource.Kind kind, Runnable onDone) {
        this.plan = plan;
        this.onDone = onDone;
        oneTimeout = kind == JobSource.Kind.BULK;
        source = plan.newSource(kind);
    }

    /** How many batches are worth having under way. */
    public int window() {
        return 2 * plan.pool().size() + 1;
    }

    /** Lends the columns until this run is next hungry, or is closed. */
    public Batch submit(List<Column> columns, int rows) {
        if (rowsSubmitted == 0) {
            plan.checkOpen();
        }
        plan.pool().checkOpen();
        startedAt = oneTimeout && rowsSubmitted > 0 ? startedAt : System.nanoTime();
        Batch batch = new Batch(this, rowsSubmitted, rows, columns, startedAt);
        rowsSubmitted += rows;
        lock.run(() -> {
            batches.add(batch);
            if (failure != null) {
                batch.end(failure);
            }
        });
        if (rows > 0) {
            plan.pool().event(scheduler -> scheduler.submit(source, batch, null));
        }
        return batch;
    }

    public boolean isHungry() {
        return lock.get(() -> firstFailedRow == Long.MAX_VALUE
                && copying == 0
                && (batches.isEmpty() || !batches.getLast().needsColumns()));
    }

    /** Waits until the batch is done, and returns true; or, if asked, until this run is hungry. */
    public boolean await(Batch batch, boolean orHungry) {
        lock.await(() -> batch.done || (orHungry && isHungry()));
        return batch.done;
    }

    /** Frees the answers of the oldest batch. */
    public void release() {
        lock.run(() -> batches.remove().release());
    }

    /** Fails every batch that is not done yet, and any that is still to come. */
    void fail(Supplier<PyFerryException> cause) {
        lock.run(() -> {
            failure = cause;
            firstFailedRow = -1;
            batches.forEach(batch -> batch.end(cause));
            changed();
        });
    }

    void changed() {
        lock.signal();
        onDone.run();
    }

    /** Cancels what is under way, and returns once nothing reads the lent columns any more. */
    @Override
    public void close() {
        fail(Failures::cancelled);
        lock.awaitUninterruptibly(() -> copying == 0);
        lock.run(() -> {
            batches.forEach(Batch::release);
            batches.clear();
        });
        plan.pool().event(scheduler -> scheduler.end(source));
    }
}
