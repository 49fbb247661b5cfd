package dev.pyferry.spring;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Makes an interface in the application's packages a bean, which Python implements. A mismatch between the two stops
 * the application as it starts.
 *
 * <pre>{@code
 * @PythonBean(value = "fraud:Model", arguments = @Property("fraud.model-file"))
 * interface Fraud {
 *     double score(Txn txn);
 * }
 * }</pre>
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.TYPE)
public @interface PythonBean {
    /** {@code "module"} or {@code "module:Class"}, as for {@link dev.pyferry.PythonPool#bind}. */
    String value();

    /** The arguments of the class's constructor, in order. */
    Property[] arguments() default {};

    /** An argument that comes from the application's properties. */
    @Retention(RetentionPolicy.RUNTIME)
    @Target({})
    @interface Property {
        /** The property's name, in kebab case. For a record or a bean, it is the prefix of its fields. */
        String value();

        /** What Spring converts the property to, before it goes to Python. */
        Class<?> type() default String.class;
    }
}
