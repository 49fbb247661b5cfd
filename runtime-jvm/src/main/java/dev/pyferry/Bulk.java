package dev.pyferry;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Marks a method whose arguments are lists or arrays of equal length, one item per row, and which returns a list or
 * array with a result per row. With {@code List<Outcome<T>>}, a row that fails does not fail the others.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.METHOD)
public @interface Bulk {
    /** The name of the Python function, if it is not the name of the method. */
    String value() default "";

    /**
     * The most rows that the function gets at a time. By default a vectorised function that is not {@link Pure} gets
     * the lists whole, since its rows may depend on each other.
     */
    int batchRows() default 0;
}
