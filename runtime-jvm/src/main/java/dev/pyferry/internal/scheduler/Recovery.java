package dev.pyferry.internal.scheduler;

import dev.pyferry.PyFerryException;
import dev.pyferry.internal.scheduler.Job.Care;
import dev.pyferry.internal.scheduler.Job.Recall;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What becomes of the rows of a job that is overdue, or whose worker has died. There is one rule.
 *
 * <ul>
 *   <li>A row that has finished keeps its result.
 *   <li>A row that provably has not started, and now cannot, goes back to the queue.
 *   <li>A row that was running is tried once more if its function is pure. Otherwise it fails.
 *   <li>If nothing tells which of some merged pure calls was running, they all go again, journaled or alone. That does
 *       not use their retry, since a call must not lose it to a neighbour.
 * </ul>
 *
 * <p>The proof comes from the worker's journal. While the worker lives, that takes two steps. The scheduler first recalls
 * the job, and reads the journal one tick later. A worker notes its progress before it looks for a recall, so whatever
 * it had not noted by the time of the reading, it can no longer start.
 */
final class Recovery {
    /**
     * How often a job is sent again after its worker died without beginning it. There is a limit because merely reading
     * a huge input can kill a worker, by running it out of memory.
     */
    static final int MAX_REFUSALS = 12;

    private final State state;
    private final Placement placement;

    Recovery(State state, Placement placement) {
        this.state = state;
        this.placement = placement;
    }

    /** Takes the next step in recalling those of a worker's jobs that are overdue. */
    void tick(Worker worker) {
        long recall = 0;
        long read = 0;
        for (Job job : worker.jobs()) {
            if (job.recall == Recall.ASKED) {
                job.recall = Recall.READING;
                read = Math.max(read, job.call());
            } else if (job.recall == Recall.NOT_YET && job.care != Care.NONE && isOverdue(job)) {
                job.recall = Recall.ASKED;
                recall = Math.max(recall, job.call());
            }
            if (hidesCulprit(job) && isSuspect(job)) {
                separate(job);
            }
        }
        if (worker.asked != null && worker.hasJournal && !worker.awaiting.isEmpty()) {
            read = worker.lastCall;
        }
        if (read > 0) {
            state.emit(new Action.ReadJournal(worker, read));
        }
        if (recall > 0) {
            state.emit(new Action.Recall(worker, recall));
        }
    }

    /**
     * Whether a job has taken so long that it should be recalled. The time doubles each time that its rows are taken
     * back, or a worker that is merely slow would never get to begin them.
     */
    private boolean isOverdue(Job job) {
        return job.worker.age(job, state.now) > Limits.SLICE << Math.min(job.owed.refusals(), 20);
    }

    /** Sends the calls of a job again in a way that tells which one is at fault: with a journal, or each by itself. */
    private void separate(Job job) {
        Span calls = job.release();
        requeue(job.source, skippedJournal(job) ? calls.refused() : calls.oneByOne());
    }

    private static boolean skippedJournal(Job job) {
        return job.source.traits.rowByRow() && job.worker.hasJournal && job.care != Care.JOURNALED;
    }

    /** Sending each call by itself is slow, so a job gets much more time before that than before it is journaled. */
    private boolean isSuspect(Job job) {
        return skippedJournal(job)
                ? isOverdue(job)
                : job.worker.age(job, state.now) > Math.max(Limits.PATIENCE, 10 * job.expectedNanos);
    }

    /**
     * Whether the job has merged calls that are not journaled. Only pure calls travel that way. A single call that is
     * still owed counts too, since it may be stuck behind one that has timed out.
     */
    private static boolean hidesCulprit(Job job) {
        return job.source.kind == JobSource.Kind.CALLS
                && job.care != Care.JOURNALED
                && job.rows() > 1
                && job.owed.rows() > 0;
    }

    void read(Worker worker, long call, Progress progress) {
        if (worker.asked != null && call == worker.lastCall) {
            worker.deaf = progress.begun() < call;
        }
        for (Job job : worker.jobs()) {
            if (job.recall == Recall.READING && job.call() <= call) {
                job.recall = Recall.OVER;
                if (job.call() <= progress.begun()) {
                    narrow(job, progress);
                } else {
                    job.takenBack = true;
                    worker.deaf = true;
                    if (job.owed.stream() != null) {
                        job.owed.stream().leaveWorker();
                    }
                    requeue(job.source, job.release().refused());
                }
            }
        }
    }

    /** Leaves a journaled job with nothing but the row that it is running. */
    private void narrow(Job job, Progress progress) {
        if (job.care != Care.JOURNALED) {
            return;
        }
        List<byte[]> entries = progress.call() == job.call() ? progress.entries() : List.of();
        int running = job.from() + Math.min(entries.size(), job.rows());
        Span owed = job.owed;
        boolean pure = job.source.traits.pure();
        if (pure && running == job.from() + job.rows()) {
            return;
        }
        int from = Math.max(owed.from(), Math.min(running, owed.to()));
        int to = Math.max(from, Math.min(running + 1, owed.to()));
        if (pure) {
            requeue(job.source, owed.range(owed.from(), from));
        } else if (from > owed.from()) {
            List<byte[]> finished = entries.subList(owed.from() - job.from(), from - job.from());
            state.emit(new Action.Recover(owed.input(), owed.from(), finished));
        }
        requeue(job.source, owed.range(to, owed.to()));
        job.owed = owed.range(from, to);
    }

    /**
     * Completes the rows of a job that the worker has ended. A recalled job may have left some rows unstarted, and
     * those go back to the queue.
     */
    void finished(Job job, int answered, long workerNanos) {
        Span owed = job.release();
        int end = Math.max(owed.from(), Math.min(job.from() + answered, owed.to()));
        if (!job.cancelled) {
            Span rest = owed.range(end, owed.to());
            requeue(job.source, answered == 0 ? rest.refused() : rest);
        }
        state.emit(new Action.Complete(job, owed.from(), end, workerNanos));
    }

    /** @param progress null if the job may have run in full */
    void lost(Job job, @Nullable Progress progress, Supplier<PyFerryException> cause) {
        if (job.isUnbegun(progress) && job.owed.refusals() < MAX_REFUSALS && !state.closed) {
            requeue(job.source, job.release().refused());
            return;
        } else if (progress != null) {
            narrow(job, progress);
        }
        boolean mayRepeat = job.source.mayRepeat() && !job.isStep() && !state.closed;
        // Even a journal names no culprit if the worker died after the last row, as it encoded the results.
        if (mayRepeat && (hidesCulprit(job) || (job.source.kind == JobSource.Kind.CALLS && job.owed.rows() > 1))) {
            separate(job);
            return;
        }
        Span owed = job.release();
        if (mayRepeat && !owed.secondTry()) {
            requeue(job.source, owed.again());
        } else if (owed.rows() > 0) {
            state.emit(new Action.Fail(owed.input(), owed.from(), owed.to(), cause, true));
        }
    }

    private void requeue(JobSource source, Span span) {
        if (span.rows() > 0) {
            source.putBack(span);
            placement.enqueue(source);
        }
    }
}
