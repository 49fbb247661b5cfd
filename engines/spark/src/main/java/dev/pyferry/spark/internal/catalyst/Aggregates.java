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
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.PythonUDAF;
import org.apache.spark.sql.catalyst.expressions.SessionWindow;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.planning.PhysicalAggregation;
import org.apache.spark.sql.catalyst.plans.Inner$;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.JoinHint;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.Subquery;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SparkPlan;
import scala.Option;
import scala.PartialFunction;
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

    static boolean hasCall(Expression expression) {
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
        if (plan instanceof Subquery) {
            return plan;
        }
        return plan.transformDownWithSubqueries(PartialFunction.fromFunction(DistinctRewrite::mend))
                .transformUpWithSubqueries(PartialFunction.fromFunction(
                        node -> node instanceof Aggregate aggregate && isOurs(aggregate) ? split(aggregate) : node));
    }

    private static LogicalPlan split(Aggregate node) {
        Parts parts = Parts.of(node);
        if (parts.kinds().size() == 1) {
            return node;
        }
        parts.checkKeys();
        List<Attribute> keys = Operators.attributes(parts.keys);
        LogicalPlan keyed = new Project(Operators.distinct(list(node.child().output()), parts.keys), node.child());
        LogicalPlan shuffled = Tables.shuffled(keyed, keys);
        List<List<AggregateExpression>> kinds = new ArrayList<>(parts.kinds());
        LogicalPlan joined = part(keys, keys, kinds.get(0), shuffled);
        for (List<AggregateExpression> kind : kinds.subList(1, kinds.size())) {
            List<Alias> renamed =
                    keys.stream().map(key -> Operators.alias(key, key.name())).toList();
            Expression sameKeys = IntStream.range(0, keys.size())
                    .<Expression>mapToObj(
                            i -> new EqualNullSafe(keys.get(i), renamed.get(i).toAttribute()))
                    .reduce(And::new)
                    .orElse(null);
            LogicalPlan next = part(keys, renamed, kind, shuffled);
            joined = new Join(joined, next, Inner$.MODULE$, Option.apply(sameKeys), JoinHint.NONE());
        }
        return new Project(parts.results, joined);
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
