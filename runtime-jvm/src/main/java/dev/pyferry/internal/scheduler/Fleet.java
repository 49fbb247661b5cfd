package dev.pyferry.internal.scheduler;

import dev.pyferry.PyFerryException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the pool at its size and on the current code. A worker that is worn out, or on old code, keeps serving until a
 * successor can serve everything, so the pool never runs short for it.
 */
final class Fleet {
    /** After this many failed starts in a row, work that needs a new worker fails instead of waiting. */
    static final int HOPELESS = 3;

    /** How long a worker beyond the pool's size stays after its last job. */
    private static final long LINGER = 10_000_000_000L;

    private final State state;
    private final Catalog catalog;

    /** For each version of the code, how many streams and bulk calls began on it and must also end on it. */
    private final Map<Object, Integer> bound = new HashMap<>();

    /** The version that a caller of reload waits for, once its first worker is ready. */
    private @Nullable Object rollingOut;

    private int failuresInARow;
    private long nextStart;
    long crashes;

    @Nullable
    PyFerryException startFailure;

    Fleet(State state, Catalog catalog) {
        this.state = state;
        this.catalog = catalog;
        nextStart = state.now;
    }

    Worker start(Object version, boolean trial) {
        return launch(new Worker(version, trial, false));
    }

    Worker launch(Worker worker) {
        catalog.enrol(worker);
        state.workers.add(worker);
        if (worker.isTemplate || !state.preloads) {
            state.emit(new Action.Start(worker));
        }
        return worker;
    }

    /** Starts one more worker, unless one is starting already or the last start failed only just now. */
    void grow(Object version) {
        if (!state.closed && starting() == 0 && state.now - nextStart >= 0) {
            start(version, false);
        }
    }

    private long starting() {
        return state.workers.stream()
                .filter(worker -> !worker.isTemplate && worker.state.compareTo(Worker.State.STARTING) <= 0)
                .count();
    }

    void bind(Object version, int change) {
        bound.merge(version, change, (a, b) -> a + b == 0 ? null : a + b);
    }

    /** Compares the workers with what the pool wants, and starts or retires some. */
    void reconcile() {
        if (state.closed) {
            return;
        }
        int size = state.limits.size();
        // The youngest goes first, since the others are warmer.
        for (int i = state.workers.size() - 1; i >= 0; i--) {
            Worker worker = state.workers.get(i);
            if (worker.state == Worker.State.SERVING && isSurplus(worker)) {
                worker.state = Worker.State.RETIRED;
            }
            if (worker.state == Worker.State.RETIRED
                    && worker.isIdle()
                    && worker.objects.isEmpty()
                    && !isLastOfBoundVersion(worker)) {
                dismiss(worker, null);
            }
        }
        List<Worker> serving = state.serving();
        int wanted = size + (serving.stream().anyMatch(this::isStale) ? 1 : 0);
        for (long have = serving.size() + starting(); have < wanted && state.now - nextStart >= 0; have++) {
            start(state.version, false);
        }
        if (rollingOut != null && serving.stream().allMatch(worker -> worker.version.equals(state.version))) {
            endReload(null);
        }
    }

    /** Whether the set of workers may change without any event, so that the scheduler needs further ticks. */
    boolean isChanging() {
        return state.processesBesideTemplates() != state.limits.size()
                || state.workers.stream()
                        .filter(w -> w.state != Worker.State.TEMPLATE)
                        .anyMatch(w -> w.state != Worker.State.SERVING || isStale(w) || !w.defects.isEmpty());
    }

    /** Whether the pool has enough other workers, and this one is either stale or has been idle for long. */
    private boolean isSurplus(Worker worker) {
        long asGood = state.serving().stream()
                .filter(other -> !other.equals(worker) && (other.defects.isEmpty() || !worker.defects.isEmpty()))
                .count();
        return asGood >= state.limits.size()
                && (isStale(worker)
                        || (worker.isIdle()
                                && worker.objects.isEmpty()
                                && state.now - worker.changedAt > LINGER
                                && !state.isReserve(worker)
                                && state.serving().stream().noneMatch(this::isStale)));
    }

    /** Whether the worker should be replaced, because it is worn out or does not have the current code. */
    private boolean isStale(Worker worker) {
        boolean worn = worker.wornOut || worker.callsServed >= state.limits.maxCalls();
        return (worn && mayRecycle(worker)) || !worker.version.equals(state.version) || Templates.isOutdated(worker);
    }

