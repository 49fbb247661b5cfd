package dev.pyferry.internal.binding;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonProperty;
import dev.pyferry.BindingException;
import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A class that crosses as one other value, as it does in JSON: one with a {@code @JsonValue}, or an enum whose constants
 * are renamed with {@code @JsonProperty}.
 *
 * @param bean has that value as its only property
 */
record Wrapper(Bean bean) {
    private static final ClassValue<Optional<Wrapper>> KNOWN = new ClassValue<>() {
        @Override
        protected Optional<Wrapper> computeValue(Class<?> type) {
            return Optional.ofNullable(JacksonAnnotations.areOn(type) ? find(type) : null);
        }
    };

    /** Returns the wrapper for a class, or null if the class does not cross as one other value. */
    static @Nullable Wrapper of(Class<?> type) {
        return KNOWN.get(type).orElse(null);
    }

    JavaType contentType(JavaType use) {
        return bean.types(use).get(0);
    }

    @Nullable
    Object unwrap(Object value) {
        return bean.get(bean.type().cast(value), bean.properties().get(0));
    }

    Object wrap(@Nullable Object content) {
        return bean.create(new @Nullable Object[] {content});
    }

    private static @Nullable Wrapper find(Class<?> type) {
        JacksonAnnotations.check(type);
        Bean.Property content = JacksonBeans.jsonValue(type);
        if (content == null && type.isEnum()) {
            content = renamedConstants(type);
        }
        if (content == null) {
            return null;
        }
        Bean.Creator creator = type.isEnum() ? constantOf(type, content) : creator(type, content);
        return new Wrapper(new Bean(type, List.of(content), creator, null));
    }

    private static Bean.@Nullable Property renamedConstants(Class<?> type) {
        Map<String, String> names = new HashMap<>();
        for (Field field : type.getDeclaredFields()) {
            JsonProperty told = field.getAnnotation(JsonProperty.class);
            if (field.isEnumConstant() && told != null && !told.value().isEmpty()) {
                names.put(field.getName(), told.value());
            }
        }
        Bean.Getter getter = value -> names.getOrDefault(((Enum<?>) value).name(), ((Enum<?>) value).name());
        return names.isEmpty() ? null : new Bean.Property("name", "", String.class, getter, false);
    }

    private static Bean.Creator constantOf(Class<?> type, Bean.Property content) {
        Bean reader = new Bean(type, List.of(content), null, null);
        Map<@Nullable Object, Object> constants = new LinkedHashMap<>();
        for (Object constant : type.getEnumConstants()) {
            Object other = constants.put(reader.get(constant, content), constant);
            if (other != null) {
                throw new BindingException("The constants " + other + " and " + constant + " of " + type.getSimpleName()
                        + " have the same value in JSON, so Python could not tell them apart.");
            }
        }
        return values -> {
            Object constant = constants.get(values[0]);
            if (constant == null) {
                throw new Unfit(
                        values[0],
                        "that is no " + type.getSimpleName() + ". Its values are " + constants.keySet() + ".");
            }
            return constant;
        };
    }

    /** As in Jackson, a {@code @JsonCreator} comes before a constructor or a {@code valueOf} of that value. */
    private static Bean.@Nullable Creator creator(Class<?> type, Bean.Property content) {
        Stream<Executable> factories = Arrays.stream(type.getDeclaredMethods())
                .filter(method -> Modifier.isStatic(method.getModifiers()) && method.getReturnType() == type)
                .filter(method -> method.isAnnotationPresent(JsonCreator.class)
                        || method.getName().matches("valueOf|fromString"))
                .map(Executable.class::cast);
        Executable found = Stream.concat(Arrays.stream(type.getDeclaredConstructors()), factories)
                .filter(each -> List.of(each.getGenericParameterTypes()).equals(List.of(content.type())))
                .filter(each -> each instanceof Method || !Modifier.isAbstract(type.getModifiers()))
                .min(Comparator.comparing(each -> !each.isAnnotationPresent(JsonCreator.class)))
                .map(Bean::open)
                .orElse(null);
        if (found instanceof Method factory) {
            return values -> factory.invoke(null, values);
        }
        return found instanceof Constructor<?> constructor ? constructor::newInstance : null;
    }
}
