package dev.pyferry.spark.internal.catalyst;

import dev.pyferry.PythonPool;
import dev.pyferry.spark.internal.pools.Counts;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Gives one task's accumulator what Python has counted for that task.
 *
 * <p>The tasks of an executor share a pool, whatever their job, so the worker puts a task's prefix before each name.
 * Whichever task ends takes all sums out of the pool, and hands each to the task that it names.
 */
final class TaskCounters implements AutoCloseable {
    private static final char END_OF_PREFIX = '\u001f';
    private static final AtomicLong NUMBERS = new AtomicLong();
    /**
     * The accumulators of the running tasks, by prefix. The map's monitor is held while sums are handed out, so that a
     * task cannot end while another thread still has sums for it.
     */
    private static final Map<String, Counts> RUNNING = new HashMap<>();

    final String prefix = Long.toString(NUMBERS.incrementAndGet()) + END_OF_PREFIX;
    private final PythonPool pool;

    TaskCounters(PythonPool pool, Counts counts) {
        this.pool = pool;
        synchronized (RUNNING) {
            RUNNING.put(prefix, counts);
        }
    }

    /**
     * Hands out the pool's sums. A count for a task that has already ended is dropped. So is one without a prefix, which
     * a worker made while it loaded a module: all jobs share that load, so no task's sums may depend on it.
     */
    @Override
    public void close() {
        synchronized (RUNNING) {
            pool.drainCounters().forEach((name, sum) -> {
                int start = name.indexOf(END_OF_PREFIX) + 1;
                Counts owner = RUNNING.get(name.substring(0, start));
                if (owner != null) {
                    owner.add(Map.of(name.substring(start), sum));
                }
            });
            RUNNING.remove(prefix);
        }
    }
}