    /** A retired worker stays until its last object is closed, so recycling alone could add processes without end. */
    private boolean mayRecycle(Worker worker) {
        return worker.objects.isEmpty()
                || state.workers.stream()
                                .filter(other -> other.state == Worker.State.RETIRED)
                                .count()
                        < Limits.MAX_EXTRA;
    }

    /**
     * Whether some caller still needs this worker's old code, and no other worker could serve that caller. A retired
     * worker is told nothing new, so one that lacks a plan cannot stand in for one that has it.
     */
    private boolean isLastOfBoundVersion(Worker worker) {
        return bound.containsKey(worker.version)
                && !worker.version.equals(state.version)
                && state.workers.stream()
                        .noneMatch(other -> !other.equals(worker)
                                && other.version.equals(worker.version)
                                && other.state == Worker.State.RETIRED
                                && other.told.containsAll(worker.told)
                                && !other.isKept());
    }

    /**
     * Lets a worker serve, now that it has been told everything. Returns false if a load failed on it and it was
     * dismissed, which counts as a failed start.
     */
    boolean admit(Worker worker) {
        PyFerryException defect = worker.defects.values().stream()
                .map(Worker.Defect::cause)
                .findFirst()
                .orElse(null);
        List<Worker> serving = state.serving();
        boolean current = worker.trial || worker.version.equals(state.version);
        boolean successor =
                serving.size() >= state.limits.size() && serving.stream().anyMatch(this::isStale);
        if (defect != null && (worker.trial || !current || successor)) {
            dismiss(worker, null);
            failed(worker, defect);
            return false;
        }
        if (worker.trial) {
            state.version = worker.version;
            rollingOut = worker.version;
        }
        worker.admitted = true;
        worker.changedAt = state.now;
        // A worker that was started before a reload has the old code, and must not take new calls.
        worker.state = current ? Worker.State.SERVING : Worker.State.RETIRED;
        failuresInARow = 0;
        startFailure = null;
        state.emit(new Action.Settle(worker, true, null));
        if (worker.template != null && current) {
            // Whoever asked for a load waits for a worker that can run it, which the template cannot.
            worker.told.forEach(definition -> state.emit(new Action.Settle(definition, false, null)));
        }
        return true;
    }

    void failed(Worker worker, PyFerryException failure) {
        state.emit(new Action.Settle(worker.trial ? worker.version : worker, true, failure));
        if (worker.trial || state.closed) {
            return;
        }
        startFailure = failure;
        nextStart = state.now + State.backOff(++failuresInARow);
        if (crashes > 0 || !state.serving().isEmpty()) {
            state.emit(new Action.Warn("A worker did not start, and will be tried again. " + failure.getMessage()));
        }
        if (isHopeless()) {
            endReload(new PyFerryException("Some workers still run the old code, since no more will start.", failure));
        }
    }

    boolean isHopeless() {
        return failuresInARow >= HOPELESS;
    }

    void endReload(@Nullable PyFerryException failure) {
        if (rollingOut != null) {
            state.emit(new Action.Settle(rollingOut, true, failure));
            rollingOut = null;
        }
    }

    void died(Worker worker, PyFerryException report) {
        state.workers.remove(worker);
        if (worker.dismissed) {
            return;
        }
        crashes++;
        state.emit(new Action.Warn(Objects.requireNonNull(report.getMessage())));
        if (!worker.admitted) {
            failed(worker, report);
        } else if (worker.callsServed == 0) {
            // A worker that died before its first call may have a cause that kills the next one too, so we wait a
            // moment.
            nextStart = state.now + State.backOff(1);
        }
    }

    /** Stops a worker that has done nothing wrong. */
    void dismiss(Worker worker, @Nullable String reason) {
        worker.dismissed |= worker.state != Worker.State.STOPPING;
        stop(worker, reason);
    }

    /** Tells a worker to exit. It is killed if it has not within the grace period. */
    void stop(Worker worker, @Nullable String reason) {
        if (worker.state != Worker.State.STOPPING) {
            worker.state = Worker.State.STOPPING;
            worker.changedAt = state.now;
            state.emit(new Action.Stop(worker, reason));
        }
    }

    /**
     * Has a worker killed. It stops taking jobs at once, because it may answer before the signal arrives and would then
     * look free.
     */
    void kill(Worker worker, String reason) {
        stop(worker, reason);
        state.emit(new Action.Kill(worker, reason, false));
    }
}
