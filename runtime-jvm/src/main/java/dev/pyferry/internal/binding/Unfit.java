package dev.pyferry.internal.binding;

import dev.pyferry.ConversionException;
import dev.pyferry.internal.plan.Failures;
import org.jspecify.annotations.Nullable;

/**
 * Thrown for a value that cannot cross unchanged. The code that throws it does not know the function or the row, so
 * whoever catches it adds those to make a {@code ConversionException}.
 */
final class Unfit extends RuntimeException {
    private static final long serialVersionUID = 1;
    private static final int SHOWN_CHARACTERS = 80;

    private final String value;
    private final String why;

    Unfit(@Nullable Object value, String why) {
        this(value, why, null);
    }

    Unfit(@Nullable Object value, String why, @Nullable Throwable cause) {
        super(null, cause, false, false);
        String text = String.valueOf(value);
        this.value = (text.length() > SHOWN_CHARACTERS ? text.substring(0, SHOWN_CHARACTERS) + "..." : text)
                + (value == null ? "" : " (" + value.getClass().getSimpleName() + ")");
        this.why = why;
    }

    ConversionException in(String function, String verb, long row) {
        ConversionException error = Failures.conversion(function, verb + " " + value + Failures.forRow(row), why);
        error.initCause(getCause());
        return error;
    }
}
