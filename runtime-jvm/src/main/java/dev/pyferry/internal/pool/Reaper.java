package dev.pyferry.internal.pool;

import java.lang.ref.PhantomReference;
import java.lang.ref.ReferenceQueue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;

/** Frees what callers have dropped without closing. Unlike java.lang.ref.Cleaner, it needs no thread of its own. */
public final class Reaper {
    private final ReferenceQueue<Object> unreachable = new ReferenceQueue<>();
    private final Set<Watch> watches = ConcurrentHashMap.newKeySet();

    private final class Watch extends PhantomReference<Object> {
        final Runnable action;

        Watch(Object owner, Runnable action) {
            super(owner, unreachable);
            this.action = action;
        }
    }

    /**
     * Runs an action, which must not refer to the owner, once the owner is unreachable.
     *
     * @return cancels that, and tells whether the action was still to come
     */
    public BooleanSupplier watch(Object owner, Runnable action) {
        Watch watch = new Watch(owner, action);
        watches.add(watch);
        return () -> watches.remove(watch);
    }

    /** Runs the actions that are due. It does a limited number, so that deadlines are not late, and tells if it did any. */
    public boolean reap() {
        int count = 0;
        for (Object due; count < 1000 && (due = unreachable.poll()) != null; count++) {
            if (watches.remove(due)) {
                ((Watch) due).action.run();
            }
        }
        return count > 0;
    }
}
