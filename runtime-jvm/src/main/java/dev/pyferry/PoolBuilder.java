package dev.pyferry;

import static dev.pyferry.internal.plan.Options.positive;

import dev.pyferry.internal.columns.Zones;
import dev.pyferry.internal.plan.Options;
import dev.pyferry.internal.pool.Libraries;
import dev.pyferry.internal.pool.Pool;
import dev.pyferry.internal.pool.Settings;
import dev.pyferry.internal.system.Platform;
import dev.pyferry.internal.trace.Trace;
import dev.pyferry.internal.transport.Link;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/** The settings of a {@link PythonPool}. All are optional, and a bad one is rejected where it is given. */
public final class PoolBuilder {
    private final List<Path> path = new ArrayList<>();
    private final List<URL> classPath = new ArrayList<>();
    private final Map<String, String> env = new HashMap<>();
    private Options options = new Options(Mode.AUTO, null);
    private int workers = Runtime.getRuntime().availableProcessors();
    private @Nullable Path python;
    private List<String> environment = List.of();
    private List<String> command = List.of();
    private @Nullable LongFunction<Link.Tap> trace;
    private @Nullable Path workDirectory;
    private Transport transport = Transport.AUTO;
    private boolean sharedMemory = true;
    private boolean merging = true;
    private boolean watch;
    private boolean preload;
    private int debugPort;
    private ZoneId zone = ZoneId.systemDefault();
    private int queueLimit = 100_000;
    private long queueBytes = Runtime.getRuntime().maxMemory() / 16;
    private Duration startTimeout = Duration.ofMinutes(2);
    private Duration grace = Duration.ofSeconds(2);
    private Duration stuckAfter = Duration.ofMinutes(1);
    private Duration closeTimeout = Duration.ofSeconds(10);
    private long maxCallsPerWorker = Long.MAX_VALUE;
    private long maxWorkerMemory = Long.MAX_VALUE;

    PoolBuilder() {}

    /** Adds directories in which modules are found. They come after the standard library, and before PYTHONPATH and packages. */
    public PoolBuilder path(Path... directories) {
        for (Path directory : directories) {
            if (!Files.isDirectory(directory)) {
                throw new IllegalArgumentException(directory.toAbsolutePath() + " is not a directory");
            }
            path.add(directory.toAbsolutePath());
        }
        return this;
    }

    /**
     * Adds a directory of the class path in which modules are found, or that is itself a package. It comes after those of
     * {@link #path}. One inside a jar is unpacked, with its data files, into the work directory until the pool is closed.
     */
    public PoolBuilder classPath(String directory) {
        ClassLoader context = Thread.currentThread().getContextClassLoader();
        return classPath(Objects.requireNonNullElseGet(context, ClassLoader::getSystemClassLoader), directory);
    }

