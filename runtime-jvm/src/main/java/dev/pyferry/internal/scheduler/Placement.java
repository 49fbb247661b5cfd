package dev.pyferry.internal.scheduler;

import dev.pyferry.internal.scheduler.Job.Care;
import dev.pyferry.internal.scheduler.JobSource.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Decides whose rows go next, how many, and to which worker.
 *
 * <p>Single calls and everything else each get half of the workers' time when both want it, and within each half the
 * sources take turns. A job only goes to a worker whose main thread is free, so it is never stuck behind a stranger's.
 *
 * <p>Once the pool serves single calls, work that may be cut goes in jobs of at most {@link Limits#SLICE}. Other work is
 * <em>long</em>: it keeps away from awaiting calls, which it would stall, and leaves one worker free for quick calls.
 */
final class Placement {
    private static final long TRIVIAL_ROW_NANOS = 1000;

    private final State state;
    private final Fleet fleet;
    private final Nesting nesting;
    private final Line calls = new Line();
    private final Line others = new Line();

    /**
     * How much more of the workers' time single calls have had lately than other work. Whichever is behind goes first.
     */
    private long callsLead;

    /** How many sources other than single calls and generators have rows that wait or run. They share the workers. */
    int callers;

    /** When a stream or another long job last got a worker. */
    long longPlacedAt;

    Placement(State state, Fleet fleet, Nesting nesting) {
        this.nesting = nesting;
        this.state = state;
        this.fleet = fleet;
        longPlacedAt = state.now;
    }

    void enqueue(JobSource source) {
        turnsOf(source).add(source);
    }

    void remove(JobSource source) {
        turnsOf(source).remove(source);
    }

    /** An object's sources wait at its worker, so that no other worker has to pass over thousands of them. */
    private Line turnsOf(JobSource source) {
        Worker home = source.home == null ? null : source.home.worker;
        return home != null ? home.turns : source.kind == Kind.CALLS ? calls : others;
    }

    List<JobSource> waiting() {
        List<JobSource> all = new ArrayList<>();
        calls.addAllTo(all);
        others.addAllTo(all);
        state.workers.forEach(worker -> worker.turns.addAllTo(all));
        return all;
    }

    /** The waiting sources that are near enough to the front of their line to get the next job. */
    List<JobSource> candidates() {
        List<JobSource> first = new ArrayList<>();
        // The test accepts no source, so the line offers every candidate.
        List.of(calls, others).forEach(line -> line.find(source -> !first.add(source)));
        return first;
    }

    void charge(JobSource source, long nanos) {
        callsLead += source.kind == Kind.CALLS || source.home != null ? nanos : -nanos;
        callsLead = Math.max(-Limits.SLICE, Math.min(Limits.SLICE, callsLead));
    }

    /** Sends jobs until no waiting source fits any worker. */
    void fill() {
        // The jobs of objects count as single calls, and take turns with those that any worker could run.
        for (Worker worker : state.workers) {
            if ((callsLead <= 0 || others.isEmpty()) && !(worker.servedObject && !calls.isEmpty())) {
                fillAtHome(worker);
            }
        }
        boolean placed = true;
        while (placed) {
            placed = callsLead <= 0 ? placeOne(calls) || placeOne(others) : placeOne(others) || placeOne(calls);
        }
        for (Worker worker : state.workers) {
            fillAtHome(worker);
        }
    }

    /** An object's job has no other worker to go to, so the rules that keep kinds of work apart do not hold it back. */
    private void fillAtHome(Worker worker) {
        while (!worker.turns.isEmpty() && worker.isFreeForObjects() && worker.state != Worker.State.STOPPING) {
            JobSource next = worker.turns.find(source -> mayRunAtHome(source, worker));
            if (next == null) {
                return;
            }
            Span head = next.spans.element();
            Stream stream = head.stream();
            if (stream != null && stream.worker != null) {
                resume(stream, next.take(1), worker);
            } else {
                send(next, head, worker);
            }
            worker.turns.remove(next);
            if (!next.spans.isEmpty()) {
                worker.turns.add(next);
            }
        }
    }

    private boolean mayRunAtHome(JobSource source, Worker worker) {
        Home home = Objects.requireNonNull(source.home);
        Span head = source.head();
        return head != null
                && home.isTurnOf(head)
                && (worker.running.isEmpty() || nesting.admits(worker, source, home));
    }

    private boolean placeOne(Line line) {
        if (line.isEmpty()) {
            return false;
        }
        boolean anyFree = false;
        for (Worker worker : state.workers) {
            anyFree |= worker.admitted && worker.isFree();
        }
        boolean stopsAtFirst = !anyFree;
        // Sending a busy worker its next job early keeps it from ever being free. So only the first source in line may
        // do that, and only while no single call waits.
        boolean[] mayGoAhead = {calls.isEmpty()};
        boolean[] placed = {false};
        JobSource last = line.find(source -> {
            Span head = source.head();
            if (head == null || head.input().isGathering()) {
                return false;
            }
            Worker worker = choose(source, isLong(source, head), mayGoAhead[0]);
            mayGoAhead[0] = false;
            if (worker != null) {
                send(source, head, worker);
                placed[0] = true;
            }
            return placed[0] || stopsAtFirst;
        });
        if (last != null && placed[0]) {
            line.remove(last);
            if (!last.spans.isEmpty()) {
                line.add(last);
            }
        }
        return placed[0];
    }

    /** Whether the source's next job is likely to hold its worker for longer than a quick call should wait. */
    boolean isLong(JobSource source, Span head) {
        Pace pace = source.pace;
        if (source.kind.isStream() || source.traits.awaits()) {
            return !source.traits.awaits();
        } else if (source.kind == Kind.CALLS) {
            return pace.quickestOfLate() > Limits.PATIENCE;
        } else if (source.traits.cuttable()) {
            return pace.expect(pace.rows()) > 2 * Limits.SLICE;
        }
        int rows = head.input().fit(head.from(), head.sealed().rows());
        return !pace.isKnown() || pace.expect(rows) > 2 * Limits.SLICE;
    }

    /**
     * Picks the least loaded worker that can take the job. Among equals it picks the first, so that light traffic stays
     * on one warm worker.
     */
    private @Nullable Worker choose(JobSource source, boolean isLong, boolean mayGoAhead) {
        if (source.kind == Kind.STREAMS && source.streams >= state.limits.size()) {
            return null;
        }
        Worker best = null;
        int lightest = Integer.MAX_VALUE;
        for (Worker worker : state.workers) {
            int load = Math.max(worker.awaiting.size(), worker.asyncGenerators.size())
                    + (worker.running.isEmpty() ? 0 : 1 << 20);
            // Objects cannot move out of the way of long work, so it goes where there are fewest.
            load += isLong ? worker.objects.size() : 0;
            if (load < lightest && canRun(worker, source) && hasRoom(worker, source, isLong, mayGoAhead)) {
                best = worker;
                lightest = load;
            }
        }
        return best;
    }

    boolean canRun(Worker worker, JobSource source) {
        boolean onOldCode = source.version != null && !source.version.equals(state.version);
        return (worker.state == Worker.State.SERVING || (worker.state == Worker.State.RETIRED && onOldCode))
                && (source.version == null || source.version.equals(worker.version))
                && worker.told.contains(source.plan);
    }

    private boolean hasRoom(Worker worker, JobSource source, boolean isLong, boolean mayGoAhead) {
        if (!worker.isFree()) {
            return mayGoAhead && maySendAhead(worker, source, isLong);
        } else if (nesting.holdsBack(source, worker)) {
            return false;
        } else if (source.isNested()) {
            // A nested call is holding up its callback's worker already, so it may take any worker, even the last free
            // one.
            return !source.traits.awaits() || !isSaturated(worker, source);
        } else if (source.traits.awaits()) {
            return mayAwait(worker, source);
        }
        return (!isLong || (!worker.hasAsyncCalls() && !state.isReserve(worker))) && !isAtSize(isLong);
    }

    /**
     * Whether as many workers are at work as the pool's size allows. Extra processes only stand in for workers that are
     * held up. If they also took ordinary load, they would never become idle and retire.
     */
    private boolean isAtSize(boolean isLong) {
        int atWork = 0;
        for (Worker worker : state.workers) {
            boolean works = worker.state == Worker.State.SERVING && !worker.running.isEmpty() && !worker.isKept();
            atWork += works && (isLong ? worker.running.get(0).isLong : !worker.isTiedUp(state.now)) ? 1 : 0;
        }
        return atWork >= state.limits.size();
    }

    /**
     * Whether a busy worker may be sent its next job already, so that it need not wait between the two. Both jobs are
     * the same caller's, so neither can harm another caller.
     */
    private boolean maySendAhead(Worker worker, JobSource source, boolean isLong) {
        return (source.kind == Kind.BATCHES || source.kind == Kind.BULK)
                && source.traits.pipelined()
                && worker.untold.isEmpty()
                && worker.turns.isEmpty()
                && !worker.hasAsyncCalls()
                && worker.running.size() == 1
                && worker.running.get(0).source.equals(source)
                && !worker.running.get(0).cancelled
                && (!state.servesCalls
                        || (!isLong
                                && worker.running.get(0).care == Care.NONE
                                && worker.running.get(0).expectedNanos < Limits.SLICE / 4));
    }

    /** Whether a nested call of an async function would wait for the calls that are waiting for it. */
    static boolean isSaturated(Worker worker, JobSource source) {
        return worker.awaiting.stream()
                        .filter(job -> job.source.plan.equals(source.plan))
                        .count()
                >= source.traits.concurrency();
    }

    private boolean mayAwait(Worker worker, JobSource source) {
        if (!worker.hasAsyncCalls()) {
            // Any other call would stall those that await on its worker, so one worker stays clear for such calls.
            List<Worker> usable =
                    state.serving().stream().filter(w -> !w.isTiedUp(state.now)).toList();
            int most = Math.min(state.limits.size(), usable.size() - (state.servesPlainCalls ? 1 : 0));
            return usable.stream().filter(Worker::hasAsyncCalls).count() < Math.max(1, most);
        } else if (source.kind == Kind.GENERATOR) {
            // A generator may never end, so only a limit that its function declares applies. The worker keeps that.
            return true;
        }
        int own = 0;
        int ofPlan = 0;
        for (Job job : worker.awaiting) {
            own += job.source.equals(source) ? 1 : 0;
            ofPlan += job.source.plan.equals(source.plan) ? 1 : 0;
        }
        return ofPlan < source.traits.concurrency() && (source.kind == Kind.CALLS || own < 2);
    }

    private void send(JobSource source, Span head, Worker worker) {
        boolean isLong = isLong(source, head);
        Span first = head.sealed();
        Span span = source.take(first.input().fit(first.from(), Math.min(first.rows(), size(source, first, worker))));
        Job job = new Job(worker, source, ++worker.lastCall, span, true, care(source, span, worker), state.now);
        worker.servedObject = source.home != null;
        job.isLong = isLong;
        job.expectedNanos = source.pace.expect(span.rows());
        longPlacedAt = isLong ? state.now : longPlacedAt;
        if (source.kind != Kind.CALLS && source.version == null && source.home == null) {
            source.version = worker.version;
            fleet.bind(worker.version, 1);
        }
        Stream stream = span.stream();
        if (stream != null) {
            stream.open(job);
        }
        begin(job);
        state.emit(new Action.Send(worker, job));
    }

    /** Sends a later step of a stream to the worker that has its call. */
    void resume(Stream stream, Span step, Worker worker) {
        Job job = new Job(worker, stream.source, stream.call, step, false, Care.NONE, state.now);
        begin(job);
        state.emit(new Action.Send(worker, job));
    }

    void begin(Job job) {
        job.source.jobs.add(job);
        List<Job> jobs = job.awaits() ? job.worker.awaiting : job.worker.running;
        // A job that runs inside another ends first.
        jobs.add(!job.awaits() && !jobs.isEmpty() && jobs.get(0).isServing() ? 0 : jobs.size(), job);
        if (job.opens() || job.source.kind != Kind.GENERATOR) {
            job.worker.callsServed += job.source.kind == Kind.CALLS ? job.rows() : 1;
        }
    }

    /** How many rows the next job should have. */
    private int size(JobSource source, Span first, Worker worker) {
        Traits traits = source.traits;
        int paced = source.pace.rows();
        if (source.kind == Kind.CALLS) {
            // Rows travel together only if one that hangs or crashes can be told from the rest, or all can run again.
            boolean separable = traits.rowByRow() && worker.hasJournal;
            boolean repeatable = traits.pure() && worker.warm.contains(source.plan);
            boolean merges = state.limits.merging() && traits.cuttable() && traits.concurrency() == 0;
            if (!merges || first.alone() || !(separable || repeatable)) {
                return 1;
            }
            return traits.vectorised() ? Math.min(paced, share(first.rows(), freeWorkers())) : paced;
        } else if (!traits.cuttable() || source.kind.isStream()) {
            return first.rows();
        }
        int workers = source.home != null ? 1 : state.limits.size() / Math.max(1, callers);
        int share = share(first.input().seal(), workers);
        if (traits.concurrency() > 0) {
            paced = Math.max(paced, Math.min(share, traits.concurrency()));
        } else if (traits.vectorised() && !state.servesCalls) {
            // A vectorised function often has a large cost for each batch, and no quick call is there to be held up.
            paced = Math.max(paced, share);
        }
        // Sharing out a batch that is over so soon would cost more in trips than it saves.
        boolean slight =
                source.kind == Kind.BATCHES && source.pace.expect(first.input().seal()) < Limits.SLICE / 32;
        // A pace that was measured on another caller's data may be far too fast for this one's.
        return source.measured || slight ? paced : Math.min(paced, share);
    }

    private int freeWorkers() {
        return (int) state.serving().stream().filter(Worker::isFree).count();
    }

    private static int share(int rows, int workers) {
        return (rows - 1) / Math.max(1, workers) + 1;
    }

    /** Decides how much the worker has to note, so that the job's rows can be told apart if one hangs or crashes. */
    private Care care(JobSource source, Span span, Worker worker) {
        boolean separable = source.traits.rowByRow() && span.rows() > 1;
        if (!worker.hasJournal || (source.kind.isStream() && !source.traits.awaits())) {
            return Care.NONE;
        } else if (separable && source.kind == Kind.CALLS) {
            return skipsJournal(source, span, worker) ? Care.NONE : Care.JOURNALED;
        }
        // A job has to be recallable if it may get stuck behind an async function that blocks, or if its rows may turn
        // slow while single calls wait.
        return worker.hasAsyncCalls() || (separable && state.servesCalls) ? Care.RECALLABLE : Care.NONE;
    }

    /**
     * Noting each row would nearly double the cost of a trivial function. If that is pure, its calls first go without a
     * journal, and go again with one if anything happens. The first job is then cancelled, which may cost its worker, so
     * that worker must hold nothing of any other caller's.
     */
    private static boolean skipsJournal(JobSource source, Span span, Worker worker) {
        return source.mayRepeat()
                && source.pace.isKnown()
                && source.pace.quickestOfLate() < TRIVIAL_ROW_NANOS
                && span.refusals() == 0
                && !worker.hasAsyncCalls()
                && worker.objects.isEmpty()
                && worker.running.isEmpty();
    }
}
