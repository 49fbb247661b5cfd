package dev.pyferry;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Repeatable;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Turns a Python exception, and its subclasses, into one of the caller's own. It goes on a method, or on an interface
 * for all the methods that can throw it. The nearest base class wins, and then the method's annotation.
 *
 * <pre>{@code
 * @Raises(python = "shop.OutOfStock", java = SoldOutException.class)
 * Receipt order(String item) throws SoldOutException;
 * }</pre>
 *
 * An {@link Outcome} holds the {@link PythonException} as it is.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.TYPE})
@Repeatable(Raises.Several.class)
public @interface Raises {
    /**
     * The Python class, as {@link PythonException#pythonType} names it: {@code KeyError}, or with its module if it is
     * not built in.
     */
    String python();

    /**
     * The Java exception to throw. It needs a constructor of {@code (PythonException)}, {@code (String, Throwable)} or
     * {@code (String)}, which are tried in that order. Its message is Python's, and its cause is the PythonException.
     */
    Class<? extends Exception> java();

    /** Holds several {@link Raises} annotations in one place. The compiler writes it, so a program need not. */
    @Documented
    @Retention(RetentionPolicy.RUNTIME)
    @Target({ElementType.METHOD, ElementType.TYPE})
    @interface Several {
        /** The annotations. */
        Raises[] value();
    }
}
