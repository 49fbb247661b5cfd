package dev.pyferry.internal.eval;

import dev.pyferry.PyFerryException;
import dev.pyferry.internal.columns.Column;
import dev.pyferry.internal.columns.Slice;
import dev.pyferry.internal.memory.Bytes;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Calls that give any number of rows for their input, with the output in the order of the input. It serves every shape
 * but the scalar one.
 *
 * <p>A feeder sends inputs to {@link Task}s: each to a task of its own if they are independent, or all to one if the
 * function has state. Every input has a <em>slot</em>, which collects what the function yields until it asks for more.
 * The consumer empties the slots in order, and the feeder runs, on the consumer's thread, only while few are waiting.
 * So memory is bounded at both ends, and a task that nobody feeds or drains holds no worker.
 *
 * @param <T> what the feeder wants to be reminded of with an input's results
 */
public final class Flow<T> implements AutoCloseable {
    /** Sends the next input. Returns false when there is no more, and every task has been ended. */
    public interface Feeder<T> {
        boolean feed(Flow<T> flow) throws IOException;
    }

    /** Some results, on the heap. */
    public record Output<T>(Column column, T tag) {}

    /** One input, or the end of a task's input, and its results. */
    static final class Slot<T> {
        final Task<T> task;
        final T tag;
        final int rows;
        final long firstRow;
        final boolean last;
        final long queuedAt = System.nanoTime();
        final Deque<Column> results = new ArrayDeque<>();

        @Nullable
        Bytes body;

        int work;
        boolean complete;

        @Nullable
        Supplier<PyFerryException> failure;

        Slot(Task<T> task, @Nullable Bytes body, int rows, long firstRow, boolean last, T tag) {
            this.task = task;
            this.body = body;
            this.rows = rows;
            this.firstRow = firstRow;
            this.last = last;
            this.tag = tag;
        }
    }

    final Plan plan;
    /** Guards this flow, its slots and its tasks. */
    final Monitor lock = new Monitor();

    final Set<Task<T>> tasks = new HashSet<>();
    /** When a step of any task last ended. */
    long progressed = System.nanoTime();

    private final Feeder<T> feeder;
    private final Deque<Slot<T>> slots = new ArrayDeque<>();
    private boolean fed;
    /** Waits its turn behind the inputs that were sent before it. */
    private @Nullable Exception feederFailure;

    public Flow(Plan plan, Feeder<T> feeder) {
        this.plan = plan;
        this.feeder = feeder;
    }

    /** A new call. It reaches a worker with its first input. */
    public Task<T> open() {
        return new Task<>(this);
    }

    /**
     * Copies one input, so the columns are free when this returns.
     *
     * @param rows the length of the columns
     * @param work the rows of the caller's input that they hold
     */
    public void send(Task<T> task, List<Slice> columns, int rows, int work, long firstRow, boolean last, T tag) {
        Slot<T> slot = new Slot<>(task, plan.encode(columns, rows).onHeap(), rows, firstRow, last, tag);
        slot.work = work;
        add(slot);
    }

    public void end(Task<T> task, T tag) {
        add(new Slot<>(task, null, 0, Answer.NO_ROW, true, tag));
    }

    private void add(Slot<T> slot) {
        plan.engine().workers.checkOpen();
        slots.add(slot);
        slot.task.add(slot);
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
                head.task.wake();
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
            while (!fed && slots.size() <= 2 * plan.engine().workers.size()) {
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

    long laterOfProgress(long time) {
        return time - progressed > 0 ? time : progressed;
    }

    /** Cancels every call that is still open. */
    @Override
    public void close() {
        for (Task<T> task : lock.get(() -> List.copyOf(tasks))) {
            task.cancel(Failures::cancelled);
        }
        slots.clear();
        fed = true;
    }
}
