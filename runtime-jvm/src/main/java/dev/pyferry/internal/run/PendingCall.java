package dev.pyferry.internal.run;

import dev.pyferry.internal.pool.LogContexts;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * One single call, and the future of its result. Making the result or the exception may run the caller's code, such as
 * a record's constructor, so that is left to a callback thread, or to the thread of a {@link BlockedCall}.
 */
sealed class PendingCall extends CompletableFuture<@Nullable Object> permits BlockedCall {
    /** Read only if the call has a timeout. */
    final long submittedAt;

    final Map<String, String> mdc = LogContexts.capture();

    PendingCall(long submittedAt) {
        this.submittedAt = submittedAt;
    }
}
