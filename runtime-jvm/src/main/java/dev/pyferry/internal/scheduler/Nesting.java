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

    /**
     * Notes which jobs keep their worker with a callback. A brief callback does not count, or each would start a
     * process.
     */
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
     * Whether the source has to wait, so that this worker stays available for nested calls. A null worker stands for
     * one that has yet to be started. A callback that has outlasted the grace period is not counted, since it may be
     * waiting for a call that it made on another thread, which we cannot know to be nested.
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

    /**
     * Whether the source counts against the limit on calls with callbacks. A sync generator does not, since it may
     * never give its worker back to the calls that would wait for it.
     */
    private static boolean isLimited(JobSource source) {
        return source.traits.callsBack()
                && source.within == null
                && (source.kind != JobSource.Kind.GENERATOR || source.traits.awaits());
    }

    /**
     * Whether an object's job may run inside the job that is waiting for a callback on this worker. The outer job
     * cannot go on until the inner one ends. So a call that is not nested first waits a while, and longer if it has
     * callbacks too, which would let such jobs pile up.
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

    /**
     * Whether the callback is waiting for the call that it made. For a blocking call we know. For a future, the only
     * sign is that the callback does not return.
     */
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
