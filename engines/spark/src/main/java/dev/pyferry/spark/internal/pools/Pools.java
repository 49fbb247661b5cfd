package dev.pyferry.spark.internal.pools;

import dev.pyferry.PyFerryException;
import dev.pyferry.PythonPool;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import org.apache.commons.io.FileUtils;
import org.jspecify.annotations.Nullable;

/**
 * The pools of this JVM: one for each version of the code, with its settings and session zone, shared by all tasks.
 *
 * <p>A pool outlives its tasks, so that the next job finds its modules loaded. Only the last few to be used do, or else
 * an application whose code keeps changing would pile up processes. A pool in use is never closed before the JVM exits.
 */
public final class Pools {
    private static final int MAX_IDLE = 3;

    private record Key(PoolSettings settings, String digest, ZoneId zone) {}

    /** The pools, least recently used first. The map's monitor also guards each entry's count of users. */
    private static final Map<Key, Entry> ENTRIES = new LinkedHashMap<>(16, 0.75f, true);

    static {
        Runtime.getRuntime().addShutdownHook(new Thread(Pools::closeAll, "pyferry-spark-exit"));
    }

    private Pools() {}

    /** Keeps a pool open until the lease is closed. A lease must be closed exactly once. */
    public record Lease(PythonPool pool, Runnable release) implements AutoCloseable {
        @Override
        public void close() {
            release.run();
        }
    }

    /** Starts the pool if need be. If that fails, or is interrupted, the next caller tries again. */
    public static Lease lease(Shipment shipment, ZoneId zone, Supplier<Host> host) {
        Key key = new Key(shipment.settings(), shipment.digest(), zone);
        Entry entry;
        synchronized (ENTRIES) {
            entry = ENTRIES.computeIfAbsent(key, absent -> new Entry());
            entry.users++;
        }
        try {
            return new Lease(entry.start(shipment, zone, host), () -> release(key, entry));
        } catch (Throwable e) {
            release(key, entry);
            throw e;
        }
    }

    private static void release(Key key, Entry entry) {
        synchronized (ENTRIES) {
            // The look-up also marks the entry as the last one used.
            if (--entry.users == 0 && ENTRIES.get(key) == entry && entry.running == null) {
                ENTRIES.remove(key);
            }
        }
        closeIdle(MAX_IDLE);
    }

    /** Closes the pools that nobody uses, except for the {@code kept} most recently used. */
    public static void closeIdle(int kept) {
        List<Entry> closing;
        synchronized (ENTRIES) {
            List<Entry> idle =
                    ENTRIES.values().stream().filter(entry -> entry.users == 0).toList();
            closing = idle.subList(0, Math.max(0, idle.size() - kept));
            ENTRIES.values().removeAll(closing);
        }
        closing.forEach(Entry::close);
    }

    private static void closeAll() {
        List<Entry> closing;
        synchronized (ENTRIES) {
            closing = new ArrayList<>(ENTRIES.values());
        }
        closing.forEach(Entry::close);
    }

    private record Running(PythonPool pool, Path files) {}

    private static final class Entry {
        /** Held while the pool starts, which can take minutes: a killed task must be able to stop waiting for it. */
        private final Lock starting = new ReentrantLock();

        volatile @Nullable Running running;
        int users;

        PythonPool start(Shipment shipment, ZoneId zone, Supplier<Host> host) {
            try {
                starting.lockInterruptibly();
                try {
                    Running started = running;
                    if (started == null) {
                        started = launch(shipment, zone, host.get());
                        running = started;
                    }
                    return started.pool;
                } finally {
                    starting.unlock();
                }
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw new PyFerryException("Interrupted while waiting for Python to start.", e);
            } catch (IOException e) {
                throw new PyFerryException("Cannot write the job's Python files: " + e, e);
            }
        }

        private static Running launch(Shipment shipment, ZoneId zone, Host host) throws IOException {
            Path files = Files.createTempDirectory(host.scratch(), "pyferry-");
            try {
                Path[] path = Code.unpack(shipment.archive().value(), files);
                return new Running(
                        shipment.settings().builder(host).path(path).zone(zone).build(), files);
            } catch (Throwable e) {
                FileUtils.deleteQuietly(files.toFile());
                throw e;
            }
        }

        void close() {
            Running started = running;
            if (started != null) {
                started.pool.close();
                FileUtils.deleteQuietly(started.files.toFile());
            }
        }
    }
}
