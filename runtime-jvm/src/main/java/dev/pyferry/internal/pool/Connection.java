package dev.pyferry.internal.pool;

import dev.pyferry.PyFerryException;
import dev.pyferry.WorkerCrashedException;
import dev.pyferry.internal.protocol.Frame;
import dev.pyferry.internal.protocol.FrameType;
import dev.pyferry.internal.protocol.Json;
import dev.pyferry.internal.protocol.ProtocolException;
import dev.pyferry.internal.protocol.WorkerError;
import dev.pyferry.internal.scheduler.Action;
import dev.pyferry.internal.scheduler.Job;
import dev.pyferry.internal.scheduler.Progress;
import dev.pyferry.internal.scheduler.Worker;
import dev.pyferry.internal.transport.DirectReader;
import dev.pyferry.internal.transport.Lease;
import dev.pyferry.internal.transport.Link;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One connected worker: it turns the scheduler's actions into frames, and the worker's frames into events.
 *
 * <p>It has no thread. Actions are queued under the pool's lock, which fixes their order, and then carried out by
 * whichever thread gets here first. So a lone call goes from its caller's thread to the socket, and a busy worker gets its
 * next job from the thread that read its last result.
 */
final class Connection {
    private static final Logger LOG = LoggerFactory.getLogger(Connection.class);

    /** A job that has been sent. One that only ends a resting stream has no trip. */
    private static final class Sent {
        final Job job;
        final @Nullable Trip trip;

        @Nullable
        Lease input;

        Sent(Job job, @Nullable Trip trip) {
            this.job = job;
            this.trip = trip;
        }
    }

    final WorkerProcess process;
    final Link link;
    private final Pool pool;
    private final Worker worker;
    private final @Nullable Journal journal;
    private final Queue<Action.ToWorker> actions = new ConcurrentLinkedQueue<>();
    private final Map<Long, Sent> sent = new ConcurrentHashMap<>();

    /** The open calls that have callbacks, each with its latest job. A generator's thread may call back between two. */
    private final Map<Long, Job> callingBack = new ConcurrentHashMap<>();

    /** Held while an action is carried out. It guards the two fields below. */
    private final ReentrantLock acting = new ReentrantLock();

    private long lastSent;
    private boolean dead;

    private volatile Action.@Nullable Tell asked;
    private volatile boolean trial;

    /** Whether it has ended a job since its memory was last measured. */
    volatile boolean hasWorked;

    Connection(Pool pool, Worker worker, WorkerProcess process, Link link, @Nullable Journal journal) {
        this.pool = pool;
        this.worker = worker;
        this.process = process;
        this.link = link;
        this.journal = journal;
    }

    boolean hasJournal() {
        return journal != null;
    }

    /** Needs the pool's lock. {@link #act} must follow, outside it. */
    void enqueue(Action.ToWorker action) {
        trial = worker.isTrial();
        actions.add(action);
    }

    void act() {
        // An action may cause an event, whose own actions the loop below then finds in the queue.
        while (!actions.isEmpty() && !acting.isHeldByCurrentThread() && acting.tryLock()) {
            try {
                for (Action.ToWorker action = actions.poll(); action != null && !dead; action = actions.poll()) {
                    act(action);
                }
            } catch (IOException | RuntimeException | Error e) {
                // The worker may have been told half of something, and only its death settles what it owes.
                pool.event(scheduler -> scheduler.condemn(worker, "the host could not write to it: " + e));
            } finally {
                acting.unlock();
            }
        }
    }

    private void act(Action.ToWorker action) throws IOException {
        if (action instanceof Action.Send send) {
            send(send.job());
        } else if (action instanceof Action.Tell tell) {
            tell(tell);
        } else if (action instanceof Action.Cancel cancel) {
            cancel(cancel.job());
        } else if (action instanceof Action.Answer answer) {
            link.queue((Frame) answer.answer());
            link.flush();
        } else if (action instanceof Action.Recall recall) {
            Objects.requireNonNull(journal).recall(recall.call());
        } else if (action instanceof Action.ReadJournal read) {
            Progress progress = readJournal();
            keepInputs(job -> job.care() != Job.Care.NONE && job.isUnbegun(progress));
            pool.event(scheduler -> scheduler.read(worker, read.call(), progress));
        } else if (action instanceof Action.Stop stop) {
            if (stop.reason() != null) {
                process.explain(stop.reason());
            }
            link.close();
        }
    }

