package dev.pyferry;

/** How values are encoded on their way to Python and back. The mode never changes a result. */
public enum Mode {
    /**
     * Picks the fastest encoding for the call: a pickle of packed columns for a function of single values, and Arrow
     * for a vectorised function.
     */
    AUTO,
    /** Sends Arrow record batches. The worker needs pyarrow and numpy. */
    ARROW,
    /** Sends many rows in one pickle. This needs no Python package, but serves only functions of single values. */
    PICKLE_BATCH,
    /**
     * Makes one pickle, and one round trip, for each row. This mode is slow, and exists only to be compared with the
     * others.
     */
    PICKLE_ROW
}
