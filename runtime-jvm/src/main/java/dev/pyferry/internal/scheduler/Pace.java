package dev.pyferry.internal.scheduler;

/**
 * How fast Python got through the latest jobs of one kind. The size that it suggests starts at one row and grows by
 * steps, so that a slow function is spread over all workers from its first rows.
 */
public final class Pace {
    private static final int GROWTH = 16;

    private volatile int rows = 1;
    private int lastRows;
    private long lastNanos;

    /** About what a job costs however few rows it has. */
    private long overhead = Long.MAX_VALUE;

    /** The time for a row in each of the last few jobs. */
    private final long[] recent = {Long.MAX_VALUE, Long.MAX_VALUE, Long.MAX_VALUE, Long.MAX_VALUE};

    private int jobs;

    /** The size of the next job. Any thread may ask. */
    public int rows() {
        return rows;
    }

    boolean isKnown() {
        return lastRows > 0;
    }

    /**
     * The least time that a row took in the last few jobs, or 0. The least is used because one slow call says nothing
     * about the next caller's.
     */
    long quickestOfLate() {
        return isKnown() ? Math.min(Math.min(recent[0], recent[1]), Math.min(recent[2], recent[3])) : 0;
    }

    /** How long a job of so many rows is likely to take, or 0 if nothing has been measured. */
    long expect(int jobRows) {
        return lastRows == 0 ? 0 : Math.max(overhead, (long) ((double) lastNanos * jobRows / lastRows));
    }

    /**
     * @param wanted how long a job should take
     * @param costlyJobs whether each job may have a large cost, whatever its rows. Smaller jobs would then be no
     *     shorter, so a job may take twice that cost.
     */
    void measured(int jobRows, long nanos, long wanted, boolean costlyJobs) {
        lastRows = jobRows;
        lastNanos = Math.max(1, nanos);
        recent[jobs++ & 3] = lastNanos / jobRows;
        overhead = jobRows == 1 ? lastNanos : Math.min(overhead, lastNanos);
        double fitting = (double) Math.max(wanted, costlyJobs ? 2 * overhead : 0) * jobRows / lastNanos;
        rows = (int) Math.max(1, Math.min(fitting, Math.max(rows, (double) GROWTH * jobRows)));
    }
}
