package dev.pyferry.internal.plan;

import dev.pyferry.Mode;
import dev.pyferry.View;
import dev.pyferry.internal.metrics.Counters;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * A caller's choices for one function. Udf documents them.
 *
 * @param view null to follow the hints
 * @param batchRows 0 if the caller has not chosen
 */
public record Options(
        Mode mode,
        @Nullable Duration timeout,
        @Nullable View view,
        int batchRows,
        boolean pure,
        boolean masked,
        Input input,
        @Nullable Counters tally) {

    /** The form in which a caller passes its rows. */
    public enum Input {
        /** The rows of columns, or single calls. */
        ROWS,
        /** Single calls of a method that is marked as batched. */
        BATCHED_CALLS,
        /** Single calls whose lists the function takes as whole columns or tables. */
        WHOLE_VALUES,
        /** The items of a bulk call's lists. */
        BULK
    }

    public Options(Mode mode, @Nullable Duration timeout) {
        this(mode, timeout, null, 0, false, false, Input.ROWS, null);
    }

    public Options withMode(Mode mode) {
        return new Options(mode, timeout, view, batchRows, pure, masked, input, tally);
    }

    public Options withTimeout(Duration timeout) {
        return new Options(mode, positive(timeout, "timeout"), view, batchRows, pure, masked, input, tally);
    }

    public Options withView(View view) {
        return new Options(mode, timeout, view, batchRows, pure, masked, input, tally);
    }

    public Options withBatchRows(int batchRows) {
        return new Options(mode, timeout, view, (int) positive(batchRows, "batchRows"), pure, masked, input, tally);
    }

    public Options withInput(Input input) {
        return new Options(mode, timeout, view, batchRows, pure, masked, input, tally);
    }

    public Options withTally(Counters tally) {
        return new Options(mode, timeout, view, batchRows, pure, masked, input, tally);
    }

    public Options asPure() {
        return new Options(mode, timeout, view, batchRows, true, masked, input, tally);
    }

    public Options asMasked() {
        return new Options(mode, timeout, view, batchRows, pure, true, input, tally);
    }

    public static long positive(long value, String name) {
        if (value < 1) {
            throw new IllegalArgumentException(name + " must be at least 1, but is " + value);
        }
        return value;
    }

    /** Caps a duration at a century, so that sums of nanoseconds cannot overflow. */
    public static Duration positive(Duration value, String name) {
        if (value.isNegative() || value.isZero()) {
            throw new IllegalArgumentException(name + " must be positive, but is " + value);
        }
        Duration century = Duration.ofDays(36_500);
        return value.compareTo(century) > 0 ? century : value;
    }
}
