package dev.pyferry;

import org.jspecify.annotations.Nullable;

/** A deadline passed. If workers are failing to start, the last such failure is the cause. */
public final class CallTimeoutException extends PyFerryException {
    private static final long serialVersionUID = 1;

    /** With a message that gives the time waited, and the last start-up failure if there is one. */
    public CallTimeoutException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
