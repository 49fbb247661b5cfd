package dev.pyferry.internal.binding;

import dev.pyferry.BindingException;
import dev.pyferry.internal.columns.Column;
import dev.pyferry.internal.columns.ColumnBuilder;
import dev.pyferry.internal.columns.Type;
import dev.pyferry.internal.run.CallMerger;
import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Finds the mapping of a Java type, building those of containers and records from their parts. */
final class Mappings {
    private Mappings() {}

    static Mapping of(JavaType type) {
        return of(type, List.of());
    }

    static Mapping of(JavaType type, List<Class<?>> enclosing) {
        Class<?> raw = type.raw();
        Mapping scalar = Scalars.of(raw);
        JavaType item = type.item();
        if (scalar != null) {
            return scalar;
        } else if (item != null) {
            return list(new Sequence(raw, of(item, enclosing)));
        } else if (raw == Optional.class) {
            return optional(of(type.argument(0), enclosing));
        } else if (raw == Map.class) {
            return map(of(type.argument(0), enclosing), of(type.argument(1), enclosing));
        } else if (raw.isRecord() && !enclosing.contains(raw)) {
            List<Class<?>> path = new ArrayList<>(enclosing);
            path.add(raw);
            return record(type, path);
        }
        throw new BindingException(
                raw.isRecord()
                        ? "The record " + type + " contains itself, so it has no column type."
                        : "The Java type " + type
                                + " cannot be passed to or from Python. Use a primitive, String, byte[],"
                                + " BigDecimal, BigInteger, java.time, UUID, enum, Optional, array, List, Map or record.");
    }

    /** {@code parseHTTPHeader2} becomes {@code parse_http_header2}. */
    static String snakeCase(String name) {
        return name.replaceAll("(?<=[\\p{Ll}\\d])(?=\\p{Lu})|(?<=\\p{Lu})(?=\\p{Lu}\\p{Ll})", "_")
                .toLowerCase(Locale.ROOT);
    }

    private static Mapping optional(Mapping inner) {
        return new Mapping(
                inner.type().nullable(true),
                (out, value) -> inner.write(out, ((Optional<?>) value).orElse(null)),
                (column, row) -> Optional.ofNullable(inner.read(column, row)),
                Optional.empty());
    }

    private static Mapping list(Sequence sequence) {
        return new Mapping(
                Type.list(sequence.item().type()),
                (out, value) -> {
                    sequence.write(out.child(0), value);
                    out.appendNested();
                },
                (column, row) -> {
                    int start = column.start(row);
                    int size = column.start(row + 1) - start;
                    Object target = sequence.create(size);
                    sequence.read(column.items(), start, size, target, 0);
                    return target;
                });
    }

    private static Mapping map(Mapping keys, Mapping values) {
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
                (column, row) -> readMap(column, row, keys::read, values::read));
    }

    static Map<?, ?> readMap(Column column, int row, CallMerger.Reader keys, CallMerger.Reader values) {
        List<Column> parts = column.items().children();
        Map<@Nullable Object, @Nullable Object> map = new LinkedHashMap<>();
        for (int i = column.start(row); i < column.start(row + 1); i++) {
            Object key = keys.read(parts.get(0), i);
            if (map.containsKey(key)) {
                throw new Unfit(key, "that key is twice in one map, and a Java Map can hold it only once.");
            }
            map.put(key, values.read(parts.get(1), i));
        }
        return map;
    }

    private static Mapping record(JavaType type, List<Class<?>> path) {
        RecordComponent[] components = type.raw().getRecordComponents();
        List<Mapping> parts = new ArrayList<>();
        List<Type> fields = new ArrayList<>();
        List<Method> accessors = new ArrayList<>();
        for (RecordComponent component : components) {
            Mapping part = of(JavaType.of(component.getGenericType(), type.variables()), path);
            String name = snakeCase(component.getName());
            parts.add(part);
            fields.add(part.type().named(name, name.equals(component.getName()) ? "" : component.getName()));
            accessors.add(open(component.getAccessor()));
        }
        Constructor<?> constructor = open(canonical(type.raw(), components));
        return new Mapping(
                Type.struct(fields),
                (out, value) -> {
                    Object checked = type.raw().cast(value);
                    for (int i = 0; i < parts.size(); i++) {
                        try {
                            parts.get(i).write(out.child(i), accessors.get(i).invoke(checked));
                        } catch (ReflectiveOperationException e) {
                            throw failed(
                                    value, "reading its " + accessors.get(i).getName(), e);
                        }
                    }
                    out.appendNested();
                },
                (column, row) -> {
                    @Nullable Object[] values = new Object[parts.size()];
                    for (int i = 0; i < values.length; i++) {
                        values[i] = parts.get(i).read(column.children().get(i), row);
                    }
                    try {
                        return constructor.newInstance(values);
                    } catch (ReflectiveOperationException e) {
                        throw failed(Arrays.asList(values), "the constructor of " + type, e);
                    }
                });
    }

    private static Constructor<?> canonical(Class<?> record, RecordComponent[] components) {
        try {
            return record.getDeclaredConstructor(
                    Arrays.stream(components).map(RecordComponent::getType).toArray(Class<?>[]::new));
        } catch (NoSuchMethodException e) {
            throw new AssertionError("every record has a canonical constructor", e);
        }
    }

    private static <T extends Executable> T open(T member) {
        if (!member.trySetAccessible()) {
            throw new BindingException(
                    "pyferry cannot reach " + member.getDeclaringClass().getName()
                            + ". Make it public, or open its package in module-info.java.");
        }
        return member;
    }

    private static Unfit failed(Object value, String step, ReflectiveOperationException failure) {
        Throwable cause = failure instanceof InvocationTargetException ? failure.getCause() : failure;
        return new Unfit(value, step + " threw " + cause, cause);
    }
}
