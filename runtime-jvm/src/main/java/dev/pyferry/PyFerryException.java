package dev.pyferry;

import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The base class of every failure of pyferry. Each subclass stands for one kind of cause, such as the Python code or a
 * value that does not fit. This class itself is thrown for a problem with the pool's own set-up or state.
 *
 * <p>The message states the {@link #problem}, followed by advice if the failure has a {@link #remedy}.
 */
public class PyFerryException extends RuntimeException {
    private static final long serialVersionUID = 1;

    /** What would mend the failure, if that depends on the interface. */
    private final @Nullable Remedy remedy;

    /** The remedy in the words of the interface that last called {@link #advise}. It is null if there is no remedy. */
    private volatile @Nullable String advice;

    /**
     * Makes an exception without a remedy.
     *
     * @param message says what went wrong
     */
    public PyFerryException(String message) {
        super(message);
        remedy = null;
    }

    /**
     * Makes an exception without a remedy.
     *
     * @param message says what went wrong
     * @param cause the exception behind this one, if there is one
     */
    public PyFerryException(String message, @Nullable Throwable cause) {
        this(message, null, cause);
    }

    /**
     * Makes an exception whose message ends with the advice for the Java API.
     *
     * @param problem says what went wrong, in words that are right for every interface
     * @param remedy what would mend it, if anything
     * @param cause the exception behind this one, if there is one
     */
    public PyFerryException(String problem, @Nullable Remedy remedy, @Nullable Throwable cause) {
        super(problem, cause);
        this.remedy = remedy;
        advice = remedy == null ? null : remedy.advice();
    }

    /**
     * Says what went wrong.
     *
     * @return the message, without the advice for its remedy
     */
    public final String problem() {
        return String.valueOf(super.getMessage());
    }

    /**
     * Says what would mend the failure.
     *
     * @return the remedy, or nothing if the message needs no advice that depends on the interface
     */
    public final Optional<Remedy> remedy() {
        return Optional.ofNullable(remedy);
    }

    /**
     * Replaces the advice at the end of the message. An interface that is built on the Java API calls this before it passes
     * the exception on, so that the message names its own options. It has no effect if there is no remedy.
     *
     * @param wording gives whole sentences for a remedy
     * @return this exception, which keeps its class, cause and stack trace
     */
    public final PyFerryException advise(Function<Remedy, String> wording) {
        if (remedy != null) {
            advice = wording.apply(remedy);
        }
        return this;
    }

    @Override
    public @Nullable String getMessage() {
        return advice == null ? super.getMessage() : problem() + " " + advice;
    }
}
