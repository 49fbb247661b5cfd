package dev.pyferry.spark.internal.catalyst;

import static dev.pyferry.spark.internal.catalyst.Scala.list;
import static dev.pyferry.spark.internal.catalyst.Scala.seq;

import dev.pyferry.BindingException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.InputFileBlockLength;
import org.apache.spark.sql.catalyst.expressions.InputFileBlockStart;
import org.apache.spark.sql.catalyst.expressions.InputFileName;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.PythonFuncExpression;
import org.apache.spark.sql.catalyst.expressions.PythonUDF;
import org.apache.spark.sql.catalyst.expressions.SessionWindow;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.optimizer.NormalizeFloatingNumbers$;
import org.apache.spark.sql.catalyst.planning.PhysicalAggregation;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.ArrowEvalPython;
import org.apache.spark.sql.catalyst.plans.logical.FlatMapGroupsInArrow;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.MapInArrow;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.SparkStrategy;
import org.jspecify.annotations.Nullable;
import scala.Option;
import scala.collection.immutable.Seq;

/** Plans the logical nodes whose Python functions are all {@link Call}s. Spark asks it before its own strategies. */
final class Planner extends SparkStrategy {
    private static final Planner INSTANCE = new Planner();

    static synchronized void install(SparkSession spark) {
        List<SparkStrategy> strategies = list(spark.experimental().extraStrategies());
        if (!strategies.contains(INSTANCE)) {
            spark.experimental().extraStrategies_$eq(seq(strategies, List.of(INSTANCE)));
        }
    }

    @Override
    public Seq<SparkPlan> apply(LogicalPlan node) {
        checkFileNames(node);
        return seq(Stream.ofNullable(plan(node)).toList());
    }

    /** A scalar function's rows keep their {@link FileBlock}, but the rows that a map returns are from no file. */
    private static void checkFileNames(LogicalPlan node) {
        if (list(node.expressions()).stream().noneMatch(Planner::asksForFile)) {
            return;
        }
        LogicalPlan below = node;
        while (below.children().size() == 1) {
            below = below.children().apply(0);
            if (below instanceof MapInArrow map && isOurs(map.functionExpr())) {
                throw new BindingException("input_file_name() and its kin cannot follow " + call(map.functionExpr())
                        + ", whose rows are from no file. Add the file's name as a column before the map.");
            }
        }
    }

    private static boolean asksForFile(Expression expression) {
        return expression instanceof InputFileName
                || expression instanceof InputFileBlockStart
                || expression instanceof InputFileBlockLength
                || list(expression.children()).stream().anyMatch(Planner::asksForFile);
    }

    private @Nullable SparkPlan plan(LogicalPlan node) {
        if (node instanceof Project project && project.child() instanceof ArrowEvalPython scalars && isOurs(scalars)) {
            // Spark's node passes every column through, even an argument that nothing else reads.
            return new ProjectExec(project.projectList(), scalars(scalars, project.references()));
        } else if (node instanceof ArrowEvalPython scalars && isOurs(scalars)) {
            return scalars(scalars, scalars.outputSet());
        } else if (node instanceof MapInArrow map && isOurs(map.functionExpr())) {
            return exec(List.of(), List.of(map.functionExpr()), List.of(), map.output(), planLater(map.child()));
        } else if (node instanceof FlatMapGroupsInArrow map && isOurs(map.functionExpr())) {
            List<Attribute> keys = list(map.groupingAttributes());
            return exec(keys, List.of(map.functionExpr()), List.of(), map.output(), planLater(map.child()));
        } else if (node instanceof Aggregate aggregate && !aggregate.isStreaming()) {
            return aggregates(aggregate);
        }
        return null;
    }

    private static boolean isOurs(ArrowEvalPython scalars) {
        return list(scalars.udfs()).stream().allMatch(Planner::isOurs);
    }

    private static boolean isOurs(Expression expression) {
        return expression instanceof PythonFuncExpression python && python.func() instanceof Call;
    }

    private static Call call(Expression expression) {
        return (Call) ((PythonFuncExpression) expression).func();
    }

    /** One operator for each call, since each may have another pool. */
    private SparkPlan scalars(ArrowEvalPython node, AttributeSet wanted) {
        List<PythonUDF> udfs = list(node.udfs());
        SparkPlan plan = planLater(node.child());
        for (int i = 0; i < udfs.size(); i++) {
            AttributeSet needed = wanted;
            for (PythonUDF later : udfs.subList(i + 1, udfs.size())) {
                needed = needed.$plus$plus(later.references());
            }
            plan = scalar(udfs.get(i), node.resultAttrs().apply(i), needed, plan);
        }
        return plan;
    }

