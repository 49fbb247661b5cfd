package dev.pyferry.cli.files;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.pyferry.duckdb.Sql;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.jspecify.annotations.Nullable;

/**
 * Reads CSV. DuckDB parses it strictly and as text, with nothing left to detect. A first pass finds
 * the {@link CsvType} of the columns that need one, and a second streams the rows.
 */
final class CsvSource implements Source {
    private static final int MOST_ROW_BYTES = 16_000_000;

    private final CsvSpelling spelling;
    private final DuckDb database;
    private final Consumer<String> notes;
    private final CsvLayout layout;
    private final List<String> columns = new ArrayList<>();
    private final List<String> textColumns;
    private final String table;

    CsvSource(Path file, Format format, ReadOptions options, DuckDb database, Consumer<String> notes)
            throws IOException {
        this.database = database;
        this.notes = notes;
        layout = CsvLayout.of(file, format, options);
        spelling = new CsvSpelling(options, layout.delimiter());
        for (String name : layout.header()) {
            if (columns.contains(name)) {
                throw new IOException("its header has '" + name + "' twice. Rename one. If row " + (layout.skip() + 1)
                        + " is not the header, use --skip N.");
            }
            columns.add(name.isEmpty() ? "column" + (columns.size() + 1) : name);
        }
        if (layout.skip() > 0 && options.skip == null) {
            notes.accept("Row " + (layout.skip() + 1) + " is taken as the header.");
        }
        textColumns = options.text.stream()
                .filter(name ->
                        !options.shared || !ColumnNames.matches(name, columns).isEmpty())
                .map(name -> ColumnNames.find(name, columns, format, "Check --text."))
                .toList();
        List<String> names =
                IntStream.range(0, columns.size()).mapToObj(DuckDb::column).toList();
        table = "(FROM read_csv(" + Sql.literal(file) + ", auto_detect = false, hive_partitioning = false"
                + ", strict_mode = true, comment = '', quote = '\"', escape = '\"', allow_quoted_nulls = "
                + layout.quoted()
                + ", max_line_size = " + MOST_ROW_BYTES + ", buffer_size = " + 2 * MOST_ROW_BYTES
                + ", header = true, skip = " + layout.skip() + ", delim = " + Sql.literal(layout.delimiter())
                + names.stream().map(name -> name + ": 'VARCHAR'").collect(joining(", ", ", columns = {", "})"))
                // A spreadsheet's empty row is dropped. In a single column it is a missing value.
                + (names.size() == 1
                        ? ")"
                        : names.stream().map(name -> name + " <> ''").collect(joining(" OR ", " WHERE ", ")")));
    }

    @Override
    public List<String> columns() {
        return columns;
    }

    @Override
    public Rows read(Request request) throws IOException {
        List<String> arguments = request.arguments();
        boolean typedOutput = request.passesThrough() && !request.destination().isDelimited();
        Map<String, CsvType> types = survey(
                (typedOutput ? columns : arguments)
                        .stream()
                                .distinct()
                                .filter(name -> !textColumns.contains(name))
                                .toList(),
                spelling::value);
        Selection selection = new Selection(request);
        for (String name : request.passesThrough() ? columns : List.<String>of()) {
            String type = types.getOrDefault(name, CsvType.EMPTY).exact();
            selection.keep(
                    name,
                    typedOutput && !type.equals(CsvType.TEXT) ? cast(spelling.value(text(name)), type) : text(name));
        }
        for (int index = 0; index < arguments.size(); index++) {
            String name = arguments.get(index);
            selection.pass(name, argument(name, types.get(name), request.hints().get(index)));
        }
        return selection.from(database, table, request.batchRows());
    }

    private Map<String, CsvType> survey(List<String> names, UnaryOperator<String> respell) {
        if (names.isEmpty()) {
            return Map.of();
        }
        // As one tall column, because DuckDB is slow to plan the survey hundreds of times over.
        String cells = "SELECT unnest(range(" + names.size() + ")) AS place, unnest("
                + names.stream().map(this::text).collect(joining(", ", "[", "]")) + ") AS cell FROM " + table;
        Map<String, CsvType> types = new HashMap<>();
        names.forEach(name -> types.put(name, CsvType.EMPTY));
        database.list(
                        "SELECT " + CsvType.survey("v") + ", place FROM (SELECT place, " + respell.apply("cell")
                                + " AS v FROM (" + cells + ")) GROUP BY place",
                        row -> Map.entry(names.get(row.getInt("place")), CsvType.of(row)))
                .forEach(found -> types.put(found.getKey(), found.getValue()));
        return types;
    }

    /** A hint settles what the text alone cannot: whether 007 is a number, and whether n/a is a mistake. */
    private String argument(String name, @Nullable CsvType type, ArrowType hint) throws IOException {
        if (type == null || hint instanceof ArrowType.Utf8) {
            return spelling.orNull(text(name));
        }
        String value = spelling.value(text(name));
        switch (hint.getTypeID()) {
            case Int, FloatingPoint, Decimal -> {
                if (type.isText() && !type.empty()) {
                    value = spelling.number(text(name));
                    type = requireNonNull(
                            survey(List.of(name), spelling::number).get(name));
                    if (type.isText()) {
                        throw new IOException("the function expects numbers in column '" + name + "', but "
                                + notNumbers(name, value));
                    }
                }
                return cast(value, hint instanceof ArrowType.Decimal ? type.decimal() : type.name());
            }
            case Date, Timestamp -> {
                if (!type.empty() && !type.name().matches("DATE|TIMESTAMP.*")) {
                    throw new IOException(
                            "the function expects dates or times in column '" + name + "', but they are not all"
                                    + " written as 2024-03-31, or all as 2024-03-31 12:00. See --date-format and --null.");
                }
            }
            default -> {
                if (type.doubtful()) {
                    notes.accept("Column '" + name + "' is passed as text, because " + notNumbers(name, value));
                }
            }
        }
        return type.isText() ? spelling.orNull(text(name)) : cast(value, type.name());
    }

    private String notNumbers(String name, String value) {
        List<String> examples = database.list(
                "SELECT left(text, 40) FROM (SELECT " + text(name) + " AS text, " + value + " AS v FROM " + table
                        + ") WHERE v IS NOT NULL AND " + CsvType.notNumber("v") + " LIMIT 1",
                row -> row.getString(1));
        return (examples.isEmpty()
                        ? "no number type holds all its values exactly."
                        : "it has the value '" + examples.get(0) + "'.")
                + " See --null, --decimal-comma, --decimal-point and --text.";
    }

    private String text(String name) {
        int index = columns.indexOf(name);
        return layout.spaced() && index > 0
                ? "nullif(ltrim(" + DuckDb.column(index) + ", ' '), '')"
                : DuckDb.column(index);
    }

    private static String cast(String value, String type) {
        return "CAST(" + value + " AS " + type + ")";
    }
}
