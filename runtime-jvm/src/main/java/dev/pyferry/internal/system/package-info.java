/** Everything that the host does differently from one operating system to another. */
@NullMarked
package dev.pyferry.internal.system;

import org.jspecify.annotations.NullMarked;
