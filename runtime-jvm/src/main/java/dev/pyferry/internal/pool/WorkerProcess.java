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
    /** When the process was last seen not to be suspended. */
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
            return command.command(Platform.prepare(command.command())).start();
        } catch (IOException e) {
            Throwable reason = e.getCause() == null ? e : e.getCause();
            throw new PyFerryException(
                    "Cannot run " + command.command().get(0) + " (" + reason.getMessage() + ").",
                    Remedy.NAME_INTERPRETER,
                    e);
        }
    }

    /** Opens the worker's files. Call this once the worker has connected, since it has made them by then. */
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

    /**
     * Waits for the worker to exit, and then kills the processes that it left behind, which a worker that crashes
     * cannot do itself.
     */
    void awaitExit() {
        try {
            process.waitFor();
        } catch (InterruptedException e) {
            throw Threads.interrupted(e);
        }
        // An orphan may start another process during the search, so the search repeats until it finds no new one. It
        // cannot wait for an empty list, because a dead process is listed until it is reaped.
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
     * Whether a signal has kept the worker suspended for two periods. Reading its state costs system calls, so that is
     * done only after the worker has been awaited for one period. Callers poll this method, from one thread at a time.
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

    /** Records why the pool is ending this worker. Only the first reason is kept. */
    void explain(String because) {
        reason.compareAndSet(null, because);
    }

    /**
     * Kills the worker and its descendants. It uses the ProcessHandle, because Process.destroy would close stderr
     * before it has been read.
     */
    void kill(String because) {
        explain(because);
        killed = true;
        // A template's descendants include workers, which go on serving.
        List<ProcessHandle> descendants =
                isTemplate ? List.of() : process.descendants().toList();
        // The JDK needs a free file descriptor for this, and silently does nothing without one. The scheduler then asks
        // for the kill again.
        process.toHandle().destroyForcibly();
        killAllButTrackers(descendants);
    }

    void interrupt(long call) {
        files.write("interrupt", call);
    }

    /**
     * Returns the stack of what Python is doing now. The worker is first asked through {@code interrupt}. If it does
     * not answer, it is asked through {@code probe}, which works even inside native code but can crash it.
     */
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

    /**
     * Collects the worker's exit status, last output and crash dump, and deletes its directory. Call this after the
     * exit. The result makes the exception for a given activity, such as "starting".
     */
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
