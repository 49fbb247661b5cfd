package dev.pyferry.internal.eval;

import dev.pyferry.PyFerryException;
import dev.pyferry.internal.columns.Column;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** An evaluation of exactly one batch, blocking or with a future. */
public final class OneShot<T> {
    private final Engine engine;
    private final Evaluation evaluation;
    private final Function<Batch, T> finish;
    private final Runnable cleanUp;
    private final Consumer<T> discard;
    private final CompletableFuture<T> future = new CompletableFuture<>();
    /** Held while the result is built, so that a cancel returns only once all the caller's memory is free. */
    private final ReentrantLock lock = new ReentrantLock();

    private @Nullable Batch batch;
    private volatile boolean over;

    private OneShot(Plan plan, Function<Batch, T> finish, Runnable cleanUp, Consumer<T> discard) {
        this.finish = finish;
        this.cleanUp = cleanUp;
        this.discard = discard;
        engine = plan.engine();
        evaluation = new Evaluation(plan, this::schedule);
    }

    /** The columns are borrowed until this returns. The answers are valid only inside {@code finish}. */
    public static <T> T run(Plan plan, List<Column> columns, int rows, Function<Batch, T> finish) {
        plan.engine().polling.callers.incrementAndGet();
        try (Evaluation evaluation = new Evaluation(plan)) {
            Batch batch = evaluation.submit(columns, rows);
            evaluation.await(batch, false);
            return finish.apply(batch);
        } finally {
            plan.engine().polling.callers.decrementAndGet();
        }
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
        try {
            plan.engine().enter(plan);
        } catch (PyFerryException e) {
            cleanUp.run();
            return CompletableFuture.failedFuture(e);
        }
        OneShot<T> shot = new OneShot<>(plan, finish, cleanUp, discard);
        shot.future.whenComplete((value, failure) -> shot.end());
        shot.lock.lock();
        try {
            shot.batch = shot.evaluation.submit(columns, rows);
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
            engine.callbacks.deliver(1, unused -> conclude());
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
                evaluation.close();
                engine.leave(1);
                cleanUp.run();
            }
        } finally {
            lock.unlock();
        }
    }
}
