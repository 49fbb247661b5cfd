package dev.pyferry.internal.pool;

import dev.pyferry.internal.memory.ArrowMemory;
import dev.pyferry.internal.protocol.Welcome;
import dev.pyferry.internal.scheduler.Scheduler;
import dev.pyferry.internal.scheduler.Worker;
import dev.pyferry.internal.system.Platform;
import dev.pyferry.internal.transport.EventLoops;
import dev.pyferry.internal.transport.Link;
import dev.pyferry.internal.transport.Listener;
import java.io.IOException;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Spawns or forks a worker, and takes it through the handshake. Owns what all of a pool's workers share. */
final class Launcher implements AutoCloseable {
    private static final int CORES = Runtime.getRuntime().availableProcessors();

    private final Settings settings;
    private final BooleanSupplier closed;
    private final WorkDirectory work;
    private final String python;
    private final ClassPathFiles classPath;
    private final EventLoops loops;
    /** With one seed, {@code hash("a")} and the order of a set do not depend on which worker runs a call. */
    private final String hashSeed = Long.toString(new SecureRandom().nextLong(1, 1L << 32));

    Launcher(Settings settings, BooleanSupplier closed) {
        this.settings = settings;
        this.closed = closed;
        // A loop encodes and decodes for its workers, which takes up to a quarter of the time that they do.
        loops = new EventLoops((Math.min(settings.workers(), CORES) + 3) / 4);
        work = new WorkDirectory(settings.workDirectory());
        try {
            python = Interpreter.resolve(settings, work);
            classPath = new ClassPathFiles(settings.classPath(), work);
        } catch (RuntimeException | Error e) {
            work.close();
            throw e;
        }
    }

    Connection launch(Pool pool, Worker worker) {
        Path directory = work.create(WorkDirectory.WORKER);
        WorkerProcess process;
        Listener listener;
        try (Listener open = new Listener(settings.transport(), directory)) {
            listener = open;
            Process started = start(worker, directory, listener);
            WorkerFiles files = new WorkerFiles(work, directory, started.getOutputStream());
            process = new WorkerProcess(started, files, worker.isTemplate());
            awaitHello(process, listener);
        } catch (RuntimeException | Error e) {
            work.discard(directory);
            throw e;
        }
        if (!listener.link().isCompletedExceptionally()) {
            Link link = listener.link().join();
            process.openFiles();
            try {
                Journal journal = link.hello().has("journal") ? new Journal(directory.resolve("journal")) : null;
                Connection connection = welcome(new Connection(pool, worker, process, link, journal));
                // Once the file has no name, its data cannot outlast a killed JVM. On Windows the deletion fails, and
                // the file goes with the worker's directory.
                var unused = directory.resolve("shared-memory").toFile().delete();
                return connection;
            } catch (IOException | RuntimeException | OutOfMemoryError e) {
                process.kill("the handshake failed: " + e.getMessage());
                link.close();
            }
        }
        Threads.persist(process::awaitExit);
        Throwable refusal = listener.link().isCompletedExceptionally() ? listener.refusal() : null;
        String note = refusal == null ? "" : " (a connection was dropped: " + refusal.getMessage() + ")";
        throw process.report().apply("starting" + note);
    }

    /** Returns once the worker has connected, has died, or has been killed. */
    private void awaitHello(WorkerProcess process, Listener listener) {
        long started = System.nanoTime();
        while (!hasHello(process, listener) && process.isAlive()) {
            long now = System.nanoTime();
            if (closed.getAsBoolean()) {
                process.kill(Scheduler.POOL_CLOSED);
            } else if (process.staysSuspended(now, started, settings.grace().toNanos())) {
                process.kill(WorkerProcess.SUSPENDED);
            } else if (now - started > settings.startTimeout().toNanos()) {
                process.kill("it did not connect within the start timeout of "
                        + settings.startTimeout().toMillis() + " ms");
            }
        }
    }

    private boolean hasHello(WorkerProcess process, Listener listener) {
        var unused = Thread.interrupted();
        try {
            return listener.poll(loops);
        } catch (IOException | RuntimeException | Error e) {
            process.kill("the pool could not accept its connection: " + e);
            Threads.pause(10_000_000);
            return false;
        }
    }

    private Connection welcome(Connection connection) throws IOException {
        Link link = connection.link;
        if (settings.trace() != null) {
            link.tap(settings.trace().apply(connection.process.pid()));
        }
        Logger logger = LoggerFactory.getLogger(Output.LOGGER);
        String level = logger.isDebugEnabled() ? "DEBUG" : logger.isInfoEnabled() ? "INFO" : "WARNING";
        boolean shares = settings.sharedMemory() && ArrowMemory.isReachable();
        link.welcome(new Welcome(settings.zone(), path(), level), shares, connection::receive);
        return connection;
    }

    /**
     * The directories that a new worker imports from. Files that a cleaner of temporary files has just removed are
     * restored first.
     */
    private List<String> path() {
        classPath.restore();
        return Stream.concat(settings.path().stream(), classPath.roots().stream())
                .map(Path::toString)
                .toList();
    }

    private Process start(Worker worker, Path directory, Listener listener) {
        Map<String, String> own = new HashMap<>(listener.environment());
        own.put("PYFERRY_DIRECTORY", directory.toString());
        if (worker.fork() instanceof Request request) {
            return Fork.start(request, own, settings.startTimeout());
        }
        if (worker.isTemplate()) {
            own.put("PYFERRY_TEMPLATE", "1");
        }
        if (settings.debugPort() > 0) {
            own.put("PYFERRY_DEBUG_PORT", Integer.toString(settings.debugPort()));
        }
        return WorkerProcess.start(command(directory, own));
    }

    private ProcessBuilder command(Path directory, Map<String, String> own) {
        ProcessBuilder builder = new ProcessBuilder(
                settings.command().isEmpty()
                        ? List.of(
                                python, directory.resolve(WorkDirectory.WORKER).toString())
                        : settings.command());
        Map<String, String> env = builder.environment();
        env.putAll(settings.env());
        if (List.of("", "random").contains(env.getOrDefault("PYTHONHASHSEED", ""))) {
            env.put("PYTHONHASHSEED", hashSeed);
        }
        // OpenBLAS, MKL, numexpr and Arrow all follow OMP_NUM_THREADS unless their own variable is set.
        for (String name : List.of("OMP_NUM_THREADS", "VECLIB_MAXIMUM_THREADS", "POLARS_MAX_THREADS")) {
            env.putIfAbsent(name, Integer.toString(Math.max(1, CORES / settings.workers())));
        }
        // Without these thresholds, malloc hands a batch's arrays back to the kernel, and the next batch has to fault
        // the pages in again.
        env.putIfAbsent("MALLOC_MMAP_THRESHOLD_", Integer.toString(32 << 20));
        env.putIfAbsent("MALLOC_TRIM_THRESHOLD_", Integer.toString(64 << 20));
        env.putAll(Platform.zoneEnvironment(settings.zone()));
        env.putAll(own);
        return builder;
    }

    @Override
    public void close() {
        loops.close();
        classPath.close();
        work.close();
    }
}
