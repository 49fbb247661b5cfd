package dev.pyferry;

/** The queue is full, so the call was refused and did not run. It is safe to try again later. */
public final class PoolOverloadedException extends PyFerryException {
    private static final long serialVersionUID = 1;

    /**
     * Makes the exception.
     *
     * @param message gives the queue's limit
     */
    public PoolOverloadedException(String message) {
        super(message);
    }
}
