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
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.jspecify.annotations.Nullable;

/**
 * Reads CSV. DuckDB parses it strictly and as text, with nothing left to detect. A first pass finds
 * the {@link CsvType} of the columns that need one, and a second streams the rows.
 */
final class CsvSource implements Source {
    private static final int MOST_ROW_BYTES = 16_000_000;

    private final ReadOptions options;
    private final DuckDb database;
    private final Consumer<String> notes;
    private final List<String> columns = new ArrayList<>();
    private final Scans scans = new Scans("read_csv");
    private CsvSpelling spelling;

    CsvSource(ReadOptions options, DuckDb database, Consumer<String> notes) {
        this.options = options;
        this.database = database;
        this.notes = notes;
        spelling = new CsvSpelling(options, false);
    }

    /** Each file may have its own layout, but must have the first file's columns, in any order. */
    @Override
    public void add(Path file, Format format) throws IOException {
        CsvLayout layout = CsvLayout.of(file, format, options);
        CsvLines.tidy(file, layout);
        spelling = new CsvSpelling(options, spelling.semicolons() || layout.delimiter() == ';');
        List<String> header = new ArrayList<>();
        for (String name : layout.header()) {
            if (header.contains(name)) {
                throw new IOException("its header has '" + name + "' twice. Rename one. If row " + (layout.skip() + 1)
                        + " is not the header, use --skip N.");
            }
            header.add(name.isEmpty() ? "column" + (header.size() + 1) : name);
        }
        if (columns.isEmpty()) {
            columns.addAll(header);
            if (layout.skip() > 0 && options.skip == null) {
                notes.accept("Row " + (layout.skip() + 1) + " is taken as the header.");
            }
        }
        List<String> cells = header.stream()
                .map(name -> ColumnNames.matches(name, columns))
                .filter(matches -> matches.size() == 1)
                .map(matches -> text(matches.get(0)))
                .distinct()
                .toList();
        if (cells.size() != columns.size() || header.size() != columns.size()) {
            throw Source.unlikeFirst("the columns " + header, columns);
        }
        scans.add(
                file,
                "auto_detect = false, strict_mode = true, comment = '', quote = '\"', escape = '\"'"
                        + ", allow_quoted_nulls = " + layout.quoted()
                        + ", max_line_size = " + MOST_ROW_BYTES + ", buffer_size = " + 2 * MOST_ROW_BYTES
                        + ", header = true, skip = " + layout.skip() + ", delim = " + Sql.literal(layout.delimiter())
                        + cells.stream().map(cell -> cell + ": 'VARCHAR'").collect(joining(", ", ", columns = {", "}")),
                columns.stream()
                        .map(this::text)
                        .map(cell -> layout.spaced() && !cell.equals(cells.get(0))
                                ? "nullif(ltrim(" + cell + ", ' '), '') AS " + cell
                                : cell)
                        .collect(joining(", ")));
    }

    /**
     * Returns SQL for all rows except a spreadsheet's empty ones. In a file of one column those stay, as missing
     * values.
     */
    private String table() {
        return columns.size() == 1
                ? scans.table()
                : columns.stream()
                        .map(name -> text(name) + " <> ''")
                        .collect(joining(" OR ", "(FROM " + scans.table() + " WHERE ", ")"));
    }

    @Override
    public List<String> columns() {
        return columns;
    }

    @Override
    public Rows read(Request request) throws IOException {
        List<String> arguments = request.arguments();
        List<String> textColumns = options.text.stream()
                .flatMap(name -> ColumnNames.matches(name, columns).stream())
                .toList();
        boolean typedOutput = request.passesThrough() && !request.destination().isDelimited();
        Map<String, CsvType> types = survey(
                (typedOutput ? columns : arguments)
                        .stream()
                                .distinct()
                                .filter(name -> !textColumns.contains(name))
                                .toList(),
                spelling::value);
        for (String name : request.keys()) {
            requireDistinctKeys(name, types.getOrDefault(name, CsvType.EMPTY));
        }
        for (String name : request.order()) {
            if (types.getOrDefault(name, CsvType.EMPTY).doubtful()) {
                throw new IOException("column '" + name + "' would be ordered as text, because " + untyped(name));
            }
        }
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
        return selection.from(database, table(), request.batchRows());
    }

