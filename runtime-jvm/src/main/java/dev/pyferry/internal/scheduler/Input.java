package dev.pyferry.internal.scheduler;

/**
 * Some numbered rows that a caller wants run: a batch, a chunk of single calls with a row for each, or one step of a
 * stream. The scheduler asks these questions while its owner holds the pool's lock, so the answers must not block.
 */
public interface Input {
    /** Returns the number of rows. A chunk of single calls grows until this is first asked. */
    int seal();

    /** How many of the wanted rows, starting at {@code from}, one job can carry. It is at least one. */
    default int fit(int from, int wanted) {
        return wanted;
    }

    /** The first row of the range that somebody still waits for, or {@code to}. This is how a caller cancels. */
    int nextWanted(int from, int to);

    /**
     * When the row's timeout began. It is never earlier than that of the row before. For a generator's step it
     * is when the reader began to wait for an item, or the present if the reader is not waiting.
     */
    long submittedAt(int row);

    /** Whether more rows are just about to join it, so that it should not be sealed yet. An event follows when that ends. */
    default boolean isGathering() {
        return false;
    }

    /** Whether its caller's thread is known to be waiting for it. */
    default boolean blocksCaller() {
        return false;
    }

    /** Tells that the rows before {@code row} have left the queue. */
    default void dequeued(int row) {}
}
