package dev.pyferry;

import org.jspecify.annotations.Nullable;

/** Any failure of pyferry. The subclasses say who must act; this class itself is for the pool's own set-up and state. */
public class PyFerryException extends RuntimeException {
    private static final long serialVersionUID = 1;

    /** With a message that names the cause. */
    public PyFerryException(String message) {
        super(message);
    }

    /** The same, with the exception behind it. */
    public PyFerryException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
