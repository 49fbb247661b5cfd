package dev.pyferry.internal.transport;

import dev.pyferry.internal.memory.Bytes;
import dev.pyferry.internal.protocol.Frame;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The right to use a body's bytes. They may be unmapped once it is closed, so nothing may touch them after that. */
public final class Lease implements AutoCloseable {
    private final Frame.Body body;
    private final Bytes bytes;
    private final Supplier<@Nullable Runnable> permit;
    private @Nullable Runnable release;

    Lease(Frame.Body body, Bytes bytes, @Nullable Runnable release) {
        this(body, bytes, release, () -> null);
    }

    /**
     * @param permit counts the body against the limits on loans, and returns the action that undoes this. It returns
     *     null if the body may not be lent.
     */
    Lease(Frame.Body body, Bytes bytes, @Nullable Runnable release, Supplier<@Nullable Runnable> permit) {
        this.body = body;
        this.bytes = bytes;
        this.release = release;
        this.permit = permit;
    }

    public Frame.Body body() {
        return body;
    }

    public Bytes bytes() {
        return bytes;
    }

    /**
     * Moves this lease's right to a <em>loan</em>: a lease that the user may hold for as long as they like. Returns null,
     * and changes nothing, if the body is not in shared memory or too much is on loan already.
     */
    public synchronized @Nullable Lease lend() {
        Runnable moved = release;
        Runnable repay = moved == null ? null : permit.get();
        if (moved == null || repay == null) {
            return null;
        }
        release = null;
        return new Lease(body, bytes, () -> {
            moved.run();
            repay.run();
        });
    }

    @Override
    public void close() {
        Runnable once;
        synchronized (this) {
            once = release;
            release = null;
        }
        if (once != null) {
            once.run();
        }
    }
}
