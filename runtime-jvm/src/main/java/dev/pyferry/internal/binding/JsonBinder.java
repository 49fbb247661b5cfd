package dev.pyferry.internal.binding;

import dev.pyferry.internal.columns.ColumnBuilder;
import dev.pyferry.internal.columns.Kind;
import java.lang.reflect.Array;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.temporal.TemporalAccessor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Converts what {@link JsonReader} has read to the Java type that was declared. Python checks a column's results
 * against their type, but does not know the types inside a free-form value. So this class makes the same checks for
 * those.
 */
final class JsonBinder {
    private interface Conversion extends Function<@Nullable Object, @Nullable Object> {}

    /** Each conversion is made only when it is first needed, since a type may contain itself. */
    private final Map<JavaType, Conversion> conversions = new ConcurrentHashMap<>();

    @Nullable
    Object bind(@Nullable Object value, JavaType type) {
        if (type.raw() == Optional.class) {
            return Optional.ofNullable(bind(value, type.argument(0)));
        } else if (value == null && type.raw().isPrimitive()) {
            throw isNo(null, type);
        }
        return value == null
                ? null
                : conversions.computeIfAbsent(type, this::conversion).apply(value);
    }

    private Conversion conversion(JavaType type) {
        Class<?> raw = type.raw();
        Wrapper wrapper = Wrapper.of(raw);
        Mapping scalar = Scalars.of(raw);
        JavaType item = type.item();
        if (wrapper != null) {
            JavaType content = wrapper.contentType(type);
            return value -> wrapper.wrap(bind(value, content));
        } else if (scalar != null) {
            return value -> scalar(Objects.requireNonNull(value), type, scalar);
        } else if (raw == Object.class) {
            return JsonBinder::plain;
        } else if (item != null) {
            return value -> sequence(value, type, item);
        } else if (Containers.isMap(raw)) {
            return value -> map(value, type);
        } else if (JsonNodes.isNode(raw)) {
            return value -> JsonNodes.of(plain(value), raw);
        }
        if (!Variants.hasVariants(raw)) {
            return bean(type);
        }
        List<JavaType> variants = Variants.of(type);
        Map<JavaType, Conversion> beans = new ConcurrentHashMap<>();
        return value -> {
            JavaType variant = variants.stream()
                    .filter(each -> isVariant(value, each.raw()))
                    .findFirst()
                    .orElseThrow(() -> new Unfit(
                            plain(value),
                            "Java expects one of " + variants + ". Return an object of a class with such a name, or a"
                                    + " dict that has the name under \"" + tagField(variants) + "\"."));
            return variant.raw().isEnum()
                    ? bind(value, variant)
                    : beans.computeIfAbsent(variant, this::bean).apply(value);
        };
    }

    private static String tagField(List<JavaType> variants) {
        return Objects.requireNonNull(Variants.tag(variants.get(0).raw())).field();
    }

    private static boolean isVariant(@Nullable Object value, Class<?> variant) {
        if (variant.isEnum()) {
            Object name = value instanceof JsonReader.Member member ? member.name() : value;
            return Arrays.stream(variant.getEnumConstants())
                    .anyMatch(constant -> ((Enum<?>) constant).name().equals(name));
        }
        Bean bean = Bean.of(variant);
        Variants.Tag tag = Objects.requireNonNull(bean.tag());
        Object told = fields(value) instanceof Map<?, ?> fields ? plain(fields.get(tag.field())) : null;
        // The variant's own property of that name may mean anything, so then the class decides.
        if (value instanceof JsonReader.Instance instance && (told == null || bean.indexOf(tag.field()) >= 0)) {
            return instance.className().equals(variant.getSimpleName())
                    || tag.name().equals(told);
        }
        return tag.name().equals(told) || variant.getSimpleName().equals(told);
    }

    private static @Nullable Object fields(@Nullable Object value) {
        return value instanceof JsonReader.Instance instance ? instance.fields() : value;
    }

    private Conversion bean(JavaType type) {
        Bean bean = Bean.of(type.raw());
        List<JavaType> types = bean.types(type);
        Variants.Tag tag = bean.tag();
        return value -> {
            @Nullable Object[] values = new Object[types.size()];
            if (value instanceof List<?> tuple && tuple.size() == values.length) {
                tuple.toArray(values);
            } else if (fields(value) instanceof Map<?, ?> fields) {
                fields.forEach((name, field) -> {
                    int index = bean.indexOf(name);
                    if (index >= 0) {
                        values[index] = field;
                    } else if (tag == null || !tag.field().equals(name)) {
                        throw new Unfit(plain(value), type + " has no field \"" + name + "\".");
                    }
                });
            } else {
                throw isNo(value, type);
            }
            for (int i = 0; i < values.length; i++) {
                values[i] = bean.properties().get(i).derived() ? null : bind(values[i], types.get(i));
            }
            return bean.create(values);
        };
    }

