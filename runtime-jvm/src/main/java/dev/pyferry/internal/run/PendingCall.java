package dev.pyferry.internal.run;

import dev.pyferry.internal.pool.LogContexts;
import dev.pyferry.internal.pool.Threads;
import dev.pyferry.internal.transport.DirectReader;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One single call, and the future of its result. Making the result or the exception may run the caller's code, such as
 * a record's constructor, so that is left to the blocked caller, or to a callback thread.
 */
final class PendingCall extends CompletableFuture<@Nullable Object> {
    /** Null if the caller has the future. */
    final @Nullable Thread blocked;

    /** Read only if the call has a timeout. */
    final long submittedAt;

    final Map<String, String> mdc = LogContexts.capture();

    /** Set, by the blocked thread itself, if that has to read the reply. */
    @Nullable
    DirectReader reader;

    PendingCall(@Nullable Thread blocked, long submittedAt) {
        this.blocked = blocked;
        this.submittedAt = submittedAt;
    }

    @Nullable
    Object await() {
        try {
            if (reader != null) {
                reader.readUntil(this);
            }
            return Threads.get(this) instanceof Supplier<?> outcome ? outcome.get() : null;
        } finally {
            if (!isDone()) {
                cancel(false);
            }
        }
    }
}
