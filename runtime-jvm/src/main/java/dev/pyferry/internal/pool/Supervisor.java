package dev.pyferry.internal.pool;

import dev.pyferry.PyFerryException;
import dev.pyferry.internal.scheduler.Scheduler;
import dev.pyferry.internal.scheduler.Worker;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The pool's own threads. One gives the scheduler its ticks, every 10 ms while there is work. Each worker also has a
 * keeper, which starts it and then waits for its death. Every deadline and restart hangs on these threads, so they ignore
 * interrupts, and outlive a JVM that is short of heap, threads or descriptors.
 */
final class Supervisor implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Supervisor.class);
    private static final long TICK_NANOS = 10_000_000;

    /** The time between the ticks of an idle pool, which only has to free what the garbage collector has found. */
    private static final long IDLE_NANOS = 1_000_000_000;

    private final Pool pool;
    private final Settings settings;
    private final Launcher launcher;
    private final Set<Thread> keepers = ConcurrentHashMap.newKeySet();
    private final Thread ticker = Threads.create("supervisor", this::run);

    /** Whether there has been an event since the last tick. A run of short calls thus never has to wake the thread. */
    private volatile boolean stirred;

    private volatile boolean asleep;
    private volatile boolean closed;

    Supervisor(Pool pool, Settings settings) {
        this.pool = pool;
        this.settings = settings;
        launcher = new Launcher(settings, () -> closed);
    }

    void start() {
        ticker.start();
    }

    void stir() {
        if (!stirred && !Thread.currentThread().equals(ticker)) {
            stirred = true;
            if (asleep) {
                LockSupport.unpark(ticker);
            }
        }
    }

    private void run() {
        while (!pool.ask(Scheduler::isOver)) {
            try {
                asleep = !tick();
            } catch (RuntimeException | Error e) {
                asleep = false;
                Threads.pause(10 * TICK_NANOS);
                LOG.error("Supervising the workers failed, and will be tried again.", e);
            }
            // A whole tick passes in any case, since the scheduler counts on that between a recall and its reading.
            Threads.pause(TICK_NANOS);
            if (asleep && !stirred) {
                LockSupport.parkNanos(IDLE_NANOS);
            }
            asleep = false;
        }
    }

    /** Returns whether another tick is needed soon. */
    private boolean tick() {
        boolean[] busy = {stirred};
        stirred = false;
        pool.event(scheduler -> busy[0] |= scheduler.tick());
        busy[0] |= pool.reaper.reap();
        if (settings.maxWorkerMemory() < Long.MAX_VALUE) {
            pool.connections.forEach(this::weigh);
        }
        return pool.callbacks.watch() || busy[0];
    }

    private void weigh(Worker worker, Connection connection) {
        boolean hasWorked = connection.hasWorked;
        if (hasWorked) {
            connection.hasWorked = false;
        }
        if (connection.process.memory.resident(hasWorked) > settings.maxWorkerMemory()) {
            pool.event(scheduler -> scheduler.wornOut(worker));
        }
    }

    /** Starts a worker's keeper. */
    void keep(Worker worker, Runnable first) {
        keepers.removeIf(thread -> thread.getState() == Thread.State.TERMINATED);
        Thread keeper = Threads.create("keeper", () -> {
            Connection connection;
            try {
                first.run();
                connection = launcher.launch(pool, worker);
            } catch (RuntimeException | Error e) {
                notStarted(worker, e);
                return;
            }
            pool.hello = connection.link.hello();
            pool.connections.put(worker, connection);
            pool.event(scheduler -> scheduler.connected(worker, connection.process.pid(), connection.hasJournal()));
            connection.awaitDeath();
            pool.connections.remove(worker);
        });
        try {
            keepers.add(keeper);
            keeper.start();
        } catch (OutOfMemoryError e) {
            keepers.remove(keeper);
            notStarted(worker, e);
        }
    }

    private void notStarted(Worker worker, Throwable cause) {
        PyFerryException failure = cause instanceof PyFerryException known
                ? known
                : new PyFerryException("Could not start a worker: " + cause, cause);
        pool.event(scheduler -> scheduler.notStarted(worker, failure));
    }

    /** Waits until every worker and thread is gone. The scheduler must have been closed first. */
    @Override
    public void close() {
        closed = true;
        // The kernel may be unable to end a process, as on a disk that does not answer.
        long deadline = System.nanoTime() + 2 * settings.grace().toNanos() + 30_000_000_000L;
        for (Thread keeper : keepers) {
            Threads.join(keeper, Math.max(1, (deadline - System.nanoTime()) / 1_000_000));
        }
        LockSupport.unpark(ticker);
        Threads.join(ticker, Math.max(1, (deadline - System.nanoTime()) / 1_000_000));
        launcher.close();
    }
}
