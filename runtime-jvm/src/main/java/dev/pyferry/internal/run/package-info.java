/** Turns callers' rows into jobs for the pool, and the workers' answers into results in order. */
@NullMarked
package dev.pyferry.internal.run;

import org.jspecify.annotations.NullMarked;
