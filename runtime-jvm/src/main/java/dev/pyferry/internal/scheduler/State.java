package dev.pyferry.internal.scheduler;

import java.util.ArrayList;
import java.util.List;

/** What the parts of the scheduler share. */
final class State {
    final Limits limits;

    /** The workers that have not died, oldest first. */
    final List<Worker> workers = new ArrayList<>();

    /** What the events so far have asked for. */
    List<Action> actions = new ArrayList<>();

    /** The time of the current event. Only differences between two times mean anything. */
    long now;

    /** The version of the code that new workers get. */
    Object version;

    /** Whether the pool has been given a single call, after which long work must make room for the next. */
    boolean servesCalls;

    /** Whether any single call has been quick. Without one, keeping a worker free would help nobody. */
    boolean servesQuickCalls;

    /** Whether workers are forked from a template. */
    boolean preloads;

    /** Whether any single call has been of a function that is not async. */
    boolean servesPlainCalls;

    boolean closed;

    State(Limits limits, Object version, long now) {
        this.limits = limits;
        this.version = version;
        this.now = now;
    }

    void emit(Action action) {
        actions.add(action);
    }

    List<Worker> serving() {
        return workers.stream()
                .filter(worker -> worker.state == Worker.State.SERVING)
                .toList();
    }

    /** Whether the pool has as many workers beyond its size as it may. */
    boolean isFull() {
        return serving().size() >= limits.size() + Limits.MAX_EXTRA;
    }

    /** Whether long work on this worker would leave none for a quick call. */
    boolean isReserve(Worker worker) {
        if (!servesQuickCalls || limits.size() < 2 || worker.state != Worker.State.SERVING) {
            return false;
        }
        for (Worker other : workers) {
            if (!other.equals(worker) && other.state == Worker.State.SERVING && !other.isTiedUp(now)) {
                return false;
            }
        }
        // The last worker of a pool that cannot start others has to do everything.
        return processesBesideTemplates() > 1;
    }

    long processesBesideTemplates() {
        return workers.stream().filter(worker -> !worker.isTemplate).count();
    }

    /** The wait before another try, after so many failures in a row. */
    static long backOff(int failures) {
        return Math.min(50_000_000L << Math.min(failures, 10), 5_000_000_000L);
    }
}
