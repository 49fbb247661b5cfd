package dev.pyferry;

/** The kind of socket between the JVM and a worker, which must present a one-time secret. It never changes a result. */
public enum Transport {
    /** A Unix socket, or TCP if the work directory's path is too long for one. */
    AUTO,
    /** A Unix socket in a directory that only this user can enter. */
    UNIX,
    /** Loopback TCP. */
    TCP
}
