package dev.pyferry.cli.files;

import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * A private directory that goes away on close, and also when a signal ends the JVM. It is a
 * directory, not a file, so that a thread still at work cannot create the file again afterwards.
 */
final class ScratchDirectory implements AutoCloseable {
    private final Path path;
    private final Thread onExit = new Thread(this::delete);

    ScratchDirectory() throws IOException {
        this(Path.of(System.getProperty("java.io.tmpdir")), null);
    }

    /** @param replaced the file that a draft in this directory will replace, if any */
    ScratchDirectory(Path parent, @Nullable Path replaced) throws IOException {
        path = PortableFiles.createPrivateDirectory(parent.toAbsolutePath(), replaced);
        Runtime.getRuntime().addShutdownHook(onExit);
    }

    Path resolve(String name) {
        return path.resolve(name);
    }

    @Override
    public void close() {
        delete();
        try {
            Runtime.getRuntime().removeShutdownHook(onExit);
        } catch (IllegalStateException exiting) {
            // The hook is running, and finds nothing left to do.
        }
    }

    private void delete() {
        File[] files = path.toFile().listFiles();
        if (files != null) {
            for (File file : files) {
                file.delete();
            }
            path.toFile().delete();
        }
    }
}
