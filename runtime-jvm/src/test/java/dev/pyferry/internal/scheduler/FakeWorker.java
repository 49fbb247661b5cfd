package dev.pyferry.internal.scheduler;

import dev.pyferry.PyFerryException;
import dev.pyferry.WorkerCrashedException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BiConsumer;

/** Behaves as SPEC.md says a worker does: one main thread, a journal, and an event loop that runs when that is free. */
final class FakeWorker {
    final long pid;
    final Set<World.Thing> knows = new HashSet<>();
    boolean suspended;

    private final World world;
    private final Worker worker;
    private final Deque<Runnable> inbox = new ArrayDeque<>();
    private final Set<Job> awaiting = new LinkedHashSet<>();
    private final Set<Long> cancelled = new HashSet<>();
    private final Set<Job> owed = new LinkedHashSet<>();
    private final List<byte[]> entries = new ArrayList<>();

    /** The jobs that wait for a callback, innermost first, and those of them that have their answers. */
    private final Deque<Job> callingBack = new ArrayDeque<>();

    private final Set<Job> calledBack = new HashSet<>();
    private long begun;
    private long recalled;
    private long journaled;
    private long lastSent;
    private boolean busy;
    private boolean dead;
    private boolean closed;

    /** What holds the main thread, and at which row. */
    private Job current;

    private int row;
    private boolean interruptible;
    private Caller stream;

    /** The callers whose async generators are open here. */
    private final Set<Caller> generators = new HashSet<>();

    FakeWorker(World world, Worker worker, long pid) {
        this.world = world;
        this.worker = worker;
        this.pid = pid;
    }

    void receive(Action.ToWorker action) {
        if (action instanceof Action.Send send) {
            Job job = send.job();
            world.note(() -> this + " gets #" + job.call() + ": " + rows(job).name(job.from()) + " +" + job.rows() + " "
                    + job.care());
            world.check(
                    knows.contains(job.plan()) || rows(job).caller.plan.isWithdrawn(), () -> this + " lacks a plan");
            world.check(
                    stream == null || !job.opens() || job.object() != null, () -> this + " got a call beside a stream");
            world.check(!worker.isTemplate, () -> "a template got a job");
            lastSent = Math.max(lastSent, job.call());
            owed.add(job);
            enqueue(() -> begin(job));
        } else if (action instanceof Action.Tell tell) {
            world.check(
                    tell.definition().kind != Definition.Kind.LOAD || worker.isTemplate == world.preloads,
                    () -> this + " loads for itself");
            lastSent = tell.call();
            enqueue(() -> {
                begun = Math.max(begun, tell.call());
                learn((World.Thing) tell.definition());
            });
        } else if (action instanceof Action.Cancel cancel) {
            cancel(cancel.job());
        } else if (action instanceof Action.Answer answer) {
            enqueue(() -> {
                calledBack.add((Job) answer.answer());
                free();
            });
        } else if (action instanceof Action.Recall recall) {
            recalled = Math.max(recalled, recall.call());
        } else if (action instanceof Action.ReadJournal read) {
            Progress progress = progress();
            world.after(
                    0,
                    () -> world.tell(
                            () -> this + " has begun #" + progress.begun() + " and finished "
                                    + progress.entries().size(),
                            each -> each.read(worker, read.call(), progress)));
        } else if (action instanceof Action.Stop) {
            closed = true;
            enqueue(() -> die("exits", false));
        }
    }

    private static Rows rows(Job job) {
        return (Rows) job.input();
    }

    private Progress progress() {
        return world.journals
                ? new Progress(begun, journaled, List.copyOf(entries))
                : new Progress(lastSent, 0, List.of());
    }

    private void later(long nanos, Runnable action) {
        world.after(nanos, () -> {
            if (!dead && !suspended) {
                action.run();
            }
        });
    }

    private void enqueue(Runnable work) {
        inbox.add(work);
        later(20_000, this::next);
    }

    private void next() {
        if (!busy && calledBack.remove(callingBack.peek())) {
            busy = true;
            current = callingBack.pop();
            row = current.from();
            run(current, world.now);
        } else if (!busy && !inbox.isEmpty()) {
            busy = true;
            inbox.remove().run();
        }
    }

    private void free() {
        busy = false;
        current = null;
        later(1000, this::next);
    }

    private void learn(World.Thing thing) {
        boolean loads = thing.kind == Definition.Kind.LOAD;
        later(loads ? world.between(World.MS, 100 * World.MS) : 50_000, () -> {
            boolean fails = loads && world.now < world.outageEnds;
            if (thing.forgets != null) {
                knows.remove(thing.forgets);
            } else if (!fails && thing.kind != Definition.Kind.ONCE) {
                knows.add(thing);
            }
            free();
            if (!closed) {
                world.tell(
                        () -> this + (fails ? " fails on " : " knows ") + thing,
                        each -> each.replied(worker, fails ? new PyFerryException("outage") : null));
            }
        });
    }

    private void begin(Job job) {
        Caller caller = rows(job).caller;
        begun = Math.max(begun, job.call());
        current = job;
        row = job.from();
        if ((job.care() != Job.Care.NONE && recalled >= job.call()) || cancelled.contains(job.call())) {
            answer(job, 0, 0);
            free();
            return;
        }
        if (caller.object != null) {
            caller.object.starts(rows(job), this);
        } else if (caller.kind != JobSource.Kind.CALLS) {
            world.check(
                    caller.version == null || caller.version.equals(worker.version()),
                    () -> "two versions ran " + caller.traits.label());
            caller.version = worker.version();
        }
        if (job.care() == Job.Care.JOURNALED) {
            journaled = job.call();
            entries.clear();
        }
        if (job.isStep() && job.awaits()) {
            generators.add(caller);
        } else if (job.isStep()) {
            stream = caller;
        }
        run(job, world.now);
    }

