package dev.pyferry.cli.files;

import dev.pyferry.duckdb.ArrowView;
import dev.pyferry.duckdb.PythonSql;
import dev.pyferry.duckdb.Sql;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.Field;

/** The database of a user's query. Its tables are files, read as {@link Input} reads them and not as DuckDB would. */
public final class QuerySession implements AutoCloseable {
    private static final String RESULT = Sql.identifier("pyferry:result");
    private static final String STREAM = "pyferry:stream";
    private static final Pattern OWN_READER =
            Pattern.compile("(?i)\\bread_(csv|json|ndjson)|\\.(csv|tsv|json|jsonl|ndjson)(\\.gz|\\.zst)?\\b");
    private static final Pattern MISTAKE = Pattern.compile("(Binder|Catalog) Error|IO Error: No files found");
    private static final Pattern LINE = Pattern.compile("(?m)^LINE (\\d+):");

    private final ReadOptions options;
    private final BufferAllocator allocator;
    private final Consumer<String> notes;
    private final ScratchDirectory scratch = new ScratchDirectory();
    private final DuckDb database;
    private final Map<String, Input> tables = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

    /** Notes are remarks for the user on how files were read. */
    public QuerySession(ReadOptions options, BufferAllocator allocator, Consumer<String> notes) throws IOException {
        this.options = options;
        this.allocator = allocator;
        this.notes = notes;
        options.shared = true;
        database = new DuckDb(allocator, reason -> "The query failed: " + reason);
        // DuckDB would take most of the machine's memory before it spills, and leave too little for Python.
        database.execute("SET temp_directory = " + Sql.literal(scratch.resolve(".")) + "; SET memory_limit = '"
                + Runtime.getRuntime().maxMemory() + "B'");
    }

    public PythonSql functions() {
        return database.adapter();
    }

    /** A query may scan a table more than once, so a file that DuckDB cannot read in place is copied in. */
    public void addTable(String name, Path file) throws IOException {
        if (tables.containsKey(name)) {
            throw new UsageException("Two tables are called '" + name + "', letter case aside.");
        }
        Input input = new Input(file, options, allocator, notes);
        tables.put(name, input);
        Optional<String> inPlace = input.inPlace();
        if (inPlace.isPresent()) {
            database.execute("CREATE VIEW " + Sql.identifier(name) + " AS FROM system.main." + inPlace.get());
            return;
        }
        try (Rows rows = input.readWhole(Request.BATCH_ROWS)) {
            Optional<String> refusal = ArrowView.refusal(Fields.of(rows.reader()));
            if (refusal.isPresent()) {
                throw new FileException("Cannot read " + file + " as a table: " + refusal.get() + ".");
            }
            try (ArrowView unused = functions().view(STREAM, rows.reader())) {
                database.execute("CREATE TABLE " + Sql.identifier(name) + " AS FROM " + Sql.identifier(STREAM));
            }
            if (input.isText()) {
                untypeEmptyColumns(Sql.identifier(name), input.columns());
            }
        } catch (SQLException e) {
            throw new FileException("Cannot read " + file + " as a table: " + e.getMessage(), e);
        }
    }

    /** A text file's column with no values is read as text, which a sum or a function of numbers would refuse. */
    private void untypeEmptyColumns(String table, List<String> columns) {
        List<Long> counts = database.list(
                "SELECT unnest([*COLUMNS(*)]) FROM (SELECT system.main.count(COLUMNS(*)) FROM " + table + ")",
                row -> row.getLong(1));
        for (int index = 0; index < columns.size(); index++) {
            if (counts.get(index) == 0) {
                database.execute("ALTER TABLE " + table + " ALTER " + Sql.identifier(columns.get(index))
                        + " TYPE \"NULL\" USING NULL");
            }
        }
    }

    /**
     * The result is stored, on disk if need be, before it is read. The driver does not say why a streaming query has failed,
     * and asking again would run the functions twice.
     */
    public Rows run(String query) throws IOException {
        addFilesNamedIn(query);
        for (String name : options.text) {
            if (tables.values().stream().noneMatch(input -> input.has(name))) {
                throw new UsageException("No table has a column '" + name + "'. Check --text.");
            }
        }
        try {
            functions().execute("CREATE TABLE " + RESULT + " AS (\n" + query.replaceFirst("[\\s;]+$", "") + "\n)");
            return new Rows(withoutEnums(functions().query("FROM " + RESULT)), List.of(), List.of());
        } catch (SQLException e) {
            throw failure(e);
        }
    }

    /** DuckDB's own message, with lines counted as in the user's query, and without a long list of overloads. */
    private static RuntimeException failure(SQLException cause) {
        String message = LINE.matcher(String.valueOf(cause.getMessage()))
                .replaceAll(line -> "LINE " + (Integer.parseInt(line.group(1)) - 1) + ":")
                .replaceFirst("((?:\n\t.*){7})(?:\n\t.*)++", "$1\n\t...");
        if (message.startsWith("Parser Error")) {
            return new UsageException(message + "\nGive one query, such as a SELECT. WITH can name its steps.");
        }
        return MISTAKE.matcher(message).lookingAt() ? new UsageException(message) : new FileException(message, cause);
    }

    /** DuckDB looks for a table called 'in.csv' before it tries a file, so one of that name keeps its readers out. */
    private void addFilesNamedIn(String query) throws IOException {
        List<String> names = database.list(
                "SELECT DISTINCT value ->> '$' FROM system.main.json_tree(system.main.json_serialize_sql("
                        + Sql.literal(query) + ")) WHERE key = 'table_name'",
                row -> row.getString(1));
        String rest = query;
        for (String name : names) {
            if (Format.named(name).isPresent() && Files.isRegularFile(Path.of(name))) {
                addTable(name, Path.of(name));
                rest = rest.replace(Sql.literal(name), "").replace(Sql.identifier(name), "");
            }
        }
        if (OWN_READER.matcher(rest).find()) {
            notes.accept("A text file that DuckDB reads by itself can be misread without a word, as it guesses the"
                    + " header and the types from a sample. --table NAME=FILE checks every row.");
        }
    }

    /** They come as Arrow dictionaries, which the outputs do not carry. */
    private static ArrowReader withoutEnums(ArrowReader rows) throws IOException {
        for (Field column : Fields.of(rows)) {
            if (Fields.tree(column).anyMatch(part -> part.getDictionary() != null)) {
                rows.close();
                throw new UsageException(
                        "The column \"" + column.getName() + "\" holds an ENUM. Cast it, as with ::VARCHAR.");
            }
        }
        return rows;
    }

    @Override
    public void close() {
        try (scratch;
                database) {
            tables.values().forEach(Input::close);
        }
    }
}
