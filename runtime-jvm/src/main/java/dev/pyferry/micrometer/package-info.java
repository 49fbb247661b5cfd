/** A pool's figures as meters, and its calls as observations. Only this package needs Micrometer, which is optional. */
@NullMarked
package dev.pyferry.micrometer;

import org.jspecify.annotations.NullMarked;
