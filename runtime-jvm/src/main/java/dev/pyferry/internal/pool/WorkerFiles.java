package dev.pyferry.internal.pool;

import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The files in a worker's directory, which SPEC.md describes. Each stays open once it has been seen, so it still works
 * after a cleaner of temporary files has deleted its name.
 *
 * <p>When the host writes to a FIFO, the kernel signals the worker. A write to a plain file raises no signal, so the
 * host announces it with a line on the worker's stdin.
 */
public final class WorkerFiles {
    private static final Logger LOG = LoggerFactory.getLogger(WorkerFiles.class);

    private final WorkDirectory work;
    private final Path directory;
    private final OutputStream stdin;
    /** These are not FileChannels, because an interrupt of the calling thread would close a channel. */
    private final Map<String, RandomAccessFile> open = new HashMap<>();

    private final Set<String> plain = new HashSet<>();
    private boolean isDeleted;

    public WorkerFiles(WorkDirectory work, Path directory, OutputStream stdin) {
        this.work = work;
        this.directory = directory;
        this.stdin = stdin;
    }

    synchronized void openAll() {
        List.of("interrupt", "probe", "stack", "crash", "memory").forEach(this::file);
    }

    synchronized boolean isOpen(String name) {
        return open.containsKey(name);
    }

    /**
     * Returns the open file, or null if the worker has not made it. A FIFO is opened for both reading and writing,
     * because opening only one end would block.
     */
    private @Nullable RandomAccessFile file(String name) {
        if (!isDeleted && !open.containsKey(name) && Files.exists(directory.resolve(name))) {
            try {
                open.put(name, new RandomAccessFile(directory.resolve(name).toFile(), "rw"));
                if (Files.isRegularFile(directory.resolve(name))) {
                    plain.add(name);
                }
            } catch (IOException e) {
                LOG.debug("Could not open {} in {}", name, directory, e);
            }
        }
        return open.get(name);
    }

    public synchronized void write(String name, long call) {
        RandomAccessFile out = file(name);
        try {
            if (out != null) {
                out.write(ByteBuffer.allocate(8)
                        .order(ByteOrder.LITTLE_ENDIAN)
                        .putLong(call)
                        .array());
                // An interrupt is announced with an empty line, so that the pipe has room for those of many calls.
                announce(name, name.equals("interrupt") ? "" : name);
            }
        } catch (IOException e) {
            LOG.debug("Could not write to {} in {}", name, directory, e);
        }
    }

    /** Empties a file, and has the worker write to it again. */
    public synchronized void ask(String name) {
        RandomAccessFile answer = file(name);
        try {
            if (answer != null) {
                answer.setLength(0);
                announce(name, name);
            }
        } catch (IOException e) {
            LOG.debug("Could not ask for {} in {}", name, directory, e);
        }
    }

    private void announce(String name, String line) throws IOException {
        if (plain.contains(name)) {
            stdin.write((line + "\n").getBytes(StandardCharsets.US_ASCII));
            stdin.flush();
        }
    }

    /** The whole text, which is empty if there is no such file. */
    public synchronized String read(String name) {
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

    public synchronized void delete() {
        for (Closeable file :
                Stream.concat(open.values().stream(), Stream.of(stdin)).toList()) {
            try {
                file.close();
            } catch (IOException e) {
                LOG.debug("Could not close a file in {}", directory, e);
            }
        }
        open.clear();
        isDeleted = true;
        work.discard(directory);
    }
}
