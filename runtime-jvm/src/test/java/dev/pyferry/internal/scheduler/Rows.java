package dev.pyferry.internal.scheduler;

import dev.pyferry.CallTimeoutException;
import dev.pyferry.PyFerryException;
import dev.pyferry.WorkerCrashedException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;

/** One input of a simulated caller. It keeps the books on each row, and checks the pool's promises as they end. */
final class Rows implements Input {
    enum Fate {
        FINE,
        HANGS,
        HANGS_IN_NATIVE_CODE,
        CRASHES
    }

    static final class Row {
        final Fate fate;
        final long nanos;
        final long submittedAt;
        int starts;
        int finishes;
        boolean ended;
        boolean succeeded;
        boolean cancelled;

        /** What its callback does, given the job, and how to return. */
        BiConsumer<Job, Runnable> callback;

        /** At which of its starts the worker is killed from outside, or 0 for none. */
        int killedAtStart;

        /** How many deaths that the promise allows for have hit it, such as a kill from outside. */
        int excuses;

        Row(Fate fate, long nanos, long submittedAt) {
            this.fate = fate;
            this.nanos = nanos;
            this.submittedAt = submittedAt;
        }
    }

    final Caller caller;
    final List<Row> rows = new ArrayList<>();
    boolean sealed;

    /** For a step of a stream: whether the call goes on after it. */
    boolean rests;

    /** Why the pool refused it, if its caller is a callback. */
    PyFerryException refusal;

    Runnable onEnd = () -> {};
    private final World world;
    private int open;

    Rows(Caller caller) {
        this.caller = caller;
        world = caller.world;
    }

    Row add(Fate fate, long nanos) {
        Row row = new Row(fate, nanos, world.now);
        rows.add(row);
        open++;
        caller.poisoned |= fate != Fate.FINE && caller.kind != JobSource.Kind.CALLS;
        return row;
    }

    @Override
    public int seal() {
        sealed = true;
        return rows.size();
    }

    @Override
    public int fit(int from, int wanted) {
        int count = 1;
        while (count < wanted && isWanted(from + count)) {
            count++;
        }
        return caller.kind == JobSource.Kind.CALLS ? count : wanted;
    }

    private boolean isWanted(int row) {
        return !rows.get(row).cancelled && !caller.gaveUp;
    }

    @Override
    public int nextWanted(int from, int to) {
        while (from < to && !isWanted(from)) {
            from++;
        }
        return from;
    }

    @Override
    public boolean isGathering() {
        return !sealed && world.now < caller.gathersUntil;
    }

    @Override
    public boolean blocksCaller() {
        return true;
    }

    @Override
    public long submittedAt(int row) {
        return world.clock() - world.now + rows.get(row).submittedAt;
    }

    void succeed(int from, int to) {
        for (int i = from; i < to; i++) {
            int row = i;
            world.check(rows.get(i).finishes > 0, () -> name(row) + " has a result, but never finished");
            caller.waited(world.now - rows.get(i).submittedAt);
            rows.get(i).succeeded = true;
            end(i);
        }
    }

    void fail(int from, int to, PyFerryException cause) {
        world.note(() -> name(from) + " to " + to + " fail: " + cause.getMessage());
        int retries = caller.kind == JobSource.Kind.CALLS && caller.traits.pure() ? 1 : 0;
        for (int i = from; i < to; i++) {
            int number = i;
            Row row = rows.get(i);
            long timeout = caller.traits.timeout();
            boolean allowed = cause instanceof CallTimeoutException
                    ? timeout > 0 && world.now - row.submittedAt > timeout
                    : cause instanceof WorkerCrashedException
                            ? row.fate != Fate.FINE
                                    || row.excuses > retries
                                    || caller.poisoned
                                    || caller.excused
                                    || (caller.object != null && caller.object.isLost())
                            : world.now < Math.max(world.shortageEnds, world.outageEnds) + World.SECOND;
            refusal = caller.within != null && !(cause instanceof WorkerCrashedException) ? cause : null;
            world.check(
                    allowed || refusal != null || !isWanted(i),
                    () -> "the bystander " + name(number) + " failed: " + cause);
        }
        if (caller.kind != JobSource.Kind.CALLS) {
            caller.giveUp();
        }
        for (int i = from; i < to; i++) {
            end(i);
        }
    }

    private void end(int row) {
        world.check(!rows.get(row).ended, () -> name(row) + " ended twice");
        rows.get(row).ended = true;
        if (--open == 0) {
            onEnd.run();
        }
    }

    void checkAllEnded() {
        for (int i = 0; i < rows.size(); i++) {
            int row = i;
            world.check(rows.get(i).ended || !isWanted(i), () -> name(row) + " never ended");
        }
    }

    String name(int row) {
        return caller.traits.label() + "@" + rows.get(0).submittedAt / World.MS + " row " + row;
    }
}
