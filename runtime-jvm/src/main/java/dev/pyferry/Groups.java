package dev.pyferry;

import dev.pyferry.internal.groups.OrderColumns;
import dev.pyferry.internal.vectors.Grouped;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/**
 * Says how rows are put into groups. Null is a key like any other, all NaNs count as one key, and -0.0 is the same key
 * as 0.0.
 *
 * <p>By default the whole input is read into memory, which is taken from the input's own allocator, and the call fails
 * if that allocator reaches its limit. The groups then come in the order of their first rows. An input that is {@link
 * #sorted} streams instead.
 */
public final class Groups {
    final Grouped.By by;

    private Groups(List<String> keys, List<OrderColumns.Order> order, boolean sorted) {
        by = new Grouped.By(keys, order, sorted);
    }

    /** Groups by the given columns. With none, all rows are one group. */
    public static Groups by(String... keys) {
        if (Arrays.stream(keys).distinct().count() < keys.length) {
            throw new IllegalArgumentException("A key is named twice in " + List.of(keys));
        }
        return new Groups(List.of(keys), List.of(), false);
    }

    /**
     * Orders the rows of each group by these columns, ascending and with nulls first. Rows that are equal in them keep
     * the order of the input, as all rows do if no order is given.
     */
    public Groups orderBy(String... columns) {
        return orderedBy(Arrays.stream(columns).map(Order::ascending).toList());
    }

    /** Orders the rows of each group by these columns, each with its own direction and its own place for nulls. */
    public Groups orderBy(Order first, Order... more) {
        return orderedBy(Stream.concat(Stream.of(first), Arrays.stream(more)).toList());
    }

    Groups orderedBy(List<Order> order) {
        return new Groups(
                by.keys(),
                order.stream()
                        .map(each -> new OrderColumns.Order(each.column(), each.descending(), each.nullsFirst()))
                        .toList(),
                by.sorted());
    }

    /**
     * Promises that the input is sorted by the keys, and then by the {@link #orderBy} columns in their directions. The
     * input can then stream in constant memory. A row that is out of order fails the call.
     *
     * <p>The keys must be in the order of {@code ORDER BY key ASC NULLS FIRST} in DuckDB and in Spark: nulls first, NaN
     * last, and text by its UTF-8 bytes. Except in a cogroup, keys with text may also be in another order, such as that
     * of an enum or a collation. A hash of each group's key is then kept in memory.
     */
    public Groups sorted() {
        return new Groups(by.keys(), by.order(), true);
    }
}
