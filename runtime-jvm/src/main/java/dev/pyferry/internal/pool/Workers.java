package dev.pyferry.internal.pool;

import dev.pyferry.CallTimeoutException;
import dev.pyferry.Health;
import dev.pyferry.PyFerryException;
import dev.pyferry.internal.pool.Definitions.Definition;
import dev.pyferry.internal.protocol.Json;
import dev.pyferry.internal.protocol.ProtocolException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/** The pool as the layers above see it. */
public final class Workers implements AutoCloseable {
    private final Settings settings;
    private final Dispatcher dispatcher = new Dispatcher();
    private final Definitions definitions = new Definitions(dispatcher);
    private final Map<String, Long> counters = new ConcurrentHashMap<>();
    private final Launcher launcher;
    private final Supervisor supervisor;
    /** Keeps a load and a reload apart, so that a reload checks every function that callers hold. */
    private final ReentrantLock changingCode = new ReentrantLock();

    private final ReentrantLock closingOnce = new ReentrantLock();
    private volatile boolean closing;

    public Workers(Settings settings) {
        this.settings = settings;
        launcher = new Launcher(settings, dispatcher, (name, count) -> counters.merge(name, count, Long::sum));
        supervisor = new Supervisor(settings, dispatcher, launcher, definitions);
        try {
            supervisor.open();
        } catch (RuntimeException | Error e) {
            close();
            throw e;
        }
    }

    static PyFerryException closed() {
        return new PyFerryException("The pool is closed.");
    }

    public void checkOpen() {
        if (closing) {
            throw closed();
        }
    }

    public int size() {
        return settings.workers();
    }

    public Dispatcher dispatcher() {
        return dispatcher;
    }

    /** What a worker said of itself in the handshake. */
    public Json hello() {
        synchronized (dispatcher) {
            return supervisor.awaitWorker().link.hello();
        }
    }

    /**
     * Loads code on one worker and, if that goes well, on all.
     *
     * @param check throws if a reply is a failure
     * @param checkChange is given the first reply and one from reloaded code, and throws if callers would break
     */
    public Json load(Json request, String activity, Consumer<Json> check, BiConsumer<Json, Json> checkChange) {
        Threads.lock(changingCode);
        try {
            checkOpen();
            Worker worker;
            Call.Request call;
            synchronized (dispatcher) {
                worker = supervisor.awaitWorker();
                call = worker.ask(worker.code.pin(request), activity);
            }
            worker.flush(call);
            Json reply = await(call.reply, activity);
            try {
                check.accept(reply);
                worker.code.learn(reply);
            } catch (ProtocolException e) {
                throw worker.reject(e, activity);
            }
            definitions.add(new Definition(request, activity, check.andThen(next -> checkChange.accept(reply, next))));
            return reply;
        } finally {
            changingCode.unlock();
        }
    }

    /** Sends a request to every worker, present and future. */
    public void define(Json request, String activity) {
        definitions.add(new Definition(request, activity, reply -> {}));
    }

    /** Takes back what {@link #define} said, and sends the present workers a request that undoes it. */
    public void undefine(Json request, Json undo, String activity) {
        definitions.remove(request, new Definition(undo, activity, reply -> {}));
    }

    /** The sums of what Python code has counted. */
    public SortedMap<String, Long> counters() {
        return Collections.unmodifiableSortedMap(new TreeMap<>(counters));
    }

    /** Sends a request to the workers that serve now, and returns the replies of those that live to give one. */
    public List<Json> askAll(Json request, String activity) {
        List<Worker> workers;
        List<Call.Request> calls = new ArrayList<>();
        synchronized (dispatcher) {
            workers = supervisor.serving();
            workers.forEach(worker -> calls.add(worker.ask(request, activity)));
        }
        for (int i = 0; i < workers.size(); i++) {
            workers.get(i).flush(calls.get(i));
        }
        return calls.stream()
                .map(call -> await(call.reply.exceptionally(death -> Json.EMPTY), activity))
                .toList();
    }

    /** A request that runs too long gets its worker killed. This limit is for one that waits behind an endless call. */
    private Json await(CompletableFuture<Json> reply, String activity) {
        long millis = 2 * settings.startTimeout().toMillis() + settings.grace().toMillis();
        if (!Threads.upTo(reply, millis)) {
            throw new CallTimeoutException(
                    "Gave up " + activity + " after " + millis + " ms: the worker is busy.", null);
        }
        return Threads.get(reply);
    }

    public void reload() {
        Threads.lock(changingCode);
        try {
            checkOpen();
            supervisor.reload();
        } finally {
            changingCode.unlock();
        }
    }

    public Health health(int waitingCalls) {
        return supervisor.health(waitingCalls);
    }

    /** An interrupt cuts short the wait for calls, but not the cleaning up. */
    @Override
    public void close() {
        closingOnce.lock();
        try {
            if (closing) {
                return;
            }
            closing = true;
            awaitIdle();
            dispatcher.close();
            supervisor.awaitEnd();
            launcher.close();
        } finally {
            closingOnce.unlock();
        }
    }

    private void awaitIdle() {
        long deadline = System.nanoTime() + settings.closeTimeout().toNanos();
        while (dispatcher.hasCalls()
                && System.nanoTime() - deadline < 0
                && !Thread.currentThread().isInterrupted()) {
            LockSupport.parkNanos(1_000_000);
        }
    }
}
