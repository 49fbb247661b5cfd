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

/** Reads JSON Lines. A first pass checks every line and finds the {@link JsonType}s; DuckDB makes the second. */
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

    private final Path file;
    private final DuckDb database;
    private final Consumer<String> notes;
    private final JsonType row = new JsonType();

    JsonSource(Path file, DuckDb database, Consumer<String> notes) throws IOException {
        this.file = file;
        this.database = database;
        this.notes = notes;
        try (JsonParser parser = JSON.createParser(file.toFile())) {
            int previous = 0;
            while (parser.nextToken() != null) {
                int line = parser.currentTokenLocation().getLineNr();
                boolean object = parser.hasToken(JsonToken.START_OBJECT);
                if (object) {
                    row.addRow(parser);
                }
                if (!object
                        || line == previous
                        || line != parser.currentLocation().getLineNr()) {
                    throw new IOException("line " + line + " is not one whole JSON object, as JSON Lines requires.");
                }
                previous = line;
            }
        } catch (JsonProcessingException e) {
            String place =
                    e.getLocation() == null ? "" : "line " + e.getLocation().getLineNr() + ": ";
            throw new IOException(
                    place + e.getOriginalMessage().replaceFirst(" \\((start marker|for \\w+ starting).*", ""), e);
        }
        if (row.fields().isEmpty()) {
            throw new IOException("it has no keys, so its columns are unknown.");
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
            // A patch of null takes out a key that a result replaces, and spells the numbers anew.
            requireDoubles(columns());
            String patch =
                    replaced.stream().map(name -> Sql.literal(name) + ", NULL").collect(joining(", "));
            selection.keep(LINE, "json_merge_patch(json, json_object(" + patch + "))::VARCHAR");
        } else {
            selection.keep(LINE, "json::VARCHAR");
        }
        for (String name : arguments) {
            selection.pass(name, value(name));
            if (type(name).mixed()) {
                notes.accept("Column '" + name + "' is passed as text, because no other type holds all its values.");
            }
        }
        String lines = "read_ndjson_objects(" + Sql.literal(file) + ", hive_partitioning = false)";
        if (!parsed.isEmpty()) {
            String structure = parsed.stream()
                    .map(name ->
                            Sql.literal(name) + ": " + Sql.literal(type(name).sql()))
                    .collect(joining(", ", "to_json({", "})"));
            lines = "(SELECT json, json_transform(json, " + structure + ") AS parsed FROM " + lines + ")";
        }
        return selection.from(database, lines, request.batchRows());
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
