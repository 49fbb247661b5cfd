package dev.pyferry.internal.pool;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Work that a thread of the common pool may do while its owner does something else. If no thread has begun it by the time
 * that the owner needs it, the owner does it. So a busy pool delays nobody. The work must not block, or run the user's code.
 */
public final class Aside implements AutoCloseable {
    private final AtomicReference<@Nullable Runnable> unclaimed;
    private final CompletableFuture<@Nullable Throwable> failure = new CompletableFuture<>();

    private Aside(Runnable work) {
        unclaimed = new AtomicReference<>(work);
    }

    /** @param large whether the work is worth waking a thread for */
    public static Aside start(boolean large, Runnable work) {
        Aside aside = new Aside(work);
        try {
            if (large) {
                ForkJoinPool.commonPool().execute(aside::run);
            }
        } catch (RejectedExecutionException | OutOfMemoryError e) {
            // There is no thread to be had, so the owner will do it.
        }
        return aside;
    }

    private void run() {
        Runnable work = unclaimed.getAndSet(null);
        if (work != null) {
            try {
                work.run();
                failure.complete(null);
            } catch (Throwable e) {
                failure.complete(e);
            }
        }
    }

    /** Returns when the work is done, or throws what it threw. An interrupt does not end the wait. */
    @Override
    public void close() {
        run();
        Throwable thrown = failure.join();
        if (thrown instanceof Error error) {
            throw error;
        } else if (thrown != null) {
            throw (RuntimeException) thrown;
        }
    }
}
