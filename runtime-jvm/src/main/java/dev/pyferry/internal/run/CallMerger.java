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
 * batches. Each call still gets its own value or error, and its own deadline, which counts from its submission.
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

    public CallMerger(Plan plan, Reader reader) {
        this.plan = plan;
        this.reader = reader;
        pool = plan.pool();
        source = plan.newSource(JobSource.Kind.CALLS);
        timed = plan.traits().timeout() > 0;
        flat = plan.arguments().stream().allMatch(type -> type.children().isEmpty());
    }

    /** @param arguments appends one row to the builders */
    public @Nullable Object call(Consumer<List<ColumnBuilder>> arguments, @Nullable Dialogue dialogue) {
        pool.blockedCallers.incrementAndGet();
        try {
            return enqueue(Thread.currentThread(), arguments, dialogue).await();
        } finally {
            pool.blockedCallers.decrementAndGet();
        }
    }

    /** Every failure, a refusal too, arrives through the future. */
    public CompletableFuture<@Nullable Object> submit(
            Consumer<List<ColumnBuilder>> arguments, @Nullable Dialogue dialogue) {
        try {
            return enqueue(null, arguments, dialogue);
        } catch (PyFerryException e) {
            return CompletableFuture.failedFuture(e);
        }
    }

    private PendingCall enqueue(
            @Nullable Thread blocked, Consumer<List<ColumnBuilder>> arguments, @Nullable Dialogue dialogue) {
        plan.checkOpen();
        PendingCall call = new PendingCall(blocked, timed ? System.nanoTime() : 0);
        // A callback's call must not queue behind calls that wait for that callback.
        boolean nested = Dialogue.current() != null;
        CallChunk chunk;
        try {
            Consumer<List<ColumnBuilder>> row = flat ? arguments : detach(arguments);
            synchronized (this) {
                if (open != null && open.hasRoom() && !nested) {
                    open.add(call, row);
                    return call;
                }
                chunk = new CallChunk(this, dialogue);
                chunk.add(call, row);
                open = plan.sharesChunks() && !nested ? chunk : open;
            }
        } catch (RuntimeException | Error e) {
            plan.counters().failed(1);
            throw e;
        }
        JobSource queue = nested ? plan.newSource(JobSource.Kind.CALLS) : source;
        pool.event(scheduler -> scheduler.submit(queue, chunk, null));
        return call;
    }

    /** Reading a list or a record runs the caller's code, which must not happen under a lock that the pool takes. */
    private Consumer<List<ColumnBuilder>> detach(Consumer<List<ColumnBuilder>> arguments) {
        List<ColumnBuilder> own = builders();
        arguments.accept(own);
        return builders -> {
            for (int i = 0; i < own.size(); i++) {
                builders.get(i).append(own.get(i).build(), 0);
            }
        };
    }

    List<ColumnBuilder> builders() {
        List<ColumnBuilder> builders = new ArrayList<>(plan.arguments().size());
        for (Type type : plan.arguments()) {
            builders.add(new ColumnBuilder(type, 1));
        }
        return builders;
    }
}
