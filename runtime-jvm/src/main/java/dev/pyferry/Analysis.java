package dev.pyferry;

import dev.pyferry.internal.protocol.Json;
import java.io.Serializable;
import java.util.List;

/**
 * What the {@code analyze} method of a PySpark table function has asked for. {@link Udf#flatMap} acts on this by itself. An
 * engine that partitions its own rows calls {@link Udf#analyze} and {@link Udf#analyzed} instead. The names of columns are
 * as the function wrote them, so they may be SQL expressions.
 *
 * @param returns the DDL of the rows that the function will yield
 * @param singlePartition whether one object must see all rows of the table
 * @param partitionBy the columns of the table by which its rows are grouped, with a new object for each group
 * @param orderBy the order of the rows within a partition
 * @param select the columns of the table that the function receives, or none if it receives them all
 * @param state what the class's constructor is given, in a form that only a worker reads
 */
public record Analysis(
        String returns,
        boolean singlePartition,
        List<String> partitionBy,
        List<Order> orderBy,
        List<Selected> select,
        String state)
        implements Serializable {

    /** A column of the table, and the name under which the function receives it. An empty alias keeps the name. */
    public record Selected(String column, String alias) implements Serializable {}

    /** Whether the function itself says how the table is partitioned. */
    public boolean partitions() {
        return singlePartition || !partitionBy.isEmpty();
    }

    static Analysis of(Json json) {
        return new Analysis(
                json.text("returns"),
                json.flag("singlePartition"),
                json.list("partitionBy", String.class),
                json.list("orderBy", Json.class).stream()
                        .map(each -> new Order(each.text("column"), each.flag("descending"), each.flag("nullsFirst")))
                        .toList(),
                json.list("select", Json.class).stream()
                        .map(each -> new Selected(each.text("column"), each.text("alias")))
                        .toList(),
                json.text("state"));
    }
}