    /** Runs the next row or, for a function that cannot stop between rows, all of them. */
    private void run(Job job, long startedAt) {
        Rows rows = rows(job);
        Traits traits = rows.caller.traits;
        int from = row;
        BiConsumer<Job, Runnable> callback = rows.rows.get(from).callback;
        if (callback != null) {
            rows.rows.get(from).callback = null;
            callingBack.push(job);
            free();
            world.tell(() -> this + " calls back in #" + job.call(), each -> each.callingBack(job, true));
            callback.accept(job, () -> world.tell(() -> "a callback returns", each -> each.calledBack(job, job)));
            return;
        }
        int to = traits.rowByRow() ? from + 1 : job.from() + job.rows();
        long nanos = from == job.from() ? 10_000 : 0;
        for (int i = from; i < to; i++) {
            Rows.Row each = rows.rows.get(i);
            int number = i;
            world.check(
                    ++each.starts == 1 || (traits.pure() && job.object() == null),
                    () -> rows.name(number) + " ran twice");
            nanos = traits.awaits() ? Math.max(nanos, each.nanos) : nanos + each.nanos;
            if (each.starts == each.killedAtStart) {
                later(each.nanos, () -> die("is killed from outside", true));
                return;
            } else if (each.fate == Rows.Fate.CRASHES) {
                later(each.nanos, () -> die("crashes in " + rows.name(number), false));
                return;
            } else if (each.fate != Rows.Fate.FINE) {
                world.note(() -> this + " " + each.fate + " in " + rows.name(number));
                interruptible = each.fate == Rows.Fate.HANGS;
                return;
            }
        }
        if (traits.awaits()) {
            awaiting.add(job);
            free();
            later(
                    nanos,
                    () -> enqueue(() -> {
                        if (awaiting.remove(job)) {
                            rows.rows.subList(from, to).forEach(each -> each.finishes++);
                            answer(job, job.rows(), world.now - startedAt);
                        }
                        free();
                    }));
            return;
        }
        later(nanos, () -> {
            rows.rows.subList(from, to).forEach(each -> each.finishes++);
            row = to;
            if (job.care() == Job.Care.JOURNALED) {
                entries.add(new byte[0]);
            }
            boolean stops = job.care() != Job.Care.NONE && recalled >= job.call();
            if (cancelled.contains(job.call()) && !job.isStep()) {
                answer(job, 0, 0);
            } else if (to < job.from() + job.rows() && !stops) {
                run(job, startedAt);
                return;
            } else {
                answer(job, to - job.from(), world.now - startedAt);
            }
            free();
        });
    }

    private void answer(Job job, int answered, long nanos) {
        boolean rests = job.isStep() && answered > 0 && rows(job).rests;
        if (job.isStep() && !rests) {
            generators.removeIf(caller -> caller.plan.equals(job.plan()));
            stream = job.awaits() ? stream : null;
        }
        if (!closed) {
            world.tell(
                    () -> this + " answers " + answered + " of #" + job.call() + (rests ? " and rests" : ""), each -> {
                        if (each.finished(job, answered, rests, answered, nanos)) {
                            owed.remove(job);
                        }
                    });
        }
    }

    private void cancel(Job job) {
        world.note(() -> this + " is to cancel #" + job.call());
        cancelled.add(job.call());
        if (job.rows() == 0) {
            owed.add(job);
        }
        later(100_000, () -> {
            if (interruptible && job.equals(current)) {
                interruptible = false;
                answer(job, 0, 0);
                free();
            }
        });
        enqueue(() -> {
            if (owed.contains(job) && (awaiting.remove(job) || job.isStep())) {
                answer(job, 0, 0);
            }
            free();
        });
    }

    /** Excuses the rows that truly run: async ones always and, if no call is to blame, the main thread's. */
    void die(String how, boolean fromOutside) {
        if (dead) {
            return;
        }
        dead = true;
        generators.forEach(caller -> caller.excused = true);
        awaiting.forEach(job -> excuse(job, job.from(), job.from() + job.rows()));
        if (fromOutside || suspended || !world.journals) {
            for (Job job : world.journals ? current == null ? Set.<Job>of() : Set.of(current) : owed) {
                boolean oneRow = job.care() == Job.Care.JOURNALED;
                excuse(job, oneRow ? row : job.from(), oneRow ? row + 1 : job.from() + job.rows());
            }
            if (stream != null) {
                stream.excused = true;
            }
        }
        world.after(world.between(0, 20 * World.MS), () -> {
            if (!world.journals) {
                owed.forEach(job -> excuse(job, job.from(), job.from() + job.rows()));
            }
            world.tell(
                    () -> this + " " + how,
                    each -> each.died(
                            worker,
                            progress(),
                            activity -> new WorkerCrashedException(this + " " + how, 1),
                            Object::toString));
            world.workers.remove(worker);
        });
    }

    boolean isDead() {
        return dead;
    }

    private static void excuse(Job job, int from, int to) {
        if (job.input() instanceof Rows rows) {
            rows.rows.subList(from, to).forEach(each -> each.excuses++);
        }
    }

    @Override
    public String toString() {
        return "worker " + pid;
    }
}
