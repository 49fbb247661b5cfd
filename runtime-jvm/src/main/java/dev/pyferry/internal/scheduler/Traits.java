package dev.pyferry.internal.scheduler;

/**
 * What the scheduler needs to know of a plan.
 *
 * @param pure whether a row may run twice
 * @param cuttable whether no function can tell which rows it is given together, so that timing may decide it
 * @param vectorised whether any function takes whole columns
 * @param wide whether its types have so many fields that a job takes long to convert, however few rows it has
 * @param rowByRow whether the worker runs one row after another, and so can stop between two
 * @param concurrency how many rows of an async function one worker runs at once, or 0
 * @param awaits whether a worker serves other jobs while one of these waits
 * @param pipelined whether a worker may be sent the next job before it has answered the last
 * @param callsBack whether the function has callbacks
 * @param timeout in nanoseconds, or 0 for none
 */
public record Traits(
        String label,
        boolean pure,
        boolean cuttable,
        boolean vectorised,
        boolean wide,
        boolean rowByRow,
        int concurrency,
        boolean awaits,
        boolean pipelined,
        boolean callsBack,
        long timeout) {}
