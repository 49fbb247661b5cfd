package dev.pyferry;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Says that the Python function takes a batch of calls: each of its arrays or tables has a row for each call, and it
 * returns a row for each. A {@code double[]} is then one row of a 2-D array. Without this, it is the whole 1-D array.
 *
 * <p>Calls of several callers share a batch only if the function is {@link Pure} as well.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.METHOD)
public @interface Batched {}
