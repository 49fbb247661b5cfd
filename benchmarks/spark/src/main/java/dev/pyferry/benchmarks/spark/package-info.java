/** The side that runs pyferry inside Spark. */
@NullMarked
package dev.pyferry.benchmarks.spark;

import org.jspecify.annotations.NullMarked;
