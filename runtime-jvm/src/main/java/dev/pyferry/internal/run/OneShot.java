package dev.pyferry.internal.run;

import dev.pyferry.PyFerryException;
import dev.pyferry.internal.columns.Column;
import dev.pyferry.internal.plan.Plan;
import dev.pyferry.internal.pool.Pool;
import dev.pyferry.internal.scheduler.JobSource;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A run of exactly one batch, with a future. {@link ScalarRun#call} is the blocking form. */
public final class OneShot<T> {
    private final Pool pool;
    private final ScalarRun run;
    private final Function<Batch, T> finish;
    private final Runnable cleanUp;
    private final Consumer<T> discard;
    private final CompletableFuture<T> future = new CompletableFuture<>();
    /** Held while the result is built, so that a cancel returns only once all the caller's memory is free. */
    private final ReentrantLock lock = new ReentrantLock();

    private @Nullable Batch batch;
    private long charged;
    private volatile boolean over;

    private OneShot(Plan plan, Function<Batch, T> finish, Runnable cleanUp, Consumer<T> discard) {
        this.finish = finish;
        this.cleanUp = cleanUp;
        this.discard = discard;
        pool = plan.pool();
        run = new ScalarRun(plan, JobSource.Kind.BULK, this::schedule);
    }

    /**
     * The columns must be on the heap. Every failure, a refusal too, arrives through the future.
     *
     * @param cleanUp runs once, before the future completes or its cancel returns
     * @param discard gets a result that was finished just as the caller gave up
     */
    @SuppressWarnings("FutureReturnValueIgnored")
    public static <T> CompletableFuture<T> start(
            Plan plan,
            List<Column> columns,
            int rows,
            Function<Batch, T> finish,
            Runnable cleanUp,
            Consumer<T> discard) {
        long charged;
        try {
            plan.checkOpen();
            long bytes =
                    columns.stream().mapToLong(column -> column.all().bytes()).sum();
            charged = plan.pool().queueLimit.enter(plan.label(), bytes);
        } catch (PyFerryException e) {
            plan.counters().failed(1);
            cleanUp.run();
            return CompletableFuture.failedFuture(e);
        }
        OneShot<T> shot = new OneShot<>(plan, finish, cleanUp, discard);
        shot.charged = charged;
        shot.future.whenComplete((value, failure) -> shot.end());
        shot.lock.lock();
        try {
            shot.batch = shot.run.submit(columns, rows);
        } catch (PyFerryException e) {
            shot.future.completeExceptionally(e);
        } finally {
            shot.lock.unlock();
        }
        if (rows == 0) {
            shot.schedule();
        }
        return shot.future;
    }

    private void schedule() {
        if (!over) {
            pool.callbacks.deliver(1, unused -> conclude());
        }
    }

    private void conclude() {
        T value;
        try {
            value = build();
        } catch (RuntimeException | Error e) {
            future.completeExceptionally(e);
            return;
        }
        if (value != null && !future.complete(value)) {
            discard.accept(value);
        }
    }

    private @Nullable T build() {
        lock.lock();
        try {
            return over || batch == null ? null : finish.apply(batch);
        } finally {
            end();
            lock.unlock();
        }
    }

    private void end() {
        lock.lock();
        try {
            if (!over) {
                over = true;
                run.close();
                pool.queueLimit.leave(1, charged);
                cleanUp.run();
            }
        } finally {
            lock.unlock();
        }
    }
}
