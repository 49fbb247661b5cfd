package dev.pyferry;

import dev.pyferry.internal.groups.OrderColumns;
import dev.pyferry.internal.vectors.Grouped;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/**
 * How rows are put into groups. Null is a key like any other, all NaNs are one key, and -0.0 is 0.0.
 *
 * <p>By default the whole input is read into memory from its own allocator, and fails clearly at that allocator's limit.
 * Groups then come in the order of their first rows.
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

    /** Orders the rows of each group by these columns, ascending. Otherwise, and among equals, they keep their order. */
    public Groups orderBy(String... columns) {
        return orderedBy(Arrays.stream(columns).map(Order::ascending).toList());
    }

    /** The same, with a direction and a place for the nulls of each column. */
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
     * Promises that the input is sorted by the keys, and then by the {@link #orderBy} columns in their directions, so that it can stream in
     * constant memory. The order is that of {@code ORDER BY key ASC NULLS FIRST} in DuckDB and in Spark: nulls first, NaN
     * last, and text by its UTF-8 bytes. Except in a cogroup, keys with text may have another order, as an enum or a
     * collation gives them, at the cost of a hash for each group. A row out of order fails the call.
     */
    public Groups sorted() {
        return new Groups(by.keys(), by.order(), true);
    }
}