    private Map<String, CsvType> survey(List<String> names, UnaryOperator<String> respell) {
        if (names.isEmpty()) {
            return Map.of();
        }
        // The columns are stacked into one, because DuckDB is slow to plan a separate survey for each of hundreds of
        // columns.
        String cells = "SELECT unnest(range(" + names.size() + ")) AS place, unnest("
                + names.stream().map(this::text).collect(joining(", ", "[", "]")) + ") AS cell FROM " + table();
        Map<String, CsvType> types = new HashMap<>();
        names.forEach(name -> types.put(name, CsvType.EMPTY));
        database.list(
                        "SELECT " + CsvType.survey("v") + ", place FROM (SELECT place, " + respell.apply("cell")
                                + " AS v FROM (" + cells + ")) GROUP BY place",
                        row -> Map.entry(names.get(row.getInt("place")), CsvType.of(row)))
                .forEach(found -> types.put(found.getKey(), found.getValue()));
        return types;
    }

    /**
     * Refuses keys such as 1.10 and 1.1. They are one key if they are prices and two if they are versions, and the file
     * does not say which.
     */
    private void requireDistinctKeys(String name, CsvType type) throws IOException {
        if (type.name().equals("DOUBLE") && !options.decimalPoint && !options.decimalComma) {
            List<String> twins = database.list(
                    "SELECT min(v) || ' and ' || max(v) FROM (SELECT " + spelling.value(text(name)) + " AS v FROM "
                            + table() + ") GROUP BY v::DOUBLE HAVING min(v) <> max(v) ORDER BY 1 LIMIT 1",
                    row -> row.getString(1));
            if (!twins.isEmpty()) {
                throw new IOException("column '" + name + "' has the keys " + twins.get(0)
                        + ". Use --text to keep them apart, or --decimal-point to group them as one number.");
            }
        }
    }

    /**
     * Returns SQL for a function's argument. The parameter's hint settles what the text alone cannot: whether 007 is a
     * number, and whether n/a is a mistake.
     */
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
                                + example(name, value, CsvType.notNumber("v")));
                    }
                }
                return cast(value, hint instanceof ArrowType.Decimal ? type.decimal() : type.name());
            }
            case Bool -> {
                // Python would take any text for true, even "no".
                if (type.isText() && !type.empty()) {
                    throw new IOException("the function expects true or false in column '" + name + "', but "
                            + example(name, value, "lower(v) NOT IN ('true', 'false')"));
                }
            }
            case Date, Timestamp -> {
                if (!type.empty() && !type.isTime()) {
                    throw new IOException(
                            "the function expects dates or times in column '" + name + "', but they are not all"
                                    + " written as 2024-03-31, or all as 2024-03-31 12:00. See --date-format and --null.");
                }
            }
            default -> {
                if (type.doubtful()) {
                    notes.accept("Column '" + name + "' is passed as text, because " + untyped(name));
                }
            }
        }
        return type.isText() ? spelling.orNull(text(name)) : type.cast(value);
    }

    private String untyped(String name) {
        return example(name, spelling.value(text(name)), CsvType.notTyped("v"));
    }

    private String example(String name, String value, String condition) {
        List<String> examples = database.list(
                "SELECT left(text, 40) FROM (SELECT " + text(name) + " AS text, " + value + " AS v FROM " + table()
                        + ") WHERE v IS NOT NULL AND " + condition + " LIMIT 1",
                row -> row.getString(1));
        return (examples.isEmpty()
                        ? "no one type holds all its values exactly."
                        : "it has the value '" + examples.get(0) + "'.")
                + " See --null, --decimal-comma, --decimal-point, --date-format and --text.";
    }

    private String text(String name) {
        return DuckDb.column(columns.indexOf(name));
    }

    private static String cast(String value, String type) {
        return "CAST(" + value + " AS " + type + ")";
    }
}
