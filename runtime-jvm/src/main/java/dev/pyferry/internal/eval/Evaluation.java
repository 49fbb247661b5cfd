package dev.pyferry.internal.eval;

import dev.pyferry.PyFerryException;
import dev.pyferry.internal.columns.Column;
import dev.pyferry.internal.memory.Bytes;
import dev.pyferry.internal.memory.Payload;
import dev.pyferry.internal.pool.Client;
import dev.pyferry.internal.pool.Job;
import dev.pyferry.internal.transport.Lease;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A scalar function over a sequence of batches, on all workers at once, with the results in order.
 *
 * <p>The caller lends one batch at a time. Whenever a worker has room, the pool takes the next piece of it and copies
 * that piece straight to the worker. When all of it has been copied the evaluation is <em>hungry</em>, and the caller
 * may lend the next. Nothing here waits for the caller, and a piece holds a worker only while Python runs it, so a slow
 * or vanished caller delays nobody.
 *
 * <p>A batch's deadline runs from when the batches before it are done. After a failure no more pieces are cut.
 */
public final class Evaluation implements Client, AutoCloseable {
    private final Plan plan;
    private final Runnable onDone;
    private final Lane lane;
    private final Monitor lock = new Monitor();
    /** Those not yet released. Only the last can have rows left to cut. */
    private final Deque<Batch> batches = new ArrayDeque<>();

    private final Deque<BatchPiece> retries = new ArrayDeque<>();
    private long rowsSubmitted;
    private long turnStarted;
    /** The pieces that are reading the lent columns at this moment. */
    private int staging;

    private boolean oneDeadline;
    private boolean measured;
    private boolean failed;

    public Evaluation(Plan plan) {
        this(plan, () -> {});
    }

    /** For the batches of one call, which share a deadline that runs from the first. */
    public static Evaluation withOneDeadline(Plan plan) {
        Evaluation evaluation = new Evaluation(plan);
        evaluation.oneDeadline = true;
        return evaluation;
    }

    /** @param onDone is told, under the lock, whenever a batch may have become done */
    Evaluation(Plan plan, Runnable onDone) {
        this.plan = plan;
        this.onDone = onDone;
        lane = plan.lane(this, 2);
    }

    /** How many batches are worth having under way. */
    public int window() {
        return 2 * plan.engine().workers.size() + 1;
    }

    /** Lends the columns until this evaluation is next hungry, or is closed. */
    public Batch submit(List<Column> columns, int rows) {
        plan.engine().workers.checkOpen();
        Batch batch = new Batch(rowsSubmitted, rows, columns);
        rowsSubmitted += rows;
        lock.run(() -> {
            turnStarted = (oneDeadline ? batch.firstRow == 0 : running() == null) ? batch.submittedAt : turnStarted;
            batches.add(batch);
        });
        plan.engine().workers.dispatcher().wake(this);
        return batch;
    }

    public boolean isHungry() {
        return lock.get(() -> !failed && staging == 0 && uncut() == null);
    }

    /** Waits until the batch is done, and returns true; or, if asked, until this evaluation is hungry. */
    public boolean await(Batch batch, boolean orHungry) {
        lock.await(() -> batch.done || (orHungry && isHungry()));
        return lock.get(() -> batch.done);
    }

    /** Frees the answers of the oldest batch. */
    public void release() {
        lock.run(() -> batches.remove().release());
    }

    /** Cancels what is under way, and returns once nothing reads the lent columns any more. */
    @Override
    public void close() {
        lock.run(() -> fail(Failures::cancelled));
        lock.awaitUninterruptibly(() -> staging == 0);
        lock.run(() -> {
            batches.forEach(Batch::release);
            batches.clear();
        });
    }

    @Override
    public @Nullable Lane lane() {
        return lock.get(() -> !retries.isEmpty() ? retries.element().apart : failed || uncut() == null ? null : lane);
    }

    @Override
    public @Nullable Job take(Lane offered) {
        return lock.get(() -> {
            if (!offered.equals(lane())) {
                return null;
            }
            staging++;
            return retries.isEmpty() ? cut(batches.getLast()) : retries.remove();
        });
    }

