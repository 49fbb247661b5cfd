package dev.pyferry.internal.eval;

import dev.pyferry.CallTimeoutException;
import dev.pyferry.Health;
import dev.pyferry.PoolOverloadedException;
import dev.pyferry.PyFerryException;
import dev.pyferry.internal.pool.Workers;
import java.time.Duration;
import java.util.SortedMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;

/** What all the calls of one pool share. */
public final class Engine implements AutoCloseable {
    final Workers workers;
    final boolean merging;
    final Callbacks callbacks = new Callbacks();
    final Polling polling = new Polling();

    private final Functions functions;
    private final int queueLimit;
    private final AtomicInteger queued = new AtomicInteger();

    public Engine(Workers workers, int queueLimit, boolean merging) {
        this.workers = workers;
        this.queueLimit = queueLimit;
        this.merging = merging;
        functions = new Functions(this);
    }

    public Functions functions() {
        return functions;
    }

    public Health health() {
        return workers.health(queued.get());
    }

    public SortedMap<String, Long> counters() {
        return workers.counters();
    }

    public void reload() {
        workers.reload();
    }

    /** Takes a place in the queue, which {@link #leave} gives back. */
    void enter(Plan plan) {
        workers.checkOpen();
        if (queued.incrementAndGet() > queueLimit) {
            queued.decrementAndGet();
            plan.counters().failed(1);
            throw new PoolOverloadedException("Refused a call of " + plan.label() + ": the queue is at its limit of "
                    + queueLimit + ". Slow down, add workers, or raise queueLimit.");
        }
    }

    void leave(int calls) {
        queued.addAndGet(-calls);
    }

    /** The message is made later, and outside any lock, by whoever delivers it. */
    Supplier<PyFerryException> timeout(String what, Duration timeout, boolean started) {
        return () -> {
            Health health = health();
            return new CallTimeoutException(
                    what + " timed out after " + timeout.toMillis() + " ms, "
                            + (started ? "in Python" : "before a worker was free") + " ("
                            + health.pids().size() + " of "
                            + health.size() + " workers up, " + health.busy() + " busy, " + health.queued()
                            + " calls queued).",
                    health.startFailure().orElse(null));
        };
    }

    @Override
    public void close() {
        try (callbacks) {
            workers.close();
        }
    }
}
