package dev.pyferry.internal.pool;

import java.util.ArrayDeque;
import java.util.HashSet;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Completes callers' futures, and so runs their callbacks, away from the pool's own threads.
 *
 * <p>A task for each future would cost more than the call itself, so one thread works through them in order. It lives as
 * long as the pool, so futures complete even when the JVM can start no more. But a callback may block, even on a future
 * that is behind it in this queue. The supervisor therefore adds a thread whenever progress stalls, and the threads share
 * the work item by item. Past a limit it only warns, since a JVM that runs out of threads fails everything else too.
 */
public final class Callbacks implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Callbacks.class);
    private static final int MAX_THREADS = 256;
    private static final int STALLED_BELOW_ITEMS = 10;

    private record Delivery(long firstItem, int items, IntConsumer action, AtomicInteger next) {}

    private final Set<Thread> threads = new HashSet<>();
    private final Queue<Delivery> queue = new ArrayDeque<>();
    private long itemsQueued;

    /** How many items had been started at the last watch, if any was left waiting then. */
    private long startedBefore = Long.MIN_VALUE;

    private boolean oneIsIdle;
    private boolean warned;
    private boolean closed;

    synchronized void start() {
        Thread thread = Threads.create("callback", this::drain);
        thread.start();
        threads.add(thread);
    }

    /** Has a callback thread call the action once for each index below {@code items}. The action must not throw. */
    public synchronized void deliver(int items, IntConsumer action) {
        queue.add(new Delivery(itemsQueued, items, action, new AtomicInteger()));
        itemsQueued += items;
        if (closed) {
            start();
        }
        notifyAll();
    }

    private void drain() {
        for (Delivery delivery = next(); delivery != null; delivery = next()) {
            for (int i = delivery.next.getAndIncrement(); i < delivery.items; i = delivery.next.getAndIncrement()) {
                delivery.action.accept(i);
                // One caller's callback must not interrupt the next caller's.
                var unused = Thread.interrupted();
            }
            delivery = null; // An idle thread must not keep the results reachable.
        }
    }

    /** Waits for work, or returns null if this thread is no longer needed. */
    private synchronized @Nullable Delivery next() {
        while (head() == null) {
            if (oneIsIdle || closed) {
                threads.remove(Thread.currentThread());
                return null;
            }
            oneIsIdle = true;
            try {
                wait();
            } catch (InterruptedException e) {
                LOG.debug("Ignored an interrupt", e);
            }
            oneIsIdle = false;
        }
        return head();
    }

    private @Nullable Delivery head() {
        while (!queue.isEmpty() && queue.element().next.get() >= queue.element().items) {
            queue.remove();
        }
        return queue.peek();
    }

    /**
     * Adds a thread if the callbacks have made little progress since the last tick. Returns whether any item is still
     * waiting.
     */
    synchronized boolean watch() {
        Delivery head = head();
        long started = head == null ? Long.MIN_VALUE : head.firstItem + head.next.get();
        boolean stalled = head != null && !oneIsIdle && started < startedBefore + STALLED_BELOW_ITEMS;
        startedBefore = started;
        if (stalled && threads.size() < MAX_THREADS) {
            start();
        } else if (stalled && !warned) {
            warned = true;
            LOG.warn(
                    "{} callbacks are blocked, and other futures wait for them. Give blocking work an executor of its"
                            + " own, as with thenApplyAsync(work, executor).",
                    MAX_THREADS);
        }
        return head != null;
    }

    /** Waits briefly for callbacks that still run. One of them may be what is closing the pool. */
    @Override
    public void close() {
        long deadline = System.nanoTime() + 1_000_000_000;
        while (watch() && System.nanoTime() - deadline < 0) {
            LockSupport.parkNanos(5_000_000);
        }
        List<Thread> last;
        synchronized (this) {
            closed = true;
            notifyAll();
            last = List.copyOf(threads);
        }
        for (Thread thread : last) {
            if (!thread.equals(Thread.currentThread())) {
                Threads.join(thread, Math.max(1, (deadline - System.nanoTime()) / 1_000_000));
            }
        }
    }
}
