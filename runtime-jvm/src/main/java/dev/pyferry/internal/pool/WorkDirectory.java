package dev.pyferry.internal.pool;

import dev.pyferry.PyFerryException;
import dev.pyferry.Remedy;
import dev.pyferry.internal.system.Platform;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.UserPrincipal;
import java.security.SecureRandom;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * A pool's private directory, with one directory inside for each worker. The pool holds a file lock in it. A later pool
 * that can take the lock knows that the JVM ended without closing the pool, and deletes the directory.
 */
public final class WorkDirectory implements AutoCloseable {
    public static final String WORKER = "pyferry-worker.zip";

    /**
     * Starts the name of each directory of this JVM. It has the JVM's start time as well as its process id, since a
     * container that restarts gives its JVM the same id again.
     */
    private static final String OWN_PREFIX = ownPrefix(ProcessHandle.current());

    private static final String LOCK = "pool.lock";

    /** @param lockKey identifies the lock's file, which is open and so cannot share its key with a later file */
    private record Root(
            Path path, FileChannel lock, @Nullable Object lockKey) {
        boolean isIntact() {
            try {
                return Objects.equals(lockKey, keyOf(path.resolve(LOCK)));
            } catch (IOException e) {
                return false;
            }
        }
    }

    private final Path parent;
    /**
     * New workers use the last root. A cleaner of temporary files has damaged the earlier ones, but they are kept
     * because running workers may still have files in them.
     */
    private final List<Root> roots = new ArrayList<>();

    /**
     * The workers' directories that could not be deleted yet. Windows cannot delete a mapped file, and a dead worker's
     * shared memory stays mapped until its last result has been read.
     */
    private final List<Path> discarded = new ArrayList<>();

    private final UserPrincipal owner;
    private long count;

    public WorkDirectory(@Nullable Path given) {
        parent = Objects.requireNonNullElse(given, Path.of(System.getProperty("java.io.tmpdir")))
                .toAbsolutePath();
        Path root = newRoot();
        try {
            owner = Files.getOwner(root);
        } catch (IOException e) {
            close();
            throw unwritable(root, e);
        }
        sweep();
    }

    private static String ownPrefix(ProcessHandle jvm) {
        long started = jvm.info().startInstant().orElse(Instant.EPOCH).toEpochMilli();
        return "pyferry-" + jvm.pid() + "-" + Long.toString(started, Character.MAX_RADIX) + "-";
    }

    private Path newRoot() {
        try {
            if (!Files.isDirectory(parent)) {
                Files.createDirectories(parent);
            }
            // The path of a Unix socket is limited to about 100 bytes, so the random part of the name is kept short.
            String name = OWN_PREFIX + Long.toString(new SecureRandom().nextLong(1L << 46), Character.MAX_RADIX);
            Path root = Platform.createPrivateDirectory(parent.resolve(name));
            roots.add(lock(root));
            return root;
        } catch (IOException e) {
            throw unwritable(parent, e);
        }
    }

    private static Root lock(Path root) throws IOException {
        // The file is renamed to LOCK only once it is locked, so that another pool never finds it unlocked and deletes
        // this directory.
        Path file = root.resolve("new");
        FileChannel lock = FileChannel.open(file, StandardOpenOption.CREATE, StandardOpenOption.WRITE);
        try {
            Root locked = new Root(root, lock, keyOf(file));
            if (lock.tryLock() != null) {
                Files.move(file, root.resolve(LOCK), StandardCopyOption.REPLACE_EXISTING);
            }
            return locked;
        } catch (IOException e) {
            lock.close();
            throw e;
        }
    }

    /** A directory whose path never changes. If a cleaner has removed it, it is made again. */
    synchronized Path home() {
        Root first = roots.get(0);
        Path path = first.path();
        try {
            if (!first.isIntact()) {
                if (!Files.exists(path, LinkOption.NOFOLLOW_LINKS)) {
                    Files.createDirectories(parent);
                    Platform.createPrivateDirectory(path);
                } else if (!isOwnDirectory(path)) {
                    throw new IOException("someone else has taken its name");
                }
                first.lock().close();
                roots.set(0, lock(path));
            }
            return path;
        } catch (IOException e) {
            throw unwritable(path, e);
        }
    }