    private static SparkPlan scalar(PythonUDF udf, Attribute result, AttributeSet needed, SparkPlan child) {
        // Spark leaves a call that is the only argument of another inside it.
        if (udf.children().size() == 1 && udf.children().apply(0) instanceof PythonUDF inner) {
            if (!isOurs(inner)) {
                throw call(udf).misplaced();
            }
            Attribute between = alias(inner).toAttribute();
            PythonUDF outer = (PythonUDF) udf.withNewChildren(seq(List.of(between)));
            return scalar(outer, result, needed, scalar(inner, between, needed, child));
        }
        List<Attribute> kept =
                list(child.output()).stream().filter(needed::contains).toList();
        return exec(List.of(), List.of(udf), kept, seq(List.of(result)), child);
    }

    private @Nullable SparkPlan aggregates(Aggregate node) {
        var parts = PhysicalAggregation.unapply(node).get();
        List<NamedExpression> keys = list(parts._1());
        List<AggregateExpression> aggregates = list(parts._2());
        List<Expression> functions = aggregates.stream()
                .<Expression>map(AggregateExpression::aggregateFunction)
                .toList();
        Call first = functions.stream()
                .filter(Planner::isOurs)
                .map(Planner::call)
                .findFirst()
                .orElse(null);
        if (first == null) {
            return null;
        }
        for (AggregateExpression aggregate : aggregates) {
            Expression function = aggregate.aggregateFunction();
            if (!isOurs(function) || !call(function).sharesPoolWith(first)) {
                throw new BindingException(
                        first + " cannot be in one agg(...) with " + aggregate.sql() + ", which is"
                                + " not a function of the same SparkPython and files. Compute them apart, and join the results.");
            } else if (aggregate.isDistinct() || aggregate.filter().isDefined()) {
                throw new BindingException(call(function) + " takes no DISTINCT or FILTER. Apply it to the input.");
            }
        }
        List<Attribute> results = new ArrayList<>();
        for (NamedExpression key : keys) {
            if (key.metadata().contains(SessionWindow.marker())) {
                throw new BindingException(first + " cannot be grouped by a session_window.");
            }
            Binder.checkKey(first.function(), (Expression) key);
            results.add(key.toAttribute());
        }
        aggregates.forEach(aggregate -> results.add(aggregate.resultAttribute()));
        return new ProjectExec(parts._3(), exec(keys, functions, List.of(), seq(results), planLater(parts._4())));
    }

    /** Leaves it to a projection below to compute any key or argument that is not a column yet. */
    private static SparkPlan exec(
            List<? extends NamedExpression> keys,
            List<Expression> functions,
            List<Attribute> kept,
            Seq<Attribute> results,
            SparkPlan child) {
        List<NamedExpression> inputs = new ArrayList<>();
        for (NamedExpression key : keys) {
            // As in Spark's own groups, the key of -0.0 and 0.0 is 0.0, whichever comes first.
            Expression normal = NormalizeFloatingNumbers$.MODULE$.normalize((Expression) key);
            inputs.add(normal instanceof NamedExpression named ? named : alias(normal));
        }
        for (Expression function : functions) {
            for (Expression argument : list(function.children())) {
                inputs.add(argument instanceof Attribute column ? column : alias(argument));
            }
        }
        if (!inputs.stream().allMatch(Attribute.class::isInstance)) {
            Set<NamedExpression> projected = new LinkedHashSet<>(kept);
            projected.addAll(inputs);
            child = new ProjectExec(seq(List.copyOf(projected)), child);
        }
        PythonFuncExpression first = (PythonFuncExpression) functions.get(0);
        Trip trip = new Trip(
                functions.stream().map(Planner::call).toList(),
                keys.size(),
                first.udfDeterministic() ? 0 : first.resultId().id());
        List<Attribute> columns =
                inputs.stream().map(NamedExpression::toAttribute).toList();
        return new PythonExec(trip, seq(columns), seq(kept), results, child);
    }

    private static Alias alias(Expression value) {
        return new Alias(value, "argument", NamedExpression.newExprId(), seq(), Option.empty(), seq());
    }
}
