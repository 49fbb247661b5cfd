package dev.pyferry.internal.binding;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.databind.BeanDescription;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.databind.introspect.AnnotatedClass;
import com.fasterxml.jackson.databind.introspect.AnnotatedMember;
import com.fasterxml.jackson.databind.introspect.AnnotatedMethod;
import com.fasterxml.jackson.databind.introspect.AnnotatedParameter;
import com.fasterxml.jackson.databind.introspect.BeanPropertyDefinition;
import com.fasterxml.jackson.databind.introspect.JacksonAnnotationIntrospector;
import dev.pyferry.BindingException;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Asks Jackson which properties a class has, and what they are called. Jackson never sees a value. */
final class JacksonBeans {
    private static final ObjectMapper MAPPER = new ObjectMapper().setAnnotationIntrospector(new ImplicitNames());

    private JacksonBeans() {}

    static Bean introspect(Class<?> type) {
        List<BeanPropertyDefinition> found = properties(type);
        if (found.isEmpty() && !fields(type).isEmpty()) {
            throw new BindingException("The Java type " + type.getSimpleName() + " cannot be passed to or from Python,"
                    + " since it has no getters or public fields. Add them, or mark its fields with @JsonProperty.");
        }
        List<String> names = found.stream().map(JacksonBeans::name).toList();
        Creators.Way way = new Creators(type, found).find();
        List<Bean.Property> properties = IntStream.range(0, found.size())
                .mapToObj(i -> property(
                        found.get(i), names, way != null && !way.given().contains(i)))
                .toList();
        return new Bean(type, properties, way == null ? null : way.creator(), Variants.tag(type));
    }

    /** The field or getter that is marked {@code @JsonValue}, or null. */
    static Bean.@Nullable Property jsonValue(Class<?> type) {
        AnnotatedMember member = describe(type, BeanDescription::findJsonValueAccessor);
        return member == null ? null : property(member.getName(), "", member, false);
    }

    private static List<BeanPropertyDefinition> properties(Class<?> type) {
        List<String> ignored = ignoredNames(type);
        return describe(type, BeanDescription::findProperties).stream()
                .filter(property -> property.getAccessor() != null && !ignored.contains(property.getName()))
                .toList();
    }

    private static List<String> ignoredNames(Class<?> type) {
        return Variants.lineage(type)
                .map(owner -> owner.getDeclaredAnnotation(JsonIgnoreProperties.class))
                .filter(Objects::nonNull)
                .limit(1)
                .flatMap(ignored -> Arrays.stream(ignored.value()))
                .toList();
    }

    private static <T extends @Nullable Object> T describe(Class<?> type, Function<BeanDescription, T> question) {
        try {
            return question.apply(MAPPER.getSerializationConfig().introspect(MAPPER.constructType(type)));
        } catch (IllegalArgumentException | IllegalStateException e) {
            throw new BindingException("Jackson cannot read " + type.getName() + ": " + e.getMessage(), e);
        }
    }

    /** Returns the name that Python sees. A name that an annotation has given the property is kept as it is. */
    private static String name(BeanPropertyDefinition property) {
        boolean told = property.isExplicitlyNamed() || !property.getName().equals(property.getInternalName());
        return told ? property.getName() : Mappings.snakeCase(property.getName());
    }

    private static Bean.Property property(BeanPropertyDefinition property, List<String> names, boolean derived) {
        String name = name(property);
        String java = property.getInternalName();
        String alias = Stream.of(Mappings.snakeCase(java), java)
                .filter(spelling -> !names.contains(spelling))
                .findFirst()
                .orElse("");
        return property(name, alias, property.getAccessor(), derived);
    }

    private static Bean.Property property(String name, String alias, AnnotatedMember accessor, boolean derived) {
        if (accessor.getMember() instanceof Field field) {
            return new Bean.Property(name, alias, field.getGenericType(), Bean.open(field)::get, derived);
        }
        Method getter = Bean.open((Method) accessor.getMember());
        return new Bean.Property(name, alias, getter.getGenericReturnType(), getter::invoke, derived);
    }

    /** Whether Jackson was told to leave this field's property out. */
    static boolean isIgnored(Class<?> type, Field field) {
        Stream<Method> getters = Arrays.stream(type.getMethods()).filter(method -> field.equals(fieldOf(method)));
        return ignoredNames(type).contains(field.getName())
                || Stream.<AnnotatedElement>concat(Stream.of(field), getters).anyMatch(place -> {
                    JsonProperty told = place.getAnnotation(JsonProperty.class);
                    return place.isAnnotationPresent(JsonIgnore.class)
                            || (told != null && told.access() == JsonProperty.Access.WRITE_ONLY);
                });
    }

