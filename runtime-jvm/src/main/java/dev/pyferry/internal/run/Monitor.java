package dev.pyferry.internal.run;

import dev.pyferry.internal.pool.Threads;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A lock with a condition to wait for, safe on the virtual threads of Java 21 to 23, which a monitor pins to their
 * carriers. Object.wait would hold a carrier for the whole wait. A ReentrantLock would deadlock: the dispatcher takes
 * this lock inside its own monitor, and so could queue behind a thread for which no carrier is left.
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

    /** The caller must not hold the lock. The condition is tested under it. */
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

    /** Null if the condition holds. */
    private synchronized @Nullable CompletableFuture<Void> nextChange(BooleanSupplier condition) {
        if (condition.getAsBoolean()) {
            return null;
        }
        changed = changed == null ? new CompletableFuture<>() : changed;
        return changed;
    }
}
