/** What travels with a job, and the pools that the driver and each executor start from it. */
@NullMarked
package dev.pyferry.spark.internal.pools;

import org.jspecify.annotations.NullMarked;
