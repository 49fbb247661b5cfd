package dev.pyferry.internal.scheduler;

import dev.pyferry.PyFerryException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What the scheduler knows of one worker. */
public final class Worker {
    enum State {
        /** Its process has not connected yet. */
        LAUNCHING,
        /** It is being told the pool's definitions. */
        STARTING,
        SERVING,
        /** It is a template that has connected. It stays in this state until it stops. */
        TEMPLATE,
        /**
         * It takes no new callers. It finishes its jobs, and serves the callers and objects that need its version of
         * the code.
         */
        RETIRED,
        /** It has been told to exit, or is no longer connected. */
        STOPPING
    }

    /** A load that failed on this worker, and when to try it again. */
    record Defect(PyFerryException cause, int failures, long retryAt) {}

    final Object version;

    /** Whether it is the first with new code, and so decides whether a reload goes ahead. */
    final boolean trial;

    /** Whether it only loads code and forks workers, as {@link Templates} describes. */
    final boolean isTemplate;

    /** In a pool that preloads, the template that was asked to fork it, and that request. */
    @Nullable
    Worker template;

    @Nullable
    Definition fork;

    State state = State.LAUNCHING;
    long pid;
    boolean hasJournal;

    /** Whether it ever became ready. Until then its death counts as a failed start. */
    boolean admitted;

    /** Whether the pool itself asked it to exit. */
    boolean dismissed;

    /** Whether it has passed its limit on memory or, for a template, can no longer be forked safely. */
    boolean wornOut;

    long callsServed;
    long lastCall;

    /** When this worker last ended a job or a request on its main thread, or changed its state. */
    long changedAt;

    /** The definitions that it still has to be told, in order. */
    final Set<Definition> untold = new LinkedHashSet<>();

    final Set<Definition> told = new HashSet<>();
    final Map<Definition, Defect> defects = new HashMap<>();

    /** The created objects that live here. It is not dismissed while it has any. */
    final Set<Definition> objects = new LinkedHashSet<>();

    /** The sources that have rows waiting for an object which lives on this worker. */
    final Line turns = new Line();

    /** Whether its latest job was for an object. Such jobs take turns with the calls that any worker could run. */
    boolean servedObject;

    /** The plans that it has run. The first job of each may be slow for an innocent reason, such as an import. */
    final Set<Definition> warm = new HashSet<>();

    /** The definition whose reply it owes. */
    @Nullable
    Definition asked;

    /** The jobs that hold its main thread, in the order in which it runs them. */
    final List<Job> running = new ArrayList<>(2);

    /** The jobs of async functions. */
    final List<Job> awaiting = new ArrayList<>();

    /**
     * Whether it is leaving a job or a request unread, as happens when an async function blocks its event loop. It is
     * sent nothing more until it answers.
     */
    boolean deaf;

    /** The stream that has this worker to itself. Generators are listed below instead. */
    @Nullable
    Stream stream;

    /**
     * The sync generators that are open on it. There is more than one only if they belong to created objects, which
     * cannot go to another worker.
     */
    final Set<Stream> syncGenerators = new LinkedHashSet<>();

    /** The async generators that are open on it, whether or not they have a step among the awaiting jobs. */
    final Set<Stream> asyncGenerators = new LinkedHashSet<>();

    Worker(Object version, boolean trial, boolean isTemplate) {
        this.isTemplate = isTemplate;
        this.version = version;
        this.trial = trial;
    }

    public Object version() {
        return version;
    }

    public boolean isTemplate() {
        return isTemplate;
    }

    /** The request whose reply says where its process is, or null if the process has to be spawned. */
    public @Nullable Definition fork() {
        return fork;
    }

    public boolean isTrial() {
        return trial && !admitted;
    }

    List<Job> jobs() {
        List<Job> jobs = new ArrayList<>(running);
        jobs.addAll(awaiting);
        return jobs;
    }

    List<Stream> streams() {
        List<Stream> streams = new ArrayList<>(asyncGenerators);
        streams.addAll(syncGenerators);
        if (stream != null) {
            streams.add(stream);
        }
        return streams;
    }

    /** Whether long work would stall calls that live on its event loop. */
    boolean hasAsyncCalls() {
        return !awaiting.isEmpty() || !asyncGenerators.isEmpty();
    }

    /** Whether its main thread is free, though async calls may be waiting on it. */
    boolean isFree() {
        return isBetweenSteps() && syncGenerators.isEmpty();
    }

    /**
     * Whether it can run a job of an object that lives here. No other worker can run that job, so it may go between the
     * steps of a stream, or inside a job that waits for a callback.
     */
    boolean isFreeForObjects() {
        return (running.isEmpty() || running.get(0).isServing()) && asked == null && !deaf;
    }

    /** Whether it would be free if it had no paused sync generators. */
    boolean isBetweenSteps() {
        return running.isEmpty() && asked == null && stream == null && !deaf;
    }

    boolean isIdle() {
        return isFree() && !hasAsyncCalls();
    }

    /** Whether a stream or a callback keeps it for as long as its caller likes. A generator may never end. */
    boolean isKept() {
        return isKeptByCallback() || (stream != null && stream.hasRested) || !syncGenerators.isEmpty();
    }

    boolean isKeptByCallback() {
        return running.stream().anyMatch(job -> job.keepsWorker)
                || (deaf && awaiting.stream().anyMatch(job -> job.keepsWorker));
    }

    /** Whether it is unlikely to be free soon. */
    boolean isTiedUp(long now) {
        return stream != null
                || !syncGenerators.isEmpty()
                || deaf
                || (!running.isEmpty() && running.get(running.size() - 1).keepsWorker)
                || (!running.isEmpty() && (running.get(0).isLong || age(running.get(0), now) > Limits.PATIENCE));
    }

    /** How long the job has had its turn. Time behind another job does not count. */
    long age(Job job, long now) {
        return Math.min(now - job.sentAt, job.awaits() ? Long.MAX_VALUE : now - changedAt);
    }
}
