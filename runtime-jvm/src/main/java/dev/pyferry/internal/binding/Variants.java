package dev.pyferry.internal.binding;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.annotation.JsonTypeName;
import dev.pyferry.BindingException;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A type whose values are of several known classes: a sealed one, or one that lists them in {@code @JsonSubTypes}. */
final class Variants {
    private Variants() {}

    /** The field that tells Python which variant an object is, and its value for one class. */
    record Tag(String field, String name) {}

    static boolean hasVariants(Class<?> type) {
        return !type.isEnum() && (type.isSealed() || type.getDeclaredAnnotation(JsonSubTypes.class) != null);
    }

    /** Every class that a value of the type can have, with its type arguments. */
    static List<JavaType> of(JavaType type) {
        Class<?> raw = type.raw();
        if (!hasVariants(raw)) {
            return List.of(type);
        }
        Stream<Class<?>> children = raw.isSealed()
                ? Arrays.stream(raw.getPermittedSubclasses())
                : listed(raw).map(JsonSubTypes.Type::value);
        Stream<JavaType> below =
                children.filter(child -> child != raw).flatMap(child -> of(type.narrowedTo(child)).stream());
        return Stream.concat(Modifier.isAbstract(raw.getModifiers()) ? Stream.of() : Stream.of(type), below)
                .distinct()
                .toList();
    }

    /** Python tells the variants apart by name alone, so each needs one of its own. */
    static void checkNames(JavaType type) {
        Set<String> seen = new HashSet<>();
        for (JavaType variant : of(type)) {
            Class<?> raw = variant.raw();
            if (Wrapper.of(raw) != null) {
                throw new BindingException(variant + " crosses as a bare value, by its @JsonValue or @JsonProperty, so"
                        + " nothing would say which variant of " + type + " it is.");
            }
            Stream<String> names = raw.isEnum()
                    ? Arrays.stream(raw.getEnumConstants()).map(constant -> ((Enum<?>) constant).name())
                    : Stream.of(Objects.requireNonNull(tag(raw)).name());
            names.forEach(name -> {
                if (!seen.add(name)) {
                    throw new BindingException(type + " has two variants called " + name
                            + ", which Python could not tell apart. Rename one.");
                }
            });
        }
    }

    /** Returns the tag by which Python recognises a class, or null if the class is not a variant of any type. */
    static @Nullable Tag tag(Class<?> variant) {
        List<Class<?>> parents = lineage(variant).filter(Variants::hasVariants).toList();
        if (parents.isEmpty()) {
            return null;
        }
        Stream<String> fields = lineage(variant)
                .map(parent -> parent.getDeclaredAnnotation(JsonTypeInfo.class))
                .filter(Objects::nonNull)
                .map(JsonTypeInfo::property);
        Stream<String> names = Stream.concat(
                parents.stream()
                        .flatMap(Variants::listed)
                        .filter(listed -> listed.value() == variant)
                        .map(JsonSubTypes.Type::name),
                Stream.ofNullable(variant.getAnnotation(JsonTypeName.class)).map(JsonTypeName::value));
        return new Tag(first(fields, "type"), first(names, variant.getSimpleName()));
    }

    private static String first(Stream<String> names, String otherwise) {
        return names.filter(name -> !name.isEmpty()).findFirst().orElse(otherwise);
    }

    private static Stream<JsonSubTypes.Type> listed(Class<?> type) {
        return Stream.ofNullable(type.getDeclaredAnnotation(JsonSubTypes.class))
                .flatMap(listed -> Arrays.stream(listed.value()));
    }

    /** A class and all its supertypes, the class itself first. */
    static Stream<Class<?>> lineage(Class<?> type) {
        Stream<Class<?>> parents =
                Stream.concat(Stream.<Class<?>>ofNullable(type.getSuperclass()), Arrays.stream(type.getInterfaces()));
        return Stream.concat(Stream.of(type), parents.flatMap(Variants::lineage));
    }
}
