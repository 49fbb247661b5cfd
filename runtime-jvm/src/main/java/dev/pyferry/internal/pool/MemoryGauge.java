package dev.pyferry.internal.pool;

import dev.pyferry.internal.system.Proc;
import java.util.concurrent.locks.LockSupport;

/**
 * Measures a worker's memory. Linux tells it at once. Elsewhere Java has no way to find out, so the worker is asked, and
 * answers a moment later in its file {@code memory}. Each method gives bytes, or 0 for a worker that has not told.
 */
final class MemoryGauge {
    private static final String FILE = "memory";

    /** An answer may cost the start of a process, so a busy worker is not asked after every call. */
    private static final long PAUSE_NANOS = 250_000_000;

    private static final long PATIENCE_NANOS = 2_000_000_000;

    private final long pid;
    private final WorkerFiles files;
    private boolean wanted;
    private boolean asked;
    private long askedAt = System.nanoTime() - PAUSE_NANOS;
    private long bytes;

    MemoryGauge(long pid, WorkerFiles files) {
        this.pid = pid;
        this.files = files;
    }

    /** The latest figure of resident memory, without waiting. After a change, a later call gives a newer one. */
    synchronized long resident(boolean mayHaveChanged) {
        if (!files.isOpen(FILE)) {
            bytes = mayHaveChanged ? Proc.residentBytes(pid) : bytes;
            return bytes;
        }
        String answer = asked ? files.read(FILE) : "";
        if (answer.matches("\\s*\\d{1,15}\n")) {
            bytes = 1024 * Long.parseLong(answer.strip());
            asked = false;
        }
        wanted |= mayHaveChanged;
        if (wanted && !asked && System.nanoTime() - askedAt >= PAUSE_NANOS) {
            files.ask(FILE);
            askedAt = System.nanoTime();
            asked = true;
            wanted = false;
        }
        return bytes;
    }

    /** A new figure, in which Linux divides each page among the processes that share it. */
    long share() {
        if (!files.isOpen(FILE)) {
            return Proc.proportionalBytes(pid);
        }
        long start = System.nanoTime();
        resident(true);
        while (!isAnsweredSince(start) && System.nanoTime() - start < PATIENCE_NANOS) {
            LockSupport.parkNanos(2_000_000);
            resident(false);
        }
        return resident(false);
    }

    private synchronized boolean isAnsweredSince(long time) {
        return !asked && askedAt - time >= 0;
    }
}
