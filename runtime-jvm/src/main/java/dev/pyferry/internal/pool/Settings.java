package dev.pyferry.internal.pool;

import dev.pyferry.Transport;
import dev.pyferry.internal.transport.Link;
import java.net.URL;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/**
 * How a pool runs its workers. PoolBuilder documents and checks each value.
 *
 * @param command empty for pyferry's own worker
 * @param trace makes a tap for the worker with a process id
 * @param debugPort 0 unless the pool is being debugged
 */
public record Settings(
        int workers,
        @Nullable Path python,
        List<String> environmentArguments,
        List<String> command,
        @Nullable LongFunction<Link.Tap> trace,
        List<Path> path,
        List<URL> classPath,
        Map<String, String> env,
        String zone,
        @Nullable Path workDirectory,
        Transport transport,
        boolean sharedMemory,
        Duration startTimeout,
        Duration grace,
        Duration stuckAfter,
        Duration closeTimeout,
        long maxCallsPerWorker,
        long maxWorkerMemory,
        int queueLimit,
        long queueBytes,
        boolean merging,
        boolean preload,
        int debugPort) {}
