package dev.pyferry.internal.binding;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Duration;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Reads the text of a free-form value (SPEC.md, "Free-form values") into maps, lists and single values. */
final class JsonReader {
    /**
     * The parser needs no limits of its own, since the frame's size bounds the text. It must not recycle buffers,
     * because one that is left on a caller's thread would keep this class loader alive.
     */
    private static final JsonFactory FACTORY = JsonFactory.builder()
            .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
            .disable(JsonFactory.Feature.USE_THREAD_LOCAL_FOR_BUFFER_RECYCLING)
            .disable(JsonFactory.Feature.CANONICALIZE_FIELD_NAMES)
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxStringLength(Integer.MAX_VALUE)
                    .maxNameLength(Integer.MAX_VALUE)
                    .build())
            .build();

    /** An object of a Python class, whose name chooses among the variants of a sealed type. */
    record Instance(String className, Map<?, ?> fields) {}

    /** A member of a Python enum. A Java enum takes its name, and any other type its value. */
    record Member(String name, @Nullable Object value) {}

    private JsonReader() {}

    static @Nullable Object parse(String text) {
        try (JsonParser parser = FACTORY.createParser(text.toCharArray())) {
            Objects.requireNonNull(parser.nextToken(), "It is empty.");
            return read(parser);
        } catch (Unfit e) {
            throw e;
        } catch (IOException | RuntimeException e) {
            // The text comes from a worker, and each parser of a tag throws its own kind of exception for malformed
            // text.
            throw new Unfit(text, "that is no free-form value. " + e.getMessage(), e);
        }
    }

    static boolean isSmallInteger(Object value) {
        return value instanceof Integer || value instanceof Long || value instanceof Short || value instanceof Byte;
    }

    private static @Nullable Object read(JsonParser parser) throws IOException {
        return switch (parser.currentToken()) {
            case START_OBJECT -> {
                Map<String, @Nullable Object> fields = new LinkedHashMap<>();
                for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
                    parser.nextToken();
                    fields.put(name, read(parser));
                }
                yield fields.remove("$") instanceof List<?> tag ? tagged(tag, fields) : fields;
            }
            case START_ARRAY -> {
                List<@Nullable Object> items = new ArrayList<>();
                while (parser.nextToken() != JsonToken.END_ARRAY) {
                    items.add(read(parser));
                }
                yield items;
            }
            case VALUE_STRING -> parser.getText();
            case VALUE_NUMBER_INT -> parser.getNumberValue();
            case VALUE_NUMBER_FLOAT -> parser.getDoubleValue();
            case VALUE_TRUE, VALUE_FALSE -> parser.getBooleanValue();
            default -> null;
        };
    }

    private static Object tagged(List<?> tag, Map<?, ?> fields) {
        if (tag.get(0).equals("map")) {
            Map<@Nullable Object, @Nullable Object> map = new LinkedHashMap<>();
            for (Object each : (List<?>) tag.get(1)) {
                List<?> pair = (List<?>) each;
                Containers.put(map, pair.get(0), pair.get(1));
            }
            return map;
        }
        String text = (String) tag.get(1);
        return switch ((String) tag.get(0)) {
            case "record" -> new Instance(text, fields);
            case "enum" -> new Member(text, tag.get(2));
            case "integer" -> new BigInteger(text, 16);
            case "decimal" -> new BigDecimal(text);
            case "uuid" -> UUID.fromString(text);
            case "binary" -> Base64.getDecoder().decode(text);
            case "date" -> LocalDate.parse(text);
            case "time" -> LocalTime.parse(text);
            case "timestamp" -> LocalDateTime.parse(text);
            case "duration" -> Duration.of(Long.parseLong(text), ChronoUnit.MICROS);
            case "zoned" -> {
                ZonedDateTime time = ZonedDateTime.parse(text);
                if (time.getZone() instanceof ZoneOffset offset) {
                    yield offset.equals(ZoneOffset.UTC) ? time.toInstant() : time.toOffsetDateTime();
                }
                yield time;
            }
            default -> throw new IllegalArgumentException("There is no tag " + tag.get(0) + ".");
        };
    }
}