    private Object sequence(@Nullable Object value, JavaType type, JavaType item) {
        if (!(value instanceof List<?> given)) {
            throw isNo(value, type);
        }
        List<@Nullable Object> items = new ArrayList<>(given.size());
        given.forEach(each -> items.add(bind(each, item)));
        if (!type.raw().isArray()) {
            return Containers.collection(items, type.raw());
        }
        Object array = Array.newInstance(item.raw(), items.size());
        for (int i = 0; i < items.size(); i++) {
            Array.set(array, i, items.get(i));
        }
        return array;
    }

    private Object map(@Nullable Object value, JavaType type) {
        if (!(fields(value) instanceof Map<?, ?> given)) {
            throw isNo(value, type);
        }
        Map<@Nullable Object, @Nullable Object> map = new LinkedHashMap<>();
        given.forEach((key, item) -> Containers.put(map, bind(key, type.argument(0)), bind(item, type.argument(1))));
        return Containers.map(map, type.raw());
    }

    /** The value with Python's objects as maps, and the members of its enums as their values. */
    private static @Nullable Object plain(@Nullable Object value) {
        if (value instanceof JsonReader.Member member) {
            return plain(member.value());
        } else if (fields(value) instanceof Map<?, ?> given) {
            Map<@Nullable Object, @Nullable Object> map = new LinkedHashMap<>();
            given.forEach((key, item) -> Containers.put(map, plain(key), plain(item)));
            return map;
        } else if (value instanceof List<?> given) {
            List<@Nullable Object> items = new ArrayList<>(given.size());
            given.forEach(item -> items.add(plain(item)));
            return items;
        }
        return value;
    }

    private static @Nullable Object scalar(Object given, JavaType type, Mapping mapping) {
        Class<?> raw = type.raw();
        Kind kind = mapping.type().kind();
        Object value = given;
        if (given instanceof JsonReader.Member member) {
            boolean byName = raw.isEnum() || (kind == Kind.STRING && !(member.value() instanceof String));
            value = byName || member.value() == null ? member.name() : member.value();
        }
        if (raw.isInstance(value) || (value instanceof Boolean && raw == boolean.class)) {
            return value;
        } else if (value instanceof byte[] bytes && raw == ByteBuffer.class) {
            return ByteBuffer.wrap(bytes);
        } else if (value instanceof java.util.UUID && raw == String.class) {
            return value.toString();
        } else if (value instanceof Number number) {
            return number(number, type, mapping);
        } else if (value instanceof Instant || value instanceof OffsetDateTime || value instanceof ZonedDateTime) {
            ZonedDateTime time = value instanceof Instant instant
                    ? instant.atZone(ZoneOffset.UTC)
                    : ZonedDateTime.from((TemporalAccessor) value);
            return Arrays.asList(time, time.toInstant(), time.toOffsetDateTime()).stream()
                    .filter(raw::isInstance)
                    .findFirst()
                    .orElseThrow(() -> isNo(given, type));
        } else if (value instanceof String text
                && kind == Kind.STRING
                && List.of("", "enum", "uuid").contains(mapping.type().detail())) {
            ColumnBuilder column = new ColumnBuilder(mapping.type(), 1);
            column.appendBytes(text.getBytes(StandardCharsets.UTF_8));
            return mapping.read(column.build(), 0);
        }
        throw isNo(given, type);
    }

    private static @Nullable Object number(Number number, JavaType type, Mapping mapping) {
        Kind kind = mapping.type().kind();
        boolean finite = !(number instanceof Double real) || Double.isFinite(real);
        if (kind == Kind.DOUBLE || kind == Kind.FLOAT) {
            Number rounded = kind == Kind.FLOAT ? (Number) number.floatValue() : (Number) number.doubleValue();
            if (finite && Double.isInfinite(rounded.doubleValue())) {
                throw isNo(number, type);
            }
            return rounded;
        } else if (!finite) {
            throw isNo(number, type);
        } else if (type.raw() == BigDecimal.class) {
            return new BigDecimal(number.toString());
        } else if (number instanceof Double real && Math.abs(real) >= 0x1p53) {
            throw new Unfit(number, "a float this large is not an exact integer. Compute with ints.");
        }
        try {
            BigInteger whole = JsonReader.isSmallInteger(number)
                    ? BigInteger.valueOf(number.longValue())
                    : new BigDecimal(number.toString()).toBigIntegerExact();
            if (type.raw() == BigInteger.class) {
                return whole;
            } else if (kind.isInteger()
                    && whole.bitLength() < 8 * mapping.type().width()) {
                ColumnBuilder column = new ColumnBuilder(mapping.type(), 1);
                column.appendLong(whole.longValue());
                return mapping.read(column.build(), 0);
            }
        } catch (ArithmeticException e) {
            throw isNo(number, type);
        }
        throw isNo(number, type);
    }

    private static Unfit isNo(@Nullable Object value, JavaType type) {
        return new Unfit(plain(value), "Java expects " + type + " in its place.");
    }
}
