package dev.pyferry.internal.scheduler;

import org.jspecify.annotations.Nullable;

/**
 * A range of an input's rows. Every row that has not ended is in exactly one span, which waits in a {@link JobSource}
 * or is owed by a {@link Job}.
 *
 * @param to {@link #OPEN} until the input is sealed
 * @param order the input's place among those of its source
 * @param stream the stream call that the input is a step of, if any
 * @param secondTry whether the rows have used their one retry, since a worker died while it was running them
 * @param alone whether each row must have a job of its own, since nothing else can tell which one hangs or crashes
 * @param refusals how often a job with these rows was taken back through no known fault of theirs
 */
record Span(
        Input input,
        int from,
        int to,
        long order,
        @Nullable Stream stream,
        boolean secondTry,
        boolean alone,
        int refusals) {
    static final int OPEN = -1;

    Span(Input input, int to, long order, @Nullable Stream stream) {
        this(input, 0, to, order, stream, false, false, 0);
    }

    Span range(int newFrom, int newTo) {
        return new Span(input, newFrom, newTo, order, stream, secondTry, alone, refusals);
    }

    Span sealed() {
        return to == OPEN ? range(from, input.seal()) : this;
    }

    Span again() {
        return new Span(input, from, to, order, stream, true, alone, refusals);
    }

    Span oneByOne() {
        return new Span(input, from, to, order, stream, secondTry, true, refusals);
    }

    Span refused() {
        return new Span(input, from, to, order, stream, secondTry, alone, refusals + 1);
    }

    int rows() {
        return to - from;
    }

    boolean isWanted() {
        return input.nextWanted(from, to) < to;
    }
}
