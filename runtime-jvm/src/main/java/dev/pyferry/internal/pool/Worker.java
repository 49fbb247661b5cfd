package dev.pyferry.internal.pool;

import dev.pyferry.PyFerryException;
import dev.pyferry.WorkerCrashedException;
import dev.pyferry.internal.protocol.Frame;
import dev.pyferry.internal.protocol.FrameType;
import dev.pyferry.internal.protocol.Json;
import dev.pyferry.internal.protocol.ProtocolException;
import dev.pyferry.internal.transport.Lease;
import dev.pyferry.internal.transport.Link;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.ObjLongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * One connected worker and the calls that it owes an answer to.
 *
 * <p>A call is ended by whoever takes it out of {@code calls}: the Netty thread that reads its last frame, its sender
 * if it could not be sent, or {@link #awaitDeath}. A worker takes calls in order, so the first is the one it runs.
 * Methods that do not take the pool's lock need it held.
 */
final class Worker {
    enum State {
        /** Loading the pool's functions. */
        STARTING,
        SERVING,
        /** Finishing its calls. */
        RETIRED,
        /** Told to exit, or no longer connected. */
        STOPPING
    }

    final WorkerProcess process;
    final Link link;
    final Code code;
    final Deadlines deadlines;
    private final Dispatcher dispatcher;
    private final Map<Long, Call> calls = new LinkedHashMap<>();
    /** The calls that are open between two jobs. */
    private final Set<Long> seats = new HashSet<>();

    private final ObjLongConsumer<String> counters;
    /** Makes the error for a call, given its activity. */
    private final CompletableFuture<Function<String, PyFerryException>> death = new CompletableFuture<>();

    State state = State.STARTING;
    long callsServed;
    /** Whether the pool itself asked this worker to exit. */
    boolean dismissed;

    long stoppedAt;

    private long lastId;
    /** When the first call's turn came, at the earliest. */
    private long turnStarted = System.nanoTime();

    Worker(
            WorkerProcess process,
            Link link,
            Code code,
            Dispatcher dispatcher,
            Settings settings,
            ObjLongConsumer<String> counters) {
        this.counters = counters;
        this.process = process;
        this.link = link;
        this.code = code;
        this.dispatcher = dispatcher;
        deadlines = new Deadlines(this, dispatcher, settings);
    }

    int load() {
        return calls.size();
    }

    boolean needsWatching() {
        return !calls.isEmpty() || state == State.STOPPING;
    }

    boolean hasWork() {
        return calls.values().stream().anyMatch(call -> call instanceof Call.Work);
    }

    /** Jobs are staged one at a time, so that a worker gets them in the order in which they were taken. */
    boolean accepts(Client.Lane lane) {
        if (state != State.SERVING || calls.size() >= lane.depth()) {
            return false;
        }
        for (Call call : calls.values()) {
            if (!(call instanceof Call.Work work
                    && work.lane.owner().equals(lane.owner())
                    && work.sent
                    && !work.cancelled)) {
                return false;
            }
        }
        return true;
    }

    /** Whether a seat's next job can be taken. On a dead worker it can, since it only has to fail. */
    boolean resumes() {
        return calls.isEmpty() || state == State.STOPPING;
    }

    boolean isLighterThan(Worker other) {
        return load() != other.load() ? load() < other.load() : seats.size() < other.seats.size();
    }

    /** Whether stopping it now would lose nothing. */
    boolean isSpare() {
        return calls.isEmpty() && seats.isEmpty();
    }

    Call.Work reserve(Job job, Client.Lane lane) {
        boolean opens = lane.pinned() == null;
        long id = opens ? ++lastId : ((Seat) lane.owner()).call;
        if (opens && lane.owner() instanceof Seat seat) {
            seat.worker = this;
            seat.call = id;
        }
        Call.Work call = new Call.Work(id, this, job, lane, opens);
        calls.put(call.id, call);
        callsServed += job.description().calls();
        return call;
    }

    void send(Call.Work call) {
        Job.Description job = call.job.description();
        Lease input;
        try {
            input = call.job.stage(link::stage);
        } catch (RuntimeException | Error e) {
            synchronized (dispatcher) {
                calls.remove(call.id);
            }
            call.lost(() -> e instanceof PyFerryException known
                    ? known
                    : new PyFerryException("Could not encode the input of " + job.function() + ": " + e, e));
            return;
        }
        Frame frame = call.job.frame(call.id, input);
        synchronized (dispatcher) {
            call.input = input;
            call.cancelled = frame.type() == FrameType.CANCEL;
            call.cancelledAt = call.cancelled ? System.nanoTime() : 0;
            enqueue(
                    call,
                    call.opens ? List.of(new Frame.Open(call.id, job.plan(), job.poll()), frame) : List.of(frame));
        }
        flush(call);
    }

    /** Queues a request. It goes out at the next {@link #flush(Call)}, which must follow, outside the lock. */
    Call.Request ask(Json request, String activity) {
        Call.Request call = new Call.Request(++lastId, activity);
        enqueue(call, List.of(new Frame.Message(FrameType.REQUEST, call.id, request)));
        dispatcher.watch();
        return call;
    }

    private void enqueue(Call call, List<Frame> frames) {
        // A request may have passed a job that was being staged. The order here has to be the order on the wire.
        calls.remove(call.id);
        if (state != State.STOPPING) {
            calls.put(call.id, call);
            call.sent = true;
            call.sentAt = System.nanoTime();
            for (Frame frame : frames) {
                link.queue(frame);
            }
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored")
    void flush(Call call) {
        if (call.sent) {
            link.flush();
        } else {
            death.thenAccept(error -> call.lost(() -> error.apply(call.activity())));
        }
    }

    void receive(Frame frame) {
        if (frame instanceof Frame.Message counts && counts.type() == FrameType.COUNTS) {
            counts.fields()
                    .fields()
                    .keySet()
                    .forEach(name -> counters.accept(name, counts.fields().number(name)));
            return;
        }
        Call call;
        synchronized (dispatcher) {
            call = calls.get(frame.call());
        }
        if (call instanceof Call.Request request && frame instanceof Frame.Message reply) {
            end(request, FrameType.REPLY);
            request.reply.complete(reply.fields());
        } else if (call instanceof Call.Work work) {
            if (frame instanceof Frame.Result result) {
                work.job.result(result, link.open(result.body()));
            } else if (frame instanceof Frame.Failure failure) {
                ErrorForm.check(failure.error());
                work.job.failure(failure);
            } else if (frame.type() == FrameType.PAUSE && !(work.lane.owner() instanceof Seat)) {
                throw new ProtocolException("a scalar call cannot PAUSE");
            }
            FrameType reason = frame.last() ? FrameType.DONE : frame.type();
            boolean rests =
                    work.lane.owner() instanceof Seat && (reason == FrameType.CREDIT || reason == FrameType.PAUSE);
            long nanos = rests || reason == FrameType.DONE ? end(work, reason) : -1;
            if (nanos >= 0) {
                work.job.finished(nanos, reason);
            }
        } else {
            throw new ProtocolException(frame.type() + " came for call " + frame.call() + ", whose turn it is not");
        }
    }

    /** Kills a worker whose reply makes no sense, and waits for the report. Call it without the lock. */
    PyFerryException reject(ProtocolException fault, String activity) {
        process.kill(explain(fault));
        return Threads.get(death).apply(activity);
    }

    private static String explain(Throwable fault) {
        return fault instanceof ProtocolException
                ? "it broke the protocol: " + fault.getMessage()
                : "its answer could not be read: " + fault;
    }

    /**
     * Frees the worker, and feeds it, before anyone hears of the result. Returns how long the call had it, or -1 if the
     * call only rests but has been cancelled, so that its DONE is still to come.
     */
    private long end(Call call, FrameType reason) {
        long now = System.nanoTime();
        long started;
        synchronized (dispatcher) {
            if (call instanceof Call.Work work) {
                if (reason == FrameType.DONE) {
                    seats.remove(call.id);
                } else if (work.cancelled) {
                    return -1;
                } else {
                    seats.add(call.id);
                }
                if (!work.cancelled && !work.job.isAnswered()) {
                    throw new ProtocolException("call " + call.id + " ended before all its rows were answered");
                }
            }
            started = startOf(call);
            if (call.equals(first())) {
                turnStarted = now;
            }
            calls.remove(call.id);
        }
        if (call instanceof Call.Work work && work.input != null) {
            work.input.close();
        }
        dispatcher.dispatch();
        return Math.max(0, now - started);
    }

    boolean owes(Call call) {
        return call.equals(calls.get(call.id));
    }

    /** The calls that have left for the worker, in order. */
    List<Call> sent() {
        return calls.values().stream().filter(call -> call.sent).toList();
    }

    @Nullable
    Call first() {
        for (Call call : calls.values()) {
            if (call.sent) {
                return call;
            }
        }
        return null;
    }

    long startOf(Call call) {
        return call.sentAt - turnStarted > 0 ? call.sentAt : turnStarted;
    }

    /** Tells the worker to exit. It is killed if it has not within the grace period. */
    void stop() {
        if (state != State.STOPPING) {
            state = State.STOPPING;
            stoppedAt = System.nanoTime();
            link.close();
            dispatcher.watch();
            dispatcher.notifyAll();
        }
    }

    /** Stops a worker that has done nothing wrong. */
    void dismiss() {
        if (dispatcher.isClosed()) {
            process.explain(WorkerProcess.POOL_CLOSED);
        }
        dismissed = true;
        stop();
    }

    /** Blocks until the process has ended, then fails its calls and frees all that it had. Returns the report. */
    @SuppressWarnings("FutureReturnValueIgnored")
    WorkerCrashedException awaitDeath() {
        link.closed().whenComplete((fault, unused) -> {
            if (fault != null) {
                process.explain(explain(fault));
            }
            synchronized (dispatcher) {
                stop();
            }
            if (fault != null) {
                process.kill(explain(fault));
            }
        });
        process.awaitExit();
        // Frames that were sent before the death still count. A daemon that holds the socket open must not delay us.
        Threads.upTo(link.closed(), 200);
        link.close();
        link.closed().join();
        List<Call> lost;
        synchronized (dispatcher) {
            stop();
            lost = sent();
            calls.values().removeAll(lost);
        }
        Function<String, WorkerCrashedException> report = process.report();
        death.complete(report::apply);
        lost.forEach(call -> call.lost(() -> report.apply(call.activity())));
        link.releaseMemory();
        dispatcher.dispatch(); // For the seats that were waiting for this worker.
        return report.apply(lost.isEmpty() ? "idle" : lost.get(0).activity());
    }
}
