package dev.pyferry.spark.internal.catalyst;

import dev.pyferry.Groups;
import dev.pyferry.Order;
import dev.pyferry.Window;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;

/**
 * Says which rows of a partition are in each row's window. Unlike {@link Window}, it can be serialised for the tasks.
 *
 * @param from {@link Window#FIRST} for an open start. Otherwise it is an offset in rows, or 0 if the unit is not ROWS.
 * @param to the same for the end, with {@link Window#LAST}
 * @param order how Spark has sorted each partition. It is empty if the unit is ROWS.
 */
record Frame(Unit unit, long from, long to, List<Direction> order) implements Serializable {
    /** How the ends are given, which also decides the columns that follow the arguments in the trip's input. */
    enum Unit {
        /** The ends are offsets in rows. No column follows the arguments. */
        ROWS,
        /** An end that is not open takes in all rows that tie with the current one. The ORDER BY columns follow. */
        PEERS,
        /** The ends are values of the one ORDER BY column. That column follows, and then one column for each end. */
        VALUES
    }

    record Direction(boolean descending, boolean nullsFirst) implements Serializable {}

    int columns() {
        return unit == Unit.VALUES ? 3 : order.size();
    }

    /** @param columns the names of the columns that follow the arguments */
    Window over(Groups partitions, String[] columns) {
        if (unit == Unit.ROWS) {
            return Window.over(partitions).rows(from, to);
        }
        Order[] orders = new Order[order.size()];
        Arrays.setAll(orders, i -> new Order(columns[i], order.get(i).descending, order.get(i).nullsFirst));
        Window whole = Window.over(partitions.orderBy(orders[0], Arrays.copyOfRange(orders, 1, orders.length)));
        return unit == Unit.PEERS
                ? whole.range(from, to)
                : whole.between(from == Window.FIRST ? null : columns[1], to == Window.LAST ? null : columns[2]);
    }
}
