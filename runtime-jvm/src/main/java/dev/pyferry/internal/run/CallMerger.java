package dev.pyferry.internal.run;

import dev.pyferry.PyFerryException;
import dev.pyferry.internal.columns.Column;
import dev.pyferry.internal.columns.ColumnBuilder;
import dev.pyferry.internal.columns.Type;
import dev.pyferry.internal.plan.Plan;
import dev.pyferry.internal.pool.Dialogue;
import dev.pyferry.internal.pool.Pool;
import dev.pyferry.internal.scheduler.JobSource;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Single calls of one function. There is no timer and no batch to fill: a call that finds a free worker leaves at once,
 * alone, and calls that had to queue leave together when a worker becomes free. The busier the pool, the larger the
 * batches, and a {@link Gathering} keeps blocked callers together. Each call still gets its own value or error, and its own deadline, which counts from its submission.
 */
public final class CallMerger {
    /** Reads one caller's result. */
    public interface Reader {
        @Nullable
        Object read(Column column, int row);
    }

    final Plan plan;
    final Reader reader;
    final JobSource source;
    private final Pool pool;
    private final boolean timed;
    private final boolean flat;

    /** The chunk that takes new calls, of which the scheduler has been told. This object's monitor guards it. */
    @Nullable
    CallChunk open;

    /** How many calls the last chunk had, which the next one makes room for. This object's monitor guards it. */
    int lastChunkCalls = 1;

    /** The callers of the latest job that had several, while they wake up. */
    volatile @Nullable Gathering gathering;

    public CallMerger(Plan plan, Reader reader) {
        this.plan = plan;
        this.reader = reader;
        pool = plan.pool();
        source = plan.newSource(JobSource.Kind.CALLS);
        timed = plan.traits().timeout() > 0;
        flat = plan.arguments().stream().allMatch(type -> type.children().isEmpty());
    }

    /**
     * Makes a call, and blocks until it ends.
     *
     * @param arguments appends one row to the builders
     */
    public @Nullable Object call(Consumer<List<ColumnBuilder>> arguments, @Nullable Dialogue dialogue) {
        pool.blockedCallers.incrementAndGet();
        try {
            BlockedCall call = new BlockedCall(now());
            enqueue(call, arguments, dialogue);
            return call.await();
        } finally {
            pool.blockedCallers.decrementAndGet();
        }
    }

    /** Makes a call without blocking. Every failure arrives through the future, even a refusal. */
    public CompletableFuture<@Nullable Object> submit(
            Consumer<List<ColumnBuilder>> arguments, @Nullable Dialogue dialogue) {
        try {
            PendingCall call = new PendingCall(now());
            enqueue(call, arguments, dialogue);
            return call;
        } catch (PyFerryException e) {
            return CompletableFuture.failedFuture(e);
        }
    }

    private long now() {
        return timed ? System.nanoTime() : 0;
    }

    private void enqueue(PendingCall call, Consumer<List<ColumnBuilder>> arguments, @Nullable Dialogue dialogue) {
        plan.checkOpen();
        // A callback's call must not queue behind calls that wait for that callback.
        boolean nested = Dialogue.current() != null;
        CallChunk chunk;
        try {
            Consumer<List<ColumnBuilder>> row = flat ? arguments : detach(arguments);
            synchronized (this) {
                if (open != null && open.hasRoom() && !nested) {
                    open.add(call, row);
                    return;
                }
                chunk = new CallChunk(this, dialogue, nested ? 1 : lastChunkCalls);
                chunk.add(call, row);
                open = plan.sharesChunks() && !nested ? chunk : open;
            }
        } catch (RuntimeException | Error e) {
            plan.counters().failed(1);
            throw e;
        }
        JobSource queue = nested ? plan.newSource(JobSource.Kind.CALLS) : source;
        pool.event(scheduler -> scheduler.submit(queue, chunk, null));
    }

    /**
     * Copies nested arguments to columns of their own, before the lock is taken. Reading a list or a record runs the
     * caller's code, which must not happen under a lock that the pool also takes.
     */
    private Consumer<List<ColumnBuilder>> detach(Consumer<List<ColumnBuilder>> arguments) {
        List<ColumnBuilder> own = builders(1);
        arguments.accept(own);
        return builders -> {
            for (int i = 0; i < own.size(); i++) {
                builders.get(i).append(own.get(i).build(), 0);
            }
        };
    }

    List<ColumnBuilder> builders(int rows) {
        List<ColumnBuilder> builders = new ArrayList<>(plan.arguments().size());
        for (Type type : plan.arguments()) {
            builders.add(new ColumnBuilder(type, rows));
        }
        return builders;
    }
}
