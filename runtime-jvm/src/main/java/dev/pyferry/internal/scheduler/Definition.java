package dev.pyferry.internal.scheduler;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Something that workers are told before they can run a job: loaded code, a plan, a broadcast or an object. It
 * lives while it has a user: whoever defined it, a definition that needs it, or a source with work for it.
 */
public abstract class Definition {
    /** How a definition is sent, and what becomes of a failure. */
    public enum Kind {
        /** Code. One worker tries it first, and a worker that fails on it takes no job that needs it. */
        LOAD,
        /** A plan or a value. A worker that cannot use it says so in the calls that need it. */
        LASTING,
        /** A created object. One worker builds it, and no other can stand in for that one. */
        OBJECT,
        /** A request that only the present workers get. A later worker is not told it. */
        ONCE
    }

    final Kind kind;
    final List<? extends Definition> needs;

    /** How fast a plan's jobs are. It is kept here, so that it outlives each caller. */
    final Pace ofCalls = new Pace();

    final Pace ofBatches = new Pace();

    /** Where the object lives. It is null for every other kind. */
    final @Nullable Home home;

    int users = 1;
    volatile boolean withdrawn;

    /** Whether all workers may be told. A load first has to succeed on one. */
    boolean proven;

    /** How many workers died before they began its first try. */
    int refusals;

    /** Whether a caller has been told that the pool can serve it at full size. */
    boolean promised;

    protected Definition(Kind kind, List<? extends Definition> needs) {
        this.kind = kind;
        this.needs = needs;
        proven = kind != Kind.LOAD && kind != Kind.OBJECT;
        home = kind == Kind.OBJECT ? new Home() : null;
    }

    /** The request, of kind ONCE, that makes a worker forget this. */
    protected abstract @Nullable Definition undo();

    public Kind kind() {
        return kind;
    }

    /** Whether the workers have been told to forget it. Any thread may ask. */
    public boolean isWithdrawn() {
        return withdrawn;
    }

    public Pace paceOfBatches() {
        return ofBatches;
    }

    boolean dependsOn(Definition other) {
        return equals(other) || needs.stream().anyMatch(need -> need.dependsOn(other));
    }
}
