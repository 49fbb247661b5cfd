package dev.pyferry.internal.run;

import dev.pyferry.PyFerryException;
import dev.pyferry.internal.columns.Column;
import dev.pyferry.internal.memory.Bytes;
import dev.pyferry.internal.memory.Payload;
import dev.pyferry.internal.plan.Failures;
import dev.pyferry.internal.plan.Plan;
import dev.pyferry.internal.pool.Trip;
import dev.pyferry.internal.pool.Work;
import dev.pyferry.internal.protocol.Frame;
import dev.pyferry.internal.protocol.FrameType;
import dev.pyferry.internal.protocol.WorkerError;
import dev.pyferry.internal.scheduler.Job;
import dev.pyferry.internal.scheduler.Stream;
import dev.pyferry.internal.transport.Lease;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One call of a {@link StreamRun}, which has a worker to itself and advances in steps. A step sends an input, or the end
 * of input, or resumes the call. It lasts until the function asks for more input, has yielded enough to pause, or is done.
 */
public final class StreamCall<T> {
    private enum State {
        WANTS_INPUT,
        PAUSED,
        /** A step waits for a worker, or runs. */
        STEPPING,
        DONE
    }

    private final StreamRun<T> run;
    private final Plan plan;
    private final Stream stream;

    /** The slots of this call's inputs whose results have not all arrived. */
    private final Deque<StreamRun.Slot<T>> slots = new ArrayDeque<>();

    private State state = State.WANTS_INPUT;
    private volatile boolean failed;

    StreamCall(StreamRun<T> run) {
        this.run = run;
        plan = run.plan;
        stream = new Stream(run.source);
    }

    /** Whether it takes no more input: a function may return before its input has ended. */
    public boolean isOver() {
        return run.lock.get(() -> state == State.DONE);
    }

    void add(StreamRun.Slot<T> slot) {
        run.lock.run(() -> {
            slot.complete = isOver();
            if (!slot.complete) {
                slots.add(slot);
                run.calls.add(this);
            }
        });
        advance();
    }

    /** Submits the next step, if there is one. A paused call goes on only when its results have nearly been read. */
    void advance() {
        Step step = run.lock.<@Nullable Step>get(() -> {
            StreamRun.Slot<T> slot = slots.peek();
            if (slot == null || !(state == State.WANTS_INPUT || (state == State.PAUSED && slot.results.size() <= 1))) {
                return null;
            }
            FrameType type =
                    state == State.PAUSED ? FrameType.RESUME : slot.body != null ? FrameType.DATA : FrameType.END;
            state = State.STEPPING;
            return new Step(type, slot);
        });
        if (step != null) {
            plan.pool().event(scheduler -> scheduler.submit(run.source, step, stream));
        }
    }

    /** Fails what is left, and cancels the call if it is open. */
    void fail(Supplier<PyFerryException> cause) {
        run.lock.run(() -> {
            failed = true;
            slots.forEach(slot -> slot.failure = cause);
            moveTo(State.DONE);
        });
        plan.pool().event(scheduler -> scheduler.abandon(stream));
    }

    private void moveTo(State next) {
        state = next;
        if (next == State.DONE) {
            slots.forEach(slot -> slot.complete = true);
            slots.clear();
            run.calls.remove(this);
        }
        run.lock.signal();
    }

    /** To the scheduler, a step is an input of one row. */
    private final class Step implements Work, Trip {
        private final FrameType type;
        private final StreamRun.Slot<T> slot;
        private final long submittedAt = System.nanoTime();
        private final Meter meter = new Meter(plan, submittedAt);
        private final List<Column> results = new ArrayList<>();
        private @Nullable Supplier<PyFerryException> failure;
        private FrameType reason = FrameType.DONE;
        private long call;

        Step(FrameType type, StreamRun.Slot<T> slot) {
            this.type = type;
            this.slot = slot;
        }

        @Override
        public int seal() {
            return 1;
        }

        @Override
        public int nextWanted(int from, int to) {
            return failed ? to : from;
        }

        @Override
        public long submittedAt(int row) {
            return submittedAt;
        }

        @Override
        public List<Map<String, String>> mdc(int from, int to) {
            return run.mdc;
        }

        @Override
        public void fail(int from, int to, Supplier<PyFerryException> cause, boolean lost) {
            plan.counters().failed(failed ? 0 : 1);
            StreamCall.this.fail(cause);
        }

        @Override
        public Trip trip(Job job) {
            call = job.call();
            return this;
        }

        @Override
        public Frame stage(Function<Payload, Lease> link) {
            if (type != FrameType.DATA) {
                return new Frame.Signal(type, call);
            }
            Lease input = meter.stage(() -> Payload.of(Objects.requireNonNull(slot.body)), link);
            return new Frame.Data(call, slot.rows, input.body(), slot.last);
        }

        @Override
        public void result(Frame.Result result, Lease body) {
            try (body) {
                results.add(meter.decode(result, body.bytes(), false));
            }
        }

        @Override
        public void failure(int rows, WorkerError error) {
            failure = () -> Failures.ofRows(plan.label(), error, slot.firstRow, slot.work);
        }

        @Override
        public int answered() {
            return 1;
        }

        @Override
        public int ended(FrameType how) {
            reason = how;
            // A step that paused got through an unknown part of its rows, so it counts as one row for the pace.
            return type != FrameType.DATA ? 0 : how == FrameType.PAUSE ? 1 : slot.work;
        }

        /**
         * Reports no time, so that the scheduler uses its own measure. No frame tells the time after a step's last
         * result.
         */
        @Override
        public long pythonNanos() {
            return 0;
        }

        /** There is nothing to copy for a second try, since the slot still has the body. */
        @Override
        public void keep(Bytes input) {}

        @Override
        public void complete(int from, int to, long workerNanos) {
            if (from == to) {
                return;
            }
            meter.publish(type == FrameType.DATA ? slot.work : 0, workerNanos);
            run.lock.run(() -> {
                slot.body = null;
                if (!failed) {
                    slot.results.addAll(results);
                }
                if (!failed && failure == null) {
                    if (reason == FrameType.CREDIT) {
                        slots.remove().complete = true;
                    }
                    moveTo(
                            reason == FrameType.DONE
                                    ? State.DONE
                                    : reason == FrameType.PAUSE ? State.PAUSED : State.WANTS_INPUT);
                }
            });
            if (failure != null) {
                fail(from, to, failure, true);
            }
            advance();
        }
    }
}
