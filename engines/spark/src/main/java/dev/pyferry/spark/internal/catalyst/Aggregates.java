package dev.pyferry.spark.internal.catalyst;

import static dev.pyferry.spark.internal.catalyst.Scala.list;
import static dev.pyferry.spark.internal.catalyst.Scala.seq;

import dev.pyferry.BindingException;
import dev.pyferry.spark.internal.pools.Definition;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.EqualNullSafe;
import org.apache.spark.sql.catalyst.expressions.EqualTo;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.PythonUDAF;
import org.apache.spark.sql.catalyst.expressions.SessionWindow;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.planning.PhysicalAggregation;
import org.apache.spark.sql.catalyst.plans.Inner$;
import org.apache.spark.sql.catalyst.plans.JoinType;
import org.apache.spark.sql.catalyst.plans.LeftOuter$;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.Expand;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.JoinHint;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.Subquery;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.types.DataTypes;
import scala.Option;
import scala.collection.immutable.Seq;

/**
 * Plans the Python aggregates of a {@code GROUP BY}.
 *
 * <p>One operator takes the functions of one pool. As a rule of the optimiser, this class therefore splits a node that has
 * others too, such as built-in ones, into one node for each kind, and joins their results by key. The parts read the
 * same shuffle, so the input is computed once.
 */
final class Aggregates extends Rule<LogicalPlan> {
    /** A node as Spark's planner sees it: the results are expressions of the keys and of the aggregates' values. */
    private record Parts(
            List<NamedExpression> keys, List<AggregateExpression> aggregates, Seq<NamedExpression> results) {
        static Parts of(Aggregate node) {
            var parts = PhysicalAggregation.unapply(node).get();
            return new Parts(list(parts._1()), list(parts._2()), parts._3());
        }

        /**
         * The aggregates, in one list for each pool. All that pyferry does not run, such as Spark's own, share one more
         * list.
         */
        Collection<List<AggregateExpression>> kinds() {
            Map<Optional<Call.Pool>, List<AggregateExpression>> kinds = new LinkedHashMap<>();
            for (AggregateExpression aggregate : aggregates) {
                kinds.computeIfAbsent(call(aggregate).map(Call::pool), absent -> new ArrayList<>())
                        .add(aggregate);
            }
            return kinds.values();
        }

        void checkKeys() {
            Definition function = aggregates.stream()
                    .flatMap(aggregate -> call(aggregate).stream())
                    .findFirst()
                    .orElseThrow()
                    .function();
            for (NamedExpression key : keys) {
                if (key.metadata().contains(SessionWindow.marker())) {
                    throw new BindingException(function + " cannot be grouped by a session_window.");
                }
                Binder.checkKey(function, (Expression) key);
            }
        }
    }

    private static Optional<Call> call(AggregateExpression aggregate) {
        return Optional.<Expression>of(aggregate.aggregateFunction())
                .filter(Call::isIn)
                .map(Call::in);
    }

    static boolean isOurs(Aggregate node) {
        return !node.isStreaming() && list(node.expressions()).stream().anyMatch(Aggregates::hasCall);
    }

    private static boolean hasCall(Expression expression) {
        return (expression instanceof PythonUDAF && Call.isIn(expression))
                || list(expression.children()).stream().anyMatch(Aggregates::hasCall);
    }

    /** Returns the Python function of an aggregate, in a group or over a window. It refuses DISTINCT and FILTER. */
    static Expression function(AggregateExpression aggregate) {
        if (aggregate.isDistinct() || aggregate.filter().isDefined()) {
            throw new BindingException(
                    Call.in(aggregate.aggregateFunction()) + " takes no DISTINCT or FILTER. Apply it to the input.");
        }
        return aggregate.aggregateFunction();
    }

    static SparkPlan plan(Aggregate node, SparkPlan child) {
        Parts parts = Parts.of(node);
        parts.checkKeys();
        if (parts.kinds().size() > 1) {
            throw new BindingException("Python aggregates beside others need the rule " + Aggregates.class.getName()
                    + ", which has been taken out of this session's optimiser.");
        }
        List<Attribute> results = new ArrayList<>(Operators.attributes(parts.keys));
        parts.aggregates.forEach(aggregate -> results.add(aggregate.resultAttribute()));
        List<Expression> functions =
                parts.aggregates.stream().map(Aggregates::function).toList();
        return new ProjectExec(parts.results, Operators.of(parts.keys, functions, List.of(), seq(results), child));
    }

