package dev.pyferry.internal.run;

import dev.pyferry.internal.pool.Threads;
import dev.pyferry.internal.transport.DirectReader;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A single call whose caller's thread waits for it. It is completed with a supplier, which that thread then runs. */
final class BlockedCall extends PendingCall {
    final Thread thread = Thread.currentThread();

    /** Set, by the blocked thread itself, if that has to read the reply. */
    @Nullable
    DirectReader reader;

    /** Set just before the call is completed, if it travelled with others. */
    volatile @Nullable Gathering gathering;

    BlockedCall(long submittedAt) {
        super(submittedAt);
    }

    @Nullable
    Object await() {
        Object outcome;
        try {
            if (reader != null) {
                reader.readUntil(this);
            }
            outcome = Threads.get(this);
        } finally {
            if (!isDone()) {
                cancel(false);
            }
            if (gathering != null) {
                gathering.woke();
            }
        }
        return outcome instanceof Supplier<?> result ? result.get() : null;
    }
}