    private void send(Job job) {
        Trip trip = ((Work) job.input()).trip(job);
        Sent entry = new Sent(job, trip);
        Frame frame;
        try {
            frame = trip.stage(payload -> entry.input = link.stage(payload));
        } catch (RuntimeException | Error e) {
            PyFerryException cause = e instanceof PyFerryException known
                    ? known
                    : new PyFerryException("Could not encode the input before " + job.activity() + ": " + e, e);
            pool.event(scheduler -> scheduler.notSent(job, () -> cause));
            return;
        }
        sent.put(job.call(), entry);
        if (dialogue(job) != null) {
            callingBack.put(job.call(), job);
        }
        // A generator's later steps have an id that is older than those of the calls in between.
        lastSent = Math.max(lastSent, job.call());
        DirectReader reader = link.reader();
        boolean direct = reader.expect(trip.isLone());
        if (direct) {
            trip.readBy(reader);
        }
        if (job.opens()) {
            process.logContexts.open(job.call(), ((Work) job.input()).mdc(job.from(), job.from() + job.rows()));
            int flags = (direct && reader.willSpin(pool.blockedCallers.get()) ? Frame.FLAG_POLL : 0)
                    | (job.care() != Job.Care.NONE ? Frame.FLAG_RECALLABLE : 0)
                    | (job.care() == Job.Care.JOURNALED ? Frame.FLAG_JOURNALED : 0);
            Request plan = (Request) job.plan();
            int id = job.object() instanceof Request object ? object.idOf(plan) : plan.id();
            long series = job.series() != 0 && link.hello().has("series") ? job.series() : 0;
            link.queue(new Frame.Open(job.call(), id, flags, series));
        }
        link.queue(frame);
        link.flush();
    }

    private void tell(Action.Tell tell) {
        Request request = (Request) tell.definition();
        if (request.message instanceof Message.Drop && !link.hello().has("drop")) {
            pool.event(scheduler -> scheduler.replied(worker, null));
            return;
        }
        asked = tell;
        lastSent = tell.call();
        link.reader().expect(false);
        link.queue(request.frame(tell.call(), code()));
        link.flush();
    }

    private Code code() {
        return (Code) worker.version();
    }

    private static @Nullable Dialogue dialogue(@Nullable Job job) {
        return job == null ? null : ((Work) job.input()).dialogue();
    }

    private void callBack(Frame.Callback frame) {
        Job job = callingBack.get(frame.call());
        if (job == null) {
            throw new ProtocolException("CALLBACK came for call " + frame.call() + ", which has no callbacks");
        }
        Objects.requireNonNull(dialogue(job)).ask(pool, job, frame);
    }

    private static void endCallbacks(@Nullable Job job) {
        Dialogue dialogue = dialogue(job);
        if (dialogue != null) {
            dialogue.end();
        }
    }

    private void cancel(Job job) {
        endCallbacks(callingBack.get(job.call()));
        if (job.rows() == 0) {
            sent.put(job.call(), new Sent(job, null));
            link.reader().expect(false);
        } else if (!sent.containsKey(job.call())) {
            return;
        }
        // The worker reads no frames while it runs a function, so the news also goes by a way that interrupts it.
        process.interrupt(job.call());
        link.queue(new Frame.Signal(FrameType.CANCEL, job.call()));
        link.flush();
    }

    /**
     * Has some jobs copy their input, so that they can be sent again. No other action runs meanwhile, so the memory of
     * a job that ends just now is not used again yet.
     */
    private void keepInputs(Predicate<Job> which) {
        for (Sent entry : sent.values()) {
            if (entry.trip != null && entry.input != null && which.test(entry.job)) {
                entry.trip.keep(entry.input.bytes());
            }
        }
    }

    private Progress readJournal() throws IOException {
        int rows = sent.values().stream()
                .filter(each -> each.job.care() == Job.Care.JOURNALED)
                .mapToInt(each -> each.job.rows())
                .max()
                .orElse(0);
        // Without a journal, whatever was sent may have run.
        return journal == null ? new Progress(lastSent, 0, List.of()) : journal.read(rows);
    }

    /** Takes each frame after the handshake, one at a time. Throws a ProtocolException to end the worker. */
    void receive(Frame frame) {
        Sent entry = sent.get(frame.call());
        Action.Tell tell = asked;
        if (frame instanceof Frame.Callback callback) {
            callBack(callback);
        } else if (entry != null) {
            receive(entry, frame);
        } else if (frame instanceof Frame.Message counts && counts.type() == FrameType.COUNTS) {
            counts.fields()
                    .fields()
                    .keySet()
                    .forEach(name -> count(name, counts.fields().number(name)));
        } else if (frame instanceof Frame.Message reply && tell != null && tell.call() == reply.call()) {
            receive((Request) tell.definition(), reply.fields());
        } else {
            throw new ProtocolException(frame.type() + " came for call " + frame.call() + ", whose turn it is not");
        }
    }

    private void count(String name, long count) {
        if (Output.LINE_COUNT.matcher(name).matches()) {
            process.logContexts.expect(Long.parseLong(name.substring(1)), count);
        } else {
            pool.count(name, count);
        }
    }

