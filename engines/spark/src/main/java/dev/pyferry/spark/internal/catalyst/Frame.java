package dev.pyferry.spark.internal.catalyst;

import dev.pyferry.Groups;
import dev.pyferry.Order;
import dev.pyferry.Window;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;

/**
 * The rows of its partition that each row's window holds, in a form that travels to the tasks.
 *
 * @param from {@link Window#FIRST} for an open start; otherwise a number of rows, which is 0 in a range
 * @param to the same for the end, with {@link Window#LAST}
 * @param order how Spark has sorted each partition, if the unit needs that
 */
record Frame(Unit unit, long from, long to, List<Direction> order) implements Serializable {
    /** How the ends are given, which also decides the columns that follow the arguments in the trip's input. */
    enum Unit {
        /** By a count of rows. No column follows. */
        ROWS,
        /** By the rows that the order cannot tell from this one. The columns of the order follow. */
        PEERS,
        /** By values of the one column of the order. That column follows, and then the values of the two ends. */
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
