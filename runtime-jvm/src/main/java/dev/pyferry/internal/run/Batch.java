package dev.pyferry.internal.run;

import dev.pyferry.PyFerryException;
import dev.pyferry.internal.codec.Codec;
import dev.pyferry.internal.columns.Column;
import dev.pyferry.internal.columns.Slice;
import dev.pyferry.internal.memory.Bytes;
import dev.pyferry.internal.memory.Payload;
import dev.pyferry.internal.plan.Failures;
import dev.pyferry.internal.plan.Plan;
import dev.pyferry.internal.pool.Trip;
import dev.pyferry.internal.pool.Work;
import dev.pyferry.internal.protocol.Frame;
import dev.pyferry.internal.scheduler.Job;
import dev.pyferry.internal.transport.DirectReader;
import dev.pyferry.internal.transport.Lease;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One input batch and its answers. Its run's lock guards the fields; once it is done they are the caller's. */
public final class Batch implements Work {
    /** A copy of rows that have to be sent again, since the caller's columns may be long gone by then. */
    private record Saved(List<Column> columns, int from, int to) {}

    volatile boolean done;

    private final ScalarRun run;
    private final Plan plan;
    private final long firstRow;
    private final int rows;
    private final List<Column> columns;
    private final long submittedAt;
    private final NavigableMap<Integer, Saved> saved = new TreeMap<>();

    /** By their first row, until the rows before them have their answers too. */
    private final Map<Integer, List<Answer>> early = new HashMap<>();

    private final List<Answer> answers = new ArrayList<>();
    private final List<Lease> leases = new ArrayList<>();
    private int rowsCopied;
    private int rowsSettled;
    private @Nullable Supplier<PyFerryException> failure;

    Batch(ScalarRun run, long firstRow, int rows, List<Column> columns, long submittedAt) {
        this.run = run;
        this.firstRow = firstRow;
        this.rows = rows;
        this.columns = columns;
        this.submittedAt = submittedAt;
        plan = run.plan;
        done = rows == 0;
    }

    /** Whether it is done, and has not failed as a whole. */
    public boolean hasValues() {
        return done && failure == null;
    }

    /** The answers in row order, valid until the batch is released. Throws the batch's failure, if any. */
    public List<Answer> answers() {
        if (failure != null) {
            throw failure.get();
        }
        return answers;
    }

    /** The same, for a plan that does not isolate failures. */
    public List<Slice> slices() {
        return answers().stream()
                .map(answer -> ((Answer.Values) answer).column().all())
                .toList();
    }

    boolean needsColumns() {
        return !done && rowsCopied < rows;
    }

    @Override
    public int seal() {
        return rows;
    }

    @Override
    public int fit(int from, int wanted) {
        return run.lock.get(() -> done || savedAt(from) != null ? wanted : plan.fit(columns, from, wanted));
    }

    private @Nullable Saved savedAt(int row) {
        Map.Entry<Integer, Saved> entry = saved.floorEntry(row);
        return entry != null && row < entry.getValue().to ? entry.getValue() : null;
    }

    @Override
    public int nextWanted(int from, int to) {
        return done || firstRow + from > run.firstFailedRow ? to : from;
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
        if (!done) {
            plan.counters().failed(lost && plan.isolate() ? to - from : 1);
        }
        if (lost) {
            settle(from, List.of(new Answer.Failed(to - from, row -> cause.get())), List.of());
        } else if (nextWanted(from, to) < to) {
            run.fail(cause);
        }
    }

    /** Needs the lock. */
    void end(Supplier<PyFerryException> cause) {
        if (!done) {
            failure = cause;
            done = true;
        }
    }

    /** Takes the answers in row order, so that the failure reported is the first, whichever came back first. */
    private void settle(int from, List<Answer> arrived, List<Lease> under) {
        run.lock.run(() -> {
            if (done || arrived.isEmpty()) {
                under.forEach(Lease::close);
                return;
            }
            leases.addAll(under);
            early.put(from, arrived);
            if (!plan.isolate() && arrived.stream().anyMatch(Answer.Failed.class::isInstance)) {
                run.firstFailedRow = Math.min(run.firstFailedRow, firstRow + from);
            }
            for (List<Answer> next; !done && (next = early.remove(rowsSettled)) != null; ) {
                for (Answer answer : next) {
                    long row = firstRow + rowsSettled;
                    if (answer instanceof Answer.Failed failed && !plan.isolate()) {
                        end(() -> failed.error().apply(row));
                    }
                    answers.add(answer);
                    rowsSettled += answer.rows();
                }
                done |= rowsSettled == rows;
            }
            if (done) {
                run.changed();
            }
        });
    }

    /**
     * A {@linkplain Lease#lend loan} of the answers, or null unless they lie in one Arrow body that may be lent. They are
     * then valid until the loan is closed, and no longer until the batch is released.
     */
    public @Nullable Lease lend() {
        return answers.size() == 1 && leases.size() == 1 && plan.codec() == Codec.ARROW
                ? leases.get(0).lend()
                : null;
    }

    /** Lets go of the shared memory under the answers. */
    void release() {
        leases.forEach(Lease::close);
    }

    @Override
    public Trip trip(Job job) {
        return new ScalarTrip(plan, job, job.from() == 0 ? submittedAt : System.nanoTime(), true) {
            @Override
            public Frame stage(Function<Payload, Lease> link) {
                Saved copy = run.lock.<@Nullable Saved>get(() -> {
                    if (done) {
                        throw Failures.cancelled();
                    }
                    run.copying++;
                    return savedAt(job.from());
                });
                try {
                    return copy == null
                            ? stage(columns, job.from(), link)
                            : stage(copy.columns, job.from() - copy.from, link);
                } finally {
                    run.lock.run(() -> {
                        rowsCopied += copy == null ? job.rows() : 0;
                        if (--run.copying == 0 && !needsColumns()) {
                            run.lock.signal();
                        }
                    });
                }
            }

            @Override
            public void keep(Bytes input) {
                try {
                    if (run.lock.get(() -> !done && savedAt(job.from()) == null)) {
                        List<Column> copy = plan.codec().decode(input.onHeap(), plan.arguments(), job.rows());
                        run.lock.run(() -> saved.put(job.from(), new Saved(copy, job.from(), job.from() + job.rows())));
                    }
                } catch (RuntimeException | OutOfMemoryError e) {
                    run.fail(() -> new PyFerryException("Could not keep the input of " + plan.label() + ": " + e, e));
                }
            }

            /** The range is either all the rows that have answers, or empty if the job was given up. */
            @Override
            void deliver(int from, int to) {
                settle(from, from < to ? answers : List.of(), leases);
            }

            @Override
            public boolean isLone() {
                return job.rows() == rows && Thread.currentThread().equals(run.loneCaller);
            }

            @Override
            public void readBy(DirectReader reader) {
                run.loneCaller = null;
                run.reader = reader;
            }
        };
    }
}