    private void receive(Request request, Json reply) {
        PyFerryException failure = null;
        try {
            request.listener.replied(reply, trial);
            code().learn(reply);
        } catch (PyFerryException e) {
            failure = e;
        }
        asked = null;
        link.reader().answered();
        PyFerryException outcome = failure;
        pool.event(scheduler -> {
            if (worker.isTemplate() && reply.has("spoiled")) {
                scheduler.wornOut(worker);
            }
            scheduler.replied(worker, outcome);
        });
    }

    private void receive(Sent entry, Frame frame) {
        Job job = entry.job;
        Trip trip = entry.trip;
        if (frame instanceof Frame.Failure && job.isStep() && !frame.last()) {
            throw new ProtocolException("a FAILURE did not end its call");
        } else if (frame instanceof Frame.Result result && trip != null) {
            trip.result(result, link.open(result.body()));
        } else if (frame instanceof Frame.Result result) {
            link.open(result.body()).close();
        } else if (frame instanceof Frame.Failure failure && trip != null) {
            trip.failure(failure.rows(), WorkerError.of(failure.error()));
        } else if (frame.type() == FrameType.PAUSE && !job.isStep()) {
            throw new ProtocolException("a scalar call cannot PAUSE");
        }
        FrameType reason = frame.last() ? FrameType.DONE : frame.type();
        if (reason == FrameType.DONE || (job.isStep() && (reason == FrameType.CREDIT || reason == FrameType.PAUSE))) {
            end(entry, reason);
        }
    }

    private void end(Sent entry, FrameType reason) {
        Job job = entry.job;
        Trip trip = entry.trip;
        int answered = trip == null ? 0 : trip.answered();
        if (trip != null && answered < job.rows() && !job.isCancelled()) {
            if (job.care() == Job.Care.NONE) {
                throw new ProtocolException("call " + job.call() + " ended before all its rows were answered");
            }
            trip.keep(Objects.requireNonNull(entry.input).bytes());
        }
        int work = trip == null ? 0 : trip.ended(reason);
        long nanos = trip == null ? 0 : trip.pythonNanos();
        hasWorked = true;
        Job last = reason == FrameType.DONE ? callingBack.remove(job.call()) : null;
        // A call that was refused has not begun, and keeps its callbacks for the next try.
        endCallbacks(answered > 0 || job.care() == Job.Care.NONE ? last : null);
        if (reason == FrameType.DONE) {
            process.logContexts.end(job.call());
        }
        pool.event(trip, scheduler -> {
            if (scheduler.finished(job, answered, reason != FrameType.DONE, work, nanos)) {
                // Both come before the next job is sent, which may have the same id, and may use the same memory.
                sent.remove(job.call());
                release(entry);
                link.reader().answered();
            }
        });
    }

    private static void release(Sent entry) {
        if (entry.input != null) {
            entry.input.close();
        }
    }

    /** Blocks until the process has ended, then tells the scheduler what it left, and frees all that it had. */
    @SuppressWarnings("FutureReturnValueIgnored")
    void awaitDeath() {
        link.closed().whenComplete((fault, unused) -> {
            if (fault == null) {
                pool.event(scheduler -> scheduler.disconnected(worker));
            } else {
                pool.event(scheduler -> scheduler.condemn(worker, explain(fault)));
            }
        });
        Threads.persist(process::awaitExit);
        Threads.persist(link::drainAndClose);
        acting.lock();
        try {
            dead = true;
        } finally {
            acting.unlock();
        }

        Progress progress = lastProgress();
        // Unless the scheduler hears of the death, the worker's calls never end.
        Threads.persist(() -> {
            keepInputs(job -> job.mayGoAgain(progress));
            callingBack.values().stream()
                    .filter(job -> !job.isUnbegun(progress))
                    .forEach(Connection::endCallbacks);
        });
        Threads.persist(this::releaseAll);
        List<Function<String, WorkerCrashedException>> report = new ArrayList<>(1);
        Threads.persist(() -> report.add(process.report()));
        pool.event(scheduler -> scheduler.died(worker, progress, report.get(0), each -> ((Request) each).activity));
    }

    private void releaseAll() {
        sent.values().removeIf(entry -> {
            if (entry.trip != null) {
                entry.trip.complete(0, 0, 0);
            }
            release(entry);
            return true;
        });
        link.releaseMemory();
    }

    private @Nullable Progress lastProgress() {
        try (journal) {
            return readJournal();
        } catch (IOException | OutOfMemoryError e) {
            LOG.warn("Could not read the journal of worker {}, so all its calls count as started.", process.pid(), e);
            return null;
        }
    }

    private static String explain(Throwable fault) {
        return fault instanceof ProtocolException
                ? "it broke the protocol: " + fault.getMessage()
                : "its answer could not be read: " + fault;
    }
}
