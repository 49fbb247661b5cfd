package dev.pyferry.internal.pool;

import dev.pyferry.PyFerryException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.Lock;

/** Starting threads, and blocking with one rule for interrupts: the flag stays set and the wait fails. */
public final class Threads {
    private Threads() {}

    public static PyFerryException interrupted(InterruptedException cause) {
        Thread.currentThread().interrupt();
        return new PyFerryException("Interrupted while waiting for Python.", cause);
    }

    /** Returns the value, or throws the future's own exception. */
    public static <T> T get(CompletableFuture<T> future) {
        try {
            return future.get();
        } catch (InterruptedException e) {
            throw interrupted(e);
        } catch (ExecutionException e) {
            throw e.getCause() instanceof RuntimeException known ? known : new PyFerryException(e.toString(), e);
        }
    }

    /** Tells whether the future completed in time, in whatever way. */
    static boolean upTo(CompletableFuture<?> future, long millis) {
        try {
            future.get(millis, TimeUnit.MILLISECONDS);
            return true;
        } catch (InterruptedException e) {
            throw interrupted(e);
        } catch (ExecutionException | TimeoutException e) {
            return future.isDone();
        }
    }

    public static void lock(Lock lock) {
        try {
            lock.lockInterruptibly();
        } catch (InterruptedException e) {
            throw interrupted(e);
        }
    }

    /** Waits on a monitor that the caller holds; 0 is without limit. */
    @SuppressWarnings("WaitNotInLoop") // The callers loop.
    static void on(Object monitor, long millis) {
        try {
            monitor.wait(millis);
        } catch (InterruptedException e) {
            throw interrupted(e);
        }
    }

    /** Part of cleaning up, so an interrupt does not end it; 0 is without limit. */
    public static void join(Thread thread, long millis) {
        try {
            thread.join(millis);
        } catch (InterruptedException e) {
            join(thread, millis);
            Thread.currentThread().interrupt();
        }
    }

    public static Thread start(String name, Runnable task) {
        Thread thread = new Thread(task, "pyferry-" + name);
        thread.setDaemon(true);
        thread.start();
        return thread;
    }
}
