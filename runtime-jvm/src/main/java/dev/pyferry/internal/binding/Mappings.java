package dev.pyferry.internal.binding;

import dev.pyferry.BindingException;
import dev.pyferry.internal.columns.Column;
import dev.pyferry.internal.columns.ColumnBuilder;
import dev.pyferry.internal.columns.Kind;
import dev.pyferry.internal.columns.Type;
import dev.pyferry.internal.run.CallMerger;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the mapping of a Java type, building those of containers and beans from their parts. A part that no column
 * type describes travels as text (see {@link JsonWriter}): an Object, a JsonNode, a sealed type, or a bean inside
 * itself.
 */
final class Mappings {
    private enum Use {
        ARGUMENT,
        /** Python may return a bean's computed properties, since it may have been given them. */
        RESULT,
        /** Columns that already exist need not have the computed properties. */
        COLUMNS
    }

    private Mappings() {}

    static Mapping of(JavaType type) {
        return of(type, List.of(), Use.ARGUMENT);
    }

    /** Returns the mapping of a result, whose type has to be built from Python's values. */
    static Mapping ofResult(JavaType type) {
        return of(type, List.of(), Use.RESULT);
    }

    /** The mapping of a result that has no fields for the properties that beans compute. */
    static Mapping ofColumns(JavaType type) {
        return of(type, List.of(), Use.COLUMNS);
    }

    private static Mapping of(JavaType type, List<Class<?>> enclosing, Use use) {
        Class<?> raw = type.raw();
        Wrapper wrapper = Wrapper.of(raw);
        Mapping scalar = Scalars.of(raw);
        JavaType item = type.item();
        List<Class<?>> path = new ArrayList<>(enclosing);
        path.add(raw);
        if (wrapper != null && !enclosing.contains(raw)) {
            return wrapped(wrapper, of(wrapper.contentType(type), path, use), use);
        } else if (scalar != null) {
            return scalar;
        } else if (item != null) {
            return list(new Sequence(raw, of(item, enclosing, use)));
        } else if (raw == Optional.class) {
            return optional(of(type.argument(0), enclosing, use));
        } else if (Containers.isMap(raw)) {
            return map(raw, of(type.argument(0), enclosing, use), of(type.argument(1), enclosing, use));
        } else if (enclosing.contains(raw)) {
            return freeForm(type, Type.OBJECT);
        } else if (raw == Object.class || (!raw.isRecord() && JsonNodes.isNode(raw))) {
            return freeForm(type, Type.JSON);
        } else if (!Variants.hasVariants(raw)) {
            return bean(type, path, use);
        }
        Variants.checkNames(type);
        // The variants' mappings are thrown away. Making them refuses, before any call, a variant that cannot cross.
        Variants.of(type).stream()
                .filter(variant -> !variant.raw().isEnum())
                .forEach(variant -> bean(variant, path, use));
        return freeForm(type, Type.OBJECT);
    }

    private static Mapping freeForm(JavaType type, String detail) {
        JsonBinder binder = new JsonBinder();
        return new Mapping(
                Type.of(Kind.STRING, 0, 0, detail),
                (out, value) -> Scalars.writeText(out, JsonWriter.text(value)),
                (column, row) -> {
                    Object value = JsonReader.parse(Scalars.readText(column, row));
                    return type.raw() == Object.class ? value : binder.bind(value, type);
                });
    }

    /** {@code parseHTTPHeader2} becomes {@code parse_http_header2}. */
    static String snakeCase(String name) {
        return name.replaceAll("(?<=[\\p{Ll}\\d])(?=\\p{Lu})|(?<=\\p{Lu})(?=\\p{Lu}\\p{Ll})", "_")
                .toLowerCase(Locale.ROOT);
    }

    private static Mapping wrapped(Wrapper wrapper, Mapping content, Use use) {
        if (use != Use.ARGUMENT && wrapper.bean().creator() == null) {
            throw new BindingException(
                    "pyferry cannot build a " + wrapper.bean().type().getSimpleName()
                            + " from its @JsonValue. Give it a constructor or a @JsonCreator of that one value.");
        }
        return new Mapping(
                content.type().nullable(true),
                (out, value) -> content.write(out, wrapper.unwrap(value)),
                (column, row) -> wrapper.wrap(content.read(column, row)));
    }

