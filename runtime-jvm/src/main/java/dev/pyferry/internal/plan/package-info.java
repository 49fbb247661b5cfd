/** What callers have loaded, and how it is to be called: functions, their settings, and plans. */
@NullMarked
package dev.pyferry.internal.plan;

import org.jspecify.annotations.NullMarked;
