/**
 * The only code that uses Spark's internals.
 *
 * <p>A call enters a query as the very expression or logical node that PySpark would make ({@link Queries}), so the
 * analyser, the optimiser and Structured Streaming already know it. Only the last step differs: {@link Planner} gives
 * those nodes to {@link PythonExec}, in place of the operators that start PySpark's workers.
 */
@NullMarked
package dev.pyferry.spark.internal.catalyst;

import org.jspecify.annotations.NullMarked;
