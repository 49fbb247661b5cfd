package dev.pyferry.internal.protocol;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.exc.InputCoercionException;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * An immutable JSON object whose values are text, longs, doubles, booleans, lists and objects. A null is the same as an
 * absent field. A field that is missing or of another type is the peer's mistake, so reading it throws a {@link
 * ProtocolException}.
 */
public record Json(Map<String, Object> fields) {
    public static final Json EMPTY = new Json(Map.of());

    /**
     * Jackson's thread-local buffers are turned off. One that stayed on a caller's thread would keep the class loader of an
     * application alive after it had been undeployed.
     */
    private static final JsonFactory FACTORY = JsonFactory.builder()
            .disable(JsonFactory.Feature.USE_THREAD_LOCAL_FOR_BUFFER_RECYCLING)
            .build();

    /** Returns a copy that has this field too, or this object itself if the value is null. */
    public Json with(String name, @Nullable Object value) {
        if (value == null) {
            return this;
        }
        Map<String, Object> more = new LinkedHashMap<>(fields);
        more.put(name, value instanceof Integer number ? (Object) number.longValue() : value);
        return new Json(more);
    }

    public boolean has(String name) {
        return fields.containsKey(name);
    }

    public String text(String name) {
        return cast(name, fields.get(name), String.class);
    }

    public String text(String name, String otherwise) {
        return has(name) ? text(name) : otherwise;
    }

    public long number(String name) {
        return cast(name, fields.get(name), Long.class);
    }

    /** Returns a boolean field, or false if it is absent. */
    public boolean flag(String name) {
        return has(name) && cast(name, fields.get(name), Boolean.class);
    }

    /** Returns a field that is an object, or an empty object if it is absent. */
    public Json object(String name) {
        return has(name) ? cast(name, fields.get(name), Json.class) : EMPTY;
    }

    /** Returns a field that is a list of this type, or an empty list if it is absent. */
    public <T> List<T> list(String name, Class<T> type) {
        List<?> items = has(name) ? cast(name, fields.get(name), List.class) : List.of();
        return items.stream().map(item -> cast(name, item, type)).toList();
    }

    private static <T> T cast(String name, @Nullable Object value, Class<T> type) {
        if (value == null || !type.isInstance(value)) {
            throw new ProtocolException("the field \"" + name + "\" is missing or of the wrong type");
        }
        return type.cast(value);
    }

    /** Parses the rest of a buffer. Jackson limits how deeply JSON may nest, which also bounds the recursion here. */
    public static Json parse(ByteBuffer in) {
        byte[] bytes = new byte[in.remaining()];
        in.get(bytes);
        try (JsonParser parser = FACTORY.createParser(bytes)) {
            if (parser.nextToken() != null && read(parser) instanceof Json json && parser.nextToken() == null) {
                return json;
            }
            throw new ProtocolException("the payload is not one JSON object");
        } catch (StreamConstraintsException | InputCoercionException e) {
            throw new ProtocolException("the JSON is over a limit: " + e.getOriginalMessage(), e);
        } catch (IOException e) {
            throw new ProtocolException("the payload is not JSON", e);
        }
    }

    private static @Nullable Object read(JsonParser parser) throws IOException {
        switch (parser.currentToken()) {
            case START_OBJECT -> {
                Map<String, Object> fields = new LinkedHashMap<>();
                for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
                    parser.nextToken();
                    Object value = read(parser);
                    if (value != null) {
                        fields.put(name, value);
                    }
                }
                return new Json(fields);
            }
            case START_ARRAY -> {
                List<@Nullable Object> items = new ArrayList<>();
                while (parser.nextToken() != JsonToken.END_ARRAY) {
                    items.add(read(parser));
                }
                return items;
            }
            default -> {
                return switch (parser.currentToken()) {
                    case VALUE_STRING -> parser.getText();
                    case VALUE_NUMBER_INT -> parser.getLongValue();
                    case VALUE_NUMBER_FLOAT -> finite(parser.getDoubleValue());
                    case VALUE_TRUE, VALUE_FALSE -> parser.getBooleanValue();
                    default -> null;
                };
            }
        }
    }

    private static double finite(double number) {
        if (Double.isInfinite(number)) {
            throw new ProtocolException("a number in the JSON is out of range");
        }
        return number;
    }

    public ByteBuffer toBytes() {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (JsonGenerator out = FACTORY.createGenerator(bytes)) {
            write(this, out);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return ByteBuffer.wrap(bytes.toByteArray());
    }

    private static void write(Object value, JsonGenerator out) throws IOException {
        if (value instanceof Json json) {
            out.writeStartObject();
            for (Map.Entry<String, Object> field : json.fields.entrySet()) {
                out.writeFieldName(field.getKey());
                write(field.getValue(), out);
            }
            out.writeEndObject();
        } else if (value instanceof List<?> items) {
            out.writeStartArray();
            for (Object item : items) {
                write(item, out);
            }
            out.writeEndArray();
        } else {
            out.writeObject(value);
        }
    }

    @Override
    public String toString() {
        return StandardCharsets.UTF_8.decode(toBytes()).toString();
    }
}
