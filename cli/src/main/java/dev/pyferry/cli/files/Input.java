package dev.pyferry.cli.files;

import java.io.IOException;
import java.io.Reader;
import java.io.Writer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.jspecify.annotations.Nullable;

/** A data file to read, in any {@link Format}. */
public final class Input implements AutoCloseable {
    private final Path file;
    private final Format format;
    private final ScratchDirectory scratch;
    private final Source source;
    private @Nullable DuckDb database;

    /** Notes are remarks for the user on how the file was read. */
    public Input(Path file, ReadOptions options, BufferAllocator allocator, Consumer<String> notes) throws IOException {
        this.file = file;
        if (!Files.isRegularFile(file) || !Files.isReadable(file)) {
            throw new UsageException(file + (Files.exists(file) ? " is not a readable file." : " does not exist."));
        }
        format = Format.of(file);
        scratch = new ScratchDirectory();
        try {
            source = switch (format) {
                case ARROW, ARROW_STREAM -> new ArrowSource(file, allocator);
                case PARQUET -> new ParquetSource(link(), connect(allocator), allocator);
                case CSV, TSV ->
                    new CsvSource(asUtf8(options.encoding, false), format, options, connect(allocator), notes);
                case JSON_LINES -> new JsonSource(asUtf8(options.encoding, true), connect(allocator), notes);
            };
        } catch (IOException e) {
            close();
            throw failure(e);
        } catch (RuntimeException e) {
            close();
            throw e;
        }
    }

    public List<String> columns() {
        return source.columns();
    }

    public boolean has(String name) {
        return !ColumnNames.matches(name, columns()).isEmpty();
    }

    /** The exact name of a column that is spelled as {@link ColumnNames} allows. The advice is for when there is none. */
    public String column(String name, String advice) {
        return ColumnNames.find(name, columns(), format, advice);
    }

    /** Whether the columns' types are inferred from their text. */
    public boolean isUntyped() {
        return format.isDelimited();
    }

    boolean isText() {
        return format.isDelimited() || format == Format.JSON_LINES;
    }

    /** Starts the one pass over the rows. */
    public Rows read(Request request) {
        try {
            return source.read(request);
        } catch (IOException e) {
            throw failure(e);
        }
    }

    /** The same for all columns, each as a function without hints would receive it. */
    public Rows readWhole(int batchRows) {
        List<ArrowType> hints = Collections.nCopies(columns().size(), ArrowType.Null.INSTANCE);
        return read(new Request(columns(), hints, false, List.of(), Format.ARROW, batchRows));
    }

    /** See {@link Source#inPlace}. It is valid until this input is closed. */
    Optional<String> inPlace() {
        try {
            return source.inPlace();
        } catch (IOException e) {
            throw failure(e);
        }
    }

    private DuckDb connect(BufferAllocator allocator) {
        database = new DuckDb(allocator, this::explain);
        return database;
    }

    /** DuckDB takes a file's name for a pattern, a URL or a partition, so it gets a plain one. */
    private Path link() throws IOException {
        return Files.createSymbolicLink(scratch.resolve("input"), file.toAbsolutePath());
    }

    private Path asUtf8(Charset encoding, boolean dropByteOrderMark) throws IOException {
        try (Reader text = Files.newBufferedReader(file, encoding)) {
            boolean marked = ByteOrderMark.skip(text);
            if (encoding.equals(StandardCharsets.UTF_8) && !(marked && dropByteOrderMark)) {
                return link();
            }
            Path copy = scratch.resolve("input");
            try (Writer out = Files.newBufferedWriter(copy)) {
                text.transferTo(out);
            }
            return copy;
        }
    }

    private FileException failure(IOException cause) {
        String reason = cause instanceof CharacterCodingException ? Advice.WRONG_ENCODING : cause.getMessage();
        return new FileException(explain(String.valueOf(reason)), cause);
    }

    private String explain(String reason) {
        return "Cannot read " + file + ": "
                + Advice.after(reason.replace(scratch.resolve("input").toString(), file.toString()));
    }

    @Override
    public void close() {
        try (scratch) {
            if (database != null) {
                database.close();
            }
        }
    }
}
