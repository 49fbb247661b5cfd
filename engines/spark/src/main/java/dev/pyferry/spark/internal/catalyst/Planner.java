package dev.pyferry.spark.internal.catalyst;

import static dev.pyferry.spark.internal.catalyst.Scala.list;
import static dev.pyferry.spark.internal.catalyst.Scala.seq;

import dev.pyferry.BindingException;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.InputFileBlockLength;
import org.apache.spark.sql.catalyst.expressions.InputFileBlockStart;
import org.apache.spark.sql.catalyst.expressions.InputFileName;
import org.apache.spark.sql.catalyst.expressions.PythonUDF;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.ArrowEvalPython;
import org.apache.spark.sql.catalyst.plans.logical.ArrowEvalPythonUDTF;
import org.apache.spark.sql.catalyst.plans.logical.FlatMapCoGroupsInArrow;
import org.apache.spark.sql.catalyst.plans.logical.FlatMapGroupsInArrow;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.MapInArrow;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.Window;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.SparkStrategy;
import org.jspecify.annotations.Nullable;
import scala.collection.immutable.Seq;

/** Plans the logical nodes whose Python functions are all {@link Call}s. Spark asks it before its own strategies. */
final class Planner extends SparkStrategy {
    private static final Planner INSTANCE = new Planner();

    static synchronized void install(SparkSession spark) {
        List<SparkStrategy> strategies = list(spark.experimental().extraStrategies());
        if (!strategies.contains(INSTANCE)) {
            spark.experimental().extraStrategies_$eq(seq(strategies, List.of(INSTANCE)));
            List<Rule<LogicalPlan>> rules = list(spark.experimental().extraOptimizations());
            spark.experimental().extraOptimizations_$eq(seq(rules, List.of(new Aggregates())));
        }
    }

    @Override
    public Seq<SparkPlan> apply(LogicalPlan node) {
        checkFileNames(node);
        return seq(Stream.ofNullable(plan(node)).toList());
    }

    /**
     * Refuses {@code input_file_name()} above a map or a table function, whose rows are from no file. A scalar function
     * needs no check, since its rows keep their {@link FileBlock}.
     */
    private static void checkFileNames(LogicalPlan node) {
        if (list(node.expressions()).stream().noneMatch(Planner::asksForFile)) {
            return;
        }
        LogicalPlan below = node;
        while (below.children().size() == 1) {
            below = below.children().apply(0);
            Expression function = below instanceof MapInArrow map
                    ? map.functionExpr()
                    : below instanceof ArrowEvalPythonUDTF table ? table.udtf() : null;
            if (function != null && Call.isIn(function)) {
                throw new BindingException("input_file_name() and its kin cannot follow " + Call.in(function)
                        + ", whose rows are from no file. Add the file's name as a column before it.");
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
            // Spark's node passes every column through, even an argument that nothing else reads. Planning it together
            // with the projection leaves those columns out.
            return new ProjectExec(project.projectList(), scalars(scalars, project.references()));
        } else if (node instanceof ArrowEvalPython scalars && isOurs(scalars)) {
            return scalars(scalars, scalars.outputSet());
        } else if (node instanceof MapInArrow map && Call.isIn(map.functionExpr())) {
            return Operators.of(
                    List.of(), List.of(map.functionExpr()), List.of(), map.output(), planLater(map.child()));
        } else if (node instanceof FlatMapGroupsInArrow map && Call.isIn(map.functionExpr())) {
            List<Attribute> keys = list(map.groupingAttributes());
            return Operators.of(keys, List.of(map.functionExpr()), List.of(), map.output(), planLater(map.child()));
        } else if (node instanceof FlatMapCoGroupsInArrow map && Call.isIn(map.functionExpr())) {
            return cogroup(map);
        } else if (node instanceof ArrowEvalPythonUDTF table && Call.isIn(table.udtf())) {
            return table(table);
        } else if (node instanceof Aggregate aggregate && Aggregates.isOurs(aggregate)) {
            return Aggregates.plan(aggregate, planLater(aggregate.child()));
        } else if (node instanceof Window window && Windows.isOurs(window)) {
            return Windows.plan(window, planLater(window.child()));
        }
        return null;
    }

    private static boolean isOurs(ArrowEvalPython scalars) {
        return list(scalars.udfs()).stream().allMatch(Call::isIn);
    }

    private SparkPlan cogroup(FlatMapCoGroupsInArrow node) {
        Trip trip = Trip.of(List.of(node.functionExpr()), 0, null);
        Seq<Seq<Attribute>> inputs =
                seq(List.of(node.left().output(), node.right().output()));
        Seq<SparkPlan> children = seq(List.of(planLater(node.left()), planLater(node.right())));
        return new PythonExec(trip, inputs, seq(), seq(), node.output(), children);
    }

    private SparkPlan table(ArrowEvalPythonUDTF node) {
        List<Expression> inputs = list(node.udtf().children());
        int keys = inputs.size() - Call.in(node.udtf()).arguments().size();
        Trip trip = Trip.of(List.of(node.udtf()), keys, null);
        return Operators.of(
                trip, inputs, List.of(), list(node.requiredChildOutput()), node.resultAttrs(), planLater(node.child()));
    }

    /** Makes one operator for each call, since the calls may belong to different pools. */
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
        // Spark does not extract a call that is the only argument of another, so it gets its own operator here.
        if (udf.children().size() == 1 && udf.children().apply(0) instanceof PythonUDF inner) {
            if (!Call.isIn(inner)) {
                throw Call.in(udf).misplaced();
            }
            Attribute between = Operators.named(inner).toAttribute();
            PythonUDF outer = (PythonUDF) udf.withNewChildren(seq(List.of(between)));
            return scalar(outer, result, needed, scalar(inner, between, needed, child));
        }
        List<Attribute> kept =
                list(child.output()).stream().filter(needed::contains).toList();
        return Operators.of(List.of(), List.of(udf), kept, seq(List.of(result)), child);
    }
}
