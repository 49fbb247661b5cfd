package dev.pyferry;

/** A worker died, or was killed, during a call. The call may or may not have run. The pool replaces the worker. */
public final class WorkerCrashedException extends PyFerryException {
    private static final long serialVersionUID = 1;

    private final int exitStatus;

    /**
     * Makes the exception.
     *
     * @param message reports how the worker died, and what it was doing
     * @param exitStatus the value of {@link #exitStatus}
     */
    public WorkerCrashedException(String message, int exitStatus) {
        super(message);
        this.exitStatus = exitStatus;
    }

    /** Returns the worker's exit code or, as in a shell, 128 plus the number of the signal that ended it. */
    public int exitStatus() {
        return exitStatus;
    }
}
