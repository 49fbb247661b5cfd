package dev.pyferry;

/** A worker died, or was killed, during a call. The call may or may not have run. The pool replaces the worker. */
public final class WorkerCrashedException extends PyFerryException {
    private static final long serialVersionUID = 1;

    private final int exitStatus;

    /** With a report of the death, and its {@link #exitStatus}. */
    public WorkerCrashedException(String message, int exitStatus) {
        super(message);
        this.exitStatus = exitStatus;
    }

    /** The exit code or, as in a shell, 128 plus the number of the signal. */
    public int exitStatus() {
        return exitStatus;
    }
}
