package dev.pyferry.internal.pool;

import dev.pyferry.Health;
import dev.pyferry.PyFerryException;
import dev.pyferry.WorkerCrashedException;
import dev.pyferry.internal.pool.Worker.State;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps the pool at its size, on the current code, and on time.
 *
 * <p>Events only change state and notify. One loop compares that state with the wanted one, and starts or retires
 * workers. A worker that is worn out or on old code keeps serving until its successor is ready, so the pool never runs
 * short. While there is work the loop also ticks, which applies every deadline; an idle pool sleeps. Each worker has a
 * keeper thread, which starts it and then waits for its death. The pool's lock guards all fields.
 */
final class Supervisor {
    private static final Logger LOG = LoggerFactory.getLogger(Supervisor.class);
    private static final long TICK_MILLIS = 10;
    private static final long FIRST_BACK_OFF_NANOS = 100_000_000;
    private static final long MAX_BACK_OFF_NANOS = 5_000_000_000L;
    /** After this many failed starts in a row with no worker left, waiting calls fail and do not wait on. */
    private static final int HOPELESS = 3;

    private final Settings settings;
    private final Dispatcher dispatcher;
    private final Launcher launcher;
    private final Definitions definitions;
    private final List<Thread> threads = new ArrayList<>();
    private final Set<Worker> oversized = Collections.newSetFromMap(new WeakHashMap<>());
    private final Map<Worker, Long> weighedAtCall = new WeakHashMap<>();
    private Code code = new Code();
    private int starting;
    private int failuresInARow;
    private long nextStart = System.nanoTime();
    private long crashes;
    private @Nullable PyFerryException lastStartFailure;

    Supervisor(Settings settings, Dispatcher dispatcher, Launcher launcher, Definitions definitions) {
        this.settings = settings;
        this.dispatcher = dispatcher;
        this.launcher = launcher;
        this.definitions = definitions;
    }

    /** Starts the first workers and waits for them, so that a mistake shows at once. */
    void open() {
        List<CompletableFuture<Void>> first = new ArrayList<>();
        synchronized (dispatcher) {
            for (int i = 0; i < settings.workers(); i++) {
                first.add(start(code, false));
            }
            threads.add(Threads.start("supervisor", this::run));
        }
        first.forEach(Threads::get);
    }

    /** Tries the files on one new worker. If it loads, the others follow, one at a time. */
    void reload() {
        Code fresh = new Code();
        CompletableFuture<Void> trial;
        synchronized (dispatcher) {
            trial = start(fresh, true);
        }
        Threads.get(trial);
        synchronized (dispatcher) {
            while (dispatcher.workers.stream()
                    .anyMatch(w -> w.state.compareTo(State.SERVING) <= 0 && !w.code.equals(fresh))) {
                if (dispatcher.isClosed()) {
                    throw Workers.closed();
                } else if (failuresInARow >= HOPELESS) {
                    throw new PyFerryException(
                            "Some workers still run the old code, since no more will start.", lastStartFailure);
                }
                Threads.on(dispatcher, 0);
            }
        }
    }

    /** Every deadline and restart hangs on this thread, so it outlives a JVM that is short of heap or threads. */
    private void run() {
        while (true) {
            try {
                if (!awaitTick()) {
                    return;
                }
                long now = System.nanoTime();
                dispatcher.waiting().forEach(client -> client.expire(now));
                for (Worker worker : dispatcher.workers()) {
                    worker.deadlines.tick(now);
                    weigh(worker);
                }
            } catch (RuntimeException | OutOfMemoryError e) {
                LockSupport.parkNanos(FIRST_BACK_OFF_NANOS);
                LOG.error("Supervising the workers failed, and will be tried again.", e);
            }
        }
    }

    /** Returns false once the pool is closed and its workers are gone. */
    private boolean awaitTick() {
        synchronized (dispatcher) {
            if (dispatcher.isClosed() && starting == 0 && dispatcher.workers.isEmpty()) {
                return false;
            }
            long backOffMillis = reconcile();
            Threads.on(dispatcher, dispatcher.checkBusy() ? TICK_MILLIS : backOffMillis);
            return true;
        }
    }

    /** Returns the milliseconds until a start that has to wait, or 0. */
    private long reconcile() {
        List<Worker> serving = new ArrayList<>(serving());
        List<Worker> stale =
                new ArrayList<>(serving.stream().filter(this::isStale).toList());
        while (serving.size() > settings.workers()) {
            Worker leaving = stale.isEmpty() ? serving.get(serving.size() - 1) : stale.remove(0);
            serving.remove(leaving);
            leaving.state = State.RETIRED;
            dispatcher.notifyAll();
        }
        for (Worker worker : dispatcher.workers) {
            if (dispatcher.isClosed() || (worker.state == State.RETIRED && worker.isSpare())) {
                worker.dismiss();
            }
        }
        int wanted = settings.workers() + (stale.isEmpty() ? 0 : 1);
        while (!dispatcher.isClosed() && serving.size() + starting < wanted) {
            long wait = nextStart - System.nanoTime();
            if (wait > 0) {
                return wait / 1_000_000 + 1;
            }
            var unused = start(code, false);
        }
        return 0;
    }

    List<Worker> serving() {
        return dispatcher.workers.stream().filter(w -> w.state == State.SERVING).toList();
    }

