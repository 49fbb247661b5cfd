/** Turns the methods of Java interfaces into calls, and Java values into columns and back. */
@NullMarked
package dev.pyferry.internal.binding;

import org.jspecify.annotations.NullMarked;
