package dev.pyferry;

/** The kind of socket between the JVM and a worker, which must present a one-time secret. It never changes a result. */
public enum Transport {
    /** A Unix socket, or TCP where none can be made: on Windows, or in a work directory that is unfit for one. */
    AUTO,
    /** A Unix socket in a directory that only this user can enter. Python has none on Windows. */
    UNIX,
    /** Loopback TCP. */
    TCP
}
