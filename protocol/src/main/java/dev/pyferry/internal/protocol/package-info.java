/** The frames of SPEC.md and their state machine. Nothing here does I/O, so all of it can be tested in memory. */
@NullMarked
package dev.pyferry.internal.protocol;

import org.jspecify.annotations.NullMarked;
