package dev.pyferry.internal.run;

import dev.pyferry.PyFerryException;
import dev.pyferry.internal.codec.Codec;
import dev.pyferry.internal.columns.Column;
import dev.pyferry.internal.columns.ColumnBuilder;
import dev.pyferry.internal.memory.Bytes;
import dev.pyferry.internal.memory.Payload;
import dev.pyferry.internal.metrics.Counters;
import dev.pyferry.internal.plan.Failures;
import dev.pyferry.internal.plan.Plan;
import dev.pyferry.internal.pool.Dialogue;
import dev.pyferry.internal.pool.Trip;
import dev.pyferry.internal.pool.Work;
import dev.pyferry.internal.protocol.Frame;
import dev.pyferry.internal.protocol.FrameType;
import dev.pyferry.internal.protocol.Json;
import dev.pyferry.internal.protocol.ProtocolException;
import dev.pyferry.internal.protocol.WorkerError;
import dev.pyferry.internal.scheduler.Job;
import dev.pyferry.internal.transport.DirectReader;
import dev.pyferry.internal.transport.Lease;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Consecutive single calls, with their arguments already in columns. Writing them at once means that a caller may change
 * its objects afterwards, that a bad argument fails its own call alone, and that merging costs nothing. Calls are added
 * under the merger's lock until the scheduler seals the chunk, and from then on it is only read.
 */
final class CallChunk implements Work {
    /** A worker's journal has marks for this many rows. */
    private static final int MAX_CALLS = 16_384;

    private final CallMerger merger;
    private final Plan plan;
    private final @Nullable Dialogue dialogue;
    private final List<ColumnBuilder> builders;
    private final long queuedAt = System.nanoTime();
    private volatile PendingCall[] calls;
    private List<Column> columns = List.of();
    private volatile boolean sealed;
    private int size;
    private long bytes;
    private boolean anyBlocked;
    private boolean anyFuture;
    private boolean anyMdc;

    /**
     * How many bytes of the queue's limit this chunk has taken. It gives them back when its last row leaves the queue.
     */
    private long bytesCharged;

    private int rowsDequeued;

    CallChunk(CallMerger merger, @Nullable Dialogue dialogue, int expectedCalls) {
        this.dialogue = dialogue;
        this.merger = merger;
        plan = merger.plan;
        builders = merger.builders(expectedCalls);
        calls = new PendingCall[expectedCalls];
    }

    boolean hasRoom() {
        return size < MAX_CALLS && bytes < Plan.MAX_JOB_BYTES;
    }

    void add(PendingCall call, Consumer<List<ColumnBuilder>> arguments) {
        try {
            if (size == calls.length) {
                calls = Arrays.copyOf(calls, 2 * size);
            }
            arguments.accept(builders);
            long grown = ColumnBuilder.bytes(builders);
            bytesCharged += plan.pool().queueLimit.enter(plan.label(), grown - bytes);
            bytes = grown;
        } catch (RuntimeException | Error e) {
            builders.forEach(builder -> builder.truncate(size));
            throw e;
        }
        calls[size++] = call;
        anyBlocked |= call instanceof BlockedCall;
        anyFuture |= !(call instanceof BlockedCall);
        anyMdc |= !call.mdc.isEmpty();
    }

    @Override
    public int seal() {
        if (!sealed) {
            synchronized (merger) {
                merger.open = equals(merger.open) ? null : merger.open;
                merger.lastChunkCalls = size;
                columns = new ArrayList<>(builders.size());
                builders.forEach(builder -> columns.add(builder.build()));
                sealed = true;
            }
        }
        return size;
    }

    /** A job stops before a call that nobody waits for, so that one which is cancelled in the queue never runs. */
    @Override
    public int fit(int from, int wanted) {
        PendingCall[] all = calls;
        int limit = plan.fit(columns, from, wanted);
        int rows = 1;
        while (rows < limit && !all[from + rows].isDone()) {
            rows++;
        }
        return rows;
    }

    @Override
    public int nextWanted(int from, int to) {
        while (from < to && calls[from].isDone()) {
            from++;
        }
        return from;
    }

    @Override
    public long submittedAt(int row) {
        return calls[row].submittedAt;
    }

    @Override
    public List<Map<String, String>> mdc(int from, int to) {
        return anyMdc ? Arrays.stream(calls, from, to).map(call -> call.mdc).toList() : List.of();
    }

    @Override
    public boolean isGathering() {
        Gathering gathering = merger.gathering;
        return !sealed && gathering != null && gathering.isUnderWay();
    }