    private static Mapping optional(Mapping inner) {
        return new Mapping(
                inner.type().nullable(true),
                (out, value) -> inner.write(out, ((Optional<?>) value).orElse(null)),
                (column, row) -> Optional.ofNullable(inner.read(column, row)),
                Optional.empty());
    }

    private static Mapping list(Sequence sequence) {
        Class<?> declared = sequence.container();
        boolean unordered = Set.class.isAssignableFrom(declared) || declared.isAssignableFrom(Set.class);
        return new Mapping(
                Type.list(sequence.item().type()).withDetail(unordered ? Type.SET : ""),
                (out, value) -> {
                    sequence.write(out.child(0), value);
                    out.appendNested();
                },
                (column, row) -> {
                    int start = column.start(row);
                    int size = column.start(row + 1) - start;
                    Object target = sequence.create(size);
                    sequence.read(column.items(), start, size, target, 0);
                    return target instanceof List<?> items ? Containers.collection(items, declared) : target;
                });
    }

    private static Mapping map(Class<?> declared, Mapping keys, Mapping values) {
        return new Mapping(
                Type.map(keys.type(), values.type()),
                (out, value) -> {
                    ColumnBuilder entries = out.child(0);
                    for (Map.Entry<?, ?> entry : ((Map<?, ?>) value).entrySet()) {
                        if (entry.getKey() == null || entry.getKey().equals(keys.empty())) {
                            throw new Unfit(value, "a map's keys cannot be null.");
                        }
                        keys.write(entries.child(0), entry.getKey());
                        values.write(entries.child(1), entry.getValue());
                        entries.appendNested();
                    }
                    out.appendNested();
                },
                (column, row) -> Containers.map(readMap(column, row, keys::read, values::read), declared));
    }

    static Map<?, ?> readMap(Column column, int row, CallMerger.Reader keys, CallMerger.Reader values) {
        List<Column> parts = column.items().children();
        Map<@Nullable Object, @Nullable Object> map = new LinkedHashMap<>();
        for (int i = column.start(row); i < column.start(row + 1); i++) {
            Containers.put(map, keys.read(parts.get(0), i), values.read(parts.get(1), i));
        }
        return map;
    }

    private static Mapping bean(JavaType type, List<Class<?>> path, Use use) {
        if (!Bean.isBean(type.raw())) {
            throw new BindingException("The Java type " + type + " cannot be passed to or from Python. Use a primitive,"
                    + " String, byte[], ByteBuffer, BigDecimal, BigInteger, java.time, UUID, enum, Optional, array,"
                    + " collection, Map, record, bean, sealed type, JsonNode or Object.");
        }
        Bean bean = Bean.of(type.raw());
        if (use != Use.ARGUMENT && bean.creator() == null) {
            throw new BindingException(bean.whyUnbuildable());
        }
        Bean.Property[] properties = bean.properties().toArray(Bean.Property[]::new);
        int[] places = IntStream.range(0, properties.length)
                .filter(i -> use != Use.COLUMNS || !properties[i].derived())
                .toArray();
        Mapping[] parts = new Mapping[places.length];
        List<JavaType> types = bean.types(type);
        List<Type> fields = new ArrayList<>();
        for (int i = 0; i < parts.length; i++) {
            Bean.Property property = properties[places[i]];
            parts[i] = of(types.get(places[i]), path, property.derived() ? Use.ARGUMENT : use);
            Type field = parts[i].type().named(property.name(), property.alias());
            fields.add(property.derived() ? field.nullable(true) : field);
        }
        return new Mapping(
                Type.struct(fields)
                        .withDetail(bean.tag() == null ? "" : type.raw().getSimpleName()),
                (out, value) -> {
                    Object checked = type.raw().cast(value);
                    for (int i = 0; i < parts.length; i++) {
                        parts[i].write(out.child(i), bean.get(checked, properties[places[i]]));
                    }
                    out.appendNested();
                },
                (column, row) -> {
                    @Nullable Object[] values = new Object[properties.length];
                    for (int i = 0; i < parts.length; i++) {
                        if (!properties[places[i]].derived()) {
                            values[places[i]] = parts[i].read(column.children().get(i), row);
                        }
                    }
                    return bean.create(values);
                });
    }
}
