package dev.pyferry.internal.scheduler;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One turn on one worker: some rows of a scalar function, or one step of a {@link Stream}. */
public final class Job {
    /** What the worker does so that the rows of a job can part ways. SPEC.md describes the journal. */
    public enum Care {
        NONE,
        /** It looks for a recall before it begins, and between rows. */
        RECALLABLE,
        /** It also notes each row that it finishes, with its result unless the function is pure. */
        JOURNALED
    }

    /** How far the scheduler has got in taking back the rows of a job that is overdue. */
    enum Recall {
        NOT_YET,
        ASKED,
        READING,
        OVER
    }

    final Worker worker;
    final JobSource source;
    private final long call;
    private final Span sent;
    private final boolean opens;
    final Care care;
    final long sentAt;

    /** The rows that this job is still responsible for. They shrink as rows time out or are taken back. */
    Span owed;

    boolean isLong;
    long expectedNanos;
    Recall recall = Recall.NOT_YET;

    /** Whether its rows were taken back before the worker began it, so that it can only be refused. */
    boolean takenBack;

    volatile boolean cancelled;
    long cancelledAt;
    boolean reportedStuck;

    /** For each callback that has not been answered, in order: whether the worker can run other jobs meanwhile. */
    final List<Boolean> callbacks = new ArrayList<>(0);

    /** When the first of those got its turn, and how many were answered before it. */
    long callbackAt;

    long callbacksAnswered;

    /** The sources of its callbacks' calls, while they have rows. */
    final List<JobSource> nested = new ArrayList<>(0);

    /** Whether a callback keeps the worker's main thread for an unknown time. */
    boolean keepsWorker;

    Job(Worker worker, JobSource source, long call, Span span, boolean opens, Care care, long now) {
        this.worker = worker;
        this.source = source;
        this.call = call;
        this.opens = opens;
        this.care = care;
        sent = span;
        owed = span;
        sentAt = now;
    }

    public Worker worker() {
        return worker;
    }

    /** The id of its frames. The steps of a stream share one. */
    public long call() {
        return call;
    }

    public Definition plan() {
        return source.plan;
    }

    /** The created object that it runs a method of. */
    public @Nullable Definition object() {
        return source.object;
    }

    public long series() {
        return source.series;
    }

    public Input input() {
        return sent.input();
    }

    /** The first row of the input that it carries. */
    public int from() {
        return sent.from();
    }

    public int rows() {
        return sent.rows();
    }

    /** Whether it opens its call, and does not go on with one. */
    public boolean opens() {
        return opens;
    }

    public boolean isStep() {
        return sent.stream() != null;
    }

    public boolean isCancelled() {
        return cancelled;
    }

    public Care care() {
        return care;
    }

    /** What the worker is doing, to follow "while" in a message. */
    public String activity() {
        return "running " + source.traits.label();
    }

    /** Whether some of its rows may be sent again now that its worker has died, so that its input is needed. */
    public boolean mayGoAgain(@Nullable Progress progress) {
        return source.mayRepeat() || isUnbegun(progress);
    }

    public boolean isUnbegun(@Nullable Progress progress) {
        return progress != null && opens && call > progress.begun();
    }

    boolean isCallingBack() {
        return !callbacks.isEmpty();
    }

    /** Whether its worker reads frames, and runs other jobs, while it waits for a callback. */
    boolean isServing() {
        return callbacks.contains(true) && !cancelled;
    }

    boolean awaits() {
        return source.traits.awaits();
    }

    /** Gives up all its rows, and returns them. */
    Span release() {
        Span rows = owed;
        owed = rows.range(rows.to(), rows.to());
        return rows;
    }
}
