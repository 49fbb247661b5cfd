/** What a pool has measured of its functions. */
@NullMarked
package dev.pyferry.internal.metrics;

import org.jspecify.annotations.NullMarked;
