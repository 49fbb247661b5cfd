package dev.pyferry.internal.run;

import dev.pyferry.PyFerryException;
import dev.pyferry.internal.columns.Column;
import dev.pyferry.internal.memory.Bytes;
import dev.pyferry.internal.memory.Payload;
import dev.pyferry.internal.plan.Failures;
import dev.pyferry.internal.plan.Plan;
import dev.pyferry.internal.pool.Dialogue;
import dev.pyferry.internal.pool.Trip;
import dev.pyferry.internal.pool.Work;
import dev.pyferry.internal.protocol.Frame;
import dev.pyferry.internal.protocol.FrameType;
import dev.pyferry.internal.protocol.ProtocolException;
import dev.pyferry.internal.protocol.WorkerError;
import dev.pyferry.internal.scheduler.Job;
import dev.pyferry.internal.scheduler.JobSource;
import dev.pyferry.internal.scheduler.Stream;
import dev.pyferry.internal.transport.Lease;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One call of a generator, with the items that have arrived and not been taken. It starts when its reader first waits.
 *
 * <p>It advances in steps, each of which lasts until the worker has sent a window of items and pauses. Items can be taken
 * as they arrive, during a step. The next step is submitted only when the reader has taken half of the last one's, which
 * is what bounds the memory and holds the generator back.
 *
 * <p>This object's monitor guards its state, and is never held while the pool or the reader is called.
 */
public final class GeneratorCall {
    private enum State {
        NEW,
        /** A step waits for a worker, or runs. */
        STEPPING,
        PAUSED,
        OVER
    }

    private final Plan plan;
    private final @Nullable Dialogue dialogue;
    private final List<Map<String, String>> mdc;
    private final JobSource source;
    private final Stream stream;
    private final Deque<Column> arrived = new ArrayDeque<>();

    /** The encoded arguments. They are dropped once a worker has begun the call. */
    private @Nullable Bytes arguments;

    /** How many bytes of the queue's limit this call has taken, or -1 if it does not count against that limit. */
    private long queuedBytes = -1;

    private long itemsUntaken;
    private long itemsOfStep;
    private @Nullable Supplier<PyFerryException> failure;

    /**
     * What to run when the reader has something to take. It is dropped once it has run, so that this call does not keep
     * an abandoned reader alive.
     */
    private @Nullable Runnable listener;

    // The scheduler reads these without the monitor.
    private volatile State state = State.NEW;
    private volatile long waitingSince;
    private volatile boolean waiting;

    /** @param arguments a body with one row, on the heap */
    public GeneratorCall(Plan plan, Bytes arguments, @Nullable Dialogue dialogue, List<Map<String, String>> mdc) {
        this.plan = plan;
        this.dialogue = dialogue;
        this.mdc = mdc;
        this.arguments = arguments;
        source = plan.newSource(JobSource.Kind.GENERATOR);
        stream = new Stream(source);
    }

    /** Takes the next items that have arrived, or returns null. */
    public @Nullable Column poll() {
        Column items;
        synchronized (this) {
            items = arrived.poll();
            itemsUntaken -= items == null ? 0 : items.length();
        }
        resumeIfDue();
        return items;
    }

    /** Whether the generator has ended, and all its items have been taken. If it failed, this then throws. */
    public boolean isExhausted() {
        Supplier<PyFerryException> cause;
        synchronized (this) {
            if (state != State.OVER || !arrived.isEmpty()) {
                return false;
            }
            cause = failure;
        }
        if (cause != null) {
            throw cause.get();
        }
        return true;
    }

    /**
     * Runs an action once, as soon as there are items to take or the call is over. It replaces any earlier one.
     *
     * @param wantsItem whether the reader waits for an item, which starts the call and the timeout. Otherwise it only
     *     wants to hear of the end.
     * @param action must be quick and run no code of the user's, since any of the pool's threads may run it
     */
    public void whenReady(boolean wantsItem, Runnable action) {
        boolean ready;
        boolean starts;
        synchronized (this) {
            ready = state == State.OVER || !arrived.isEmpty();
            listener = ready ? null : action;
            if (wantsItem && !ready && !waiting) {
                waitingSince = System.nanoTime();
                waiting = true;
            }
            starts = wantsItem && state == State.NEW;
            state = starts ? State.STEPPING : state;
        }
        if (ready) {
            action.run();
        } else if (starts) {
            start();
        }
    }

    private void start() {
        try {
            plan.checkOpen();
            synchronized (this) {
                if (arguments == null) {
                    return;
                }
                queuedBytes = plan.pool().queueLimit.enter(plan.label(), arguments.size());
            }
            submit();
        } catch (PyFerryException e) {
            fail(() -> e);
        }
    }

    private synchronized void leaveQueue() {
        if (queuedBytes >= 0) {
            plan.pool().queueLimit.leave(1, queuedBytes);
            queuedBytes = -1;
        }
    }

    private void resumeIfDue() {
        synchronized (this) {
            if (state != State.PAUSED || itemsUntaken > itemsOfStep / 2) {
                return;
            }
            state = State.STEPPING;
            itemsOfStep = 0;
        }
        submit();
    }