    /** The field that holds a property, or null if no field is named like it. */
    static @Nullable Field fieldOf(BeanPropertyDefinition property) {
        return property.hasField()
                ? property.getField().getAnnotated()
                : fieldOf(property.getGetter().getAnnotated());
    }

    /** Whether the class may compute the property, so that it can be built without being given it. */
    static boolean mayBeDerived(BeanPropertyDefinition property) {
        if (property.hasSetter() || !property.hasGetter()) {
            return false;
        }
        Method getter = property.getGetter().getAnnotated();
        Field field = fieldOf(property);
        if (field == null) {
            return !property.hasConstructorParameter();
        }
        // A Kotlin data class has a componentN for each parameter, and its body's fields come after those.
        long parameters = Arrays.stream(getter.getDeclaringClass().getMethods())
                .filter(method -> method.getName().matches("component\\d+"))
                .count();
        return parameters > 0 && fields(getter.getDeclaringClass()).indexOf(field) >= parameters;
    }

    /** The state of an object, that of its superclass first. */
    static List<Field> fields(Class<?> type) {
        List<Field> fields = new ArrayList<>(type.getSuperclass() == null ? List.of() : fields(type.getSuperclass()));
        for (Field field : type.getDeclaredFields()) {
            if (!field.isSynthetic() && (field.getModifiers() & (Modifier.STATIC | Modifier.TRANSIENT)) == 0) {
                fields.add(field);
            }
        }
        return fields;
    }

    /** The field that a getter is named after, as xPosition is for getXPosition and isOpen for isOpen. */
    private static @Nullable Field fieldOf(Method getter) {
        String name = getter.getName();
        return fields(getter.getDeclaringClass()).stream()
                .filter(field -> name.equals(field.getName())
                        || name.equalsIgnoreCase("get" + field.getName())
                        || name.equalsIgnoreCase("is" + field.getName()))
                .findFirst()
                .orElse(null);
    }

    /** Tells Jackson the names for which it would otherwise need its modules for Kotlin and for parameter names. */
    private static final class ImplicitNames extends JacksonAnnotationIntrospector {
        private static final long serialVersionUID = 1;
        private static final Set<String> PREFIXES = Set.of("get", "set");

        @Override
        public @Nullable String findImplicitPropertyName(AnnotatedMember member) {
            if (member instanceof AnnotatedParameter parameter
                    && parameter.getOwner().getMember() instanceof Executable creator) {
                // Jackson renames a property after its parameter, so a name that is only guessed could swap two.
                Class<?> owner = creator.getDeclaringClass();
                boolean known = owner.isRecord() || isKotlin(owner) || creator.getParameters()[0].isNamePresent();
                List<String> names = Creators.parameterNames(creator);
                return !known || names.isEmpty() ? null : names.get(parameter.getIndex());
            } else if (member instanceof AnnotatedMethod method) {
                return fields(method.getDeclaringClass()).stream()
                        .map(Field::getName)
                        .filter(field -> isAccessor(method, field))
                        .findFirst()
                        .orElse(null);
            }
            return null;
        }

        /** Each naming strategy that comes with Jackson 3 has a twin of the same name in Jackson 2. */
        @Override
        public @Nullable Object findNamingStrategy(AnnotatedClass type) {
            Class<?> strategy = JacksonAnnotations.namingOfJackson3(type.getRawType());
            if (strategy == null) {
                return super.findNamingStrategy(type);
            }
            return Arrays.stream(PropertyNamingStrategies.class.getClasses())
                    .filter(twin ->
                            twin.getName().replace("com.fasterxml.", "tools.").equals(strategy.getName()))
                    .findFirst()
                    .orElseThrow(() -> new BindingException(type.getRawType().getSimpleName()
                            + " has Jackson 3's @JsonNaming with " + strategy.getSimpleName()
                            + ", which pyferry cannot apply. Use one of PropertyNamingStrategies, or @JsonProperty."));
        }

        private static boolean isAccessor(AnnotatedMethod method, String field) {
            String name = method.getName();
            if (field.matches("is\\p{Lu}.*") && isKotlin(method.getDeclaringClass())) {
                return name.equals(field) || name.equals("set" + field.substring(2));
            }
            // Jackson would read getXPosition as "xposition", and so miss its field.
            return field.matches("\\p{Ll}\\p{Lu}.*")
                    && PREFIXES.stream().anyMatch(prefix -> name.equalsIgnoreCase(prefix + field));
        }

        private static boolean isKotlin(Class<?> type) {
            return Arrays.stream(type.getAnnotations())
                    .anyMatch(each -> each.annotationType().getName().equals("kotlin.Metadata"));
        }
    }
}
