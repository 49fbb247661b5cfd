package dev.pyferry.cli.files;

import dev.pyferry.duckdb.Sql;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.jspecify.annotations.Nullable;

/** A data file to read, in any {@link Format}, or all the files that match a pattern. */
public final class Input implements AutoCloseable {
    private static final Pattern WILDCARD = Pattern.compile("[*?\\[]");

    /** A folder such as year=2024, at or below a pattern's first wildcard, holds a column's value in its name. */
    private static final Pattern PARTITION = Pattern.compile("=[^/]*/");

    final Format format;

    private final Path name;
    private final BufferAllocator allocator;
    private final ScratchDirectory scratch = new ScratchDirectory();
    private final Source source;
    /** Maps each of our links and copies to the user's file, so that an error can name the file that the user knows. */
    private final Map<String, Path> originals = new HashMap<>();

    private @Nullable DuckDb database;

    /** Opens the files and checks them. {@code notes} receives remarks for the user on how they were read. */
    public Input(Path name, ReadOptions options, BufferAllocator allocator, Consumer<String> notes) throws IOException {
        this.name = name;
        this.allocator = allocator;
        try {
            List<Path> files = files();
            format = Format.of(files.get(0));
            boolean partitioned = !Files.exists(name) && isPartitioned(files);
            if (partitioned && format != Format.PARQUET) {
                throw new UsageException("The folders of " + name + " hold a column in their names, as in year=2024."
                        + " Only Parquet is read that way.");
            }
            source = switch (format) {
                case ARROW, ARROW_STREAM -> new ArrowSource(allocator);
                case PARQUET -> new ParquetSource(partitioned ? name : null, database(), allocator);
                case CSV, TSV -> new CsvSource(options, database(), notes);
                case JSON_LINES, JSON -> new JsonSource(database(), notes);
            };
            files.forEach(file -> add(file, options.encoding()));
            if (columns().isEmpty()) {
                throw new FileException(explain("it has no keys or columns."));
            }
        } catch (RuntimeException e) {
            close();
            throw e;
        }
    }

    static boolean isPattern(String name) {
        return WILDCARD.matcher(name).find();
    }

    /** Lists the files to read. A name that looks like a pattern is taken literally if such a file exists. */
    private List<Path> files() {
        List<Path> files = Files.exists(name)
                ? List.of(name)
                : database().list("FROM glob(" + Sql.literal(name) + ") ORDER BY 1", row -> Path.of(row.getString(1)));
        if (files.isEmpty()) {
            throw new UsageException(name + (isPattern(name.toString()) ? " matches no file." : " does not exist."));
        }
        for (Path file : files) {
            if (!Files.isRegularFile(file) || !Files.isReadable(file)) {
                throw new UsageException(file + " is not a readable file.");
            }
            if (Format.of(file) != Format.of(files.get(0))) {
                throw new UsageException(name + " matches two formats: " + files.get(0) + " and " + file + ".");
            }
        }
        return files;
    }

    private boolean isPartitioned(List<Path> files) {
        String fixed = WILDCARD.split(name.toString(), 2)[0];
        String folder = fixed.substring(0, fixed.lastIndexOf('/') + 1);
        return files.stream()
                .anyMatch(file ->
                        PARTITION.matcher(file.toString().replace(folder, "")).find());
    }

    /**
     * DuckDB may take a file's name for a pattern, a URL or a partition, so it is given a link or copy with a plain
     * name.
     */
    private void add(Path file, Charset encoding) {
        Path plain = scratch.resolve(originals.size() + ".input");
        originals.put(plain.toString(), file);
        try {
            if (format.isText()) {
                source.add(TextFiles.plain(file, format, encoding, plain), format);
            } else {
                source.add(format == Format.PARQUET ? PortableFiles.alias(plain, file) : file, format);
            }
        } catch (IOException e) {
            throw failure(file, e);
        }
    }

    public List<String> columns() {
        return source.columns();
    }

    public boolean has(String name) {
        return !ColumnNames.matches(name, columns()).isEmpty();
    }

    /**
     * Returns the exact name of a column that is spelled as {@link ColumnNames} allows. If there is no such column, the
     * error ends with the advice.
     */
    public String column(String name, String advice) {
        return ColumnNames.find(name, columns(), format, advice);
    }

    /** Starts reading the rows. An input can be read only once. */
    public Rows read(Request request) {
        try {
            return source.read(request);
        } catch (IOException e) {
            throw failure(name, e);
        }
    }

    /** Starts reading all columns, each with the type that a function without hints would receive. */
    public Rows readWhole(List<String> keys, List<String> order, int batchRows) {
        List<ArrowType> hints = Collections.nCopies(columns().size(), ArrowType.Null.INSTANCE);
        return read(new Request(columns(), hints, keys, order, false, List.of(), Format.ARROW, batchRows));
    }

    /** Returns the SQL of {@link Source#inPlace}, which is valid until this input is closed. */
    Optional<String> inPlace() {
        try {
            return source.inPlace();
        } catch (IOException e) {
            throw failure(name, e);
        }
    }

    private DuckDb database() {
        if (database == null) {
            database = new DuckDb(allocator, this::explain);
        }
        return database;
    }

    private static FileException failure(Path file, IOException cause) {
        return new FileException("Cannot read " + file + ": " + Advice.after(cause), cause);
    }

    private String explain(String reason) {
        String named = reason;
        Path subject = name;
        for (Map.Entry<String, Path> file : originals.entrySet()) {
            if (named.contains(file.getKey())) {
                subject = file.getValue();
                named = named.replace(file.getKey() + ": ", "").replace(file.getKey(), subject.toString());
            }
        }
        return "Cannot read " + subject + ": " + Advice.after(named);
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
