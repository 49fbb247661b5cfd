package dev.pyferry.internal.run;

import dev.pyferry.PyFerryException;
import dev.pyferry.internal.columns.Column;
import dev.pyferry.internal.columns.Slice;
import dev.pyferry.internal.memory.Bytes;
import dev.pyferry.internal.plan.Failures;
import dev.pyferry.internal.plan.Plan;
import dev.pyferry.internal.pool.LogContexts;
import dev.pyferry.internal.scheduler.JobSource;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Calls that give any number of rows for their input, with the output in the order of the input. It serves every shape
 * but the scalar one.
 *
 * <p>A feeder sends inputs to {@link StreamCall}s: each to a call of its own if they are independent, or all to one if the
 * function has state. Every input has a <em>slot</em>, which collects what the function yields until it asks for more.
 * The consumer empties the slots in order, and the feeder runs, on the consumer's thread, only while few are waiting.
 * So memory is bounded at both ends, and a call that nobody feeds or drains costs other callers nothing but an
 * idle process.
 *
 * @param <T> what the feeder wants to be reminded of with an input's results
 */
public final class StreamRun<T> implements AutoCloseable {
    /** Sends the next input. Returns false when there is no more, and every call has been ended. */
    public interface Feeder<T> {
        boolean feed(StreamRun<T> run) throws IOException;
    }

    /** Some results, on the heap. */
    public record Output<T>(Column column, T tag) {}

    /** One input, or the end of a call's input, and its results. */
    static final class Slot<T> {
        final StreamCall<T> call;
        final T tag;
        final int rows;
        final long firstRow;
        final boolean last;
        final Deque<Column> results = new ArrayDeque<>();

        @Nullable
        Bytes body;

        int work;
        boolean complete;

        @Nullable
        Supplier<PyFerryException> failure;

        Slot(StreamCall<T> call, @Nullable Bytes body, int rows, long firstRow, boolean last, T tag) {
            this.call = call;
            this.body = body;
            this.rows = rows;
            this.firstRow = firstRow;
            this.last = last;
            this.tag = tag;
        }
    }

    final Plan plan;
    final List<Map<String, String>> mdc = LogContexts.captureForAllRows();
    /** Guards this run, its slots and its calls. */
    final Monitor lock = new Monitor();

    final Set<StreamCall<T>> calls = new HashSet<>();
    final JobSource source;

    private final Feeder<T> feeder;
    private final Deque<Slot<T>> slots = new ArrayDeque<>();
    private boolean fed;
    /** What the feeder threw. The consumer gets it after the results of the inputs that were sent before it. */
    private @Nullable Exception feederFailure;

    public StreamRun(Plan plan, Feeder<T> feeder) {
        this.plan = plan;
        this.feeder = feeder;
        boolean joint = plan.request().functions().get(0).isStateful(plan.shape());
        source = plan.newSource(joint ? JobSource.Kind.JOINT_STREAMS : JobSource.Kind.STREAMS);
    }

    /** Makes a new call, which gets a worker when its first input is sent. */
    public StreamCall<T> open() {
        return new StreamCall<>(this);
    }

    /**
     * Copies one input, so the columns are free when this returns.
     *
     * @param rows the length of the columns
     * @param work the rows of the caller's input that they hold
     */
    public void send(StreamCall<T> call, List<Slice> columns, int rows, int work, long firstRow, boolean last, T tag) {
        Slot<T> slot = new Slot<>(call, plan.encode(columns, rows).onHeap(), rows, firstRow, last, tag);
        slot.work = work;
        add(slot);
    }

    public void end(StreamCall<T> call, T tag) {
        add(new Slot<>(call, null, 0, Failures.NO_ROW, true, tag));
    }

    private void add(Slot<T> slot) {
        plan.pool().checkOpen();
        slots.add(slot);
        slot.call.add(slot);
    }

    /** The next results, or null at the end. */
    public @Nullable Output<T> next() throws IOException {
        while (true) {
            feed();
            Slot<T> head = slots.peek();
            if (head == null) {
                Failures.rethrow(feederFailure);
                return null;
            }
            Column column = await(head);
            if (column != null) {
                head.call.advance();
                return new Output<>(column, head.tag);
            }
            if (head.failure != null) {
                throw head.failure.get();
            }
            slots.remove();
        }
    }

    private void feed() {
        try {
            while (!fed && slots.size() <= 2 * plan.pool().size()) {
                fed = !feeder.feed(this);
            }
        } catch (IOException | RuntimeException e) {
            feederFailure = e;
            fed = true;
        }
    }

    /** Returns null once the slot has given all its results. */
    private @Nullable Column await(Slot<T> slot) {
        lock.await(() -> !slot.results.isEmpty() || slot.complete);
        return lock.<@Nullable Column>get(slot.results::poll);
    }

    /** Cancels every call that is still open. */
    @Override
    public void close() {
        for (StreamCall<T> call : lock.get(() -> List.copyOf(calls))) {
            call.fail(Failures::cancelled);
        }
        slots.clear();
        fed = true;
        plan.pool().event(scheduler -> scheduler.end(source));
    }
}
