package dev.pyferry.internal.binding;

import java.lang.reflect.GenericArrayType;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.lang.reflect.TypeVariable;
import java.lang.reflect.WildcardType;
import java.nio.ByteBuffer;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A class with its type arguments filled in: from a declaration, or from a value. */
record JavaType(Class<?> raw, List<JavaType> arguments) {
    private static final JavaType UNKNOWN = new JavaType(Object.class, List.of());
    private static final JavaType NULL = new JavaType(Void.class, List.of());

    static JavaType of(Type type, Map<Type, JavaType> variables) {
        if (type instanceof Class<?> raw) {
            return new JavaType(raw, List.of());
        } else if (type instanceof ParameterizedType generic) {
            return new JavaType(
                    (Class<?>) generic.getRawType(),
                    Arrays.stream(generic.getActualTypeArguments())
                            .map(argument -> of(argument, variables))
                            .toList());
        } else if (type instanceof WildcardType wildcard) {
            return of(wildcard.getUpperBounds()[0], variables);
        } else if (type instanceof GenericArrayType array) {
            JavaType item = of(array.getGenericComponentType(), variables);
            return new JavaType(item.raw.arrayType(), item.arguments);
        }
        return variables.getOrDefault(type, UNKNOWN);
    }

    /**
     * Finds the type of a value that has no declaration. A collection or map gets the type that all its items share, or
     * Object if they share none.
     */
    static JavaType ofValue(@Nullable Object value, int depth) {
        if (depth > dev.pyferry.internal.columns.Type.MAX_DEPTH) {
            throw dev.pyferry.internal.columns.Type.tooDeep();
        } else if (value == null) {
            return NULL;
        } else if (value instanceof Collection<?> items) {
            return new JavaType(items instanceof List ? List.class : Collection.class, List.of(common(items, depth)));
        } else if (value instanceof Map<?, ?> map) {
            return new JavaType(Map.class, List.of(common(map.keySet(), depth), common(map.values(), depth)));
        } else if (value instanceof Optional<?> optional) {
            return new JavaType(Optional.class, List.of(ofValue(optional.orElse(null), depth + 1)));
        }
        return new JavaType(classOf(value), List.of());
    }

    /** The class that a declaration would name, where the value's own is a detail of the JDK or the compiler. */
    static Class<?> classOf(Object value) {
        if (value instanceof Enum<?> constant) {
            return constant.getDeclaringClass();
        }
        return value instanceof ZoneId
                ? ZoneId.class
                : value instanceof ByteBuffer ? ByteBuffer.class : value.getClass();
    }

    private static JavaType common(Collection<?> values, int depth) {
        JavaType type = NULL;
        for (Object value : values) {
            if (value != null && value.getClass() != type.raw) {
                type = type.joinedWith(ofValue(value, depth + 1));
            }
        }
        return type;
    }

    /** Fills in the parts of which only nulls and empty containers have been seen. */
    private JavaType joinedWith(JavaType other) {
        if (raw != other.raw) {
            return equals(NULL) ? other : other.equals(NULL) ? this : UNKNOWN;
        }
        return new JavaType(
                raw,
                IntStream.range(0, arguments.size())
                        .mapToObj(i -> argument(i).joinedWith(other.argument(i)))
                        .toList());
    }

    /** A direct subtype, with the type arguments that it hands on to this type. */
    JavaType narrowedTo(Class<?> subtype) {
        Map<Type, JavaType> variables = new HashMap<>();
        for (Type parent : parents(subtype)) {
            if (parent instanceof ParameterizedType generic
                    && generic.getRawType().equals(raw)) {
                Type[] given = generic.getActualTypeArguments();
                IntStream.range(0, given.length).forEach(i -> variables.put(given[i], argument(i)));
            }
        }
        return new JavaType(
                subtype,
                Arrays.stream(subtype.getTypeParameters())
                        .map(each -> of(each, variables))
                        .toList());
    }

    private static List<Type> parents(Class<?> type) {
        return Stream.concat(Stream.ofNullable(type.getGenericSuperclass()), Arrays.stream(type.getGenericInterfaces()))
                .toList();
    }

    JavaType argument(int index) {
        return index < arguments.size() ? arguments.get(index) : UNKNOWN;
    }

    /** Whether it names only the JDK's own classes, so that making a value of it runs no code of the user's. */
    boolean isOfJdk() {
        return Bean.isOfJdk(raw) && arguments.stream().allMatch(JavaType::isOfJdk);
    }

    /** The items of a collection or an array, or null for any other type. */
    @Nullable
    JavaType item() {
        if (raw.isArray()) {
            return new JavaType(raw.getComponentType(), arguments);
        }
        return Containers.isCollection(raw) ? argument(0) : null;
    }

    /** What this type's variables, and those of the types that it extends, stand for. */
    Map<Type, JavaType> variables() {
        Map<Type, JavaType> variables = new HashMap<>();
        TypeVariable<?>[] parameters = raw.getTypeParameters();
        for (int i = 0; i < parameters.length; i++) {
            variables.put(parameters[i], argument(i));
        }
        for (Type parent : parents(raw)) {
            variables.putAll(of(parent, variables).variables());
        }
        return variables;
    }

    @Override
    public String toString() {
        return raw.getSimpleName()
                + (arguments.isEmpty()
                        ? ""
                        : arguments.stream().map(JavaType::toString).collect(Collectors.joining(", ", "<", ">")));
    }
}
