package dev.pyferry.internal.binding;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import dev.pyferry.BindingException;
import java.lang.annotation.Annotation;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Looks for Jackson's annotations by reflection alone. Loading Jackson's databind would slow the start of a program
 * that passes only plain records and enums.
 *
 * <p>Jackson 3 shares most annotations with Jackson 2. Those of its databind have the same names in another package.
 */
final class JacksonAnnotations {
    private static final String JACKSON_3 = "tools.jackson.";

    /**
     * These annotations change which values an object has in JSON. If they were ignored, Python code that expects the
     * JSON form would get another one.
     */
    private static final Set<String> UNSUPPORTED = Set.of(
            "JsonAnyGetter",
            "JsonAnySetter",
            "JsonBackReference",
            "JsonFilter",
            "JsonIgnoreType",
            "JsonIncludeProperties",
            "JsonRawValue",
            "JsonUnwrapped");

    private JacksonAnnotations() {}

    static boolean areOn(Class<?> type) {
        return !Bean.isOfJdk(type)
                && places(type).flatMap(JacksonAnnotations::on).findAny().isPresent();
    }

    /** Refuses a class with an annotation that would have to be ignored. */
    static void check(Class<?> type) {
        places(type)
                .forEach(place -> on(place).forEach(annotation -> {
                    String name = annotation.annotationType().getSimpleName();
                    boolean trimsProperty = place instanceof Member
                            && annotation instanceof JsonIgnoreProperties ignored
                            && ignored.value().length > 0;
                    if (UNSUPPORTED.contains(name) || trimsProperty || namesOwnCode(annotation)) {
                        throw new BindingException(
                                type.getSimpleName() + " has @" + name
                                        + (place instanceof Member member ? " on " + member.getName() : "")
                                        + ", which pyferry cannot apply. Pass a class without it, or a JsonNode from your ObjectMapper.");
                    }
                }));
    }

    /** Jackson's own serializers for java.time only choose the text of a time, and a time does not cross as text. */
    private static boolean namesOwnCode(Annotation annotation) {
        for (Method attribute : annotation.annotationType().getDeclaredMethods()) {
            try {
                if (attribute.getName().matches("(?i).*(using|converter)")
                        && attribute.invoke(annotation) instanceof Class<?> code
                        && code != attribute.getDefaultValue()
                        && !code.getName().startsWith("com.fasterxml.jackson.datatype.jsr310.")
                        && !code.getName().startsWith(JACKSON_3 + "databind.ext.javatime.")) {
                    return true;
                }
            } catch (ReflectiveOperationException e) {
                throw new BindingException("Cannot read " + annotation + ": " + e, e);
            }
        }
        return false;
    }

    /** The strategy that Jackson 3's {@code @JsonNaming} gives a class, or null. */
    static @Nullable Class<?> namingOfJackson3(Class<?> type) {
        Annotation naming = Variants.lineage(type)
                .flatMap(JacksonAnnotations::on)
                .filter(each -> each.annotationType().getName().equals(JACKSON_3 + "databind.annotation.JsonNaming"))
                .findFirst()
                .orElse(null);
        if (naming == null) {
            return null;
        }
        try {
            Method value = naming.annotationType().getMethod("value");
            Object strategy = value.invoke(naming);
            return strategy.equals(value.getDefaultValue()) ? null : (Class<?>) strategy;
        } catch (ReflectiveOperationException e) {
            throw new BindingException("Cannot read " + naming + ": " + e, e);
        }
    }

    private static Stream<AnnotatedElement> places(Class<?> type) {
        // Kotlin leaves a property's annotations on the parameter of the constructor.
        Stream<AnnotatedElement> parameters = Arrays.stream(type.getDeclaredConstructors())
                .flatMap(constructor -> Arrays.stream(constructor.getParameters()));
        Stream<AnnotatedElement> members = Variants.lineage(type)
                .filter(owner -> !Bean.isOfJdk(owner))
                .flatMap(owner -> Stream.<AnnotatedElement[]>of(
                        new Class<?>[] {owner}, owner.getDeclaredFields(), owner.getDeclaredMethods()))
                .flatMap(Arrays::stream);
        return Stream.concat(members, parameters);
    }

    /** An annotation of the user's own may bundle some of Jackson's. */
    private static Stream<Annotation> on(AnnotatedElement place) {
        return Arrays.stream(place.getDeclaredAnnotations())
                .flatMap(each -> Stream.concat(
                        Stream.of(each), Arrays.stream(each.annotationType().getAnnotations())))
                .filter(each -> Stream.of("com.fasterxml.jackson.", JACKSON_3)
                        .anyMatch(each.annotationType().getName()::startsWith));
    }
}
