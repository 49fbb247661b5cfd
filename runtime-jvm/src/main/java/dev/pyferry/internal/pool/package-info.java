/** The threads, processes and connections around the scheduler. Knows nothing of types. */
@NullMarked
package dev.pyferry.internal.pool;

import org.jspecify.annotations.NullMarked;
