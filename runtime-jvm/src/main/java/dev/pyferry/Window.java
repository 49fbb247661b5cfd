package dev.pyferry;

import dev.pyferry.internal.plan.WindowBounds;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The rows of its partition over which each row's aggregate is taken. */
public final class Window {
    /** As a bound of {@link #rows} or of a range: the partition's first row. */
    public static final long FIRST = Long.MIN_VALUE;
    /** As a bound of {@link #rows} or of a range: the partition's last row. */
    public static final long LAST = Long.MAX_VALUE;

    final Groups partitions;
    final WindowBounds bounds;

    private Window(Groups partitions, WindowBounds bounds) {
        this.partitions = partitions;
        this.bounds = bounds;
    }

    /** Makes a window of the whole partition. The function is then called only once for each partition. */
    public static Window over(Groups partitions) {
        return new Window(partitions, WindowBounds.NONE);
    }

    /**
     * Limits the window to a span that is counted in rows from each row, with both ends included. For example, {@code
     * rows(-2, 0)} is the row and the two before it.
     */
    public Window rows(long from, long to) {
        return between(WindowBounds.Unit.ROWS, bound(from, FIRST), bound(to, LAST));
    }

    /**
     * Limits the window to the rows whose {@code orderBy} value is within a distance of each row's own, with both ends
     * included. Over dates, {@code range(-6, 0)} is the row's day and the six days before it. "Before" follows the
     * direction of the order. Rows with equal values share a window, as do the nulls and the NaNs.
     *
     * <p>A distance needs exactly one {@code orderBy} column, of numbers or dates. If each end is 0 or open, the order
     * may have any columns.
     */
    public Window range(long from, long to) {
        return between(WindowBounds.Unit.VALUES, bound(from, FIRST), bound(to, LAST));
    }

    /**
     * Works like {@link #range(long, long)}, with distances that may have a fraction. An infinite end is open, as are
     * {@link #FIRST} and {@link #LAST}.
     */
    public Window range(double from, double to) {
        // The comparisons are false for a NaN too.
        if (!(from < Double.POSITIVE_INFINITY && to > Double.NEGATIVE_INFINITY)) {
            throw misplaced(from, to);
        }
        return between(
                WindowBounds.Unit.VALUES,
                from == (double) FIRST || from == Double.NEGATIVE_INFINITY ? null : BigDecimal.valueOf(from),
                to == (double) LAST || to == Double.POSITIVE_INFINITY ? null : BigDecimal.valueOf(to));
    }

    /**
     * Works like {@link #range(long, long)}, along a column of times or dates. A day is 24 hours, and a null end is
     * open.
     */
    public Window range(@Nullable Duration from, @Nullable Duration to) {
        return between(WindowBounds.Unit.SECONDS, seconds(from), seconds(to));
    }

    /**
     * Limits the window to the rows whose {@code orderBy} value lies between two values that each row has in other
     * columns, with both ends included. Those columns must have the type of the {@code orderBy} column. This suits a
     * distance that varies, such as a month.
     *
     * <p>A null name leaves that end open. A null value in one of the columns stands for the row's own {@code orderBy}
     * value. As in Spark, an end never moves back from one row to the next.
     */
    public Window between(@Nullable String from, @Nullable String to) {
        return new Window(partitions, WindowBounds.ofColumns(from, to));
    }

    private static @Nullable BigDecimal bound(long value, long open) {
        return value == open ? null : BigDecimal.valueOf(value);
    }

    private static @Nullable BigDecimal seconds(@Nullable Duration length) {
        return length == null
                ? null
                : BigDecimal.valueOf(length.getSeconds()).add(BigDecimal.valueOf(length.getNano(), 9));
    }

    private static IllegalArgumentException misplaced(Number from, Number to) {
        return new IllegalArgumentException("a window cannot start at " + from + " and end at " + to);
    }

    private Window between(WindowBounds.Unit unit, @Nullable BigDecimal from, @Nullable BigDecimal to) {
        if (from != null && to != null && from.compareTo(to) > 0) {
            throw misplaced(from, to);
        }
        return new Window(partitions, new WindowBounds(unit, from, to, List.of()));
    }
}
