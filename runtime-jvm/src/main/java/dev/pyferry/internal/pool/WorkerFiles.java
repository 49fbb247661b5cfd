package dev.pyferry.internal.pool;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The files in a worker's directory, which SPEC.md describes. Each stays open once it has been seen, so it still works
 * after a cleaner of temporary files has deleted its name.
 */
final class WorkerFiles {
    private static final Logger LOG = LoggerFactory.getLogger(WorkerFiles.class);

    private final Path directory;
    /** Not channels, which an interrupt of the calling thread would close. */
    private final Map<String, RandomAccessFile> open = new HashMap<>();

    WorkerFiles(Path directory) {
        this.directory = directory;
    }

    synchronized void openAll() {
        List.of("interrupt", "probe", "stack", "crash").forEach(this::file);
    }

    /** Opening a pipe for reading too means that this never blocks. It must not create a file that is missing. */
    private @Nullable RandomAccessFile file(String name) {
        if (!open.containsKey(name) && Files.exists(directory.resolve(name))) {
            try {
                open.put(name, new RandomAccessFile(directory.resolve(name).toFile(), "rw"));
            } catch (IOException e) {
                LOG.debug("Could not open {} in {}", name, directory, e);
            }
        }
        return open.get(name);
    }

    synchronized void write(String pipe, long call) {
        RandomAccessFile out = file(pipe);
        try {
            if (out != null) {
                out.write(ByteBuffer.allocate(8)
                        .order(ByteOrder.LITTLE_ENDIAN)
                        .putLong(call)
                        .array());
            }
        } catch (IOException e) {
            LOG.debug("Could not write to {} in {}", pipe, directory, e);
        }
    }

    /** The whole text, which is empty if there is no such file. */
    synchronized String read(String name) {
        RandomAccessFile in = file(name);
        if (in == null) {
            return "";
        }
        try {
            byte[] bytes = new byte[Math.toIntExact(in.length())];
            in.seek(0);
            in.readFully(bytes);
            return new String(bytes, StandardCharsets.UTF_8);
        } catch (IOException e) {
            return "";
        }
    }

    synchronized void delete() {
        for (RandomAccessFile file : open.values()) {
            try {
                file.close();
            } catch (IOException e) {
                LOG.debug("Could not close a file in {}", directory, e);
            }
        }
        open.clear();
        WorkDirectory.delete(directory);
    }
}
