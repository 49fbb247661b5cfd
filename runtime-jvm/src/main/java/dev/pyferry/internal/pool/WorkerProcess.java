package dev.pyferry.internal.pool;

import dev.pyferry.PyFerryException;
import dev.pyferry.WorkerCrashedException;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/**
 * A worker as the operating system sees it. Its stdin is a pipe that is never written: it closes when this JVM dies, in
 * whatever way, and that ends the worker. SPEC.md describes the files in its directory.
 */
final class WorkerProcess {
    static final String POOL_CLOSED = "the pool was closed";
    static final String SUSPENDED = "a signal such as SIGSTOP had suspended it";

    private static final Logger LOG = LoggerFactory.getLogger(WorkerProcess.class);
    /** The signals that have the same number on every system. */
    private static final Map<Integer, String> SIGNALS =
            Map.of(1, "HUP", 2, "INT", 4, "ILL", 6, "ABRT", 8, "FPE", 9, "KILL", 11, "SEGV", 15, "TERM");

    private final Process process;
    private final Path directory;
    private final Output stdout;
    private final Output stderr;
    private final AtomicReference<@Nullable String> reason = new AtomicReference<>();
    private volatile boolean killed;
    /** When it was last seen not to be suspended. */
    private long awakeAt = System.nanoTime();

    /** Takes over the directory, and deletes it in {@link #report}. */
    WorkerProcess(ProcessBuilder command, Path directory) {
        this.directory = directory;
        process = start(command);
        stdout = new Output(process.getInputStream(), "stdout", Level.INFO);
        stderr = new Output(process.getErrorStream(), "stderr", Level.WARN);
    }

    static Process start(ProcessBuilder command) {
        try {
            return command.start();
        } catch (IOException e) {
            Throwable reason = e.getCause() == null ? e : e.getCause();
            throw new PyFerryException(
                    "Cannot run " + command.command().get(0) + " (" + reason.getMessage() + "). Install Python 3.10"
                            + " or later, or name its executable with python(...).",
                    e);
        }
    }

    long pid() {
        return process.pid();
    }

    boolean isAlive() {
        return process.isAlive();
    }

    boolean isExiting() {
        return Proc.isExiting(process.toHandle());
    }

    /** Then kills what the worker started and left: one that crashes cannot do so itself. */
    void awaitExit() {
        try {
            process.waitFor();
        } catch (InterruptedException e) {
            throw Threads.interrupted(e);
        }
        // One may start another while it is being found, and a dead one is listed until it is reaped.
        Set<ProcessHandle> orphans = new HashSet<>();
        while (orphans.addAll(Proc.orphans(pid()))) {
            orphans.forEach(ProcessHandle::destroyForcibly);
        }
    }

    /**
     * Whether a signal keeps it suspended. A look costs system calls, so the first comes when the worker has been waited
     * for during one period. It is given up after a second. One thread at a time asks, again and again.
     */
    boolean staysSuspended(long now, long awaitedSince, long period) {
        if (awaitedSince - awakeAt > 0) {
            awakeAt = awaitedSince;
        }
        if (now - awakeAt > period && !Proc.isSuspended(pid())) {
            awakeAt = now;
        }
        return (now - awakeAt) / 2 > period;
    }

    /** Says why the pool is ending this worker. The first reason stands. */
    void explain(String because) {
        reason.compareAndSet(null, because);
    }

    /** Through the handle, since Process.destroy would close stderr before it has been read. */
    void kill(String because) {
        explain(because);
        if (!killed) {
            killed = true;
            List<ProcessHandle> descendants = process.descendants().toList();
            process.toHandle().destroyForcibly();
            descendants.forEach(ProcessHandle::destroyForcibly);
        }
    }

    void interrupt(long call) {
        tell("interrupt", call);
    }

    /** Opening the pipe for reading too means that this never blocks. It must not create the file anew. */
    private synchronized void tell(String name, long call) {
        Path pipe = directory.resolve(name);
        if (Files.exists(pipe)) {
            try (RandomAccessFile out = new RandomAccessFile(pipe.toFile(), "rw")) {
                out.write(ByteBuffer.allocate(8)
                        .order(ByteOrder.LITTLE_ENDIAN)
                        .putLong(call)
                        .array());
            } catch (IOException e) {
                LOG.debug("Could not interrupt worker {}", pid(), e);
            }
        }
    }

    /** What Python is doing now. The second way of asking works even inside native code, but is less safe. */
    String probeStack() {
        String before = read("stack");
        for (String pipe : List.of("interrupt", "probe")) {
            if (read("stack").equals(before)) {
                tell(pipe, 0);
            }
            for (int tries = 0; tries < 25 && read("stack").equals(before); tries++) {
                LockSupport.parkNanos(2_000_000);
            }
        }
        LockSupport.parkNanos(2_000_000);
        String after = read("stack");
        return withoutOwnFrames(after.startsWith(before) ? after.substring(before.length()) : after);
    }

    /** After the exit: collects the evidence, deletes the directory, and returns a maker of errors by activity. */
    Function<String, WorkerCrashedException> report() {
        stdout.finish();
        String lastLines = stderr.finish();
        String stack = withoutOwnFrames(read("crash"));
        synchronized (this) {
            WorkDirectory.delete(directory);
        }
        int status = process.exitValue();
        int signal = status > 128 && status < 193 ? status - 128 : 0;
        String because = reason.get();
        String fate = killed
                ? "was killed by the pool"
                : signal > 0
                        ? "died of signal " + signal
                                + (SIGNALS.containsKey(signal) ? " (SIG" + SIGNALS.get(signal) + ")" : "")
                        : "exited with code " + status;
        String details = (because != null ? ", because " + because + "." : ".")
                + (because == null && signal == 9 ? " The system may have run out of memory." : "")
                + (stack.isEmpty() ? "" : "\n" + stack)
                + (lastLines.isEmpty() ? "" : "\nIts last output on stderr:\n" + lastLines);
        return activity ->
                new WorkerCrashedException("Worker " + pid() + " " + fate + " while " + activity + details, status);
    }

    private String read(String name) {
        try {
            return new String(Files.readAllBytes(directory.resolve(name)), StandardCharsets.UTF_8);
        } catch (IOException e) {
            return "";
        }
    }

    private static String withoutOwnFrames(String stack) {
        return stack.replaceAll("(?m)^.*(" + WorkDirectory.WORKER + "|<pyferry>|runpy|^Extension modules).*\n?", "")
                .strip();
    }
}
