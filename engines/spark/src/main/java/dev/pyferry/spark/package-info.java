/** Python functions on Spark's Datasets. Start at {@link dev.pyferry.spark.SparkPython}. */
@NullMarked
package dev.pyferry.spark;

import org.jspecify.annotations.NullMarked;
