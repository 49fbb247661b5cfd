package dev.pyferry.spark.internal.catalyst;

import static dev.pyferry.spark.internal.catalyst.Scala.list;
import static dev.pyferry.spark.internal.catalyst.Scala.seq;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.EqualTo;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.PythonUDAF;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.First;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.Expand;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Union;
import org.apache.spark.sql.catalyst.trees.TreeNodeTag;
import org.apache.spark.sql.types.DataTypes;
import scala.Option;
import scala.PartialFunction;

/**
 * Mends what Spark's rewrite of {@code DISTINCT} aggregates does to the Python aggregates beside them.
 *
 * <p>Spark copies each row once for each {@code DISTINCT} aggregate, with nulls in the other aggregates' arguments. It
 * numbers the copies in a key called {@code gid}, which is 0 for the input's own rows. An inner node then computes the
 * other aggregates for each key and {@code gid}, and an outer node takes the first value that is not null where
 * {@code gid} is 0. That is wrong for a Python function in two ways. It would be called on the copies, and may raise on
 * their nulls. And if the query has no key and no rows, the inner node has no group, so it would not be called at all.
 */
final class DistinctRewrite {
    private static final Literal OWN_ROWS = new Literal(0, DataTypes.IntegerType);

    /** Holds a Python aggregate with nulls for its arguments, which is all that it needs to run on no rows. */
    private static final TreeNodeTag<Expression> ON_NO_ROWS = new TreeNodeTag<>("pyferry.onNoRows");

    private DistinctRewrite() {}

    /**
     * Makes the expression of a Python aggregate, with a tag from which {@link #restore} can make it again. Spark passes
     * an expression's tags on to whatever replaces it.
     */
    static Expression tagged(PythonUDAF function) {
        List<Expression> nulls =
                list(function.children()).stream().map(DistinctRewrite::nullFor).toList();
        AggregateExpression aggregate = function.toAggregateExpression();
        aggregate.setTagValue(ON_NO_ROWS, function.withNewChildren(seq(nulls)));
        return aggregate;
    }

    /** Mends one node. A plan must be walked from the top, since only the outer node shows that a query has no key. */
    static LogicalPlan mend(LogicalPlan plan) {
        if (!(plan instanceof Aggregate node) || node.isStreaming()) {
            return plan;
        } else if (node.groupingExpressions().nonEmpty()) {
            return gid(node).map(gid -> separate(node, gid, true)).orElse(node);
        } else if (node.child() instanceof Aggregate inner) {
            LogicalPlan mended =
                    gid(inner).map(gid -> separate(inner, gid, false)).orElse(inner);
            return node.withNewChildren(seq(List.of(mended)));
        }
        return node.child().maxRows().contains(0L) ? restore(node) : node;
    }

    /** Returns the key that numbers the copies, if this is an inner node with a Python aggregate. */
    private static Optional<Attribute> gid(Aggregate node) {
        if (node.child() instanceof Expand expand
                && node.groupingExpressions().nonEmpty()
                && node.groupingExpressions().last() instanceof Attribute key
                && key.name().equals("gid")
                && Aggregates.isOurs(node)) {
            int place = Layout.place(key, expand.output());
            if (expand.projections().head().apply(place).equals(OWN_ROWS)) {
                return Optional.of(key);
            }
        }
        return Optional.empty();
    }

    /**
     * Replaces an inner node with the union of two, which read one shuffle. The first has Spark's aggregates. The second
     * has the Python ones, and sees only the input's own rows. Each gives null for the other's aggregates, which the
     * outer node skips.
     *
     * @param keyed whether the query has a key. If not, the second node has none either, so that it always gives a row
     */
    private static LogicalPlan separate(Aggregate inner, Attribute gid, boolean keyed) {
        List<Attribute> keys = list(inner.groupingExpressions()).stream()
                .map(Attribute.class::cast)
                .toList();
        List<NamedExpression> ofSpark = new ArrayList<>();
        List<NamedExpression> ofPython = new ArrayList<>();
        for (NamedExpression column : list(inner.aggregateExpressions())) {
            Expression value = (Expression) column;
            if (Aggregates.hasCall(value)) {
                ofSpark.add(Operators.alias(nullFor(value), column.name(), column.exprId()));
                ofPython.add(Operators.alias(value.children().head(), column.name()));
            } else {
                boolean isKey = keyed && value instanceof Attribute;
                Expression filler = value.semanticEquals(gid) ? OWN_ROWS : isKey ? value : nullFor(value);
                ofSpark.add(column);
                ofPython.add(Operators.alias(filler, column.name()));
            }
        }
        LogicalPlan shuffled = Tables.shuffled(inner.child(), keys);
        LogicalPlan ownRows = new Filter(new EqualTo(gid, OWN_ROWS), shuffled);
        List<LogicalPlan> both = List.of(
                new Aggregate(seq(keys), seq(ofSpark), shuffled, Option.empty()),
                new Aggregate(keyed ? seq(keys) : seq(), seq(ofPython), ownRows, Option.empty()));
        return new Union(seq(both), false, false);
    }

    /**
     * Puts the Python aggregates back into an outer node with no key. Where Spark can tell that there are no rows, as
     * after {@code WHERE false}, it has removed the inner node and the functions with it.
     */
    private static LogicalPlan restore(Aggregate outer) {
        return outer.transformExpressionsUp(PartialFunction.fromFunction(expression -> {
            Option<Expression> python = expression.getTagValue(ON_NO_ROWS);
            return expression instanceof AggregateExpression aggregate
                            && aggregate.aggregateFunction() instanceof First
                            && python.isDefined()
                    ? ((PythonUDAF) python.get()).toAggregateExpression()
                    : expression;
        }));
    }

    private static Expression nullFor(Expression value) {
        return new Literal(null, value.dataType());
    }
}
