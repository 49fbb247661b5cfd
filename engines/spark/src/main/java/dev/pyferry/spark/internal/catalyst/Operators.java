package dev.pyferry.spark.internal.catalyst;

import static dev.pyferry.spark.internal.catalyst.Scala.list;
import static dev.pyferry.spark.internal.catalyst.Scala.seq;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.optimizer.NormalizeFloatingNumbers$;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SparkPlan;
import scala.Option;
import scala.collection.immutable.Seq;

/** Makes a {@link PythonExec}, with a projection below it that computes any input which is not a column yet. */
final class Operators {
    private Operators() {}

    /** An operator whose inputs are the keys, and then the arguments of each function. */
    static SparkPlan of(
            List<? extends NamedExpression> keys,
            List<Expression> functions,
            List<Attribute> kept,
            Seq<Attribute> results,
            SparkPlan child) {
        List<Expression> inputs = new ArrayList<>();
        keys.forEach(key -> inputs.add(normalised((Expression) key)));
        inputs.addAll(arguments(functions));
        return of(Trip.of(functions, keys.size(), null), inputs, List.of(), kept, results, child);
    }

    static SparkPlan of(
            Trip trip,
            List<? extends Expression> inputs,
            List<SortOrder> order,
            List<Attribute> kept,
            Seq<Attribute> results,
            SparkPlan child) {
        List<NamedExpression> named = inputs.stream().map(Operators::named).toList();
        SparkPlan below = named.stream().allMatch(Attribute.class::isInstance)
                ? child
                : new ProjectExec(distinct(kept, named), child);
        return new PythonExec(
                trip, seq(List.of(seq(attributes(named)))), seq(order), seq(kept), results, seq(List.of(below)));
    }

    static List<Expression> arguments(List<Expression> functions) {
        return functions.stream()
                .flatMap(function -> list(function.children()).stream())
                .toList();
    }

    /** As in Spark's own groups, the key of -0.0 and 0.0 is 0.0, whichever comes first. */
    static Expression normalised(Expression key) {
        return NormalizeFloatingNumbers$.MODULE$.normalize(key);
    }

    static NamedExpression named(Expression value) {
        return value instanceof NamedExpression named ? named : alias(value, "argument");
    }

    static Alias alias(Expression value, String name) {
        return alias(value, name, NamedExpression.newExprId());
    }

    static Alias alias(Expression value, String name, ExprId id) {
        return new Alias(value, name, id, seq(), Option.empty(), seq());
    }

    static List<Attribute> attributes(List<? extends NamedExpression> columns) {
        return columns.stream().map(NamedExpression::toAttribute).toList();
    }

    /** Joins two lists of columns, and drops any column that is repeated. */
    static Seq<NamedExpression> distinct(List<? extends NamedExpression> first, List<? extends NamedExpression> more) {
        Set<NamedExpression> all = new LinkedHashSet<>(first);
        all.addAll(more);
        return seq(List.copyOf(all));
    }
}
