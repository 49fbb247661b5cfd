package dev.pyferry.internal.binding;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.databind.introspect.BeanPropertyDefinition;
import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Parameter;
import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the way to build an object from its properties. It tries a {@code @JsonCreator}, then a builder, then the
 * constructors from the shortest to the longest, with setters for the properties that these leave out. A way that
 * would lose a property does not count.
 */
record Creators(Class<?> type, List<BeanPropertyDefinition> properties) {
    private static final int IGNORED = -1;

    private interface Setter {
        void set(Object target, @Nullable Object value) throws ReflectiveOperationException;
    }

    /** @param given the places of the properties that the creator uses. The class computes the others. */
    record Way(Bean.Creator creator, Set<Integer> given) {}

    @Nullable
    Way find() {
        if (type.isRecord()) {
            return calling(Bean.canonical(type));
        }
        Stream<Executable> factories = Arrays.stream(type.getDeclaredMethods())
                .filter(Creators::isStatic)
                .map(Executable.class::cast);
        Stream<@Nullable Way> marked = Stream.concat(Arrays.stream(type.getDeclaredConstructors()), factories)
                .filter(each -> each.isAnnotationPresent(JsonCreator.class))
                .map(this::calling);
        Stream<@Nullable Way> builders = Arrays.stream(type.getMethods())
                .filter(method -> isStatic(method) && method.getParameterCount() == 0)
                .filter(method -> method.getName().matches("builder|newBuilder"))
                .map(this::building);
        Stream<@Nullable Way> constructors = Arrays.stream(type.getDeclaredConstructors())
                .filter(each -> !each.isSynthetic())
                .sorted(Comparator.comparing(Executable::getParameterCount))
                .map(this::calling);
        return Stream.of(marked, builders, constructors)
                .flatMap(Function.identity())
                .filter(way -> way != null && !losesState(way))
                .findFirst()
                .orElse(null);
    }

    /**
     * Tells whether building an object in this way could lose some of its state. A getter with no field of its name
     * looks computed, but it may just return a field that has another name. So if the way leaves such a getter out,
     * every field that no property is named after must have a property that could set it.
     */
    private boolean losesState(Way way) {
        List<@Nullable Field> named = new ArrayList<>();
        properties.forEach(property -> named.add(JacksonBeans.fieldOf(property)));
        long unnamed = JacksonBeans.fields(type).stream()
                // Kotlin keeps a lazy property in a field with a dollar sign in its name.
                .filter(field -> !field.getName().contains("$"))
                .filter(field -> !named.contains(field) && !JacksonBeans.isIgnored(type, field))
                .count();
        return way.given.size() < properties.size()
                && unnamed
                        > way.given.stream().filter(i -> named.get(i) == null).count();
    }

    /**
     * Class files seldom keep the names of parameters. Lombok and Kotlin put them in the order of the fields, so a
     * constructor with the fields' types is taken to have their names. The list is empty if the names are unknown.
     */
    static List<String> parameterNames(Executable creator) {
        Class<?> owner = creator.getDeclaringClass();
        if (owner.isRecord() && creator.equals(Bean.canonical(owner))) {
            return Arrays.stream(owner.getRecordComponents())
                    .map(RecordComponent::getName)
                    .toList();
        } else if (Arrays.stream(creator.getParameters()).allMatch(Parameter::isNamePresent)) {
            return Arrays.stream(creator.getParameters())
                    .map(Parameter::getName)
                    .toList();
        }
        return fieldsInOrder(creator).stream().map(Field::getName).toList();
    }

    private static List<Field> fieldsInOrder(Executable creator) {
        List<Field> fields = JacksonBeans.fields(creator.getDeclaringClass());
        // Kotlin puts the properties of a class's body after those of its constructor.
        List<Field> first = fields.subList(0, Math.min(fields.size(), creator.getParameterCount()));
        boolean alike = Arrays.equals(first.stream().map(Field::getType).toArray(), creator.getParameterTypes());
        return alike ? first : List.of();
    }

    private @Nullable Way calling(Executable creator) {
        Parameter[] parameters = creator.getParameters();
        List<String> names = parameterNames(creator);
        int[] sources = new int[parameters.length];
        Map<Integer, Field> guessed = new HashMap<>();
        for (int i = 0; i < parameters.length; i++) {
            JsonProperty told = parameters[i].getAnnotation(JsonProperty.class);
            if (told != null && !told.value().isEmpty()) {
                sources[i] = indexOf(
                        property -> Mappings.snakeCase(property.getName()).equals(Mappings.snakeCase(told.value())));
            } else if (names.isEmpty()) {
                return null;
            } else {
                String name = names.get(i);
                sources[i] = indexOf(property -> isCalled(property, name));
                if (sources[i] != IGNORED && isAmbiguous(creator, parameters[i])) {
                    guessed.put(sources[i], Bean.open(fieldsInOrder(creator).get(i)));
                }
            }
            if (sources[i] == IGNORED
                    ? !isIgnored(creator, i)
                    : !accepts(parameters[i].getType(), properties.get(sources[i]))) {
                return null;
            }
        }
        Map<Integer, Setter> setters = setters(sources, Creators::setter);
        if (setters == null) {
            return null;
        }
        Bean.open(creator);
        Class<?>[] types = creator.getParameterTypes();
        Set<Integer> given = new HashSet<>(setters.keySet());
        Arrays.stream(sources).filter(source -> source != IGNORED).forEach(given::add);
        Bean.Creator create = values -> {
            @Nullable Object[] arguments = new Object[sources.length];
            for (int i = 0; i < arguments.length; i++) {
                arguments[i] =
                        sources[i] == IGNORED ? Array.get(Array.newInstance(types[i], 1), 0) : values[sources[i]];
            }
            Object bean = creator instanceof Constructor<?> constructor
                    ? constructor.newInstance(arguments)
                    : ((Method) creator).invoke(null, arguments);
            checkGuesses(bean, guessed, values);
            return fill(bean, setters, values);
        };
        return new Way(create, given);
    }