    private BatchPiece cut(Batch batch) {
        int rows = batch.rows - batch.rowsCut;
        if (plan.isFreeToCut()) {
            // A vectorised function often has a large cost per batch, so it is cut no finer than one piece per worker.
            int share = plan.share(batch.rows);
            int wanted =
                    Math.max(plan.pace().rows(), plan.isVectorised() ? share : Math.min(share, plan.concurrency()));
            // A pace that was measured on other data may be far too fast for this.
            rows = Math.min(rows, measured ? wanted : Math.min(wanted, share));
        }
        rows = plan.fit(batch.columns, batch.rowsCut, rows);
        BatchPiece piece = new BatchPiece(batch, batch.pieces.size(), batch.rowsCut, rows, null);
        batch.pieces.add(null);
        batch.rowsCut += rows;
        return piece;
    }

    @Override
    public void expire(long now) {
        Duration timeout = plan.timeout();
        lock.run(() -> {
            Batch batch = running();
            if (timeout != null && batch != null && now - turnStarted > timeout.toNanos()) {
                plan.counters().failed(1);
                fail(plan.engine().timeout("A batch of " + plan.label(), timeout, batch.rowsCut > 0));
            }
        });
    }

    @Override
    public void refuse(Supplier<PyFerryException> cause) {
        lock.run(() -> {
            if (lane() != null) {
                fail(cause);
            }
        });
    }

    private void fail(Supplier<PyFerryException> cause) {
        failed = true;
        retries.clear();
        batches.forEach(batch -> batch.fail(cause));
        lock.signal();
        onDone.run();
    }

    private @Nullable Batch uncut() {
        Batch last = batches.peekLast();
        return last != null && last.rowsCut < last.rows ? last : null;
    }

    private @Nullable Batch running() {
        for (Batch batch : batches) {
            if (!batch.done) {
                return batch;
            }
        }
        return null;
    }

    private final class BatchPiece extends Piece {
        private final Batch batch;
        private final int place;
        /** For a second try: the first one's body, since the caller's columns are long gone. */
        private final @Nullable Bytes saved;

        private final Lane apart = new Lane(this, 1);

        BatchPiece(Batch batch, int place, int from, int rows, @Nullable Bytes saved) {
            super(
                    Evaluation.this.plan,
                    Evaluation.this.plan.pace(),
                    batch.columns,
                    from,
                    rows,
                    from == 0 ? batch.submittedAt : System.nanoTime());
            this.batch = batch;
            this.place = place;
            this.saved = saved;
        }

        @Override
        public Description description() {
            return plan.describe(1, false);
        }

        @Override
        Payload encode() {
            return saved != null ? Payload.of(saved) : super.encode();
        }

        @Override
        public Lease stage(Function<Payload, Lease> link) {
            try {
                return super.stage(link);
            } finally {
                lock.run(() -> {
                    if (--staging == 0 && (failed || uncut() == null)) {
                        lock.signal();
                    }
                });
            }
        }

        @Override
        boolean borrowsAnswers() {
            return true;
        }

        @Override
        public boolean isAbandoned(long now) {
            expire(now);
            return lock.get(() -> batch.done);
        }

        @Override
        boolean retry(Bytes input) {
            if (saved != null) {
                return false;
            }
            BatchPiece again = new BatchPiece(batch, place, from, rows, input.onHeap());
            lock.run(() -> {
                if (!batch.done) {
                    retries.add(again);
                }
            });
            plan.engine().workers.dispatcher().wake(Evaluation.this);
            return true;
        }

        @Override
        void ended() {
            lock.run(() -> {
                if (batch.done) {
                    release();
                    return;
                }
                measured = true;
                failed |= !plan.isolate() && answers.stream().anyMatch(Answer.Failed.class::isInstance);
                boolean hadTurn = batch.equals(running());
                batch.pieces.set(place, this);
                batch.settle(plan.isolate());
                if (batch.done) {
                    turnStarted = hadTurn && !oneDeadline ? System.nanoTime() : turnStarted;
                    lock.signal();
                    onDone.run();
                }
            });
        }
    }
}
