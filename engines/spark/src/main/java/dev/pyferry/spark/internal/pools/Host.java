package dev.pyferry.spark.internal.pools;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * Describes the driver or executor in which a pool starts.
 *
 * @param tasks how many tasks it runs at once, which is 0 for the driver of a cluster
 * @param python the interpreter that Spark's settings name
 * @param scratch a directory that Spark removes, even after the JVM has been killed
 */
public record Host(int tasks, @Nullable String python, Path scratch) {}
