package dev.pyferry;

/** How rows in relate to rows out. The Java method that is called decides it; {@link FunctionSignature#shape} is what the hints say. */
public enum Shape {
    /** One value for each row: {@link Udf#apply} and {@link Udf#append}. */
    SCALAR,
    /** The same, by a function from an iterator of batches to an iterator of batches. */
    ITERATOR,
    /** Tables in, any number of rows out: {@link Udf#map}. */
    MAP,
    /** One row in, any number out: {@link Udf#flatMap} and {@link Udf#lateral}. */
    TABLE,
    /** One group in, any number of rows out: {@link Udf#mapGroups} and {@link Udf#cogroup}. */
    GROUPED_MAP,
    /** One group in, one value out: {@link Udf#aggregate}. */
    AGGREGATE,
    /** An aggregate for each row, over a span of its partition: {@link Udf#window}. */
    WINDOW
}
