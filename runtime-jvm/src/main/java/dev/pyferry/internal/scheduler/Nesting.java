package dev.pyferry.internal.scheduler;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The rules for a job that waits for a callback, which may call the pool in turn. Such a call is <em>nested</em>.
 *
 * <ul>
 *   <li>A worker that waits for a callback counts as kept, so {@link Growth} finds another for a nested call.
 *   <li>Calls that have callbacks hold at most the pool's size in workers, unless they are nested themselves. Otherwise a
 *       queue of them would take each worker that is started for the nested calls, and need yet another.
 *   <li>An object has no other worker. So the one that waits runs the object's job <em>inside</em> the waiting one, which
 *       cannot go on until that has ended.
 *   <li>A nested call that could only start after its own callback has returned is refused.
 * </ul>
 */
final class Nesting {
    /** How many jobs a worker runs inside each other. Python's stack is not much deeper. */
    private static final int MAX_DEPTH = 32;

    private final State state;

    Nesting(State state) {
        this.state = state;
    }

    /** A callback that returns at once is not worth a process. */
    void tick(Worker worker) {
        for (Job job : worker.jobs()) {
            job.keepsWorker = job.isCallingBack()
                    && (!job.awaits() || worker.deaf)
                    && (!job.nested.isEmpty() || callbackAge(job) > Limits.PATIENCE);
        }
    }

    private long callbackAge(Job job) {
        return state.now - job.callbackAt;
    }

    /**
     * Whether the source must leave this worker, or a new one if that is null, to nested calls. A callback that takes
     * longer than the grace period is not counted, since it may wait for a call that it made on another thread.
     */
    boolean holdsBack(JobSource source, @Nullable Worker worker) {
        if (!isLimited(source)) {
            return false;
        }
        Set<Worker> held = new HashSet<>();
        for (Worker each : state.workers) {
            for (Job job : source.traits.awaits() ? each.awaiting : each.running) {
                boolean counts = isLimited(job.source) && job.source.home == null;
                if (counts && !(job.isCallingBack() && callbackAge(job) > state.limits.grace())) {
                    held.add(each);
                }
            }
        }
        return held.size() >= state.limits.size() && !held.contains(worker);
    }

    /** A sync generator is not, since it may never give its worker back to those that would wait for it. */
    private static boolean isLimited(JobSource source) {
        return source.traits.callsBack()
                && source.within == null
                && (source.kind != JobSource.Kind.GENERATOR || source.traits.awaits());
    }

    /**
     * Whether an object's job may run inside the one that this worker is running. That would hold up a stranger's call, so
     * one that is not nested first waits a while, and longer if it could pile up callbacks of its own.
     */
    boolean admits(Worker worker, JobSource source, Home home) {
        long wait = source.traits.callsBack() ? state.limits.grace() : Limits.PATIENCE;
        return canNest(worker)
                && (callbackAge(worker.running.get(0)) > wait
                        || home.sources.stream().anyMatch(JobSource::isNested));
    }

    private static boolean canNest(Worker worker) {
        return worker.running.get(0).isServing() && worker.running.size() < MAX_DEPTH;
    }

    /** Whether the source waits for a job that cannot end before the callback which waits for the source. */
    boolean isDeadlocked(JobSource source) {
        Job within = source.within;
        return within != null && isWaitedFor(source, within) && reaches(blocker(source), within, new HashSet<>());
    }

    /** Nobody can tell whether a callback waits for a future that it has, except that it does not return. */
    private boolean isWaitedFor(JobSource source, Job within) {
        return source.isNested() && (source.blocksCaller || callbackAge(within) > state.limits.grace());
    }

    /** The job that keeps a source from using its object. */
    private static @Nullable Job blocker(JobSource source) {
        Home home = source.home;
        Worker worker = home == null ? null : home.worker;
        if (home == null || worker == null || source.spans.isEmpty()) {
            return null;
        }
        Job user = home.job();
        return user != null || worker.running.isEmpty() || canNest(worker) ? user : worker.running.get(0);
    }

    private boolean reaches(@Nullable Job job, Job goal, Set<Job> seen) {
        if (job == null || !seen.add(job)) {
            return false;
        }
        List<Job> stack = job.worker.running;
        int place = stack.indexOf(job);
        return job.equals(goal)
                || (place > 0 && reaches(stack.get(place - 1), goal, seen))
                || job.nested.stream()
                        .filter(source -> isWaitedFor(source, job))
                        .anyMatch(source -> reaches(blocker(source), goal, seen)
                                || source.jobs.stream().anyMatch(inner -> reaches(inner, goal, seen)));
    }
}
