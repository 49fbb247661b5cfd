package dev.pyferry.internal.pool;

import dev.pyferry.internal.scheduler.Scheduler;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Arrays;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.zip.InflaterInputStream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reloads a pool when a file of its code no longer holds what the workers run.
 *
 * <p>It looks at the files by name, several times a second. Unlike the system's notifications, that works however an
 * editor saves, and on a directory that is mounted into a container. It acts only once two looks in a row agree, so that
 * it does not load a file that is half written, or missing for the moment of a rename.
 */
public final class Watcher implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Watcher.class);
    private static final long PERIOD_NANOS = 100_000_000;

    /** How many levels of packages are searched for the file that mends a failed reload. */
    private static final int DEPTH = 4;

    private final Pool pool;
    private final Runnable reload;
    private final Thread thread = Threads.create("watcher", this::run);
    private volatile boolean closed;

    /**
     * Whether the last reload failed. The fix may then be saved in a file that the running code does not import, so
     * neighbouring files are watched too.
     */
    private boolean broken;

    public Watcher(Pool pool, Runnable reload) {
        this.pool = pool;
        this.reload = reload;
        thread.start();
    }

    private void run() {
        Map<Path, Object> previous = Map.of();
        Map<Path, Object> handled = Map.of();
        while (!closed) {
            var unused = Thread.interrupted();
            LockSupport.parkNanos(PERIOD_NANOS);
            Map<Path, String> sources = ((Code) pool.ask(Scheduler::version)).sources();
            Map<Path, Object> stamps = stamps(sources.keySet(), broken);
            if (stamps.equals(previous) && !stamps.equals(handled)) {
                // This look comes before the reload, so that a save during the reload is not missed.
                Map<Path, Object> around = stamps(sources.keySet(), true);
                broken = !reloadIfChanged(sources);
                handled = broken ? around : stamps;
            }
            previous = stamps;
        }
    }

    /** Returns whether the workers now run what the files hold. */
    private boolean reloadIfChanged(Map<Path, String> sources) {
        List<Path> changed = sources.keySet().stream()
                .filter(file -> !holds(file, Objects.requireNonNull(sources.get(file))))
                .toList();
        try {
            if (!changed.isEmpty()) {
                reload.run();
                LOG.info("Reloaded after a change to {}.", changed);
            }
            return true;
        } catch (RuntimeException e) {
            if (!closed) {
                LOG.error("The old code still runs after a change to {}. {}", changed, e.getMessage());
            }
            return false;
        }
    }

    private static boolean holds(Path file, String source) {
        try (InputStream pinned = new InflaterInputStream(
                new ByteArrayInputStream(Base64.getDecoder().decode(source)))) {
            return Arrays.equals(pinned.readAllBytes(), Files.readAllBytes(file));
        } catch (IOException e) {
            return false;
        }
    }

    /** For each file that exists, something that changes whenever it is written or replaced. */
    private static Map<Path, Object> stamps(Set<Path> files, boolean withNeighbours) {
        Map<Path, Object> stamps = new HashMap<>();
        for (Path file : files) {
            stamp(file, stamps);
        }
        if (withNeighbours) {
            files.stream().map(Path::getParent).distinct().forEach(directory -> stampAll(directory, stamps));
        }
        return stamps;
    }

    private static void stamp(Path file, Map<Path, Object> stamps) {
        try {
            stamps.put(file, Files.readAttributes(file, "lastModifiedTime,size,fileKey"));
        } catch (IOException e) {
            stamps.remove(file);
        }
    }

    private static void stampAll(Path root, Map<Path, Object> stamps) {
        try {
            Files.walkFileTree(root, Set.of(), DEPTH, new SimpleFileVisitor<>() {
                @Override
                public FileVisitResult preVisitDirectory(Path directory, BasicFileAttributes attributes) {
                    // Only a directory whose name is an identifier can be a package, which rules out .git and
                    // site-packages.
                    return directory.equals(root)
                                    || directory.getFileName().toString().matches("(?U)\\w+")
                            ? FileVisitResult.CONTINUE
                            : FileVisitResult.SKIP_SUBTREE;
                }

                @Override
                public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) {
                    if (file.toString().endsWith(".py")) {
                        stamp(file, stamps);
                    }
                    return FileVisitResult.CONTINUE;
                }

                @Override
                public FileVisitResult visitFileFailed(Path file, IOException e) {
                    return FileVisitResult.CONTINUE;
                }
            });
        } catch (IOException e) {
            LOG.debug("Could not list {}", root, e);
        }
    }

    @Override
    public void close() {
        closed = true;
        // The interrupt ends the wait for a reload. It is repeated, since the thread clears one that comes early.
        while (thread.isAlive()) {
            thread.interrupt();
            Threads.join(thread, 10);
        }
    }
}
