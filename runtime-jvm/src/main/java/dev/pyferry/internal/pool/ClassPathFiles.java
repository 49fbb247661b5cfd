package dev.pyferry.internal.pool;

import dev.pyferry.PyFerryException;
import java.io.IOException;
import java.io.InputStream;
import java.net.JarURLConnection;
import java.net.URISyntaxException;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.BasicFileAttributeView;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Directories of the class path, as directories on disk, since Python code expects to find its data beside
 * {@code __file__}. One that is on disk already is used in place. One in a jar is unpacked into the work directory.
 *
 * <p>Cleaners of temporary files delete what looks old, and Python may open a data file weeks after its import. So a
 * thread keeps the files looking new, and writes any that has gone again, under the same path. The jars stay open for
 * that, which gives the same bytes even after a deployment has replaced a jar.
 */
final class ClassPathFiles implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(ClassPathFiles.class);
    private static final String PACKAGE_FILE = "__init__.py";
    private static final Duration FRESH = Duration.ofHours(1);

    private record Unpacked(JarFile jar, JarEntry entry, Path file) {}

    private final WorkDirectory work;
    private final List<Path> roots = new ArrayList<>();
    private final List<JarFile> jars = new ArrayList<>();
    private final List<Unpacked> files = new ArrayList<>();
    private final CompletableFuture<Void> closed = new CompletableFuture<>();
    private final Thread keeper = Threads.create("files", this::keep);

    ClassPathFiles(List<URL> directories, WorkDirectory work) {
        this.work = work;
        try {
            for (URL directory : directories) {
                roots.add(root(directory));
            }
            restore();
            if (!files.isEmpty()) {
                keeper.start();
            }
        } catch (RuntimeException | Error e) {
            close();
            throw e;
        }
    }

    /** The directories to import from. */
    List<Path> roots() {
        return roots;
    }

    private Path root(URL url) {
        try {
            if (url.getProtocol().equals("file")) {
                Path directory = Path.of(url.toURI());
                if (Files.isDirectory(directory)) {
                    return Files.exists(directory.resolve(PACKAGE_FILE))
                            ? directory.resolve("..").normalize()
                            : directory;
                }
            } else if (url.openConnection() instanceof JarURLConnection connection) {
                // A cached jar is shared with the class loader, and so could not be closed.
                connection.setUseCaches(false);
                JarFile jar = connection.getJarFile();
                jars.add(jar);
                if (connection.getJarEntry().isDirectory()) {
                    return list(jar, connection.getEntryName().replaceFirst("/?$", "/"));
                }
            }
        } catch (IOException | URISyntaxException e) {
            throw new PyFerryException("Cannot read " + url + ": " + e, e);
        }
        throw new PyFerryException(url + " is not a directory on disk or in a jar, which classPath(...) needs.");
    }

    /** A package keeps its own directory, whose name is the package's. */
    private Path list(JarFile jar, String prefix) {
        Path root = work.home().resolve("jar" + jars.size());
        int start = jar.getEntry(prefix + PACKAGE_FILE) == null
                ? prefix.length()
                : prefix.lastIndexOf('/', prefix.length() - 2) + 1;
        for (JarEntry entry : Collections.list(jar.entries())) {
            if (entry.getName().startsWith(prefix)) {
                Path file = root.resolve(entry.getName().substring(start)).normalize();
                if (!file.startsWith(root)) {
                    throw new PyFerryException(
                            jar.getName() + " has the entry " + entry + ", which leaves its directory.");
                }
                files.add(new Unpacked(jar, entry, file));
            }
        }
        return root;
    }

    /** Writes each file that is missing. */
    synchronized void restore() {
        if (files.isEmpty()) {
            return;
        }
        Path home = work.home();
        for (Unpacked each : files) {
            try {
                if (!refresh(each.file)) {
                    write(each, home.resolve("unpacking"));
                }
            } catch (IOException e) {
                throw WorkDirectory.unwritable(each.file, e);
            }
        }
    }

    /**
     * Renews the time of a file that looks old, and returns whether the file exists. A Python source file keeps its
     * time, since a worker would take a new time for an edit.
     */
    private static boolean refresh(Path file) throws IOException {
        BasicFileAttributeView view = Files.getFileAttributeView(file, BasicFileAttributeView.class);
        Instant now = Instant.now();
        try {
            if (view.readAttributes().lastModifiedTime().toInstant().isBefore(now.minus(FRESH))
                    && !file.toString().endsWith(".py")) {
                view.setTimes(FileTime.from(now), FileTime.from(now), null);
            }
            return true;
        } catch (NoSuchFileException e) {
            return false;
        }
    }

    /** A file gets its name only when it is whole, since a worker may open it at any moment. */
    private static void write(Unpacked each, Path draft) throws IOException {
        if (each.entry.isDirectory()) {
            Files.createDirectories(each.file);
            return;
        }
        try (InputStream in = each.jar.getInputStream(each.entry)) {
            Files.copy(in, draft, StandardCopyOption.REPLACE_EXISTING);
        }
        Files.createDirectories(each.file.getParent());
        Files.move(draft, each.file, StandardCopyOption.ATOMIC_MOVE);
    }

    private void keep() {
        boolean failing = false;
        // The pause grows with the number of files, so that looking at them never takes a noticeable share of a core.
        while (!Threads.upTo(closed, 500L + files.size())) {
            try {
                restore();
                failing = false;
            } catch (PyFerryException e) {
                if (!failing) {
                    LOG.warn("Could not restore the files from the class path, and will keep trying.", e);
                }
                failing = true;
            }
        }
    }

    @Override
    public void close() {
        closed.complete(null);
        Threads.join(keeper, 0);
        for (JarFile jar : jars) {
            try {
                jar.close();
            } catch (IOException e) {
                LOG.debug("Could not close {}", jar.getName(), e);
            }
        }
    }
}
