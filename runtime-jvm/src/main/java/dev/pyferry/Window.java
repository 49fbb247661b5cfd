package dev.pyferry;

import dev.pyferry.internal.plan.Details;

/** The rows of its partition over which each row's aggregate is taken. */
public final class Window {
    /** As a bound of {@link #rows}: the partition's first row. */
    public static final long FIRST = Long.MIN_VALUE;
    /** As a bound of {@link #rows}: the partition's last row. */
    public static final long LAST = Long.MAX_VALUE;

    final Groups partitions;
    final Details.Bounds bounds;

    private Window(Groups partitions, Details.Bounds bounds) {
        this.partitions = partitions;
        this.bounds = bounds;
    }

    /** The whole partition, for which the function is called once. */
    public static Window over(Groups partitions) {
        return new Window(partitions, Details.Bounds.NONE);
    }

    /** A span counted from each row, both ends included: {@code rows(-2, 0)} is the row and the two before it. */
    public Window rows(long from, long to) {
        if (from > to) {
            throw new IllegalArgumentException("a window cannot start at " + from + " and end at " + to);
        }
        return new Window(partitions, new Details.Bounds(from == FIRST ? null : from, to == LAST ? null : to));
    }
}
