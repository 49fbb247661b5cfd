package dev.pyferry.cli.files;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.Objects;
import java.util.function.Consumer;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.ipc.ArrowReader;

/**
 * A data file to write, in any {@link Format}. The rows go to a draft beside it, which takes its place
 * only when it is whole. So a failure leaves the file as it was, and the file may also be the input.
 */
public final class Output {
    private final Path file;
    private final Format format;

    /** Checks what can be checked before any work is done. */
    public Output(Path file) {
        this.file = file;
        format = Format.of(file);
        if (format == Format.JSON || Format.isCompressed(file)) {
            throw new UsageException(
                    "Cannot write " + file + ": .json and compressed files are only read. Write .jsonl or .csv.");
        }
        if (Files.exists(file) && !(Files.isRegularFile(file) && Files.isWritable(file))) {
            throw new UsageException(file + " is not a writable file.");
        }
        Path directory = directory(file.toAbsolutePath());
        if (!Files.isDirectory(directory) || !Files.isWritable(directory)) {
            throw new UsageException("Cannot write " + file + ": " + directory + " is not a writable directory.");
        }
    }

    public Format format() {
        return format;
    }

    /** Writes all the rows, and leaves the reader open. {@code notes} receives remarks for the user. */
    public void write(ArrowReader rows, boolean keepFormulas, BufferAllocator allocator, Consumer<String> notes) {
        try {
            boolean replacing = Files.exists(file);
            Path target = replacing ? file.toRealPath() : file.toAbsolutePath();
            try (ScratchDirectory scratch = new ScratchDirectory(directory(target), replacing ? target : null)) {
                Path draft = scratch.resolve("output");
                if (format == Format.ARROW || format == Format.ARROW_STREAM) {
                    ArrowSink.write(rows, draft, format);
                } else {
                    try (DuckDb database = new DuckDb(allocator, this::explain)) {
                        switch (format) {
                            case PARQUET -> ParquetSink.write(rows, draft, database);
                            case JSON_LINES -> JsonSink.write(rows, draft, database);
                            default -> CsvSink.write(rows, draft, database, format, keepFormulas, notes);
                        }
                    }
                }
                if (replacing) {
                    // The draft is forced to disk before the move, or a power cut could lose both the old rows and the
                    // new.
                    try (FileChannel channel = FileChannel.open(draft, StandardOpenOption.WRITE)) {
                        channel.force(true);
                    }
                    PortableFiles.copyPermissions(target, draft);
                } else {
                    PortableFiles.giveDefaultPermissions(draft, directory(target));
                }
                Files.move(draft, target, StandardCopyOption.ATOMIC_MOVE);
            }
        } catch (IOException e) {
            throw new FileException(
                    explain(e instanceof FileSystemException ? e.toString() : String.valueOf(e.getMessage())), e);
        }
    }

    private static Path directory(Path absolute) {
        return Objects.requireNonNull(absolute.getParent());
    }

    private String explain(String reason) {
        return "Cannot write " + file + ": " + reason;
    }
}
