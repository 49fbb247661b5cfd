package dev.pyferry.spark.internal.catalyst;

import static dev.pyferry.spark.internal.catalyst.Scala.list;
import static dev.pyferry.spark.internal.catalyst.Scala.seq;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.catalyst.expressions.Add;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.CurrentRow$;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.NullsFirst$;
import org.apache.spark.sql.catalyst.expressions.RowFrame$;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.SpecialFrameBoundary;
import org.apache.spark.sql.catalyst.expressions.SpecifiedWindowFrame;
import org.apache.spark.sql.catalyst.expressions.UnaryMinus;
import org.apache.spark.sql.catalyst.expressions.UnboundedFollowing$;
import org.apache.spark.sql.catalyst.expressions.UnboundedPreceding$;
import org.apache.spark.sql.catalyst.expressions.WindowExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.plans.logical.LocalRelation;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.Window;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SparkPlan;
import scala.Option;

/**
 * Plans Python aggregates over windows. The functions of one node share their partitions and their order, so Spark
 * shuffles and sorts once. Above that stands one operator for each frame and pool.
 */
final class Windows {
    private record Kind(Expression frame, Call.Pool pool) {}

    private final List<Attribute> keys;
    private final List<SortOrder> order = new ArrayList<>();
    private SparkPlan plan;

    private Windows(Window node, SparkPlan child) {
        List<NamedExpression> computed = new ArrayList<>();
        list(node.partitionSpec()).forEach(key -> computed.add(Operators.named(Operators.normalised(key))));
        keys = Operators.attributes(computed);
        for (SortOrder given : list(node.orderSpec())) {
            NamedExpression column = Operators.named(given.child());
            computed.add(column);
            order.add(new SortOrder(column.toAttribute(), given.direction(), given.nullOrdering(), seq()));
        }
        plan = new ProjectExec(Operators.distinct(list(child.output()), computed), child);
    }

    static boolean isOurs(Window node) {
        return list(node.windowExpressions()).stream()
                .allMatch(column -> column instanceof Alias alias
                        && alias.child() instanceof WindowExpression window
                        && window.windowFunction() instanceof AggregateExpression aggregate
                        && Call.isIn(aggregate.aggregateFunction()));
    }

    static SparkPlan plan(Window node, SparkPlan child) {
        Map<Kind, List<NamedExpression>> kinds = new LinkedHashMap<>();
        for (NamedExpression column : list(node.windowExpressions())) {
            Call call = Call.in(function(column));
            list(node.partitionSpec()).forEach(key -> Binder.checkKey(call.function(), key));
            Kind kind = new Kind((Expression) window(column).windowSpec().frameSpecification(), call.pool());
            kinds.computeIfAbsent(kind, absent -> new ArrayList<>()).add(column);
        }
        Windows windows = new Windows(node, child);
        kinds.forEach((kind, columns) -> windows.add((SpecifiedWindowFrame) kind.frame, columns));
        return new ProjectExec(seq(list(node.output())), windows.plan);
    }

    private static WindowExpression window(NamedExpression column) {
        return (WindowExpression) ((Alias) column).child();
    }

    private static Expression function(NamedExpression column) {
        return Aggregates.function((AggregateExpression) window(column).windowFunction());
    }

    private void add(SpecifiedWindowFrame given, List<NamedExpression> columns) {
        List<Expression> functions = columns.stream().map(Windows::function).toList();
        Frame frame = frame(given);
        List<Expression> inputs = new ArrayList<>(keys);
        inputs.addAll(Operators.arguments(functions));
        for (SortOrder column : order.subList(0, frame.order().size())) {
            Binder.checkKey(Call.in(functions.get(0)).function(), column.child());
            inputs.add(column.child());
        }
        if (frame.unit() == Frame.Unit.VALUES) {
            inputs.addAll(List.of(value(given.lower()), value(given.upper())));
        }
        Trip trip = Trip.of(functions, keys.size(), frame);
        plan = Operators.of(trip, inputs, order, list(plan.output()), seq(Operators.attributes(columns)), plan);
    }

    private Frame frame(SpecifiedWindowFrame given) {
        boolean byRows = given.frameType() instanceof RowFrame$ || given.isUnbounded();
        long from =
                given.lower() instanceof UnboundedPreceding$ ? dev.pyferry.Window.FIRST : rows(given.lower(), byRows);
        long to = given.upper() instanceof UnboundedFollowing$ ? dev.pyferry.Window.LAST : rows(given.upper(), byRows);
        if (byRows) {
            return new Frame(Frame.Unit.ROWS, from, to, List.of());
        }
        List<Frame.Direction> directions = order.stream()
                .map(column -> new Frame.Direction(!column.isAscending(), column.nullOrdering() instanceof NullsFirst$))
                .toList();
        return new Frame(given.isValueBound() ? Frame.Unit.VALUES : Frame.Unit.PEERS, from, to, directions);
    }

    private static long rows(Expression end, boolean byRows) {
        return byRows && !(end instanceof CurrentRow$) ? ((Number) end.eval(null)).longValue() : 0;
    }

    /**
     * The value of the order's column at one end of each row's range. Spark's own arithmetic computes it, since a month,
     * or a day in the session's time zone, has no fixed length.
     */
    private Expression value(Expression distance) {
        Attribute column = (Attribute) order.get(0).child();
        if (distance instanceof SpecialFrameBoundary) {
            return column;
        }
        // Spark resolves the subtraction of an interval to a placeholder that only its optimiser makes runnable.
        Expression moved = new Add(column, order.get(0).isAscending() ? distance : new UnaryMinus(distance));
        Project resolved = Queries.withColumns(
                new LocalRelation(seq(List.of(column)), seq(), false, Option.empty()), List.of(moved));
        return (Expression) resolved.projectList().last();
    }
}
