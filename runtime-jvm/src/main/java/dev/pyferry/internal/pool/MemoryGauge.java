package dev.pyferry.internal.pool;

import dev.pyferry.internal.system.Proc;
import java.util.concurrent.locks.LockSupport;

/**
 * Measures a worker's memory. On Linux the figure is read from /proc. Elsewhere Java has no way to find it out, so the
 * host asks the worker, which answers a moment later in its file {@code memory}. Each method returns bytes, or 0 if the
 * worker has not answered yet.
 */
final class MemoryGauge {
    private static final String FILE = "memory";

    /**
     * The least time between two requests. On macOS each answer starts a {@code ps} process, so a busy worker is not
     * asked after every call.
     */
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

    /**
     * Returns the latest figure of resident memory, without waiting. If {@code mayHaveChanged} is set, a new figure is
     * fetched, which outside Linux only a later call returns.
     */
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

    /** Waits for a new figure. On Linux, each shared page is divided among the processes that share it. */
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
