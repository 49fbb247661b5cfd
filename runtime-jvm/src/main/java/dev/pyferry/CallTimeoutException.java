package dev.pyferry;

import org.jspecify.annotations.Nullable;

/** A deadline passed. If workers are failing to start, the last such failure is the cause. */
public final class CallTimeoutException extends PyFerryException {
    private static final long serialVersionUID = 1;

    /**
     * Makes the exception.
     *
     * @param message gives the time that was waited, and the state of the pool
     * @param cause the last failure to start a worker, if there is one
     */
    public CallTimeoutException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
