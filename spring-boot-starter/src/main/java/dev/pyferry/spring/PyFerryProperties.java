package dev.pyferry.spring;

import dev.pyferry.Environment;
import dev.pyferry.Mode;
import dev.pyferry.PoolBuilder;
import dev.pyferry.PythonPool;
import dev.pyferry.Transport;
import java.nio.file.Path;
import java.time.Duration;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.util.unit.DataSize;

/**
 * The settings of {@link PoolBuilder}, which keeps its own default for any that is not given. Paths are strings, since
 * Spring would look for a {@link Path} on the class path first.
 *
 * @param path Directories in which Python modules are found.
 * @param classPath Directories of the class path in which Python modules are found, or that are packages.
 * @param python Python interpreter. By default that of the active virtual environment, else of .venv, else python3.
 * @param environment Virtual environment to build for the workers.
 * @param env Environment variables of the workers, on top of the application's own.
 * @param workDirectory The only place where the pool writes. By default the temporary directory and ~/.cache/pyferry.
 * @param workers Number of worker processes. By default one for each core.
 * @param preload Whether code is loaded once, in a template from which the workers are forked. Off by default.
 * @param debug Port of 127.0.0.1 on which a debugger can attach through debugpy. For development only.
 * @param watch Whether saving a loaded Python file reloads the code. Off by default.
 * @param timeout Time allowed for a single call, and for each batch of a stream. None by default.
 * @param startTimeout Time allowed for a worker to connect, and for each module or object to load. Two minutes by
 *     default.
 * @param grace Time that a worker has to stop a cancelled call, or to exit. Two seconds by default.
 * @param stuckAfter When to log the Python stack of a call that has no timeout. After a minute by default.
 * @param closeTimeout How long shutdown waits for calls that were already made. Ten seconds by default.
 * @param queueLimit How many calls may wait before more are refused. 100,000 by default.
 * @param queueBytes How much of large arguments may wait before more are refused. By default a sixteenth of the heap.
 * @param merging Whether calls that are queued at the same time travel together. On by default.
 * @param maxCallsPerWorker Number of calls or batches after which a worker is replaced. No limit by default.
 * @param maxWorkerMemory Resident memory past which a worker is replaced. No limit by default.
 * @param zone Local time zone of the workers. By default the JVM's.
 * @param mode How values are encoded on their way to Python. Automatic by default.
 * @param transport Kind of socket to the workers. Automatic by default.
 * @param sharedMemory Whether large bodies go through shared memory. On by default.
 * @param workerCommand Program to run in place of pyferry's worker, with its arguments.
 */
@ConfigurationProperties(prefix = "pyferry", ignoreUnknownFields = false)
public record PyFerryProperties(
        @Nullable List<String> path,
        @Nullable List<String> classPath,
        @Nullable String python,
        @Nullable Packages environment,
        @Nullable Map<String, String> env,
        @Nullable String workDirectory,
        @Nullable Integer workers,
        @Nullable Boolean preload,
        @Nullable Integer debug,
        @Nullable Boolean watch,
        @Nullable Duration timeout,
        @Nullable Duration startTimeout,
        @Nullable Duration grace,
        @Nullable Duration stuckAfter,
        @Nullable Duration closeTimeout,
        @Nullable Integer queueLimit,
        @Nullable DataSize queueBytes,
        @Nullable Boolean merging,
        @Nullable Long maxCallsPerWorker,
        @Nullable DataSize maxWorkerMemory,
        @Nullable ZoneId zone,
        @Nullable Mode mode,
        @Nullable Transport transport,
        @Nullable Boolean sharedMemory,
        @Nullable List<String> workerCommand) {
    /**
     * One of three ways to list the packages of an {@link Environment}.
     *
     * @param packages Packages to install, as pip spells them.
     * @param requirements Requirements file whose packages are installed.
     * @param script Python file whose inline metadata (PEP 723) lists the packages to install.
     */
    public record Packages(
            @Nullable List<String> packages,
            @Nullable String requirements,
            @Nullable String script) {
        private Environment toEnvironment() {
            List<Environment> given = new ArrayList<>();
            if (packages != null && !packages.isEmpty()) {
                given.add(Environment.packages(
                        packages.get(0), packages.stream().skip(1).toArray(String[]::new)));
            }
            set(requirements, file -> given.add(Environment.requirements(Path.of(file))));
            set(script, file -> given.add(Environment.script(Path.of(file))));
            if (given.size() != 1) {
                throw new IllegalArgumentException(
                        "Give exactly one of pyferry.environment.packages, .requirements and .script.");
            }
            return given.get(0);
        }
    }

    PoolBuilder toBuilder(ClassLoader loader) {
        PoolBuilder builder = PythonPool.builder();
        set(path, all -> all.forEach(each -> builder.path(Path.of(each))));
        set(classPath, all -> all.forEach(each -> builder.classPath(loader, each)));
        set(python, file -> builder.python(Path.of(file)));
        set(environment, packages -> builder.environment(packages.toEnvironment()));
        set(env, all -> all.forEach(builder::env));
        set(workDirectory, directory -> builder.workDirectory(Path.of(directory)));
        set(workers, builder::workers);
        set(preload, builder::preload);
        set(debug, builder::debug);
        set(watch, builder::watch);
        set(timeout, builder::timeout);
        set(startTimeout, builder::startTimeout);
        set(grace, builder::grace);
        set(stuckAfter, builder::stuckAfter);
        set(closeTimeout, builder::closeTimeout);
        set(queueLimit, builder::queueLimit);
        set(queueBytes, size -> builder.queueBytes(size.toBytes()));
        set(merging, builder::merging);
        set(maxCallsPerWorker, builder::maxCallsPerWorker);
        set(maxWorkerMemory, size -> builder.maxWorkerMemory(size.toBytes()));
        set(zone, builder::zone);
        set(mode, builder::mode);
        set(transport, builder::transport);
        set(sharedMemory, builder::sharedMemory);
        set(workerCommand, words -> builder.workerCommand(words.toArray(String[]::new)));
        return builder;
    }

    private static <T> void set(@Nullable T value, Consumer<T> setter) {
        if (value != null) {
            setter.accept(value);
        }
    }
}
