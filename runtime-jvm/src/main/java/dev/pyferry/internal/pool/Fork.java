package dev.pyferry.internal.pool;

import dev.pyferry.PyFerryException;
import dev.pyferry.internal.protocol.Json;
import dev.pyferry.internal.protocol.WorkerError;
import dev.pyferry.internal.scheduler.Definition;
import dev.pyferry.internal.system.Proc;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.slf4j.LoggerFactory;

/**
 * A worker that a template has forked, made to look like a child of this JVM, with the same three pipes and exit value.
 *
 * <pre>
 * JVM ── template ── waiter ── worker
 * </pre>
 *
 * Only a parent learns how a process ended, and the template may be busy with a load, or dead. So each worker has a
 * small parent of its own, the waiter. The template's reply names five pipes of the waiter's, which this class opens
 * through /proc. It writes the worker's environment to {@code start}, upon which the waiter forks the worker. On {@code
 * status} the waiter writes two 32-bit numbers: the worker's process id, and later its exit value. The other end of all
 * this is the worker's forks.py.
 */
public final class Fork extends Process {
    private static final int KILLED = 128 + 9;
    private static final int RUNNING = -1;

    private record Ask() implements Message {
        @Override
        public Json toJson(int id) {
            return Json.EMPTY.with("op", "fork");
        }
    }

    /** Keeps the template's reply for the thread that starts the worker. */
    private static final class Offer implements Request.Listener {
        volatile Json pipes = Json.EMPTY;

        @Override
        public void replied(Json reply, boolean newCode) {
            WorkerError error = WorkerError.ofReply(reply);
            if (error != null) {
                throw new PyFerryException("Could not fork a worker. " + error.message());
            }
            pipes = reply.object("pipes");
        }
    }

    private final OutputStream stdin;
    private final InputStream stdout;
    private final InputStream stderr;
    private final DataInputStream status;
    private final ProcessHandle worker;
    private volatile int exitValue = RUNNING;

    static Request request() {
        return new Request(Definition.Kind.ONCE, List.of(), 0, new Ask(), "forking a worker", new Offer());
    }

    /** @param request one from {@link #request} that the template has answered */
    static Fork start(Request request, Map<String, String> environment, Duration timeout) {
        return start(((Offer) request.listener).pipes, environment, timeout);
    }

    /** @param pipes that field of the template's reply */
    public static Fork start(Json pipes, Map<String, String> environment, Duration timeout) {
        List<Closeable> opened = new ArrayList<>();
        try {
            return new Fork(pipes, environment, timeout, opened);
        } catch (IOException e) {
            // Closing stdin ends the worker, if there is one.
            opened.forEach(Fork::close);
            throw new PyFerryException("Could not fork a worker: " + e.getMessage(), e);
        }
    }

    private Fork(Json pipes, Map<String, String> environment, Duration timeout, List<Closeable> opened)
            throws IOException {
        stdin = new FileOutputStream(pipes.text("stdin"));
        opened.add(stdin);
        stdout = new FileInputStream(pipes.text("stdout"));
        opened.add(stdout);
        stderr = new FileInputStream(pipes.text("stderr"));
        opened.add(stderr);
        status = new DataInputStream(new FileInputStream(pipes.text("status")));
        opened.add(status);
        StringBuilder variables = new StringBuilder();
        environment.forEach((name, value) -> variables.append(name + "=" + value + "\0"));
        try (OutputStream start = new FileOutputStream(pipes.text("start"))) {
            start.write(variables.toString().getBytes(StandardCharsets.UTF_8));
        }
        worker = awaitWorker(pipes.number("waiter"), timeout);
    }

    /**
     * Polls for the worker's process id. The user's own fork handlers run before the waiter writes it and may hang, and
     * a blocking read could not be given a timeout.
     */
    private ProcessHandle awaitWorker(long waiter, Duration timeout) throws IOException {
        ProcessHandle parent = ProcessHandle.of(waiter).orElse(null);
        long started = System.nanoTime();
        while (parent != null && !Proc.isExiting(parent) && status.available() == 0) {
            if (System.nanoTime() - started > timeout.toNanos()) {
                parent.destroyForcibly();
            }
            Threads.pause(500_000);
        }
        ProcessHandle forked = status.available() == 0
                ? null
                : ProcessHandle.of(status.readInt()).orElse(null);
        if (forked == null) {
            throw new IOException("it ended or hung while it was being forked");
        }
        return forked;
    }

    @Override
    public int waitFor() {
        if (exitValue == RUNNING) {
            try {
                int value = status.readInt();
                // This read returns when the waiter exits, so no process of this worker is left afterwards.
                var unused = status.read();
                exitValue = value;
            } catch (IOException e) {
                // Somebody has killed the waiter. The worker must not go on with nobody to notice its end.
                worker.destroyForcibly();
                while (!Proc.isExiting(worker)) {
                    Threads.pause(1_000_000);
                }
                exitValue = KILLED;
            }
            close(status);
            close(stdin);
        }
        return exitValue;
    }

    private static void close(Closeable pipe) {
        try {
            pipe.close();
        } catch (IOException e) {
            LoggerFactory.getLogger(Fork.class).debug("Could not close a worker's pipe", e);
        }
    }

    @Override
    public int exitValue() {
        if (exitValue == RUNNING) {
            throw new IllegalThreadStateException("Worker " + worker.pid() + " has not been waited for.");
        }
        return exitValue;
    }

    @Override
    public boolean isAlive() {
        return !Proc.isExiting(worker);
    }

    @Override
    public ProcessHandle toHandle() {
        return worker;
    }

    @Override
    public void destroy() {
        worker.destroy();
    }

    @Override
    public OutputStream getOutputStream() {
        return stdin;
    }

    @Override
    public InputStream getInputStream() {
        return stdout;
    }

    @Override
    public InputStream getErrorStream() {
        return stderr;
    }
}
