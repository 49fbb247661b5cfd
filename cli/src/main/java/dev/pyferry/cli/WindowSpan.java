package dev.pyferry.cli;

import dev.pyferry.Groups;
import dev.pyferry.Window;
import java.time.Duration;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** The value of {@code --window} or {@code --range}: two ends with a colon between them, of which an empty one is open. */
record WindowSpan(UnaryOperator<Window> bounds) {
    private static final Pattern WHOLE = form("[-+]?\\d{1,18}");
    private static final Pattern FRACTIONS = form("[-+]?(?:\\d{1,15}|\\d{0,15}\\.\\d+)");
    private static final Pattern TIMES = form("0|[-+]?\\d{1,9}[dhms]");

    /** Throws IllegalArgumentException if the span ends before it starts. */
    WindowSpan {
        var unused = bounds.apply(Window.over(Groups.by()));
    }

    private static Pattern form(String end) {
        return Pattern.compile("(" + end + ")?:(" + end + ")?");
    }

    private static long whole(@Nullable String end, long open) {
        return end == null ? open : Long.parseLong(end);
    }

    private static double fraction(@Nullable String end, long open) {
        return end == null ? (double) open : Double.parseDouble(end);
    }

    private static @Nullable Duration time(@Nullable String end) {
        if (end == null || end.equals("0")) {
            return end == null ? null : Duration.ZERO;
        }
        return Duration.parse((end.endsWith("d") ? "P" : "PT") + end);
    }

    private static WindowSpan of(@Nullable UnaryOperator<Window> bounds, String text, String wanted) {
        TypeConversionException refusal = new TypeConversionException("'" + text + "' is not " + wanted);
        if (bounds == null) {
            throw refusal;
        }
        try {
            return new WindowSpan(bounds);
        } catch (IllegalArgumentException e) {
            refusal.initCause(e);
            throw refusal;
        }
    }

    static final class OfRows implements ITypeConverter<WindowSpan> {
        @Override
        public WindowSpan convert(String text) {
            Matcher ends = WHOLE.matcher(text);
            return of(
                    ends.matches()
                            ? window ->
                                    window.rows(whole(ends.group(1), Window.FIRST), whole(ends.group(2), Window.LAST))
                            : null,
                    text,
                    "a span of rows, such as -6:0, :0 or :");
        }
    }

    static final class OfValues implements ITypeConverter<WindowSpan> {
        @Override
        public WindowSpan convert(String text) {
            Matcher ends = WHOLE.matcher(text);
            UnaryOperator<Window> bounds = null;
            if (ends.matches()) {
                bounds = window -> window.range(whole(ends.group(1), Window.FIRST), whole(ends.group(2), Window.LAST));
            } else if (ends.usePattern(FRACTIONS).matches()) {
                bounds = window ->
                        window.range(fraction(ends.group(1), Window.FIRST), fraction(ends.group(2), Window.LAST));
            } else if (ends.usePattern(TIMES).matches()) {
                bounds = window -> window.range(time(ends.group(1)), time(ends.group(2)));
            }
            return of(
                    bounds, text, "a range from low to high, such as -0.5:0.5, -7d:0 or :0. Times are in d, h, m or s");
        }
    }
}
