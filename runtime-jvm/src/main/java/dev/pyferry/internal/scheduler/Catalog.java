package dev.pyferry.internal.scheduler;

import dev.pyferry.PyFerryException;
import dev.pyferry.internal.scheduler.Definition.Kind;
import dev.pyferry.internal.scheduler.Worker.Defect;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Decides which worker is told which {@link Definition}, and when it is told to forget one.
 *
 * <p>A worker is told one definition at a time, when its main thread is free, and before it gets its next job. So a
 * request and a job never queue behind each other on a worker, and a worker takes jobs only for what it has loaded.
 */
final class Catalog {
    private final State state;
    /** The definitions that every new worker has to be told, in the order in which they were made. */
    private final Set<Definition> lasting = new LinkedHashSet<>();

    /** The definitions that some caller is waiting to see on every worker. */
    private final Set<Definition> awaited = new LinkedHashSet<>();

    /** Loads that no worker has tried yet, and objects that none has been asked to build. */
    private final Set<Definition> unproven = new LinkedHashSet<>();

    Catalog(State state) {
        this.state = state;
    }

    void define(Definition definition) {
        definition.needs.forEach(need -> need.users++);
        if (definition.kind == Kind.LOAD || definition.kind == Kind.LASTING) {
            lasting.add(definition);
        }
        if (!definition.proven) {
            unproven.add(definition);
        }
        state.workers.forEach(worker -> worker.untold.add(definition));
    }

    /** Settles the definition once every worker has it, or one has failed on it. */
    void await(Definition definition) {
        PyFerryException failure = state.workers.stream()
                .map(worker -> worker.defects.get(definition))
                .filter(Objects::nonNull)
                .map(Defect::cause)
                .findFirst()
                .orElse(null);
        if (failure != null || definition.withdrawn) {
            state.emit(new Action.Settle(definition, true, failure));
        } else {
            awaited.add(definition);
        }
    }

    /** Gives a new worker the list of all that it has to be told. */
    void enrol(Worker worker) {
        worker.untold.addAll(lasting);
        worker.untold.addAll(unproven);
    }

    /**
     * Takes away one user of a definition. When the last is gone, the workers forget it, and it stops using the
     * definitions that it needs.
     */
    void release(Definition definition) {
        if (--definition.users == 0) {
            withdraw(definition);
            definition.needs.forEach(this::release);
        }
    }

    /** Makes the workers forget a definition, whoever still uses it. */
    void withdraw(Definition definition) {
        if (definition.withdrawn) {
            return;
        }
        definition.withdrawn = true;
        lasting.remove(definition);
        unproven.remove(definition);
        if (awaited.remove(definition)) {
            state.emit(new Action.Settle(definition, true, null));
        }
        Definition undo = definition.undo();
        for (Worker worker : state.workers) {
            worker.untold.remove(definition);
            worker.warm.remove(definition);
            worker.objects.remove(definition);
            boolean knows = worker.told.remove(definition) || definition.equals(worker.asked);
            if ((worker.defects.remove(definition) != null || knows) && undo != null) {
                worker.untold.add(undo);
            }
        }
    }

    /** Gives each free worker the next definition that it lacks. */
    void tell() {
        for (Worker worker : state.workers) {
            if (!worker.untold.isEmpty()
                    && worker.isBetweenSteps()
                    && worker.state != Worker.State.LAUNCHING
                    && worker.state != Worker.State.STOPPING) {
                Definition next = next(worker);
                if (next != null) {
                    worker.untold.remove(next);
                    unproven.remove(next);
                    if (next.kind == Kind.OBJECT) {
                        state.workers.forEach(other -> other.untold.remove(next));
                    }
                    ask(worker, next);
                }
            }
        }
        if (!awaited.isEmpty()) {
            settle();
        }
    }

    void ask(Worker worker, Definition definition) {
        worker.asked = definition;
        worker.changedAt = state.now;
        state.emit(new Action.Tell(worker, ++worker.lastCall, definition));
    }

    /**
     * Whether this worker may begin a load now. A load may take long, so if every other usable worker is loading, this
     * one stays free for quick calls.
     */
    private boolean mayLoad(Worker worker) {
        if (worker.state != Worker.State.SERVING || !state.servesQuickCalls) {
            return true;
        }
        List<Worker> others = state.serving().stream()
                .filter(other -> !other.equals(worker) && !other.isTiedUp(state.now))
                .toList();
        return others.isEmpty()
                || others.stream().anyMatch(other -> other.asked == null || other.asked.kind != Kind.LOAD);
    }

    private @Nullable Definition next(Worker worker) {
        for (Definition definition : worker.untold) {
            // A retired worker takes nothing new, but it still closes its objects.
            boolean mayTry = definition.proven
                    ? worker.state != Worker.State.RETIRED || definition.kind == Kind.ONCE
                    : unproven.contains(definition) && suitsFirstTry(worker, definition);
            // A worker with a paused sync generator may never be free of one. It is still told to close objects, and to
            // build one if no other worker can be started.
            mayTry &= worker.syncGenerators.isEmpty()
                    || definition.kind == Kind.ONCE
                    || (definition.kind == Kind.OBJECT && state.isFull());
            if (mayTry
                    && isFor(worker, definition)
                    && (definition.kind != Kind.LOAD || mayLoad(worker))
                    && definition.needs.stream().allMatch(need -> need.withdrawn || worker.told.contains(need))) {
                return definition;
            }
        }
        return null;
    }

