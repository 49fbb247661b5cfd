/** Spring Boot's auto-configuration of a pool, with {@link dev.pyferry.spring.PythonBean} for its interfaces. */
@NullMarked
package dev.pyferry.spring;

import org.jspecify.annotations.NullMarked;
