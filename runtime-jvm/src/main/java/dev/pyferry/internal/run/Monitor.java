package dev.pyferry.internal.run;

import dev.pyferry.internal.pool.Threads;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A lock with a condition to wait for, which is safe on the virtual threads of Java 21 to 23.
 *
 * <p>There, a thread inside a monitor keeps its carrier thread, so {@code Object.wait} would keep one for the whole
 * wait. A {@code ReentrantLock} could deadlock: the pool takes this lock inside the scheduler's monitor, and so could
 * queue behind a thread for which no carrier is left.
 */
final class Monitor {
    private @Nullable CompletableFuture<Void> changed;

    synchronized <T extends @Nullable Object> T get(Supplier<T> action) {
        return action.get();
    }

    synchronized void run(Runnable action) {
        action.run();
    }

    synchronized void signal() {
        if (changed != null) {
            changed.complete(null);
            changed = null;
        }
    }

    /** Blocks until the condition holds. The caller must not hold the lock, which is taken for each test. */
    void await(BooleanSupplier condition) {
        for (var next = nextChange(condition); next != null; next = nextChange(condition)) {
            Threads.get(next);
        }
    }

    void awaitUninterruptibly(BooleanSupplier condition) {
        for (var next = nextChange(condition); next != null; next = nextChange(condition)) {
            next.join();
        }
    }

    /** Returns a future that completes at the next change, or null if the condition holds already. */
    private synchronized @Nullable CompletableFuture<Void> nextChange(BooleanSupplier condition) {
        if (condition.getAsBoolean()) {
            return null;
        }
        changed = changed == null ? new CompletableFuture<>() : changed;
        return changed;
    }
}
