package dev.pyferry.internal.pool;

import dev.pyferry.PyFerryException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.LockSupport;

/** Makes the pool's threads, and blocks callers. An interrupt makes a caller's wait fail, and its flag stays set. */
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

    /**
     * Sleeps for the whole time. This is for the pool's own threads, which an interrupt must neither stop nor turn into
     * a busy loop.
     */
    static void pause(long nanos) {
        long end = System.nanoTime() + nanos;
        for (long left = nanos; left > 0; left = end - System.nanoTime()) {
            var unused = Thread.interrupted();
            LockSupport.parkNanos(left);
        }
    }

    /** Repeats a step of cleaning up until an interrupt, or a shortage of heap or descriptors, no longer ends it. */
    static void persist(Runnable step) {
        while (true) {
            try {
                step.run();
                return;
            } catch (RuntimeException | OutOfMemoryError e) {
                pause(100_000_000);
            }
        }
    }

    /**
     * Waits for a thread to end, without a limit if {@code millis} is 0. This is part of cleaning up, so an interrupt
     * does not end the wait.
     */
    public static void join(Thread thread, long millis) {
        try {
            thread.join(millis);
        } catch (InterruptedException e) {
            join(thread, millis);
            Thread.currentThread().interrupt();
        }
    }

    static Thread create(String name, Runnable task) {
        Thread thread = new Thread(task, "pyferry-" + name);
        thread.setDaemon(true);
        return thread;
    }
}
