package dev.pyferry;

import org.jspecify.annotations.Nullable;

/** A function cannot be loaded, or does not fit the way it is called. Fix the name, the types or the environment. */
public final class BindingException extends PyFerryException {
    private static final long serialVersionUID = 1;

    /**
     * Makes an exception without a remedy.
     *
     * @param message says what is wrong, and how to fix it
     */
    public BindingException(String message) {
        super(message);
    }

    /**
     * Makes an exception without a remedy.
     *
     * @param message says what is wrong, and how to fix it
     * @param cause the exception that showed the mistake, if there is one
     */
    public BindingException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }

    /**
     * Makes an exception whose message ends with the advice for the Java API.
     *
     * @param problem says what is wrong, in words that are right for every interface
     * @param remedy what would mend it, if anything
     * @param cause the exception that showed the mistake, if there is one
     */
    public BindingException(String problem, @Nullable Remedy remedy, @Nullable Throwable cause) {
        super(problem, remedy, cause);
    }
}