    private void submit() {
        Step step = new Step();
        plan.pool().event(scheduler -> scheduler.submit(source, step, stream));
    }

    /** Stops the generator and drops its items. A reader that has not reached the end gets an error. */
    public void cancel() {
        synchronized (this) {
            if (state != State.OVER || !arrived.isEmpty()) {
                failure = Failures::cancelled;
            }
            arrived.clear();
        }
        end(Failures::cancelled);
    }

    private void fail(Supplier<PyFerryException> cause) {
        plan.counters().failed(state == State.OVER ? 0 : 1);
        end(cause);
    }

    private void end(@Nullable Supplier<PyFerryException> cause) {
        synchronized (this) {
            if (state == State.OVER) {
                return;
            }
            state = State.OVER;
            failure = failure != null ? failure : cause;
            arguments = null;
            leaveQueue();
        }
        plan.pool().event(scheduler -> {
            scheduler.abandon(stream);
            scheduler.end(source);
        });
        tellReader();
    }

    private void arrive(Column items) {
        synchronized (this) {
            if (state == State.OVER || items.length() == 0) {
                return;
            }
            arrived.add(items);
            itemsUntaken += items.length();
            itemsOfStep += items.length();
            waiting = false;
        }
        tellReader();
    }

    /**
     * Runs the listener if there is something to take. That is checked again here, because the reader may have taken
     * everything meanwhile and set a new listener, which must stay.
     */
    private void tellReader() {
        Runnable action;
        synchronized (this) {
            if (listener == null || (state != State.OVER && arrived.isEmpty())) {
                return;
            }
            action = listener;
            listener = null;
        }
        action.run();
    }

    /**
     * One step, which the scheduler sees as an input of one row. The first step may be offered to several workers
     * before one begins it.
     */
    private final class Step implements Work {
        private final long queuedAt = System.nanoTime();

        @Override
        public int seal() {
            return 1;
        }

        @Override
        public int nextWanted(int from, int to) {
            return state == State.OVER ? to : from;
        }

        @Override
        public long submittedAt(int row) {
            return waiting ? waitingSince : System.nanoTime();
        }

        @Override
        public void fail(int from, int to, Supplier<PyFerryException> cause, boolean lost) {
            GeneratorCall.this.fail(cause);
        }

        @Override
        public boolean blocksCaller() {
            return waiting;
        }

        @Override
        public @Nullable Dialogue dialogue() {
            return dialogue;
        }

        @Override
        public List<Map<String, String>> mdc(int from, int to) {
            return mdc;
        }

        @Override
        public Trip trip(Job job) {
            leaveQueue();
            return new StepTrip(job, new Meter(plan, queuedAt));
        }
    }

    private final class StepTrip implements Trip {
        private final Job job;
        private final Meter meter;
        private @Nullable Supplier<PyFerryException> error;
        private boolean answered;
        private boolean paused;

        StepTrip(Job job, Meter meter) {
            this.job = job;
            this.meter = meter;
        }

        @Override
        public Frame stage(Function<Payload, Lease> link) {
            if (!job.opens()) {
                return new Frame.Signal(FrameType.RESUME, job.call());
            }
            Bytes body;
            synchronized (GeneratorCall.this) {
                body = arguments;
            }
            if (body == null) {
                throw Failures.cancelled();
            }
            return new Frame.Data(
                    job.call(), 1, meter.stage(() -> Payload.of(body), link).body(), true);
        }

        @Override
        public void result(Frame.Result result, Lease body) {
            answered = true;
            try (body) {
                arrive(meter.decode(result, body.bytes(), false));
            }
        }

        @Override
        public void failure(int rows, WorkerError failure) {
            answered = true;
            error = () -> {
                PyFerryException raised = Failures.ofRows(plan.label(), failure, Failures.NO_ROW, 1);
                return dialogue == null ? raised : dialogue.explain(raised, failure);
            };
        }

        /** Tells a step that ran from one that was recalled: a worker answers a recalled call with nothing but DONE. */
        @Override
        public int answered() {
            return answered || job.care() == Job.Care.NONE ? 1 : 0;
        }

        @Override
        public int ended(FrameType reason) {
            if (reason == FrameType.CREDIT || (reason == FrameType.PAUSE && !answered)) {
                throw new ProtocolException("a generator sent " + reason + " in place of an item");
            }
            paused = reason == FrameType.PAUSE;
            return 0;
        }

        @Override
        public long pythonNanos() {
            return 0;
        }

        /** There is nothing to copy for a second try, since the call still has its arguments. */
        @Override
        public void keep(Bytes input) {}

        @Override
        public void complete(int from, int to, long workerNanos) {
            if (from == to) {
                return;
            }
            meter.publish(job.opens() ? 1 : 0, workerNanos);
            if (error != null) {
                fail(error);
            } else if (!paused) {
                end(null);
            } else {
                synchronized (GeneratorCall.this) {
                    arguments = null;
                    state = state == State.OVER ? state : State.PAUSED;
                }
                resumeIfDue();
            }
        }
    }
}
