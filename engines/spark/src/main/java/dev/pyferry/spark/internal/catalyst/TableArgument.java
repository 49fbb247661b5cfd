package dev.pyferry.spark.internal.catalyst;

import static dev.pyferry.spark.internal.catalyst.Scala.list;
import static dev.pyferry.spark.internal.catalyst.Scala.seq;

import dev.pyferry.Analysis;
import dev.pyferry.BindingException;
import dev.pyferry.Order;
import dev.pyferry.spark.internal.pools.Definition;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Ascending$;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Descending$;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.FunctionTableSubqueryArgumentExpression;
import org.apache.spark.sql.catalyst.expressions.NullsFirst$;
import org.apache.spark.sql.catalyst.expressions.NullsLast$;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Sort;
import org.apache.spark.sql.classic.SparkSession;
import scala.Option;

/**
 * The {@code TABLE} argument of a table function. Its expressions are not resolved yet.
 *
 * @param single whether all rows are one partition
 * @param select the columns that the function receives
 */
record TableArgument(
        LogicalPlan input,
        List<Expression> partitionBy,
        boolean single,
        List<SortOrder> orderBy,
        List<Selected> select) {

    /** @param name empty to keep the column's own */
    record Selected(Expression value, String name) {}

    /** The table's rows in the order in which the function must see them. */
    record Arranged(LogicalPlan rows, List<Attribute> keys, List<Attribute> columns) {}

    static TableArgument of(FunctionTableSubqueryArgumentExpression table) {
        return new TableArgument(
                table.plan(),
                list(table.partitionByExpressions()),
                table.withSinglePartition(),
                list(table.orderByExpressions()),
                List.of());
    }

    boolean isPartitioned() {
        return single || !partitionBy.isEmpty();
    }

    /** Applies the partitioning, order and columns that the function's {@code analyze} method has asked for. */
    TableArgument following(Definition function, Analysis analysis) {
        List<Selected> selected = analysis.select().stream()
                .map(column -> new Selected(parse(column.column()), column.alias()))
                .toList();
        if (!analysis.partitions()) {
            return new TableArgument(input, partitionBy, single, orderBy, selected);
        } else if (isPartitioned()) {
            throw new BindingException("The analyze method of " + function
                    + " says how to partition its table, so call it without a partitioning of your own.");
        }
        return new TableArgument(
                input,
                analysis.partitionBy().stream().map(TableArgument::parse).toList(),
                analysis.singlePartition(),
                analysis.orderBy().stream().map(TableArgument::order).toList(),
                selected);
    }

    private static Expression parse(String sql) {
        SparkSession spark = SparkSession.active();
        return spark.expression(org.apache.spark.sql.functions.expr(sql));
    }

    private static SortOrder order(Order order) {
        return new SortOrder(
                parse(order.column()),
                order.descending() ? Descending$.MODULE$ : Ascending$.MODULE$,
                order.nullsFirst() ? NullsFirst$.MODULE$ : NullsLast$.MODULE$,
                seq());
    }

    Arranged arrange() {
        List<Expression> computed = new ArrayList<>(partitionBy);
        orderBy.forEach(order -> computed.add(order.child()));
        select.forEach(column ->
                computed.add(column.name.isEmpty() ? column.value : Operators.alias(column.value, column.name)));
        LogicalPlan rows = Queries.withColumns(input, computed);
        java.util.Iterator<Attribute> added =
                list(rows.output()).listIterator(input.output().size());

        List<Attribute> keys = partitionBy.stream().map(key -> added.next()).toList();
        List<SortOrder> order = new ArrayList<>(PythonExec.ascending(keys));
        orderBy.forEach(
                given -> order.add(new SortOrder(added.next(), given.direction(), given.nullOrdering(), seq())));
        List<Attribute> selected = select.stream().map(column -> added.next()).toList();
        if (isPartitioned()) {
            rows = Tables.shuffled(rows, keys);
        }
        if (!order.isEmpty()) {
            rows = new Sort(seq(order), false, rows, Option.empty());
        }
        return new Arranged(rows, keys, select.isEmpty() ? list(input.output()) : selected);
    }
}