    /**
     * Works like {@link #classPath(String)}, but searches the given class loader in place of the thread's. If several
     * jars have the directory, each one's copy is added, in the order of the class path.
     */
    public PoolBuilder classPath(ClassLoader loader, String directory) {
        String name = directory.replaceAll("^/|/$", "");
        if (name.isEmpty()) {
            throw new IllegalArgumentException("Name a directory of the class path, such as \"python\".");
        }
        try {
            if (!classPath.addAll(Collections.list(loader.getResources(name)))) {
                throw new IllegalArgumentException("There is no directory \"" + name + "\" on the class path. Put it"
                        + " among the resources, and build the jar with entries for its directories.");
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return this;
    }

    /**
     * Sets the Python interpreter. The default is that of the active virtual environment, else that of {@code .venv},
     * else python3.
     */
    public PoolBuilder python(Path executable) {
        python = Objects.requireNonNull(executable);
        return this;
    }

    /** Runs the workers in an environment that is built from the interpreter, or taken from the cache. */
    public PoolBuilder environment(Environment packages) {
        environment = packages.arguments;
        return this;
    }

    /** Sets the number of worker processes. The default is one for each core. */
    public PoolBuilder workers(int count) {
        workers = (int) positive(count, "workers");
        return this;
    }

    /** Sets the mode of every function that does not set its own. */
    public PoolBuilder mode(Mode mode) {
        options = options.withMode(Objects.requireNonNull(mode));
        return this;
    }

    /** Sets the kind of socket that connects the JVM to each worker. */
    public PoolBuilder transport(Transport kind) {
        transport = Objects.requireNonNull(kind);
        return this;
    }

    /** Sets whether large batches go through shared memory, on a system that has it. This is on by default. */
    public PoolBuilder sharedMemory(boolean on) {
        sharedMemory = on;
        return this;
    }

    /**
     * Sets the time allowed for a single call, counted from when it is made, and for each batch of a stream. By default
     * there is no limit.
     */
    public PoolBuilder timeout(Duration limit) {
        options = options.withTimeout(limit);
        return this;
    }

    /**
     * Sets the time allowed for a worker to connect, and for each module or object to load. The default is two minutes.
     */
    public PoolBuilder startTimeout(Duration limit) {
        startTimeout = positive(limit, "startTimeout");
        return this;
    }

    /**
     * Sets how long a worker has to stop a cancelled call, or to exit, before it is killed. The default is two seconds.
     */
    public PoolBuilder grace(Duration period) {
        grace = positive(period, "grace");
        return this;
    }

    /**
     * Sets how long a call that has no timeout may run before its Python stack is logged. The default is one minute.
     */
    public PoolBuilder stuckAfter(Duration period) {
        stuckAfter = positive(period, "stuckAfter");
        return this;
    }

    /** Sets how long {@link PythonPool#close} waits for calls that were already made. The default is ten seconds. */
    public PoolBuilder closeTimeout(Duration limit) {
        closeTimeout = positive(limit, "closeTimeout");
        return this;
    }

    /**
     * Sets how many single calls and asynchronous batches may wait for a worker. Any more fail with a {@link
     * PoolOverloadedException}. The default is 100,000.
     */
    public PoolBuilder queueLimit(int calls) {
        queueLimit = (int) positive(calls, "queueLimit");
        return this;
    }

    /**
     * Sets how many bytes of large arguments may wait for a worker before more are refused. The default is a sixteenth
     * of the heap. Arguments count as large from this limit divided by the {@link #queueLimit}. Calls with smaller ones
     * are limited only by their number.
     */
    public PoolBuilder queueBytes(long bytes) {
        queueBytes = positive(bytes, "queueBytes");
        return this;
    }

    /** Sets whether single calls that are queued at the same time share one trip to Python. This is on by default. */
    public PoolBuilder merging(boolean on) {
        merging = on;
        return this;
    }

    /**
     * Sets whether saving a Python file that the pool has loaded causes a {@link PythonPool#reload}. If the new code is
     * broken, the error is logged and the old code goes on serving. This is off by default.
     */
    public PoolBuilder watch(boolean on) {
        watch = on;
        return this;
    }

    /**
     * Sets whether code and objects are loaded only once, in a template process from which the workers are forked. The
     * workers then share a model's memory, and a new worker is ready at once. Code that leaves a socket, a GPU, a
     * thread or a child process behind when it loads is refused, since a forked worker cannot use those. Preloading
     * needs Linux, and is off by default.
     */
    public PoolBuilder preload(boolean on) {
        preload = on;
        return this;
    }

    /**
     * Lets a debugger attach, through debugpy, on this port of 127.0.0.1. Whatever the other settings say, the pool then
     * has one worker, does not preload or merge, and sets no limit on the time of a call or a load. Any local user who
     * connects to the port can run code, so this is for development.
     */
    public PoolBuilder debug(int port) {
        if (port < 1 || port > 65_535) {
            throw new IllegalArgumentException("The port for debug must be from 1 to 65535, not " + port);
        }
        debugPort = port;
        return this;
    }

    /** Replaces a worker after so many single calls or batches. It serves on until its successor is ready. */
    public PoolBuilder maxCallsPerWorker(long calls) {
        maxCallsPerWorker = positive(calls, "maxCallsPerWorker");
        return this;
    }

    /** Replaces a worker whose resident memory has grown past so many bytes. */
    public PoolBuilder maxWorkerMemory(long bytes) {
        maxWorkerMemory = positive(bytes, "maxWorkerMemory");
        return this;
    }

    /**
     * Sets the workers' local time zone. A PySpark function also sees and returns timestamps in this zone, as it does
     * in Spark's session zone. The default is the JVM's zone.
     */
    public PoolBuilder zone(ZoneId id) {
        zone = Objects.requireNonNull(id);
        return this;
    }

    /** Sets an environment variable of the workers, on top of this process's own. {@code TZ} sets {@link #zone}. */
    public PoolBuilder env(String name, String value) {
        if (name.isEmpty() || name.contains("=") || (name + value).contains("\0")) {
            throw new IllegalArgumentException("\"" + name + "\" or its value is not valid in an environment");
        }
        if (name.equals("TZ")) {
            // Java reads GMT+2 as east of Greenwich and the C library as west, so only names are taken.
            if (!ZoneId.getAvailableZoneIds().contains(value)) {
                throw new IllegalArgumentException(
                        "TZ=" + value + " is not the name of a zone, such as Asia/Tokyo. Use zone(...) for an offset.");
            }
            return zone(ZoneId.of(value));
        }
        env.put(name, Objects.requireNonNull(value));
        return this;
    }

    /**
     * Sets the only directory in which the pool writes. By default its sockets go to the temporary directory, and
     * environments to {@code ~/.cache/pyferry}.
     */
    public PoolBuilder workDirectory(Path directory) {
        workDirectory = Objects.requireNonNull(directory);
        return this;
    }

    /** Runs another program in place of pyferry's worker. It must speak the protocol of protocol/SPEC.md. */
    public PoolBuilder workerCommand(String... words) {
        positive(words.length, "the length of workerCommand");
        command = List.of(words);
        return this;
    }

    /**
     * Describes every frame to or from a worker in a line of text, which holds none of the data. The consumer runs on
     * any thread, with the pool's locks held: it must be quick, and must not use the pool.
     */
    public PoolBuilder trace(Consumer<String> lines) {
        return trace(lines, false);
    }

    /** As {@link #trace(Consumer)}, and also shows each body's first rows, source code and the text of errors. */
    public PoolBuilder traceValues(Consumer<String> lines) {
        return trace(lines, true);
    }

    private PoolBuilder trace(Consumer<String> lines, boolean values) {
        Objects.requireNonNull(lines);
        trace = pid -> new Trace(line -> lines.accept("[" + pid + "] " + line), values);
        return this;
    }

    /** Starts the workers, and returns once they are ready. */
    public PythonPool build() {
        boolean debugging = debugPort > 0;
        if ((preload || debugging) && !command.isEmpty()) {
            throw new IllegalStateException((debugging ? "debug" : "preload")
                    + " needs pyferry's own worker, so it cannot be used with workerCommand.");
        }
        if (preload && !debugging && !Platform.LINUX) {
            throw new UnsupportedOperationException(
                    "preload needs Linux. Other systems cannot safely fork a process that has loaded libraries.");
        }
        Libraries.check();
        Settings settings = new Settings(
                debugging ? 1 : workers,
                python,
                environment,
                command,
                trace,
                List.copyOf(path),
                List.copyOf(classPath),
                Map.copyOf(env),
                Zones.name(zone),
                workDirectory,
                Libraries.transport(transport),
                sharedMemory,
                startTimeout,
                grace,
                stuckAfter,
                closeTimeout,
                maxCallsPerWorker,
                maxWorkerMemory,
                queueLimit,
                queueBytes,
                merging && !debugging,
                preload && !debugging,
                debugPort);
        return new PythonPool(new Pool(settings), options, watch);
    }
}