    private boolean isStale(Worker worker) {
        return !worker.code.equals(code)
                || worker.callsServed >= settings.maxCallsPerWorker()
                || oversized.contains(worker);
    }

    /** Only the supervisor's thread touches the two weak collections. */
    private void weigh(Worker worker) {
        long calls;
        synchronized (dispatcher) {
            calls = worker.callsServed - worker.load();
        }
        if (settings.maxWorkerMemory() < Long.MAX_VALUE && calls > weighedAtCall.getOrDefault(worker, 0L)) {
            weighedAtCall.put(worker, calls);
            if (Proc.residentBytes(worker.process.pid()) > settings.maxWorkerMemory()) {
                oversized.add(worker);
            }
        }
    }

    private CompletableFuture<Void> start(Code version, boolean trial) {
        if (dispatcher.isClosed()) {
            throw Workers.closed();
        }
        CompletableFuture<Void> ready = new CompletableFuture<>();
        threads.removeIf(thread -> !thread.isAlive());
        threads.add(Threads.start("keeper", () -> keep(version, trial, ready)));
        starting++;
        return ready;
    }

    @SuppressWarnings("FutureReturnValueIgnored")
    private void keep(Code version, boolean trial, CompletableFuture<Void> ready) {
        Worker worker;
        try {
            worker = launcher.launch(version);
        } catch (RuntimeException | Error e) {
            failed(e, trial, ready);
            return;
        }
        definitions.enrol(worker, trial).whenComplete((unused, failure) -> {
            if (failure == null) {
                admit(worker, trial, ready);
                return;
            }
            synchronized (dispatcher) {
                worker.dismiss();
            }
            failed(failure instanceof CompletionException ? failure.getCause() : failure, trial, ready);
        });
        WorkerCrashedException report = worker.awaitDeath();
        boolean expected;
        synchronized (dispatcher) {
            dispatcher.workers.remove(worker);
            expected = worker.dismissed;
            if (!expected) {
                crashes++;
                // One that dies without a call may do so again at once.
                nextStart = System.nanoTime() + (worker.callsServed == 0 ? FIRST_BACK_OFF_NANOS : 0);
            }
            dispatcher.notifyAll();
        }
        if (!expected) {
            LOG.warn("{}", report.getMessage());
        }
    }

    private void admit(Worker worker, boolean trial, CompletableFuture<Void> ready) {
        synchronized (dispatcher) {
            starting--;
            failuresInARow = 0;
            lastStartFailure = null;
            code = trial ? worker.code : code;
            if (worker.state == State.STARTING) {
                // One that was started before a reload must not bring the old code back.
                worker.state = worker.code.equals(code) ? State.SERVING : State.RETIRED;
            }
            dispatcher.notifyAll();
        }
        ready.complete(null);
        dispatcher.dispatch();
    }

    private void failed(@Nullable Throwable cause, boolean trial, CompletableFuture<Void> ready) {
        PyFerryException failure = cause instanceof PyFerryException known
                ? known
                : new PyFerryException("Could not start a worker: " + cause, cause);
        boolean hopeless;
        boolean unheard;
        synchronized (dispatcher) {
            starting--;
            if (!trial) {
                lastStartFailure = failure;
                long backOff = FIRST_BACK_OFF_NANOS << Math.min(failuresInARow++, 10);
                nextStart = System.nanoTime() + Math.min(backOff, MAX_BACK_OFF_NANOS);
            }
            hopeless = failuresInARow >= HOPELESS && serving().isEmpty();
            unheard = !trial
                    && !dispatcher.isClosed()
                    && (crashes > 0 || !serving().isEmpty());
            dispatcher.notifyAll();
        }
        ready.completeExceptionally(failure);
        if (unheard) {
            LOG.warn("A worker did not start, and will be tried again. {}", failure.getMessage());
        }
        if (hopeless) {
            dispatcher.waiting().forEach(client -> client.refuse(() -> cannotStart(failure)));
        }
    }

    private static PyFerryException cannotStart(PyFerryException failure) {
        return new PyFerryException("No worker is running, and none will start. " + failure.getMessage(), failure);
    }

    /** Waits for a serving worker, and returns the least busy. Needs the lock. */
    Worker awaitWorker() {
        while (serving().isEmpty()) {
            if (dispatcher.isClosed()) {
                throw Workers.closed();
            } else if (failuresInARow >= HOPELESS && lastStartFailure != null) {
                throw cannotStart(lastStartFailure);
            }
            Threads.on(dispatcher, 0);
        }
        return Collections.min(serving(), (a, b) -> Integer.compare(a.load(), b.load()));
    }

    Health health(int waitingCalls) {
        synchronized (dispatcher) {
            List<Worker> serving = serving();
            return new Health(
                    settings.workers(),
                    serving.stream().map(worker -> worker.process.pid()).toList(),
                    (int) serving.stream().filter(worker -> worker.load() > 0).count(),
                    waitingCalls,
                    crashes,
                    Optional.ofNullable(lastStartFailure));
        }
    }

    /** After the dispatcher has been closed: waits until every worker and thread is gone. */
    void awaitEnd() {
        List<Thread> last;
        synchronized (dispatcher) {
            last = List.copyOf(threads);
        }
        last.forEach(thread -> Threads.join(thread, 0));
    }
}
