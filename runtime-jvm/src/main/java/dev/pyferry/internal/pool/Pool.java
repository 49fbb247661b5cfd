package dev.pyferry.internal.pool;

import dev.pyferry.CallTimeoutException;
import dev.pyferry.Health;
import dev.pyferry.PyFerryException;
import dev.pyferry.internal.protocol.Hello;
import dev.pyferry.internal.scheduler.Action;
import dev.pyferry.internal.scheduler.Limits;
import dev.pyferry.internal.scheduler.Scheduler;
import dev.pyferry.internal.scheduler.Worker;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The shell around the {@link Scheduler}, and the pool as the layers above see it.
 *
 * <p>Every event goes through {@link #event}, on the thread that noticed it. The scheduler's monitor is the pool's one
 * lock. It is held only while the scheduler decides, and never during encoding or I/O.
 */
public final class Pool implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Pool.class);

    public final QueueLimit queueLimit;
    public final Callbacks callbacks;
    public final Reaper reaper = new Reaper();

    /** The threads that are blocked in a single call. */
    public final AtomicInteger blockedCallers = new AtomicInteger();

    final Map<Worker, Connection> connections = new ConcurrentHashMap<>();

    /** The threads that run the callbacks of calls. There are only as many as calls that are waiting for one. */
    final ExecutorService runners = Executors.newCachedThreadPool(Dialogue.Runner::new);

    private final Settings settings;
    private final Scheduler scheduler;
    private final Supervisor supervisor;
    private final Map<String, Long> counters = new ConcurrentHashMap<>();

    /** The first workers, and new versions of the code, that a thread waits for. */
    private final Map<Object, CompletableFuture<Void>> awaited = new ConcurrentHashMap<>();

    private final ReentrantLock closingOnce = new ReentrantLock();
    private volatile boolean closing;

    volatile Hello hello = new Hello(Set.of(), null, null);
    private volatile Runnable beforeStart = () -> {};

    /** Starts the first workers and waits for them, so that a mistake shows at once. */
    public Pool(Settings settings) {
        this.settings = settings;
        queueLimit = new QueueLimit(settings.queueLimit(), settings.queueBytes());
        Limits limits = new Limits(
                settings.workers(),
                settings.merging(),
                settings.grace().toNanos(),
                settings.stuckAfter().toNanos(),
                settings.startTimeout().toNanos(),
                settings.maxCallsPerWorker(),
                settings.debugPort() > 0);
        scheduler = new Scheduler(limits, new Code(), queueLimit::calls, System.nanoTime());
        if (settings.preload()) {
            scheduler.preload(Fork::request);
        }
        supervisor = new Supervisor(this, settings);
        callbacks = new Callbacks();
        try {
            List<CompletableFuture<Void>> first = new ArrayList<>();
            event(each -> each.open().forEach(worker -> first.add(await(worker))));
            supervisor.start();
            callbacks.start();
            first.forEach(Threads::get);
        } catch (RuntimeException | Error e) {
            close();
            throw e;
        }
    }

    /** Tells the scheduler what has happened, and does what it says. */
    public void event(Consumer<Scheduler> event) {
        event(null, event);
    }

    /** The same for an event that ends a job, whose results are in {@code trip}. */
    void event(@Nullable Trip trip, Consumer<Scheduler> event) {
        List<Action> actions;
        synchronized (scheduler) {
            event.accept(scheduler.at(System.nanoTime()).within(Dialogue.current()));
            actions = scheduler.actions();
            for (Action action : actions) {
                if (action instanceof Action.ToWorker order) {
                    with(order.worker(), connection -> connection.enqueue(order));
                }
            }
        }
        supervisor.stir();
        // Workers are fed before any caller hears of a result.
        for (Action action : actions) {
            if (action instanceof Action.ToWorker order) {
                with(order.worker(), Connection::act);
            }
        }
        for (Action action : actions) {
            try {
                perform(action, trip);
            } catch (RuntimeException | OutOfMemoryError e) {
                LOG.error("The pool could not carry out {}.", action.getClass().getSimpleName(), e);
            }
        }
    }

    /** Has one of Netty's threads ask the scheduler to place waiting work. With no worker, there is nowhere to place it. */
    public void placeSoon() {
        for (Connection any : connections.values()) {
            any.link.execute(() -> event(scheduler -> {}));
            return;
        }
    }

    private void perform(Action action, @Nullable Trip trip) {
        if (action instanceof Action.Complete complete && trip != null) {
            trip.complete(complete.from(), complete.to(), complete.workerNanos());
        } else if (action instanceof Action.Fail fail) {
            ((Work) fail.input()).fail(fail.from(), fail.to(), fail.cause(), fail.lost());
        } else if (action instanceof Action.Recover recover) {
            ((Work) recover.input()).recover(recover.from(), recover.entries());
        } else if (action instanceof Action.Settle settle && settle.subject() instanceof Request request) {
            settle(request.onFirstWorker, settle.failure());
            CompletableFuture<Void> everywhere = request.everywhere;
            request.everywhere = settle.failure() == null ? everywhere : new CompletableFuture<>();
            settle(settle.everywhere() ? everywhere : null, settle.failure());
        } else if (action instanceof Action.Settle settle) {
            settle(awaited.remove(settle.subject()), settle.failure());
        } else if (action instanceof Action.Start start) {
            supervisor.keep(start.worker(), start.worker().fork() == null ? beforeStart : () -> {});
        } else if (action instanceof Action.Kill kill) {
            with(kill.worker(), connection -> {
                // A worker that is dying already has a cause of its own, which our reason must not replace in the
                // report.
                if (!kill.ifLingering() || !connection.process.isExiting()) {
                    connection.process.kill(kill.reason());
                }
            });
        } else if (action instanceof Action.Examine examine) {
            with(examine.worker(), connection -> {
                long grace = settings.grace().toNanos();
                if (connection.process.staysSuspended(System.nanoTime(), examine.since(), grace)) {
                    event(each -> each.condemn(examine.worker(), WorkerProcess.SUSPENDED));
                }
            });
        } else if (action instanceof Action.ReportStuck stuck) {
            with(
                    stuck.job().worker(),
                    connection -> LOG.warn(
                            "Worker {} has been {} for {} ms, and the call has no timeout.\n{}",
                            connection.process.pid(),
                            stuck.job().activity(),
                            stuck.nanos() / 1_000_000,
                            connection.process.probeStack()));
        } else if (action instanceof Action.Warn warn) {
            LOG.warn("{}", warn.message());
        }
    }

    private void with(Worker worker, Consumer<Connection> use) {
        Connection connection = connections.get(worker);
        if (connection != null) {
            use.accept(connection);
        }
    }

    private static void settle(@Nullable CompletableFuture<Void> future, @Nullable PyFerryException failure) {
        if (future != null) {
            var unused = failure == null ? future.complete(null) : future.completeExceptionally(failure);
        }
    }

    private CompletableFuture<Void> await(Object subject) {
        return awaited.computeIfAbsent(subject, unused -> new CompletableFuture<>());
    }

    <T> T ask(Function<Scheduler, T> question) {
        synchronized (scheduler) {
            return question.apply(scheduler);
        }
    }

    /** Runs an action of the user's on a callback thread, and has the supervisor look out for one that blocks. */
    public void callBack(Runnable action) {
        callbacks.deliver(1, unused -> action.run());
        supervisor.stir();
    }

    public void checkOpen() {
        if (closing) {
            throw Scheduler.closed();
        }
    }

    public boolean isClosing() {
        return closing;
    }

    public int size() {
        return settings.workers();
    }

    /** What the latest worker said of itself in the handshake. */
    public Hello hello() {
        return hello;
    }

    /** Sets what runs before each new process that has to load the code, on that process's own thread. */
    public void beforeStart(Runnable action) {
        beforeStart = action;
    }

    /** Waits until one worker has tried a load, and throws if that failed. */
    public void awaitFirst(Request request) {
        await(request.onFirstWorker, request);
    }

    /** Waits until every worker has replied, except those that other callers keep for an unknown time. */
    public void awaitAll(Request request) {
        CompletableFuture<Void> everywhere = request.everywhere;
        if (!everywhere.isDone()) {
            event(each -> each.await(request));
        }
        await(everywhere, request);
    }

    /**
     * Waits for a request, up to a limit. A request that runs too long gets its worker killed, so this limit matters
     * only for one that waits behind an endless call.
     */
    private void await(CompletableFuture<Void> future, Request request) {
        long millis = 2 * settings.startTimeout().toMillis() + settings.grace().toMillis();
        if (settings.debugPort() == 0 && !Threads.upTo(future, millis)) {
            throw new CallTimeoutException(
                    "Gave up " + request.activity + " after " + millis + " ms: the workers are busy.", null);
        }
        Threads.get(future);
    }

    /** Tries the files on one new worker. If it loads, the others follow, one at a time. */
    public void reload() {
        checkOpen();
        Code fresh = new Code();
        CompletableFuture<Void> done = await(fresh);
        event(each -> each.reload(fresh));
        Threads.get(done);
    }

    public Health health() {
        return ask(Scheduler::health);
    }

    /** The bytes of each process, by its id. */
    public SortedMap<Long, Long> memory() {
        SortedMap<Long, Long> memory = new TreeMap<>();
        connections.values().forEach(each -> memory.put(each.process.pid(), each.process.memory.share()));
        memory.values().removeIf(bytes -> bytes == 0);
        return Collections.unmodifiableSortedMap(memory);
    }

    void count(String name, long count) {
        counters.merge(name, count, Long::sum);
    }

    /** The sums of what Python code has counted. */
    public SortedMap<String, Long> counters() {
        return Collections.unmodifiableSortedMap(new TreeMap<>(counters));
    }

    /** Removes the sums one by one, so a count that arrives meanwhile is either returned or kept. */
    public SortedMap<String, Long> drainCounters() {
        SortedMap<String, Long> drained = new TreeMap<>();
        for (String name : List.copyOf(counters.keySet())) {
            Long sum = counters.remove(name);
            if (sum != null) {
                drained.merge(name, sum, Long::sum);
            }
        }
        return Collections.unmodifiableSortedMap(drained);
    }

    /**
     * Waits briefly for the threads of callbacks, which were interrupted when the workers ended. It does not wait if
     * one of those threads is the one that is closing the pool.
     */
    private void endRunners() {
        runners.shutdown();
        try {
            var unused = Dialogue.current() != null || runners.awaitTermination(1, TimeUnit.SECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    /** An interrupt cuts short the wait for calls, but not the cleaning up. */
    @Override
    public void close() {
        closingOnce.lock();
        try (callbacks) {
            if (!closing) {
                closing = true;
                long deadline = System.nanoTime() + settings.closeTimeout().toNanos();
                while (ask(Scheduler::hasCalls)
                        && System.nanoTime() - deadline < 0
                        && !Thread.currentThread().isInterrupted()) {
                    LockSupport.parkNanos(1_000_000);
                }
                event(Scheduler::close);
                supervisor.close();
                endRunners();
            }
        } finally {
            closingOnce.unlock();
        }
    }
}
