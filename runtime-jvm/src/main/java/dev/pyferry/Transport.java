package dev.pyferry;

/** The kind of socket between the JVM and a worker, which must present a one-time secret. It never changes a result. */
public enum Transport {
    /**
     * Uses a Unix socket if one can be made, and otherwise TCP. None can be made on Windows, or in some work
     * directories, such as one whose path is too long.
     */
    AUTO,
    /** A Unix socket in a directory that only this user can enter. Python has none on Windows. */
    UNIX,
    /** Loopback TCP. */
    TCP
}