    /**
     * Spark optimises a subquery alone first, and then again as part of its query. This rule splits it only the second
     * time, since other rules could change the parts so that they no longer share one shuffle.
     */
    @Override
    public LogicalPlan apply(LogicalPlan plan) {
        return plan instanceof Subquery
                ? plan
                : plan.transformUpWithSubqueries(scala.PartialFunction.fromFunction(
                        node -> node instanceof Aggregate aggregate && isOurs(aggregate) ? split(aggregate) : node));
    }

    private static LogicalPlan split(Aggregate node) {
        Parts parts = Parts.of(node);
        Optional<Expression> original = originalRows(node);
        if (parts.kinds().size() == 1 && original.isEmpty()) {
            return node;
        }
        parts.checkKeys();
        List<Attribute> keys = Operators.attributes(parts.keys);
        LogicalPlan keyed = new Project(Operators.distinct(list(node.child().output()), parts.keys), node.child());
        LogicalPlan shuffled = Tables.shuffled(keyed, keys);
        List<List<AggregateExpression>> kinds = new ArrayList<>(parts.kinds());
        LogicalPlan input = shuffled;
        if (original.isPresent()) {
            // Only the first part sees Spark's copies of the rows, so it must have no Python function.
            kinds.removeIf(kind -> call(kind.get(0)).isEmpty());
            kinds.add(
                    0,
                    parts.aggregates.stream()
                            .filter(each -> call(each).isEmpty())
                            .toList());
            input = new Filter(original.get(), shuffled);
        }
        JoinType type = original.isPresent() ? LeftOuter$.MODULE$ : Inner$.MODULE$;
        LogicalPlan joined = part(keys, keys, kinds.get(0), shuffled);
        for (List<AggregateExpression> kind : kinds.subList(1, kinds.size())) {
            List<Alias> renamed =
                    keys.stream().map(key -> Operators.alias(key, key.name())).toList();
            Expression sameKeys = IntStream.range(0, keys.size())
                    .<Expression>mapToObj(
                            i -> new EqualNullSafe(keys.get(i), renamed.get(i).toAttribute()))
                    .reduce(And::new)
                    .orElse(null);
            joined = new Join(joined, part(keys, renamed, kind, input), type, Option.apply(sameKeys), JoinHint.NONE());
        }
        return new Project(parts.results, joined);
    }

    /**
     * The condition that selects the input's own rows, if Spark has added copies of them below this node.
     *
     * <p>For several {@code DISTINCT} aggregates, Spark copies each row once for each of them, with nulls in the other
     * aggregates' arguments. It numbers the copies in a last key called {@code gid}, and reads the other aggregates
     * only where that is 0. A Python function must not be called on the copies, since it may raise on their nulls.
     */
    private static Optional<Expression> originalRows(Aggregate node) {
        Literal zero = new Literal(0, DataTypes.IntegerType);
        if (node.child() instanceof Expand expand
                && node.groupingExpressions().nonEmpty()
                && node.groupingExpressions().last() instanceof Attribute key
                && key.name().equals("gid")) {
            int place = Layout.place(key, expand.output());
            if (expand.projections().head().apply(place).equals(zero)) {
                return Optional.of(new EqualTo(key, zero));
            }
        }
        return Optional.empty();
    }

    /** Makes one part of a split node. Each aggregate's value keeps the id by which the node's results refer to it. */
    private static LogicalPlan part(
            List<Attribute> keys,
            List<? extends NamedExpression> keysInOutput,
            List<AggregateExpression> aggregates,
            LogicalPlan child) {
        List<NamedExpression> output = new ArrayList<>(keysInOutput);
        for (AggregateExpression each : aggregates) {
            Expression copy = each.copy(
                    each.aggregateFunction(),
                    each.mode(),
                    each.isDistinct(),
                    each.filter(),
                    NamedExpression.newExprId());
            output.add(Operators.alias(copy, each.resultAttribute().name(), each.resultId()));
        }
        return new Aggregate(seq(keys), seq(output), child, Option.empty());
    }
}
