/** Turns columns into the bodies of frames, and back. This package knows nothing of processes. */
@NullMarked
package dev.pyferry.internal.codec;

import org.jspecify.annotations.NullMarked;
