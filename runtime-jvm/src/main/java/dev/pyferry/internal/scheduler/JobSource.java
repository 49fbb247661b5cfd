package dev.pyferry.internal.scheduler;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** The work of one caller, or all the single calls of one method. Jobs are cut from it only when a worker has room. */
public final class JobSource {
    /** What the rows of a source are. */
    public enum Kind {
        /** Each row is another caller's single call, with a timeout of its own. */
        CALLS,
        /** The batches of a scalar function. Each has a timeout that begins when those before it are done. */
        BATCHES,
        /** The batches of one bulk call, which share a timeout. */
        BULK,
        /** Stream calls that do not depend on each other, so that one worker at a time is enough. */
        STREAMS,
        /** Stream calls that are fed in turn, and so must all be open at once. */
        JOINT_STREAMS,
        /** One stream call that yields items for as long as it likes. Its timeout is for each wait of its reader. */
        GENERATOR;

        boolean isStream() {
            return this == STREAMS || this == JOINT_STREAMS || this == GENERATOR;
        }
    }

    private static final AtomicLong LATEST_SERIES = new AtomicLong();

    final Kind kind;

    /** Names it to the workers, which may then reuse a pure function's results among its rows. 0 if they must not. */
    final long series;

    final Definition plan;
    final Traits traits;
    final Pace pace;

    /** The created object that the plan is a method of. */
    final @Nullable Definition object;

    final @Nullable Home home;

    final Deque<Span> spans = new ArrayDeque<>();
    final List<Job> jobs = new ArrayList<>();

    /** How many of its stream calls have a worker. */
    int streams;

    long inputs;

    /** The job whose callback made this call, and how many of its callbacks came before that one. */
    @Nullable
    Job within;

    long callback;
    boolean blocksCaller;

    /** Whether any of its rows wait or run, or one of its stream calls is open. */
    boolean active;

    /** Its group in a {@link Line}, while it waits in one. */
    @Nullable
    Object group;

    boolean usesPlan;
    boolean ended;

    /** The version of the code that ran its first job. A reload must not change a caller's function halfway. */
    @Nullable
    Object version;

    /** When the earliest input that is left got its turn. No timeout begins before that. */
    long turnAt;

    /** Whether any job has been measured on this caller's data. */
    boolean measured;

    public JobSource(Kind kind, Definition plan, Traits traits) {
        this(kind, plan, traits, null);
    }

    public JobSource(Kind kind, Definition plan, Traits traits, @Nullable Definition object) {
        this.object = object;
        home = object == null ? null : object.home;
        this.kind = kind;
        this.plan = plan;
        this.traits = traits;
        // Another call may change an object between two jobs.
        boolean reuses = traits.pure() && !traits.vectorised() && object == null;
        series = reuses && (kind == Kind.BATCHES || kind == Kind.BULK) ? LATEST_SERIES.incrementAndGet() : 0;
        pace = kind == Kind.CALLS ? plan.ofCalls : plan.ofBatches;
    }

    /** What has to stay on the workers while it has rows. An object keeps its plans. */
    Definition used() {
        return object != null ? object : plan;
    }

    /** Whether each step of its stream queues like a call. The sync generators of objects share their worker that way. */
    boolean stepsTakeTurns() {
        return home != null && !traits.awaits();
    }

    /** Whether the callback that made this call is still running. */
    boolean isNested() {
        return within != null && within.isCallingBack() && within.callbacksAnswered == callback;
    }

    /** Whether a row that may have run can run again. An object's state is lost, and a callback may have effects. */
    boolean mayRepeat() {
        return traits.pure() && home == null && !traits.callsBack();
    }

    /** Whether a job is likely to be over before a blocked caller could go to sleep and wake. Any thread may ask. */
    public boolean isBrief() {
        return pace.rows() > (traits.vectorised() ? 20 : 1) && !traits.awaits() && !traits.callsBack();
    }

    /** Whether it is one of the callers among whom the workers are shared out. */
    boolean takesShare() {
        return kind != Kind.CALLS && kind != Kind.GENERATOR;
    }

    /** Drops the rows at the front that nobody waits for, and returns the span that is then first. */
    @Nullable
    Span head() {
        for (Span first = spans.poll(); first != null; first = spans.poll()) {
            boolean wanted = first.input().nextWanted(first.from(), first.from() + 1) == first.from();
            if (!wanted) {
                first = first.sealed();
                first = first.range(first.input().nextWanted(first.from(), first.to()), first.to());
                first.input().dequeued(first.from());
            }
            if (wanted || first.rows() > 0) {
                spans.addFirst(first);
                return first;
            }
        }
        return null;
    }

    /** Takes up to so many rows from the first span. */
    Span take(int most) {
        Span first = spans.remove().sealed();
        int end = first.from() + Math.min(most, first.rows());
        first.input().dequeued(end);
        if (end == first.to()) {
            return first;
        }
        spans.addFirst(first.range(end, first.to()));
        return first.range(first.from(), end);
    }

    /** Puts rows back in their old place, since timeouts are only looked for at the front. */
    void putBack(Span span) {
        Deque<Span> earlier = new ArrayDeque<>();
        while (!spans.isEmpty()
                && (spans.element().order() < span.order()
                        || (spans.element().order() == span.order()
                                && spans.element().from() < span.from()))) {
            earlier.push(spans.remove());
        }
        spans.addFirst(span);
        earlier.forEach(spans::addFirst);
    }

    /** Whether any row of this input, or of an earlier one, has yet to end. */
    boolean hasRowsUpTo(long order) {
        for (Job job : jobs) {
            if (job.owed.order() <= order) {
                return true;
            }
        }
        return !spans.isEmpty() && spans.element().order() <= order;
    }

    void measured(int rows, long nanos) {
        measured = true;
        boolean vectorised = traits.vectorised() && !kind.isStream();
        // Merged callers wait for each other, so their jobs are the shortest that make a frame's cost negligible.
        long wanted = vectorised ? Limits.SLICE : kind == Kind.CALLS ? Limits.SLICE / 10 : Limits.SLICE / 4;
        pace.measured(rows, nanos, wanted, vectorised || traits.wide());
    }
}
