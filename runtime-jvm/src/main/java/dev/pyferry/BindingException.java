package dev.pyferry;

import org.jspecify.annotations.Nullable;

/** A function cannot be loaded, or does not fit the way it is called. Fix the name, the types or the environment. */
public final class BindingException extends PyFerryException {
    private static final long serialVersionUID = 1;

    /** With a message that says what to fix. */
    public BindingException(String message) {
        super(message);
    }

    /** The same, with the exception that showed it. */
    public BindingException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
