package dev.pyferry;

import dev.pyferry.internal.plan.Library;

/** A value that is sent once to each worker, and kept there. Pass it to a function with {@link Udf#with}. */
public final class Broadcast implements AutoCloseable {
    final Library.Hold hold;

    Broadcast(Library.Hold hold) {
        this.hold = hold;
    }

    /** Frees the value on every worker. Calls that still need it fail. It is also freed once it is unreachable. */
    @Override
    public void close() {
        hold.withdraw();
    }
}
