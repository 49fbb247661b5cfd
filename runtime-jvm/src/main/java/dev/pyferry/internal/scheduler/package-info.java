/**
 * Decides what runs where and when, with no I/O, threads or clock. Start with {@link
 * dev.pyferry.internal.scheduler.Scheduler}.
 */
@NullMarked
package dev.pyferry.internal.scheduler;

import org.jspecify.annotations.NullMarked;