    /**
     * Whether this kind of worker is told this kind of definition. In a pool that preloads, only templates load code,
     * and they need no plans or objects.
     */
    private boolean isFor(Worker worker, Definition definition) {
        return definition.kind == Kind.LOAD
                ? !state.preloads || (worker.isTemplate && !worker.wornOut)
                : !worker.isTemplate || definition.kind == Kind.ONCE;
    }

    /**
     * Whether this worker should be the first to try a definition. Untried code may crash its worker, so we prefer a
     * worker that has no async calls, which would die with it.
     */
    private boolean suitsFirstTry(Worker worker, Definition definition) {
        if (definition.kind == Kind.OBJECT) {
            return Home.isBest(worker, definition, state);
        }
        if (worker.isTemplate) {
            return worker.version.equals(state.version);
        }
        return worker.state == Worker.State.SERVING
                && (!worker.hasAsyncCalls() || state.serving().stream().noneMatch(Worker::isIdle));
    }

    boolean hasToldAll(Worker worker) {
        return worker.asked == null && next(worker) == null;
    }

    /**
     * Whether a load or a new object is waiting for its first worker, so that starting one would help. No worker is
     * started for an object once the pool has all the extra processes that it may.
     */
    boolean wantsWorker() {
        return unproven.stream().anyMatch(definition -> definition.kind == Kind.LOAD || !state.isFull());
    }

    boolean isWaiting() {
        return !awaited.isEmpty() || !unproven.isEmpty();
    }

    /** Returns how often in a row this worker has now failed on the definition. */
    int replied(Worker worker, Definition definition, @Nullable PyFerryException failure) {
        if (definition.withdrawn || definition.kind == Kind.ONCE) {
            return 0;
        }
        if (failure == null) {
            worker.told.add(definition);
            worker.defects.remove(definition);
            if (definition.home != null) {
                definition.home.worker = worker;
                worker.objects.add(definition);
            }
            if (!definition.proven) {
                definition.proven = true;
                if (!worker.isTemplate) {
                    state.emit(new Action.Settle(definition, false, null));
                }
            }
            return 0;
        }
        Defect earlier = worker.defects.get(definition);
        int failures = earlier == null ? 1 : earlier.failures() + 1;
        worker.defects.put(definition, new Defect(failure, failures, state.now + State.backOff(failures)));
        abort(definition, failure);
        return failures;
    }

    /**
     * Handles a request whose worker died. One that the worker had not begun is not to blame, and goes to another worker.
     * That is not repeated for ever, since every new worker may be dying at the same point.
     */
    void unanswered(Definition definition, boolean begun, PyFerryException death) {
        if (begun || (!definition.proven && ++definition.refusals > Recovery.MAX_REFUSALS)) {
            abort(definition, death);
        } else if (!definition.proven && !definition.withdrawn) {
            unproven.add(definition);
            state.workers.forEach(worker -> worker.untold.add(definition));
        }
    }

    /** Tells whoever waits for a load that it has failed. One that has never succeeded is not tried again. */
    private void abort(Definition definition, PyFerryException failure) {
        if ((definition.kind == Kind.LOAD && awaited.remove(definition)) || !definition.proven) {
            state.emit(new Action.Settle(definition, true, failure));
        }
        if (!definition.proven) {
            withdraw(definition);
        }
    }

    void abortAll(PyFerryException failure) {
        List.copyOf(unproven).forEach(definition -> abort(definition, failure));
        if (state.closed) {
            awaited.forEach(definition -> state.emit(new Action.Settle(definition, true, failure)));
            awaited.clear();
        }
    }

    /**
     * Fails every load. This is for a pool that preloads and cannot start a worker: only a newly forked worker could
     * have the new code.
     */
    void abortLoads(PyFerryException failure) {
        for (Definition definition : List.copyOf(lasting)) {
            if (definition.kind == Kind.LOAD) {
                state.emit(new Action.Settle(definition, false, failure));
                abort(definition, failure);
            }
        }
    }

    /** Has each worker try its failed loads again, once their back-off has passed. */
    void retryDefects() {
        for (Worker worker : state.serving()) {
            worker.defects.forEach((definition, defect) -> {
                if (state.now - defect.retryAt() >= 0 && !definition.equals(worker.asked)) {
                    worker.untold.add(definition);
                }
            });
        }
    }

    /**
     * Ends the wait for each definition that all workers now have. Workers that are tied up do not count, or one
     * caller's endless call would block every other caller's bind.
     */
    private void settle() {
        awaited.removeIf(definition -> {
            boolean settled = definition.proven && state.workers.stream().noneMatch(worker -> owes(worker, definition));
            if (settled) {
                definition.promised = true;
                state.emit(new Action.Settle(definition, true, null));
            }
            return settled;
        });
    }

    /** Whether a caller who waits for the definition should go on waiting for this worker. */
    private boolean owes(Worker worker, Definition definition) {
        boolean stuck = worker.isKept()
                || worker.deaf
                || (!worker.running.isEmpty() && worker.age(worker.running.get(0), state.now) > state.limits.grace());
        Worker.State last = definition.kind == Kind.ONCE ? Worker.State.RETIRED : Worker.State.SERVING;
        return worker.state.compareTo(last) <= 0
                && !stuck
                && (worker.untold.contains(definition) || definition.equals(worker.asked));
    }

    /** Whether the worker can serve everything that callers have been promised. */
    static boolean isComplete(Worker worker) {
        return worker.defects.isEmpty()
                && (worker.asked == null || !isPromisedLoad(worker.asked))
                && worker.untold.stream().noneMatch(Catalog::isPromisedLoad);
    }

    private static boolean isPromisedLoad(Definition definition) {
        return definition.kind == Kind.LOAD && definition.promised && !definition.withdrawn;
    }
}