    @Override
    public boolean blocksCaller() {
        return anyBlocked;
    }

    @Override
    public @Nullable Dialogue dialogue() {
        return dialogue;
    }

    @Override
    public void dequeued(int row) {
        if (row > rowsDequeued) {
            plan.pool().queueLimit.leave(row - rowsDequeued, row == size ? bytesCharged : 0);
            rowsDequeued = row;
        }
    }

    @Override
    public void fail(int from, int to, Supplier<PyFerryException> cause, boolean lost) {
        plan.counters().failed((int)
                Arrays.stream(calls, from, to).filter(call -> !call.isDone()).count());
        deliver(from, to, new Answer.Failed(to - from, row -> cause.get()), from);
    }

    @Override
    public void recover(int from, List<byte[]> entries) {
        for (int row = from; row < from + entries.size(); row++) {
            deliver(row, row + 1, answer(entries.get(row - from)), row);
        }
        plan.counters().add(entries.size(), new Counters.Cost());
    }

    private Answer answer(byte[] entry) {
        try {
            if (entry.length == 0 || entry[0] != '{') {
                return new Answer.Values(Codec.PACKED.decode(Bytes.of(entry), plan.result(), 1));
            }
            plan.counters().failed(1);
            return Answer.Failed.of(plan.label(), WorkerError.of(Json.parse(ByteBuffer.wrap(entry))), 1);
        } catch (ProtocolException e) {
            plan.counters().failed(1);
            return new Answer.Failed(
                    1,
                    row -> new PyFerryException(
                            "The worker's note of a result of " + plan.label() + " is unreadable.", e));
        }
    }

    /** @param first the row of this chunk at which the answer begins */
    private void deliver(int from, int to, Answer answer, int first) {
        PendingCall[] all = calls;
        for (int row = from; anyBlocked && row < to; row++) {
            int place = row - first;
            if (all[row] instanceof BlockedCall) {
                all[row].complete((Supplier<@Nullable Object>) () -> read(answer, place));
            }
        }
        if (anyFuture && from < to) {
            plan.pool().callbacks.deliver(to - from, item -> {
                PendingCall call = all[from + item];
                try {
                    var unused = !(call instanceof BlockedCall) && call.complete(read(answer, from + item - first));
                } catch (RuntimeException | Error e) {
                    call.completeExceptionally(e);
                }
            });
        }
    }

    private void gather(int from, int to) {
        Gathering gathering = new Gathering(plan.pool());
        for (int row = from; row < to; row++) {
            if (calls[row] instanceof BlockedCall call && !call.isDone()) {
                gathering.expect(call);
            }
        }
        merger.gathering = gathering;
    }

    private @Nullable Object read(Answer answer, int row) {
        if (answer instanceof Answer.Failed failed) {
            throw failed.error().apply(Failures.NO_ROW);
        }
        return merger.reader.read(((Answer.Values) answer).column(), row);
    }

    @Override
    public Trip trip(Job job) {
        return new ScalarTrip(plan, job, queuedAt, false) {
            @Override
            public Frame stage(Function<Payload, Lease> link) {
                return stage(columns, job.from(), link);
            }

            @Override
            public int ended(FrameType reason) {
                // Callers that can each have a worker are faster alone, since each then reads its own reply.
                if (anyBlocked
                        && answered() > 1
                        && plan.pool().blockedCallers.get() > plan.pool().size()) {
                    gather(job.from(), job.from() + answered());
                }
                return answered();
            }

            /** There is nothing to copy for a second try, since the chunk still has the arguments. */
            @Override
            public void keep(Bytes input) {}

            @Override
            void deliver(int from, int to) {
                int first = job.from();
                for (Answer answer : answers) {
                    CallChunk.this.deliver(Math.max(from, first), Math.min(to, first + answer.rows()), answer, first);
                    first += answer.rows();
                }
            }

            /**
             * A job is lone if its one caller is the thread that is sending it. That caller may read a reply only once,
             * so a second try of its call is left to Netty's thread.
             */
            @Override
            public boolean isLone() {
                return job.rows() == 1
                        && calls[job.from()] instanceof BlockedCall call
                        && Thread.currentThread().equals(call.thread)
                        && call.reader == null
                        && merger.source.isBrief();
            }

            @Override
            public void readBy(DirectReader reader) {
                ((BlockedCall) calls[job.from()]).reader = reader;
            }
        };
    }
}
