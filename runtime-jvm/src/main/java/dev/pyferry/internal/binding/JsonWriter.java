package dev.pyferry.internal.binding;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import dev.pyferry.BindingException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.Year;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.util.Arrays;
import java.util.Base64;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Writes a value whose type no column has, by the classes of its parts. The text is JSON, in which
 * {@code {"$": [tag, ...]}} stands for whatever JSON lacks (SPEC.md, "Free-form values").
 */
final class JsonWriter {
    /** The deepest nesting that Python's stack has room for. The limit also stops an object that contains itself. */
    static final int MAX_DEPTH = 200;
    /** Python may refuse to read an integer of more than 640 decimal digits. */
    private static final int MAX_DECIMAL_BITS = 2000;

    private static final DateTimeFormatter TIME = DateTimeFormatter.ofPattern("HH:mm:ss.SSSSSS", Locale.ROOT);

    private final StringBuilder out = new StringBuilder();

    private JsonWriter() {}

    static String text(Object value) {
        JsonWriter writer = new JsonWriter();
        writer.write(value, 0);
        return writer.out.toString();
    }

    private void write(@Nullable Object value, int depth) {
        if (value == null || value instanceof Boolean || value instanceof Double || JsonReader.isSmallInteger(value)) {
            out.append(value);
        } else if (value instanceof String text) {
            quote(text);
        } else if (depth > MAX_DEPTH) {
            // The error leaves the value out, since printing one that contains itself would never end.
            throw new Unfit(
                    "a " + value.getClass().getSimpleName(),
                    "it is nested more than " + MAX_DEPTH + " deep, or contains itself.");
        } else {
            try {
                other(value, depth);
            } catch (BindingException e) {
                throw new Unfit(value, "that cannot be read. " + e.getMessage());
            }
        }
    }

    private void other(Object value, int depth) {
        Wrapper wrapper = Wrapper.of(JavaType.classOf(value));
        if (wrapper != null) {
            write(wrapper.unwrap(value), depth + 1);
        } else if (value instanceof Map<?, ?> map) {
            map(map, depth);
        } else if (value instanceof Collection<?> items) {
            items(items, depth);
        } else if (value instanceof Optional<?> optional) {
            write(optional.orElse(null), depth + 1);
        } else if (value.getClass().isRecord()) {
            bean(value, depth);
        } else if (scalar(value)) {
            return;
        } else if (value.getClass().isArray()) {
            items(Sequence.boxed(value), depth);
        } else if (JsonNodes.isNode(value.getClass())) {
            write(JsonNodes.content(value), depth);
        } else if (Bean.isBean(value.getClass())) {
            bean(value, depth);
        } else {
            throw new Unfit(value, "Python has no form for that class.");
        }
    }

    /** Writes the value and returns true if it is a single value. */
    private boolean scalar(Object value) {
        if (value instanceof Float number) {
            out.append(number.doubleValue());
        } else if (value instanceof Year || (value instanceof BigInteger big && big.bitLength() < MAX_DECIMAL_BITS)) {
            out.append(value);
        } else if (value instanceof BigInteger big) {
            tagged("integer", big.toString(16));
        } else if (value instanceof BigDecimal) {
            tagged("decimal", value.toString());
        } else if (value instanceof UUID) {
            tagged("uuid", value.toString());
        } else if (value instanceof Enum<?> constant) {
            quote(constant.name());
        } else if (value instanceof byte[] bytes) {
            tagged("binary", Base64.getEncoder().encodeToString(bytes));
        } else if (value instanceof ByteBuffer buffer) {
            return scalar(Scalars.remaining(buffer));
        } else if (value instanceof LocalDate) {
            tagged("date", value.toString());
        } else if (value instanceof LocalTime time) {
            tagged("time", TIME.format(time));
        } else if (value instanceof LocalDateTime time) {
            tagged("timestamp", time.toLocalDate() + "T" + TIME.format(time));
        } else if (value instanceof Instant instant) {
            return scalar(instant.atZone(ZoneOffset.UTC));
        } else if (value instanceof OffsetDateTime time) {
            return scalar(time.toZonedDateTime());
        } else if (value instanceof ZonedDateTime time) {
            tagged("zoned", Times.zoned(time));
        } else if (value instanceof Duration duration) {
            tagged("duration", Long.toString(Times.micros(duration)));
        } else if (Scalars.of(JavaType.classOf(value)) != null) {
            quote(value.toString());
        } else {
            return false;
        }
        return true;
    }

    private void items(Collection<?> items, int depth) {
        String separator = "";
        out.append('[');
        for (Object item : items) {
            out.append(separator);
            write(item, depth + 1);
            separator = ",";
        }
        out.append(']');
    }

    private void map(Map<?, ?> map, int depth) {
        if (!map.keySet().stream().allMatch(key -> key instanceof String && !key.equals("$"))) {
            List<?> pairs = map.entrySet().stream()
                    .map(entry -> Arrays.asList(entry.getKey(), entry.getValue()))
                    .toList();
            out.append("{\"$\":[\"map\",");
            items(pairs, depth + 1);
            out.append("]}");
            return;
        }
        String separator = "";
        out.append('{');
        for (Map.Entry<?, ?> entry : map.entrySet()) {
            field(separator, (String) entry.getKey(), entry.getValue(), depth);
            separator = ",";
        }
        out.append('}');
    }

    private void bean(Object value, int depth) {
        Bean bean = Bean.of(value.getClass());
        Map<String, String> aliases = new LinkedHashMap<>();
        for (Bean.Property property : bean.properties()) {
            if (!property.alias().isEmpty()) {
                aliases.put(property.alias(), property.name());
            }
        }
        Variants.Tag tag = bean.tag();
        out.append("{\"$\":");
        items(Arrays.asList("record", bean.type().getSimpleName(), aliases, tag == null ? null : tag.field()), 0);
        if (tag != null && bean.indexOf(tag.field()) < 0) {
            field(",", tag.field(), tag.name(), depth);
        }
        for (Bean.Property property : bean.properties()) {
            if (property.name().equals("$")) {
                throw new Unfit(value, "a property cannot be called \"$\" here.");
            }
            field(",", property.name(), bean.get(value, property), depth);
        }
        out.append('}');
    }

    private void field(String separator, String name, @Nullable Object value, int depth) {
        out.append(separator);
        quote(name);
        out.append(':');
        write(value, depth + 1);
    }

    private void tagged(String tag, String text) {
        out.append("{\"$\":[\"").append(tag).append("\",\"").append(text).append("\"]}");
    }

    private void quote(String text) {
        out.append('"');
        JsonStringEncoder.getInstance().quoteAsString(text, out);
        out.append('"');
    }
}
