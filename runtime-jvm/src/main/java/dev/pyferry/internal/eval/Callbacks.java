package dev.pyferry.internal.eval;

import dev.pyferry.internal.pool.Threads;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Completes callers' futures, and so runs their callbacks, away from the pool's own threads.
 *
 * <p>A task for each future would cost more than the call itself, so one thread works through them in order. But a
 * callback may block, even on a future that is behind it in this queue. A watchdog therefore adds a thread whenever
 * progress stalls, and the threads share the work item by item. Past a limit it only warns, since a JVM that runs out
 * of threads fails everything else too.
 */
final class Callbacks implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Callbacks.class);
    private static final int MAX_DRAINERS = 256;
    private static final long WATCH_NANOS = 10_000_000;
    private static final int STALLED_BELOW_ITEMS = 10;

    private record Delivery(long firstItem, int items, IntConsumer action, AtomicInteger next) {}

    private final Set<Thread> threads = ConcurrentHashMap.newKeySet();
    private final ExecutorService executor = Executors.newCachedThreadPool(task -> {
        Thread thread = new Thread(task, "pyferry-callback");
        thread.setDaemon(true);
        threads.removeIf(old -> old.getState() == Thread.State.TERMINATED);
        threads.add(thread);
        return thread;
    });
    private final Queue<Delivery> queue = new ArrayDeque<>();
    private long itemsQueued;
    /** The newest drainer, while it runs. Older ones may be stuck, and are not relied on. */
    private @Nullable Object drainer;

    private int drainers;
    private boolean watching;

    /** The action is called once for each index, and does not throw. */
    void deliver(int items, IntConsumer action) {
        boolean drain;
        boolean watch;
        Object token = new Object();
        synchronized (this) {
            queue.add(new Delivery(itemsQueued, items, action, new AtomicInteger()));
            itemsQueued += items;
            drain = drainer == null && appoint(token);
            watch = !watching;
            watching = true;
        }
        if (drain) {
            run(() -> drain(token));
        }
        if (watch) {
            run(this::watch);
        }
    }

    /** Makes way for a new drainer, which the caller must then run, unless there are too many. Needs the lock. */
    private boolean appoint(Object token) {
        if (drainers == MAX_DRAINERS) {
            return false;
        }
        drainers++;
        drainer = token;
        return true;
    }

    private void run(Runnable task) {
        try {
            executor.execute(task);
        } catch (RejectedExecutionException closed) {
            Threads.start("callback", task);
        }
    }

    private void drain(Object token) {
        while (true) {
            Delivery delivery;
            synchronized (this) {
                delivery = head();
                if (delivery == null) {
                    drainer = token.equals(drainer) ? null : drainer;
                    drainers--;
                    return;
                }
            }
            for (int i = delivery.next.getAndIncrement(); i < delivery.items; i = delivery.next.getAndIncrement()) {
                delivery.action.accept(i);
                // One caller's callback must not interrupt the next caller's.
                var unused = Thread.interrupted();
            }
        }
    }

    private @Nullable Delivery head() {
        while (!queue.isEmpty() && queue.element().next.get() >= queue.element().items) {
            queue.remove();
        }
        return queue.peek();
    }

    private void watch() {
        long before = -STALLED_BELOW_ITEMS;
        boolean warned = false;
        while (true) {
            Object token = new Object();
            boolean stalled;
            boolean drain;
            synchronized (this) {
                Delivery head = head();
                long started = head == null ? itemsQueued : head.firstItem + head.next.get();
                if (head == null && started == before) {
                    watching = false;
                    return;
                }
                stalled = head != null && started - before < STALLED_BELOW_ITEMS;
                drain = stalled && appoint(token);
                before = started;
            }
            if (drain) {
                run(() -> drain(token));
            } else if (stalled && !warned) {
                warned = true;
                LOG.warn(
                        "{} callbacks are blocked, and other futures wait for them. Give blocking work an executor of its"
                                + " own, as with thenApplyAsync(work, executor).",
                        MAX_DRAINERS);
            }
            LockSupport.parkNanos(WATCH_NANOS);
        }
    }

    /** Waits briefly for callbacks that still run. One of them may be what is closing the pool. */
    @Override
    public void close() {
        executor.shutdown();
        long deadline = System.nanoTime() + 1_000_000_000;
        for (Thread thread : threads) {
            if (!thread.equals(Thread.currentThread())) {
                LockSupport.unpark(thread);
                Threads.join(thread, Math.max(1, (deadline - System.nanoTime()) / 1_000_000));
            }
        }
    }
}
