package dev.pyferry.internal.scheduler;

import java.util.ArrayList;
import java.util.List;
import java.util.function.LongSupplier;
import java.util.function.Supplier;

/** A simulated caller of one form: a method's single calls, a run of batches, or a run of stream calls. */
final class Caller {
    final World world;
    final JobSource.Kind kind;
    final Traits traits;
    final World.Thing plan;
    final Created object;
    final List<Rows> inputs = new ArrayList<>();
    private final JobSource source;
    private final List<Stream> streams = new ArrayList<>();

    /** Whether one of its own rows hangs or crashes, which may then cost it the others. */
    boolean poisoned;

    /** The job whose callback this caller is. */
    Job within;

    boolean excused;
    boolean gaveUp;
    long longestWait;

    /** The version of the code that ran its first row. */
    Object version;

    /** Until then, its open chunk asks not to be sealed. */
    long gathersUntil;

    Caller(World world, JobSource.Kind kind, World.Thing plan, Traits traits) {
        this(world, kind, plan, traits, null);
    }

    Caller(World world, JobSource.Kind kind, World.Thing plan, Traits traits, Created object) {
        this.object = object;
        this.world = world;
        this.kind = kind;
        this.plan = plan;
        this.traits = traits;
        source = new JobSource(kind, plan, traits, object == null ? null : object.thing);
    }

    void waited(long nanos) {
        longestWait = Math.max(longestWait, nanos);
    }

    /** Makes one single call. Like the real merger, it tells the scheduler only of a new chunk. */
    Rows.Row call(Rows.Fate fate, long nanos) {
        Rows last = inputs.isEmpty() ? null : inputs.get(inputs.size() - 1);
        if (last != null && !last.sealed && object == null && !traits.callsBack()) {
            return last.add(fate, nanos);
        }
        Rows chunk = new Rows(this);
        Rows.Row row = chunk.add(fate, nanos);
        submit(chunk, null);
        return row;
    }

    /** Sends each batch when the one before it is done. */
    void batches(int count, int rows, Supplier<Rows.Fate> fates, LongSupplier nanos) {
        if (count == 0 || gaveUp) {
            end();
            return;
        }
        Rows batch = new Rows(this);
        for (int i = 0; i < rows; i++) {
            batch.add(fates.get(), nanos.getAsLong());
        }
        batch.onEnd = () -> world.after(0, () -> batches(count - 1, rows, fates, nanos));
        submit(batch, null);
    }

    /** Feeds some stream calls in turn, so that none can end before all have a worker, and thinks between steps. */
    void streams(int calls, int rounds, Supplier<Rows.Fate> fates, long nanos, long thinking) {
        for (int i = 0; i < calls; i++) {
            streams.add(new Stream(source));
        }
        step(0, calls * rounds, fates, nanos, thinking);
    }

    private void step(int number, int steps, Supplier<Rows.Fate> fates, long nanos, long thinking) {
        if (number == steps || gaveUp) {
            end();
            return;
        }
        Rows step = new Rows(this);
        step.add(fates.get(), nanos);
        step.rests = number + streams.size() < steps;
        step.onEnd = () -> world.after(thinking, () -> step(number + 1, steps, fates, nanos, thinking));
        submit(step, streams.get(number % streams.size()));
    }

    private void submit(Rows input, Stream stream) {
        inputs.add(input);
        if (object != null) {
            object.inputs.add(input);
        }
        world.tell(
                () -> "submit " + input.name(0),
                scheduler -> scheduler.within(within).submit(source, input, stream));
    }

    void giveUp() {
        if (!gaveUp) {
            gaveUp = true;
            world.after(0, this::end);
        }
    }

    private void end() {
        streams.forEach(stream -> world.tell(() -> "abandon " + traits.label(), each -> each.abandon(stream)));
        world.tell(() -> "end " + traits.label(), scheduler -> scheduler.end(source));
    }
}