    private boolean isOwnDirectory(Path path) throws IOException {
        return Files.isDirectory(path, LinkOption.NOFOLLOW_LINKS)
                && Files.getOwner(path).equals(owner);
    }

    private static @Nullable Object keyOf(Path file) throws IOException {
        return Files.readAttributes(file, BasicFileAttributes.class).fileKey();
    }

    private void sweep() {
        try (DirectoryStream<Path> others = Files.newDirectoryStream(parent, "pyferry-*")) {
            for (Path other : others) {
                // This JVM's own directories are skipped, because closing any descriptor of a lock file releases the
                // process's lock on it.
                if (!other.getFileName().toString().startsWith(OWN_PREFIX) && isAbandoned(other)) {
                    delete(other);
                }
            }
        } catch (IOException | DirectoryIteratorException e) {
            LoggerFactory.getLogger(WorkDirectory.class).debug("Could not look for abandoned directories", e);
        }
    }

    private boolean isAbandoned(Path other) {
        try {
            if (!isOwnDirectory(other)) {
                return false;
            }
            try (FileChannel theirs = FileChannel.open(other.resolve(LOCK), StandardOpenOption.WRITE)) {
                return theirs.tryLock() != null;
            }
        } catch (IOException | OverlappingFileLockException e) {
            return false;
        }
    }

    /** Makes a directory that holds one of the jar's Python files. Each worker gets a fresh copy of what it runs. */
    public synchronized Path create(String resource) {
        // A cleaner of old temporary files may have removed the lock, or the root, of a pool that has run for weeks.
        Root last = roots.get(roots.size() - 1);
        Path root = last.isIntact() ? last.path() : newRoot();
        Path directory = root.resolve(Long.toString(++count));
        try (InputStream in = WorkDirectory.class.getResourceAsStream(resource)) {
            Platform.createPrivateDirectory(directory);
            Files.copy(Objects.requireNonNull(in, resource + " is missing from the jar"), directory.resolve(resource));
            return directory;
        } catch (IOException e) {
            throw unwritable(root, e);
        }
    }

    static PyFerryException unwritable(Path directory, IOException cause) {
        return new PyFerryException(
                "Cannot write to " + directory + " (" + cause + ").", Remedy.NAME_WORK_DIRECTORY, cause);
    }

    /** Deletes a directory that {@link #create} made, now or as soon as a later call can. */
    synchronized void discard(Path directory) {
        discarded.add(directory);
        discarded.removeIf(WorkDirectory::delete);
    }

    /**
     * Returns whether the directory is gone. The lock file is deleted last, so that a later pool still recognises a
     * directory that could not be emptied, and deletes it.
     */
    private static boolean delete(Path directory) {
        Path lock = directory.resolve(LOCK);
        try (Stream<Path> paths = Files.walk(directory)) {
            List<Path> inside = paths.skip(1).sorted(Comparator.reverseOrder()).toList();
            for (Path path : inside) {
                if (!path.equals(lock)) {
                    Files.deleteIfExists(path);
                }
            }
            Files.deleteIfExists(lock);
            Files.deleteIfExists(directory);
        } catch (IOException | UncheckedIOException e) {
            LoggerFactory.getLogger(WorkDirectory.class).debug("Could not delete {}", directory, e);
        }
        return !Files.exists(directory);
    }

    @Override
    public synchronized void close() {
        for (Root root : roots) {
            boolean gone = delete(root.path());
            try {
                root.lock().close();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
            // On Windows, a file that is open keeps its directory from being deleted.
            if (!gone && !delete(root.path())) {
                LoggerFactory.getLogger(WorkDirectory.class).warn("Could not delete {}", root.path());
            }
        }
    }
}
