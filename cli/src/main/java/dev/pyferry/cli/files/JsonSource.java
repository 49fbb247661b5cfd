package dev.pyferry.cli.files;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import dev.pyferry.duckdb.Sql;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.arrow.vector.types.pojo.ArrowType.ArrowTypeID;

/** Reads JSON and JSON Lines. A first pass checks every row and finds the {@link JsonType}s; DuckDB makes the second. */
final class JsonSource implements Source {
    /**
     * The column that carries each line as it was written, in place of its keys, when the output is
     * JSON Lines too. Nothing else keeps 1.10, an absent key or a mixed column as they are.
     */
    static final String LINE = "pyferry:line";

    private static final JsonFactory JSON = JsonFactory.builder()
            .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
            .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
            .disable(JsonFactory.Feature.CHARSET_DETECTION)
            .build();

    private final DuckDb database;
    private final Consumer<String> notes;
    private final JsonType row = new JsonType();
    private final Scans scans = new Scans("read_json_objects");

    JsonSource(DuckDb database, Consumer<String> notes) {
        this.database = database;
        this.notes = notes;
    }

    /** A .json file is one array of objects, or objects in any layout. JSON Lines has one on each line. */
    @Override
    public void add(Path file, Format format) throws IOException {
        try (JsonParser parser = JSON.createParser(file.toFile())) {
            boolean lines = format == Format.JSON_LINES;
            boolean array = parser.nextToken() == JsonToken.START_ARRAY && !lines;
            if (array) {
                parser.nextToken();
            }
            for (int previous = 0;
                    parser.hasCurrentToken() && !parser.hasToken(JsonToken.END_ARRAY);
                    parser.nextToken()) {
                int line = parser.currentTokenLocation().getLineNr();
                boolean object = parser.hasToken(JsonToken.START_OBJECT);
                if (object) {
                    row.addRow(parser);
                }
                if (lines
                        && (!object
                                || line == previous
                                || line != parser.currentLocation().getLineNr())) {
                    throw new IOException("line " + line + " is not one whole JSON object, as JSON Lines requires."
                            + " For an array of objects, or another layout, name the file .json.");
                } else if (!object) {
                    throw new IOException("line " + line + " has a row that is not a JSON object.");
                }
                previous = line;
            }
            if (parser.nextToken() != null) {
                throw new IOException(
                        "line " + parser.currentLocation().getLineNr() + " has more after the array's end.");
            }
            // A line break can only stand between tokens, so an object is put on one line without harm.
            scans.add(
                    file,
                    "format = " + Sql.literal(lines ? "newline_delimited" : array ? "array" : "unstructured"),
                    lines ? "json" : "regexp_replace(json, '\\s*[\\r\\n]\\s*', '', 'g') AS json");
        } catch (JsonProcessingException e) {
            String place =
                    e.getLocation() == null ? "" : "line " + e.getLocation().getLineNr() + ": ";
            throw new IOException(
                    place + e.getOriginalMessage().replaceFirst(" \\((start marker|for \\w+ starting).*", ""), e);
        }
    }

    @Override
    public List<String> columns() {
        return List.copyOf(row.fields().keySet());
    }

    @Override
    public Rows read(Request request) throws IOException {
        List<String> arguments = request.arguments();
        boolean wholeLines = request.destination() == Format.JSON_LINES;
        List<String> parsed = wholeLines || !request.passesThrough()
                ? arguments.stream().distinct().toList()
                : columns();
        Optional<String> clash = Sql.clash(parsed);
        if (clash.isPresent()) {
            throw new IOException("the key '" + clash.get() + "' is empty, or differs from another only in letter"
                    + " case. Rename it, or write JSON Lines.");
        }
        Selection selection = new Selection(request);
        List<String> replaced =
                request.results().stream().filter(columns()::contains).toList();
        if (!wholeLines || !request.passesThrough()) {
            requireDoubles(parsed);
            parsed.forEach(name -> selection.keep(name, value(name)));
        } else if (!replaced.isEmpty()) {
            // A patch of null takes out each key that a result replaces. DuckDB then writes the line's numbers anew, so
            // they must fit a double.
            requireDoubles(columns());
            String patch =
                    replaced.stream().map(name -> Sql.literal(name) + ", NULL").collect(joining(", "));
            selection.keep(LINE, "json_merge_patch(json, json_object(" + patch + "))::VARCHAR");
        } else {
            selection.keep(LINE, "json::VARCHAR");
        }
        String lines = scans.table();
        if (!parsed.isEmpty()) {
            String structure = parsed.stream()
                    .map(name ->
                            Sql.literal(name) + ": " + Sql.literal(type(name).sql()))
                    .collect(joining(", ", "to_json({", "})"));
            lines = "(SELECT json, json_transform(json, " + structure + ") AS parsed FROM " + lines + ")";
        }
        for (int index = 0; index < arguments.size(); index++) {
            String name = arguments.get(index);
            selection.pass(name, argument(name, request.hints().get(index).getTypeID(), lines));
        }
        return selection.from(database, lines, request.batchRows());
    }

    /**
     * Returns SQL for a function's argument. JSON has no dates or decimals, so they are made only where the parameter's
     * hint asks for them. A parameter that is hinted as anything but text is never given text.
     */
    private String argument(String name, ArrowTypeID hint, String lines) throws IOException {
        JsonType type = type(name);
        boolean isText = type.hasStrings() || type.mixed();
        String text = value(name) + "::VARCHAR";
        switch (hint) {
            case Int, FloatingPoint, Bool -> {
                if (isText) {
                    throw unexpected(
                            hint == ArrowTypeID.Bool ? "true or false" : "numbers",
                            name,
                            type.hasStrings() ? "it has text in quotes" : "no one type holds all its values");
                }
            }
            case Decimal -> {
                if (isText || type.isNumber()) {
                    String decimal = survey(text, lines).decimal();
                    if (!decimal.matches("DECIMAL.*|DOUBLE")) {
                        throw unexpected("numbers", name, "it has other values");
                    }
                    return "CAST(" + text + " AS " + decimal + ")";
                }
            }
            case Date, Timestamp -> {
                if (isText) {
                    CsvType times = survey(text, lines);
                    if (!times.isTime()) {
                        throw unexpected(
                                "dates or times",
                                name,
                                "they are not all written as 2024-03-31, or all as 2024-03-31T12:00");
                    }
                    return times.cast(text);
                }
            }
            default -> {
                if (type.mixed()) {
                    notes.accept(
                            "Column '" + name + "' is passed as text, because no other type holds all its values.");
                }
            }
        }
        return value(name);
    }

    /** Text in JSON is typed by the same rules as a CSV cell. */
    private CsvType survey(String text, String lines) {
        String query = "SELECT " + CsvType.survey("v") + " FROM (SELECT " + text + " AS v FROM " + lines + ")";
        return database.list(query, CsvType::of).get(0);
    }

    private static IOException unexpected(String wanted, String name, String reason) {
        return new IOException("the function expects " + wanted + " in column '" + name + "', but " + reason + ".");
    }

    private void requireDoubles(List<String> names) throws IOException {
        for (String name : names) {
            String rounded = type(name).rounded();
            if (rounded != null) {
                throw new IOException(
                        "column '" + name + "' holds " + rounded
                                + ", which has more digits than a double. Put it in quotes, or write JSON Lines with the result under a new key.");
            }
        }
    }

    private JsonType type(String name) {
        return Objects.requireNonNull(row.fields().get(name));
    }

    private static String value(String name) {
        return "parsed." + Sql.identifier(name);
    }
}
