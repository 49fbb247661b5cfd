package dev.pyferry.internal.pool;

import dev.pyferry.PyFerryException;
import dev.pyferry.Remedy;
import dev.pyferry.WorkerCrashedException;
import dev.pyferry.internal.system.Platform;
import dev.pyferry.internal.system.Proc;
import java.io.IOException;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.event.Level;

/**
 * A worker as the operating system sees it. Its stdin is a pipe that closes when this JVM dies, in whatever way, and
 * that ends the worker.
 */
final class WorkerProcess {
    static final String SUSPENDED = "a signal such as SIGSTOP had suspended it";

    private static final long TRACKER_NANOS = 2_000_000_000L;

    final LogContexts logContexts = new LogContexts();
    final MemoryGauge memory;

    private final Process process;
    private final boolean isTemplate;
    private final WorkerFiles files;
    private final Output stdout;
    private final Output stderr;
    private final AtomicReference<@Nullable String> reason = new AtomicReference<>();
    private volatile boolean killed;
    /** When it was last seen not to be suspended. */
    private long awakeAt = System.nanoTime();

    /** Takes over the files, and deletes them in {@link #report}. */
    WorkerProcess(Process process, WorkerFiles files, boolean isTemplate) {
        this.files = files;
        memory = new MemoryGauge(process.pid(), files);
        this.process = process;
        this.isTemplate = isTemplate;
        stdout = new Output(process.getInputStream(), "stdout", Level.INFO, logContexts);
        stderr = new Output(process.getErrorStream(), "stderr", Level.WARN, logContexts);
    }

    static Process start(ProcessBuilder command) {
        try {
            return command.command(Platform.escape(command.command())).start();
        } catch (IOException e) {
            Throwable reason = e.getCause() == null ? e : e.getCause();
            throw new PyFerryException(
                    "Cannot run " + command.command().get(0) + " (" + reason.getMessage() + ").",
                    Remedy.NAME_INTERPRETER,
                    e);
        }
    }

    /** For when the worker has connected, and so has made its files. */
    void openFiles() {
        files.openAll();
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
            killAllButTrackers(orphans);
        }
        long deadline = System.nanoTime() + TRACKER_NANOS;
        while (orphans.stream().anyMatch(WorkerProcess::isTracker) && System.nanoTime() - deadline < 0) {
            LockSupport.parkNanos(2_000_000);
        }
        orphans.forEach(ProcessHandle::destroyForcibly);
    }

    private static void killAllButTrackers(Collection<ProcessHandle> processes) {
        processes.stream().filter(each -> !isTracker(each)).forEach(ProcessHandle::destroyForcibly);
    }

    /**
     * Whether it is a running resource tracker of multiprocessing or joblib. Once the other processes have died, a
     * tracker deletes their semaphores, shared memory and temporary files, and exits.
     */
    private static boolean isTracker(ProcessHandle process) {
        return process.info().commandLine().orElse("").contains(".resource_tracker import main");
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
        killed = true;
        // A template's descendants include workers, which go on serving.
        List<ProcessHandle> descendants =
                isTemplate ? List.of() : process.descendants().toList();
        // The JDK needs a descriptor for this, and does nothing without one. The scheduler then asks again.
        process.toHandle().destroyForcibly();
        killAllButTrackers(descendants);
    }

    void interrupt(long call) {
        files.write("interrupt", call);
    }

    /** What Python is doing now. The second way of asking works even inside native code, but is less safe. */
    String probeStack() {
        String before = files.read("stack");
        for (String pipe : List.of("interrupt", "probe")) {
            if (files.read("stack").equals(before)) {
                files.write(pipe, 0);
            }
            for (int tries = 0; tries < 25 && files.read("stack").equals(before); tries++) {
                LockSupport.parkNanos(2_000_000);
            }
        }
        LockSupport.parkNanos(2_000_000);
        String after = files.read("stack");
        return withoutOwnFrames(after.startsWith(before) ? after.substring(before.length()) : after);
    }

    /** After the exit: collects the evidence, deletes the directory, and returns a maker of errors by activity. */
    Function<String, WorkerCrashedException> report() {
        stdout.finish();
        String lastLines = stderr.finish();
        String stack = withoutOwnFrames(files.read("crash"));
        files.delete();
        int status = process.exitValue();
        String because = reason.get();
        String fate = killed ? "was killed by the pool" : Platform.describeExit(status);
        String details = (because != null ? ", because " + because + "." : ".")
                + (because == null && Platform.suggestsLackOfMemory(status)
                        ? " The system may have run out of memory."
                        : "")
                + (stack.isEmpty() ? "" : "\n" + stack)
                + (lastLines.isEmpty() ? "" : "\nIts last output on stderr:\n" + lastLines);
        return activity -> new WorkerCrashedException(
                (isTemplate ? "The template process " : "Worker ") + pid() + " " + fate + " while " + activity
                        + details,
                status);
    }

    private static String withoutOwnFrames(String stack) {
        return stack.replaceAll("(?m)^.*(" + WorkDirectory.WORKER + "|<pyferry>|runpy|^Extension modules).*\n?", "")
                .strip();
    }
}
