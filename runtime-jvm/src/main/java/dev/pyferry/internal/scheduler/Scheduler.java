package dev.pyferry.internal.scheduler;

import dev.pyferry.Health;
import dev.pyferry.PyFerryException;
import dev.pyferry.WorkerCrashedException;
import dev.pyferry.internal.scheduler.JobSource.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.IntSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The pool's one state machine. It holds all that decides what runs where, and has no I/O, threads or clock, so a
 * simulation can drive it through millions of events.
 *
 * <p>Its owner calls {@link #at} with the time, then one method for an event, then {@link #actions} for what to do.
 * It is not thread-safe. This class only routes each event, and the rules stand in its parts:
 *
 * <ul>
 *   <li>{@link Sources}: which callers have work, and whose work is refused.
 *   <li>{@link Placement}: whose rows go next, and to which worker.
 *   <li>{@link Recovery}: what becomes of the rows of a job that hangs or is lost.
 *   <li>{@link Deadlines}: every limit on time.
 *   <li>{@link Catalog}: what each worker has loaded.
 *   <li>{@link Nesting}: room for the calls that callbacks make.
 *   <li>{@link Fleet}, {@link Growth} and {@link Templates}: which workers there are.
 * </ul>
 */
public final class Scheduler {
    public static final String POOL_CLOSED = "the pool was closed";

    /** The input of a job that only ends a stream. */
    private static final Input NOTHING = new Input() {
        @Override
        public int seal() {
            return 0;
        }

        @Override
        public int nextWanted(int from, int to) {
            return to;
        }

        @Override
        public long submittedAt(int row) {
            return 0;
        }
    };

    private final State state;
    private final Catalog catalog;
    private final Fleet fleet;
    private final Placement placement;
    private final Growth growth;
    private final Nesting nesting;
    private final Recovery recovery;
    private final Deadlines deadlines;
    private final Sources sources;
    private final IntSupplier queued;
    private @Nullable Templates templates;

    /** The job whose callback is the cause of the current event. */
    private @Nullable Job within;

    /**
     * @param version stands for the code that the first workers get
     * @param queued tells how many calls count against the queue's limit
     */
    public Scheduler(Limits limits, Object version, IntSupplier queued, long now) {
        this.queued = queued;
        state = new State(limits, version, now);
        catalog = new Catalog(state);
        fleet = new Fleet(state, catalog);
        nesting = new Nesting(state);
        placement = new Placement(state, fleet, nesting);
        growth = new Growth(state, placement, nesting);
        recovery = new Recovery(state, placement);
        sources = new Sources(state, catalog, fleet, placement);
        deadlines = new Deadlines(state, fleet, (source, started) -> Causes.timeout(source, started, health()));
    }

    public static PyFerryException closed() {
        return new PyFerryException("The pool is closed.");
    }

    /** Sets the time of the next event, in nanoseconds. */
    public Scheduler at(long now) {
        state.now = now;
        within = null;
        return this;
    }

    /**
     * Tells that the next event comes from a callback of this job. Each single call that such a callback makes must
     * have a source of its own.
     */
    public Scheduler within(@Nullable Job job) {
        within = job;
        return this;
    }

    /** Puts free workers to work, and returns all that has been decided since the last time. */
    public List<Action> actions() {
        if (!state.closed) {
            if (templates != null) {
                templates.advance();
            }
            catalog.tell();
            placement.fill();
        }
        List<Action> actions = state.actions;
        state.actions = new ArrayList<>();
        return actions;
    }

    // What callers do.

    /**
     * Has the workers forked from a template. This must come before {@link #open}.
     *
     * @param forks makes a new request, of kind ONCE, for each fork
     */
    public void preload(Supplier<Definition> forks) {
        state.preloads = true;
        templates = new Templates(state, catalog, fleet, forks);
    }

    /** Starts the first workers. Each is settled when it is ready. */
    public List<Worker> open() {
        fleet.reconcile();
        return List.copyOf(state.workers);
    }

    /**
     * Queues an input.
     *
     * @param stream the stream whose next step this is, if any. It must have no other step under way.
     */
    public void submit(JobSource source, Input input, @Nullable Stream stream) {
        Home home = source.home;
        long order = home != null ? home.inputs++ : source.inputs++;
        Span span = new Span(input, source.kind == Kind.CALLS ? Span.OPEN : input.seal(), order, stream);
        if (stream != null && !span.isWanted()) {
            return;
        } else if (stream != null && stream.loss != null) {
            state.emit(new Action.Fail(input, 0, span.to(), stream.loss, true));
        } else if (stream != null && stream.worker != null && !source.stepsTakeTurns()) {
            placement.resume(stream, span, stream.worker);
        } else {
            state.servesCalls |= source.kind == Kind.CALLS;
            state.servesPlainCalls |= source.kind == Kind.CALLS && !source.traits.awaits();
            source.spans.add(span);
            if (state.closed || source.used().withdrawn) {
                sources.refuse(
                        source,
                        state.closed
                                ? Scheduler::closed
                                : () -> new PyFerryException(source.traits.label() + " has been closed."));
                return;
            } else if (home != null && home.loss != null) {
                sources.refuse(source, home.loss);
                return;
            }
            if (within != null && !source.active) {
                source.within = within;
                source.callback = within.callbacksAnswered;
                source.blocksCaller = input.blocksCaller();
                within.nested.add(source);
            }
            sources.activate(source);
            placement.enqueue(source);
        }
    }

    /** Ends a stream call. A step that runs or waits must no longer be wanted by now. */
    public void abandon(Stream stream) {
        Worker worker = stream.worker;
        if (worker == null || worker.state == Worker.State.STOPPING) {
            return;
        }
        Job job = stream.step();
        if (job == null) {
            Span span = new Span(NOTHING, 0, stream.source.inputs, stream);
            job = new Job(worker, stream.source, stream.call, span, false, Job.Care.NONE, state.now);
            placement.begin(job);
        }
        if (!job.cancelled && !job.owed.isWanted()) {
            deadlines.cancel(job);
        }
    }

    /** Tells that a source will get no more input, so that it is no longer bound to a version of the code. */
    public void end(JobSource source) {
        source.ended = true;
        if (source.version != null) {
            fleet.bind(source.version, -1);
            source.version = null;
        }
        if (source.head() == null) {
            placement.remove(source);
            sources.deactivate(source);
        }
    }

    /** Has every worker told a definition. A load is settled when the first has it. */
    public void define(Definition definition) {
        catalog.define(definition);
        if (state.closed) {
            catalog.abortAll(closed());
        }
    }

    /** Has a definition settled once every worker has it. */
    public void await(Definition definition) {
        catalog.await(definition);
        if (state.closed) {
            catalog.abortAll(closed());
        }
    }

    /** Gives up the use of a definition that came with {@link #define}. */
    public void release(Definition definition) {
        catalog.release(definition);
    }

    /** Frees a definition at once, though plans may still need it. */
    public void withdraw(Definition definition) {
        catalog.withdraw(definition);
    }

    /** Tries new code on one worker. The version is settled when every serving worker has it. */
    public void reload(Object version) {
        if (state.closed) {
            state.emit(new Action.Settle(version, true, closed()));
        } else {
            fleet.start(version, true);
        }
    }

    /** Fails what waits, and tells every worker to exit. */
    public void close() {
        state.closed = true;
        sources.refuseAll(source -> true, Scheduler::closed);
        catalog.abortAll(closed());
        fleet.endReload(closed());
        for (Worker worker : state.workers) {
            if (!worker.admitted) {
                fleet.failed(worker, closed());
            }
            if (worker.state != Worker.State.LAUNCHING) {
                fleet.dismiss(worker, POOL_CLOSED);
            }
        }
        if (templates != null) {
            templates.close();
        }
    }

    // What workers do.

    public void connected(Worker worker, long pid, boolean hasJournal) {
        worker.pid = pid;
        worker.hasJournal = hasJournal;
        worker.state = worker.isTemplate ? Worker.State.TEMPLATE : Worker.State.STARTING;
        if (state.closed) {
            fleet.dismiss(worker, POOL_CLOSED);
        }
        admitIfReady(worker);
    }

    public void notStarted(Worker worker, PyFerryException failure) {
        state.workers.remove(worker);
        fleet.failed(worker, failure);
        if (worker.isTemplate) {
            Objects.requireNonNull(templates).lost(worker, failure);
        }
        sources.refuseIfHopeless();
    }

    /**
     * Tells that a worker has replied to a request.
     *
     * @param failure why the worker could not load the definition, or why its new code does not fit the callers
     */
    public void replied(Worker worker, @Nullable PyFerryException failure) {
        Definition definition = Objects.requireNonNull(worker.asked);
        worker.asked = null;
        worker.deaf = false;
        worker.changedAt = state.now;
        if (worker.isTemplate) {
            Objects.requireNonNull(templates).replied(worker, definition, failure);
            if (failure != null) {
                sources.refuseIfHopeless();
            }
            fleet.reconcile();
            return;
        }
        int failures = catalog.replied(worker, definition, failure);
        if (failure != null && failures == 1 && !worker.isTrial() && !definition.withdrawn) {
            state.emit(new Action.Warn("Worker " + worker.pid + " will try again. " + failure.getMessage()));
        }
        if (failure != null && failures >= Fleet.HOPELESS) {
            sources.refuseAll(
                    source -> source.home == null
                            && source.plan.dependsOn(definition)
                            && state.serving().stream().noneMatch(other -> other.told.contains(definition)),
                    () -> new PyFerryException(
                            "No worker can run this call. " + failure.problem(),
                            failure.remedy().orElse(null),
                            failure));
        }
        admitIfReady(worker);
    }

    private void admitIfReady(Worker worker) {
        if (worker.state == Worker.State.STARTING && catalog.hasToldAll(worker)) {
            if (!fleet.admit(worker)) {
                sources.refuseIfHopeless();
            }
            fleet.reconcile();
        }
    }

    /**
     * Tells that a worker has ended a job. Returns false if it has not after all: a stream that was cancelled just as it
     * came to rest still owes its end, and a job that was cut short by its worker's exit is lost with that worker.
     *
     * @param answered how many of the job's rows have their answers, or all for a step
     * @param rests whether the job is a step, and its call stays open
     * @param work how many rows Python got through, or 0 if the job says nothing of its pace
     * @param pythonNanos how long that took, or 0 if the worker did not say
     */
    public boolean finished(Job job, int answered, boolean rests, int work, long pythonNanos) {
        if (job.cancelled && (rests || job.worker.state == Worker.State.STOPPING)) {
            return false;
        }
        JobSource source = job.source;
        Worker worker = job.worker;
        long workerNanos = worker.age(job, state.now);
        if (work > 0 && !job.cancelled) {
            long nanos = pythonNanos > 0 ? pythonNanos : workerNanos;
            source.measured(work, nanos);
            worker.warm.add(source.plan);
            state.servesQuickCalls |= source.kind == Kind.CALLS && nanos < Limits.PATIENCE;
        }
        if (!job.awaits()) {
            placement.charge(source, workerNanos);
        }
        worker.deaf = false;
        Span rows = job.owed;
        recovery.finished(job, answered, workerNanos);
        sources.remove(job, rests);
        if (rests && !rows.isWanted()) {
            abandon(Objects.requireNonNull(rows.stream()));
        }
        return true;
    }

    /**
     * Tells that a job has called back into Java, and waits for the answer.
     *
     * @param serving whether the worker runs other jobs while this one waits
     */
    public void callingBack(Job job, boolean serving) {
        if (job.source.jobs.contains(job)) {
            job.callbackAt = job.isCallingBack() ? job.callbackAt : state.now;
            job.callbacks.add(serving);
        }
    }

    /** Has the answer to a job's earliest callback sent, after any job that was given to the worker while it waited. */
    public void calledBack(Job job, Object answer) {
        if (job.isCallingBack()) {
            job.callbacks.remove(0);
            job.callbacksAnswered++;
            job.callbackAt = state.now;
            job.keepsWorker = false;
        }
        if (job.worker.state != Worker.State.STOPPING) {
            state.emit(new Action.Answer(job.worker, answer));
        }
    }

    /** Tells that a job's input could not be encoded, so that the worker never saw it. */
    public void notSent(Job job, Supplier<PyFerryException> cause) {
        if (job.source.jobs.contains(job)) {
            Span rows = job.release();
            state.emit(new Action.Fail(rows.input(), rows.from(), rows.to(), cause, true));
            sources.remove(job, !job.opens());
        }
    }

    /** The answer to {@link Action.ReadJournal}. */
    public void read(Worker worker, long call, Progress progress) {
        recovery.read(worker, call, progress);
    }

    /** Tells that a worker has outgrown its limit on memory, or that a template can no longer be forked. */
    public void wornOut(Worker worker) {
        worker.wornOut = true;
    }

    /** Tells that a worker's connection has ended. */
    public void disconnected(Worker worker) {
        fleet.stop(worker, null);
    }

    /** Has a worker killed, for a fault that only the owner can see. */
    public void condemn(Worker worker, String reason) {
        fleet.kill(worker, reason);
    }

    /**
     * Tells that a worker's process has ended, after all the frames that it sent.
     *
     * @param progress null if any of its jobs may have run
     * @param report makes the error, given what the worker was doing
     * @param asking tells the activity of a request
     */
    public void died(
            Worker worker,
            @Nullable Progress progress,
            Function<String, WorkerCrashedException> report,
            Function<Definition, String> asking) {
        worker.state = Worker.State.STOPPING;
        List<Job> jobs = worker.jobs();
        for (Stream stream : worker.streams()) {
            if (stream.hasRested) {
                stream.loss =
                        Causes.loss(stream.source.home != null, report, "running " + stream.source.traits.label());
            }
        }
        for (Job job : jobs) {
            recovery.lost(job, progress, Causes.loss(job.source.home != null, report, job.activity()));
            sources.remove(job, false);
        }
        for (Stream stream : worker.streams()) {
            stream.leaveWorker();
            sources.deactivate(stream.source);
        }
        String activity = worker.asked != null
                ? asking.apply(worker.asked)
                : jobs.isEmpty() ? "idle" : jobs.get(0).activity();
        for (Definition object : List.copyOf(worker.objects)) {
            Home home = Objects.requireNonNull(object.home);
            Supplier<PyFerryException> loss = Causes.loss(true, report, activity);
            List.copyOf(home.sources).forEach(source -> sources.refuse(source, loss));
            home.worker = null;
            home.loss = loss;
        }
        PyFerryException cause = report.apply(activity);
        fleet.died(worker, cause);
        if (worker.isTemplate) {
            Objects.requireNonNull(templates).lost(worker, cause);
        }
        if (worker.asked != null) {
            catalog.unanswered(worker.asked, progress == null || progress.begun() >= worker.lastCall, cause);
        }
        if (state.closed) {
            sources.refuseAll(source -> true, Scheduler::closed);
        } else if (!worker.admitted) {
            sources.refuseIfHopeless();
        }
        fleet.reconcile();
    }

    // What time does.

    /** Applies deadlines, and starts and retires workers. Returns false if only another event can give it work. */
    public boolean tick() {
        boolean busy = catalog.isWaiting();
        for (Worker worker : state.workers) {
            if (worker.state != Worker.State.STOPPING) {
                recovery.tick(worker);
                nesting.tick(worker);
            }
            deadlines.tick(worker);
            busy |= !worker.running.isEmpty() || !worker.awaiting.isEmpty() || worker.asked != null;
        }
        boolean longWorkWaits = false;
        for (JobSource source : placement.waiting()) {
            deadlines.expireWaiting(source);
            if (nesting.isDeadlocked(source)) {
                sources.refuse(source, Causes.deadlock(source));
            }
            if (source.head() == null) {
                placement.remove(source);
                sources.deactivate(source);
            }
        }
        for (JobSource source : placement.candidates()) {
            Span head = source.head();
            busy = true;
            boolean isLong = head != null && placement.isLong(source, head);
            longWorkWaits |= isLong && source.home == null;
            switch (growth.of(source, isLong)) {
                case WORKER -> fleet.grow(Objects.requireNonNullElse(source.version, state.version));
                case TOO_MANY -> sources.refuse(source, Causes.tooMany(source, state.limits));
                case NOTHING -> {}
            }
        }
        growth.observe(longWorkWaits);
        if (catalog.wantsWorker() && growth.isShort()) {
            fleet.grow(state.version);
        }
        catalog.retryDefects();
        List.copyOf(state.workers).forEach(this::admitIfReady);
        fleet.reconcile();
        return busy || fleet.isChanging();
    }

    // What the owner may ask.

    public Health health() {
        List<Worker> serving = state.serving();
        Optional<PyFerryException> defect = serving.stream()
                .flatMap(worker -> worker.defects.values().stream())
                .map(Worker.Defect::cause)
                .findFirst();
        return new Health(
                state.limits.size(),
                serving.stream().filter(Catalog::isComplete).map(w -> w.pid).toList(),
                (int) serving.stream()
                        .filter(w -> !w.running.isEmpty() || !w.awaiting.isEmpty() || w.asked != null)
                        .count(),
                queued.getAsInt(),
                fleet.crashes,
                defect.or(() -> Optional.ofNullable(fleet.startFailure)));
    }

    /** The version of the code that new calls run. */
    public Object version() {
        return state.version;
    }

    /** Whether any caller's rows wait or run. */
    public boolean hasCalls() {
        return placement.waiting().stream().anyMatch(source -> source.head() != null)
                || state.workers.stream()
                        .anyMatch(worker -> !worker.jobs().isEmpty()
                                || worker.streams().stream().anyMatch(this::isBeingRead));
    }

    /**
     * Whether somebody is still reading a generator. It rests between two steps even when its reader keeps up, so a
     * short rest counts as reading.
     */
    private boolean isBeingRead(Stream stream) {
        return stream.isGenerator() && state.now - stream.restedAt < Limits.PATIENCE;
    }

    /** Whether the pool is closed and its last worker is gone. */
    public boolean isOver() {
        return state.closed && state.workers.isEmpty();
    }
}
