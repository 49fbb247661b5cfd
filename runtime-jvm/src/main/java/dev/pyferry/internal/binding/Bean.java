package dev.pyferry.internal.binding;

import dev.pyferry.BindingException;
import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A class with named properties: a record, a JavaBean, or an immutable class such as Lombok and Kotlin write.
 *
 * @param creator null if the class has no way to be built, so that it can be an argument but not a result
 * @param tag null unless the class is a variant of a sealed type
 */
record Bean(
        Class<?> type, List<Property> properties, @Nullable Creator creator, Variants.@Nullable Tag tag) {
    private static final ClassValue<Bean> KNOWN = new ClassValue<>() {
        @Override
        protected Bean computeValue(Class<?> type) {
            return type.isRecord() && !JacksonAnnotations.areOn(type) ? ofRecord(type) : JacksonBeans.introspect(type);
        }
    };

    /**
     * @param name as Python sees it
     * @param alias another spelling that Python may use, or empty
     * @param derived whether the class computes it, so that it is never read from a result
     */
    record Property(String name, String alias, Type type, Getter getter, boolean derived) {}

    interface Getter {
        @Nullable
        Object get(Object bean) throws ReflectiveOperationException;
    }

    interface Creator {
        /** Builds an object from values that are in the order of the properties. */
        Object create(@Nullable Object[] values) throws ReflectiveOperationException;
    }

    /**
     * Tells whether a class can cross as its properties. The JDK's own classes cannot, since the getters of a Thread or
     * a Date are not its state.
     */
    static boolean isBean(Class<?> type) {
        return type.isRecord()
                || !(isOfJdk(type)
                        || Modifier.isAbstract(type.getModifiers())
                        || type.isHidden()
                        || Iterable.class.isAssignableFrom(type)
                        || Map.class.isAssignableFrom(type));
    }

    static boolean isOfJdk(Class<?> type) {
        ClassLoader loader = type.getClassLoader();
        return loader == null || loader == ClassLoader.getPlatformClassLoader();
    }

    static Bean of(Class<?> type) {
        return KNOWN.get(type);
    }

    /** The type of each property, in a use of this class with the given type arguments. */
    List<JavaType> types(JavaType use) {
        Map<Type, JavaType> variables = use.variables();
        return properties.stream()
                .map(property -> JavaType.of(property.type, variables))
                .toList();
    }

    /** The place of the property with this spelling, or -1. A name wins over another property's alias. */
    int indexOf(@Nullable Object spelling) {
        int aliased = -1;
        for (int i = 0; i < properties.size(); i++) {
            Property property = properties.get(i);
            if (property.name.equals(spelling)) {
                return i;
            }
            aliased = !property.alias.isEmpty() && property.alias.equals(spelling) ? i : aliased;
        }
        return aliased;
    }

    @Nullable
    Object get(Object bean, Property property) {
        try {
            return property.getter.get(bean);
        } catch (ReflectiveOperationException e) {
            throw failed(bean, "reading its " + property.name, e);
        }
    }

    Object create(@Nullable Object[] values) {
        if (creator == null) {
            throw new Unfit(Arrays.asList(values), whyUnbuildable());
        }
        try {
            return creator.create(values);
        } catch (ReflectiveOperationException e) {
            throw failed(Arrays.asList(values), "the constructor of " + type.getSimpleName(), e);
        }
    }

    String whyUnbuildable() {
        return "pyferry cannot build a " + type.getSimpleName() + ". Give it a constructor of all its properties, a"
                + " builder(), or setters and a constructor without parameters. Each field must be a property, be"
                + " transient or have @JsonIgnore.";
    }

    private static Bean ofRecord(Class<?> record) {
        List<Property> properties = new ArrayList<>();
        for (RecordComponent component : record.getRecordComponents()) {
            Method accessor = open(component.getAccessor());
            String name = Mappings.snakeCase(component.getName());
            String alias = name.equals(component.getName()) ? "" : component.getName();
            properties.add(new Property(name, alias, component.getGenericType(), accessor::invoke, false));
        }
        return new Bean(record, properties, open(canonical(record))::newInstance, Variants.tag(record));
    }

    static Constructor<?> canonical(Class<?> record) {
        try {
            return record.getDeclaredConstructor(Arrays.stream(record.getRecordComponents())
                    .map(RecordComponent::getType)
                    .toArray(Class<?>[]::new));
        } catch (NoSuchMethodException e) {
            throw new AssertionError("every record has a canonical constructor", e);
        }
    }

    static <T extends AccessibleObject & Member> T open(T member) {
        if (!member.trySetAccessible()) {
            throw unreachable(member.getDeclaringClass());
        }
        return member;
    }

    /**
     * Makes the error for a class that reflection cannot reach. That happens only in a named module, so the advice is
     * to open the package.
     */
    static BindingException unreachable(Class<?> type) {
        Module own = Bean.class.getModule();
        return new BindingException("pyferry cannot reach " + type.getName() + ". Add \"opens " + type.getPackageName()
                + (own.isNamed() ? " to " + own.getName() : "") + ";\" to the " + type.getModule() + ".");
    }

    private static Unfit failed(Object value, String step, ReflectiveOperationException failure) {
        Throwable cause = failure instanceof InvocationTargetException ? failure.getCause() : failure;
        return new Unfit(value, step + " threw " + cause, cause);
    }
}
