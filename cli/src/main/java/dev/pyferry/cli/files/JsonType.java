package dev.pyferry.cli.files;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.pyferry.duckdb.Sql;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The type of everything seen at one place in a JSON Lines file. DuckDB's own detection is not used,
 * because it rounds large integers and turns strings into timestamps and UUIDs.
 */
final class JsonType {
    static final String TEXT = "VARCHAR";

    /** An object with more keys than this is really a map and not a record, so it stays text. */
    private static final int MOST_FIELDS = 1000;

    private enum Kind {
        BOOLEAN,
        SHORT_INTEGER,
        LONG_INTEGER,
        HUGE_INTEGER,
        DOUBLE,
        STRING,
        ARRAY,
        OBJECT
    }

    private final Set<Kind> kinds = EnumSet.noneOf(Kind.class);
    private final Map<String, JsonType> fields = new LinkedHashMap<>();
    private @Nullable JsonType element;
    private @Nullable String rounded;

    /** Takes in the object at the parser as a row, which may have any number of keys. */
    void addRow(JsonParser parser) throws IOException {
        addFields(parser, Integer.MAX_VALUE);
    }

    private void addFields(JsonParser parser, int most) throws IOException {
        for (String key = parser.nextFieldName(); key != null; key = parser.nextFieldName()) {
            parser.nextToken();
            (fields.size() > most
                            ? fields.values().iterator().next()
                            : fields.computeIfAbsent(key, unused -> new JsonType()))
                    .add(parser);
        }
    }

    private void add(JsonParser parser) throws IOException {
        switch (parser.currentToken()) {
            case VALUE_TRUE, VALUE_FALSE -> kinds.add(Kind.BOOLEAN);
            case VALUE_STRING -> kinds.add(Kind.STRING);
            case VALUE_NUMBER_INT -> kinds.add(integerKind(parser));
            case VALUE_NUMBER_FLOAT -> {
                kinds.add(Kind.DOUBLE);
                if (parser.getTextLength() > 18 && !isDouble(parser.getText())) {
                    rounded = parser.getText();
                }
            }
            case START_OBJECT -> {
                kinds.add(Kind.OBJECT);
                addFields(parser, MOST_FIELDS);
            }
            case START_ARRAY -> {
                kinds.add(Kind.ARRAY);
                JsonType items = element == null ? new JsonType() : element;
                element = items;
                while (parser.nextToken() != JsonToken.END_ARRAY) {
                    items.add(parser);
                }
            }
            default -> {}
        }
    }

    private static Kind integerKind(JsonParser parser) throws IOException {
        if (parser.getTextLength() <= 15) {
            return Kind.SHORT_INTEGER;
        }
        return parser.getNumberType() == JsonParser.NumberType.BIG_INTEGER ? Kind.HUGE_INTEGER : Kind.LONG_INTEGER;
    }

    /** Whether the number could have been printed from a double, which takes at most 17 digits. */
    private static boolean isDouble(String number) {
        return new BigDecimal(number).stripTrailingZeros().precision() <= 17;
    }

    Map<String, JsonType> fields() {
        return fields;
    }

    /** Returns a number at or below this place that has more digits than a double holds, or null if there is none. */
    @Nullable
    String rounded() {
        String found = rounded != null || element == null ? rounded : element.rounded();
        for (JsonType field : fields.values()) {
            found = found == null ? field.rounded() : found;
        }
        return found;
    }

    boolean isNumber() {
        return sql().matches("BIGINT|DOUBLE");
    }

    boolean hasStrings() {
        return kinds.contains(Kind.STRING);
    }

    /** Whether the values become text because no other type holds them all. */
    boolean mixed() {
        return sql().equals(TEXT) && !only(Kind.STRING);
    }

    String sql() {
        if (only(Kind.STRING)) {
            return TEXT;
        }
        if (only(Kind.BOOLEAN)) {
            return "BOOLEAN";
        }
        if (only(Kind.SHORT_INTEGER, Kind.LONG_INTEGER)) {
            return "BIGINT";
        }
        if (only(Kind.SHORT_INTEGER, Kind.DOUBLE)) {
            return "DOUBLE";
        }
        if (only(Kind.ARRAY) && element != null) {
            return element.sql() + "[]";
        }
        if (only(Kind.OBJECT)
                && !fields.isEmpty()
                && fields.size() <= MOST_FIELDS
                && Sql.clash(List.copyOf(fields.keySet())).isEmpty()) {
            return fields.entrySet().stream()
                    .map(field -> Sql.identifier(field.getKey()) + " "
                            + field.getValue().sql())
                    .collect(Collectors.joining(", ", "STRUCT(", ")"));
        }
        return TEXT;
    }

    private boolean only(Kind... allowed) {
        return List.of(allowed).containsAll(kinds);
    }
}
