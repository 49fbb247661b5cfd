package dev.pyferry.cli.files;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.pyferry.duckdb.ArrowView;
import dev.pyferry.duckdb.PythonSql;
import dev.pyferry.duckdb.Sql;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.Field;

/**
 * The database of a user's query. Its tables are files, read as {@link Input} reads them and not as DuckDB would.
 *
 * <p>DuckDB turns a file's name in a query into a call of one of its readers. Here each reader is hidden by a macro that
 * stands for a table named after the file. That table is missing at first, so the query fails before it runs, and says
 * which file to add. This finds files wherever DuckDB would, also under PIVOT, with no parser of ours.
 */
public final class QuerySession implements AutoCloseable {
    private static final String RESULT = Sql.identifier("pyferry:result");
    private static final String STREAM = "pyferry:stream";
    private static final List<String> READERS = List.of(
            "read_csv",
            "read_csv_auto",
            "read_json",
            "read_json_auto",
            "read_ndjson",
            "read_ndjson_auto",
            "read_parquet",
            "parquet_scan");
    /** The file's name follows in hexadecimal, since the names of tables ignore letter case. */
    private static final String FILE = "pyferry_file_";

    private static final Pattern MISSING = Pattern.compile("Catalog Error: Table with name (.*) does not exist!");
    private static final Pattern READER_OPTIONS =
            Pattern.compile("Binder Error: Macro (read_\\w+|parquet_scan)\\(\\) does not");
    private static final Pattern MISTAKE = Pattern.compile("(Binder|Catalog) Error|IO Error: No files found");
    /** In DuckDB, a Python function has a digest after its name, and one more argument than the user gives it. */
    private static final Pattern DISPATCHER = Pattern.compile(
            "#\\p{XDigit}+(\"?\\(.*?)(?:, )?(?:INTEGER_LITERAL|INTEGER|col\\d+ BIGINT)(?:, /)?(\\)(?:'| ->))");

    private static final Pattern LINE = Pattern.compile("(?m)^LINE (\\d+):");

    private final ReadOptions options;
    private final BufferAllocator allocator;
    private final Consumer<String> notes;
    private final ScratchDirectory scratch = new ScratchDirectory();
    private final DuckDb database;
    private final Map<String, Input> tables = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

    /** Opens an empty database. {@code notes} receives remarks for the user on how files were read. */
    public QuerySession(ReadOptions options, BufferAllocator allocator, Consumer<String> notes) throws IOException {
        this.options = options;
        this.allocator = allocator;
        this.notes = notes;
        database = new DuckDb(allocator, reason -> "The query failed: " + reason);
        // DuckDB would take most of the machine's memory before it spills, and leave too little for Python.
        database.execute("SET temp_directory = " + Sql.literal(scratch.resolve(".")) + "; SET memory_limit = '"
                + Runtime.getRuntime().maxMemory() + "B'");
        for (String reader : READERS) {
            database.execute("CREATE MACRO " + reader + "(path VARCHAR) AS TABLE FROM system.main.query_table('" + FILE
                    + "' || system.main.hex(path))");
        }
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
        try (Rows rows = input.readWhole(List.of(), List.of(), Request.BATCH_ROWS)) {
            Optional<String> refusal = ArrowView.refusal(Fields.of(rows.reader()));
            if (refusal.isPresent()) {
                throw new FileException("Cannot read " + file + " as a table: " + refusal.get() + ".");
            }
            try (ArrowView unused = functions().view(STREAM, rows.reader())) {
                database.execute("CREATE TABLE " + Sql.identifier(name) + " AS FROM " + Sql.identifier(STREAM));
            }
            if (input.format.isText()) {
                untypeEmptyColumns(Sql.identifier(name), input.columns());
            }
        } catch (SQLException e) {
            throw new FileException("Cannot read " + file + " as a table: " + e.getMessage(), e);
        }
    }

    /**
     * Gives the null type to a text file's columns that have no values. They were read as text, which a sum or a
     * function of numbers would refuse.
     */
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
        while (true) {
            try {
                functions().execute("CREATE TABLE " + RESULT + " AS (\n" + query.replaceFirst("[\\s;]+$", "") + "\n)");
                options.requireUse(tables.values());
                return new Rows(withoutEnums(functions().query("FROM " + RESULT)), List.of(), List.of());
            } catch (SQLException e) {
                if (!addMissingFile(String.valueOf(e.getMessage()), query)) {
                    noteUnusedOption();
                    throw failure(e);
                }
            }
        }
    }

    /**
     * Mentions an option that no file has used, since a misspelled --text may be why the query failed. This is only a
     * note, because the query may name files that have not been added yet.
     */
    private void noteUnusedOption() {
        try {
            options.requireUse(tables.values());
        } catch (UsageException unused) {
            notes.accept(String.valueOf(unused.getMessage()));
        }
    }

    /**
     * Adds the file whose table the error says is missing, and returns whether there was one. DuckDB has no reader for
     * Arrow or .bz2 files, so their tables are missing under the file's own name.
     */
    private boolean addMissingFile(String error, String query) throws IOException {
        Matcher missing = MISSING.matcher(error);
        if (!missing.lookingAt()) {
            return false;
        }
        String table = missing.group(1);
        if (table.startsWith(FILE)) {
            addTable(table, Path.of(new String(HexFormat.of().parseHex(table.substring(FILE.length())), UTF_8)));
        } else if (Format.named(Path.of(table)).isPresent() || Input.isPattern(table)) {
            Matcher spellings = Pattern.compile("(?iu)" + Pattern.quote(table)).matcher(query);
            if (spellings.results().anyMatch(other -> !other.group().equals(table))) {
                throw new UsageException(
                        "The query spells " + table + " in two letter cases. Name the files with --table.");
            }
            addTable(table, Path.of(table));
        } else {
            return false;
        }
        return true;
    }

    /** Keeps DuckDB's own message, but counts lines as in the user's query, and shortens a long list of overloads. */
    private RuntimeException failure(SQLException cause) {
        String message = LINE.matcher(String.valueOf(cause.getMessage()))
                .replaceAll(line -> "LINE " + (Integer.parseInt(line.group(1)) - 1) + ":")
                .replaceFirst("((?:\n\t.*){7})(?:\n\t.*)++", "$1\n\t...");
        message = DISPATCHER.matcher(message).replaceAll("$1$2");
        if (message.startsWith("Parser Error")) {
            return new UsageException(message + "\nGive one query, such as a SELECT. WITH can name its steps.");
        }
        Matcher reader = READER_OPTIONS.matcher(message);
        if (reader.lookingAt()) {
            return new UsageException(reader.group(1)
                    + " takes one file or pattern, and no options. See pyferry sql --help"
                    + " for those. DuckDB's own reader, which checks less, is system.main." + reader.group(1) + ".");
        }
        if (message.startsWith("Binder Error: Referenced column")
                && tables.values().stream().anyMatch(input -> input.format.isDelimited())) {
            message += "\nIf a CSV file's header is not its first row, use --skip N.";
        }
        return MISTAKE.matcher(message).lookingAt() ? new UsageException(message) : new FileException(message, cause);
    }

    /** Refuses ENUM columns. They come as Arrow dictionaries, which the output formats do not carry. */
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
