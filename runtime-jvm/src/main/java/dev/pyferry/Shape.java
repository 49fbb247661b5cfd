package dev.pyferry;

/**
 * Says how the rows that a function receives relate to the rows that it returns. The Java method that is called decides
 * the shape. {@link FunctionSignature#shape} tells which one the function's hints suggest.
 */
public enum Shape {
    /** The function gives one value for each row. See {@link Udf#apply} and {@link Udf#append}. */
    SCALAR,
    /**
     * The function gives one value for each row, but takes an iterator of batches and yields batches. It is called in
     * the same way as a scalar function.
     */
    ITERATOR,
    /** The function takes tables, and gives any number of rows. See {@link Udf#map}. */
    MAP,
    /** The function takes one row, and gives any number of rows. See {@link Udf#flatMap} and {@link Udf#lateral}. */
    TABLE,
    /**
     * The function takes one group, and gives any number of rows. See {@link Udf#mapGroups} and {@link Udf#cogroup}.
     */
    GROUPED_MAP,
    /** The function takes one group, and gives one value. See {@link Udf#aggregate}. */
    AGGREGATE,
    /**
     * The function is an aggregate, which is computed for each row over a span of that row's partition. See {@link
     * Udf#window}.
     */
    WINDOW
}
