package dev.pyferry;

/** How values are encoded on their way to Python and back. The mode never changes a result. */
public enum Mode {
    /**
     * The fastest for the call: a pickle of packed columns for a function of single values, and Arrow for a vectorised
     * one.
     */
    AUTO,
    /** Arrow record batches. Needs pyarrow and numpy. */
    ARROW,
    /** Many rows in one pickle. Needs no package, and serves only functions of single values. */
    PICKLE_BATCH,
    /** One pickle, and one round trip, for each row. It is there to be measured. */
    PICKLE_ROW
}
