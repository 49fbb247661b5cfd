package dev.pyferry.internal.run;

import dev.pyferry.PyFerryException;
import dev.pyferry.internal.columns.Column;
import dev.pyferry.internal.plan.Failures;
import dev.pyferry.internal.plan.Plan;
import dev.pyferry.internal.pool.LogContexts;
import dev.pyferry.internal.scheduler.JobSource;
import dev.pyferry.internal.transport.DirectReader;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.function.Function;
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
    /** A batch is brief if a job of the usual length, which is 5 to 20 ms, would hold this many of it. */
    private static final int BRIEF_BATCHES_IN_A_JOB = 8;

    final Plan plan;
    final List<Map<String, String>> mdc = LogContexts.captureForAllRows();

    /** Guards this run and its batches. The scheduler takes it inside the pool's lock, so no event is sent under it. */
    final Monitor lock = new Monitor();

    /** No row after this one is wanted any more. */
    volatile long firstFailedRow = Long.MAX_VALUE;

    /** How many threads are reading the lent columns at this moment. */
    int copying;

    /** The thread that is submitting a brief batch in {@link #call}, until it has been given a worker's socket to read. */
    volatile @Nullable Thread loneCaller;

    /** Set, by that thread itself, if it has to read the reply. */
    @Nullable
    DirectReader reader;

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

    /**
     * Runs one batch and gives it to {@code finish} when it is done. The caller of a brief batch, such as one of DuckDB's
     * chunks, reads the reply itself, as that of a lone single call does.
     *
     * <p>The columns are borrowed until this returns. The answers are valid only inside {@code finish}.
     */
    public static <T> T call(Plan plan, List<Column> columns, int rows, Function<Batch, T> finish) {
        CompletableFuture<Void> done = new CompletableFuture<>();
        try (ScalarRun run = new ScalarRun(plan, JobSource.Kind.BATCHES, () -> done.complete(null))) {
            Batch batch;
            plan.pool().blockedCallers.incrementAndGet();
            try {
                batch = run.submitAndRead(columns, rows, done);
                run.await(batch, false);
            } finally {
                plan.pool().blockedCallers.decrementAndGet();
            }
            return finish.apply(batch);
        }
    }

    private Batch submitAndRead(List<Column> columns, int rows, Future<?> done) {
        boolean brief = source.isBrief() && rows <= plan.pacedRows() / BRIEF_BATCHES_IN_A_JOB;
        loneCaller = brief ? Thread.currentThread() : null;
        try {
            return submit(columns, rows);
        } finally {
            loneCaller = null;
            // Nobody else reads that socket until this has given it back.
            if (reader != null) {
                reader.readUntil(done);
            }
        }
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