    /** A parameter without a property is fine only if it stands for a field that Jackson was told to ignore. */
    private boolean isIgnored(Executable creator, int parameter) {
        List<Field> fields = fieldsInOrder(creator);
        return type.isRecord() || (!fields.isEmpty() && JacksonBeans.isIgnored(type, fields.get(parameter)));
    }

    private boolean isAmbiguous(Executable creator, Parameter parameter) {
        return !type.isRecord()
                && !parameter.isNamePresent()
                && Collections.frequency(List.of(creator.getParameterTypes()), parameter.getType()) > 1;
    }

    /** A constructor that someone wrote may take two values of one type in another order than the fields have. */
    private void checkGuesses(Object bean, Map<Integer, Field> guessed, @Nullable Object[] values)
            throws IllegalAccessException {
        for (Map.Entry<Integer, Field> guess : guessed.entrySet()) {
            if (!Objects.deepEquals(guess.getValue().get(bean), values[guess.getKey()])) {
                throw new Unfit(
                        Arrays.asList(values),
                        "the constructor of " + type.getSimpleName() + " gave "
                                + guess.getValue().getName() + " another value, so the order of its parameters is in"
                                + " doubt. Compile it with -parameters, or name them with @JsonProperty.");
            }
        }
    }

    private @Nullable Way building(Method start) {
        List<Method> methods = List.of(start.getReturnType().getMethods());
        Method build = methods.stream()
                .filter(method -> method.getName().equals("build") && method.getParameterCount() == 0)
                .filter(method -> method.getReturnType().isAssignableFrom(type))
                .findFirst()
                .orElse(null);
        Map<Integer, Setter> setters = setters(
                new int[0],
                property -> methods.stream()
                        .filter(method ->
                                method.getParameterCount() == 1 && accepts(method.getParameterTypes()[0], property))
                        .filter(method -> isCalled(property, method.getName())
                                || method.getName().matches("(?i)(set|with)\\Q" + property.getInternalName() + "\\E"))
                        .findFirst()
                        .<Setter>map(method -> Bean.open(method)::invoke)
                        .orElse(null));
        if (build == null || setters == null) {
            return null;
        }
        Bean.open(start);
        Bean.open(build);
        return new Way(values -> build.invoke(fill(start.invoke(null), setters, values)), setters.keySet());
    }

    /** A setter for each property that is neither given nor derived, or null if one has none. */
    private @Nullable Map<Integer, Setter> setters(
            int[] given, Function<BeanPropertyDefinition, @Nullable Setter> finder) {
        List<Integer> left =
                new ArrayList<>(IntStream.range(0, properties.size()).boxed().toList());
        left.removeAll(Arrays.stream(given).boxed().toList());
        Map<Integer, Setter> setters = new HashMap<>();
        for (int index : left) {
            Setter setter = finder.apply(properties.get(index));
            if (setter != null) {
                setters.put(index, setter);
            } else if (!JacksonBeans.mayBeDerived(properties.get(index))) {
                return null;
            }
        }
        return setters;
    }

    private static @Nullable Setter setter(BeanPropertyDefinition property) {
        if (property.hasSetter() && accepts(property.getSetter().getRawParameterType(0), property)) {
            return Bean.open(property.getSetter().getAnnotated())::invoke;
        }
        Field field = property.hasField() ? property.getField().getAnnotated() : null;
        return field == null || Modifier.isFinal(field.getModifiers()) || !accepts(field.getType(), property)
                ? null
                : Bean.open(field)::set;
    }

    private static Object fill(Object target, Map<Integer, Setter> setters, @Nullable Object[] values)
            throws ReflectiveOperationException {
        for (Map.Entry<Integer, Setter> setter : setters.entrySet()) {
            setter.getValue().set(target, values[setter.getKey()]);
        }
        return target;
    }

    private int indexOf(Predicate<BeanPropertyDefinition> test) {
        return IntStream.range(0, properties.size())
                .filter(i -> test.test(properties.get(i)))
                .findFirst()
                .orElse(IGNORED);
    }

    /** Jackson calls the property of a boolean field {@code isOpen} "open". */
    private static boolean isCalled(BeanPropertyDefinition property, String name) {
        return property.getInternalName().equals(name)
                || property.getAccessor().getName().equals(name);
    }

    private static boolean accepts(Class<?> parameter, BeanPropertyDefinition property) {
        return parameter.isAssignableFrom(property.getAccessor().getRawType());
    }

    private static boolean isStatic(Method method) {
        return Modifier.isStatic(method.getModifiers());
    }
}
