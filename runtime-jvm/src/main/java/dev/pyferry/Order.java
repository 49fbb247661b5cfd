package dev.pyferry;

import java.io.Serializable;

/** One column by which {@link Groups#orderBy(Order, Order...)} orders the rows of a group. */
public record Order(String column, boolean descending, boolean nullsFirst) implements Serializable {
    /** Orders from the least value to the greatest, with nulls first. */
    public static Order ascending(String column) {
        return new Order(column, false, true);
    }

    /** Orders from the greatest value to the least, with nulls last. */
    public static Order descending(String column) {
        return new Order(column, true, false);
    }
}
