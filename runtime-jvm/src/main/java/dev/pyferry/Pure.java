package dev.pyferry;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Promises that the function has no side effects, and that each result depends on its own row alone. pyferry may then
 * merge and split its batches, and run a call again after a crash. A vectorised function then gets rows that differ
 * in their nulls, or in the shape of a numpy array, in separate batches.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.METHOD)
public @interface Pure {}
