package dev.pyferry.spark.internal.catalyst;

import static dev.pyferry.spark.internal.catalyst.Scala.list;
import static dev.pyferry.spark.internal.catalyst.Scala.seq;

import dev.pyferry.BindingException;
import dev.pyferry.Shape;
import dev.pyferry.spark.internal.pools.Definition;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.PythonUDTF;
import org.apache.spark.sql.catalyst.plans.logical.FlatMapCoGroupsInArrow;
import org.apache.spark.sql.catalyst.plans.logical.FlatMapGroupsInArrow;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.MapInArrow;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.Repartition;
import org.apache.spark.sql.catalyst.plans.logical.RepartitionByExpression;
import org.apache.spark.sql.catalyst.types.DataTypeUtils;
import org.apache.spark.sql.types.StructType;
import scala.Option;
import scala.collection.immutable.Seq;

/** The logical nodes of the shapes that take whole tables and return rows: maps, grouped maps and cogroups. */
final class Tables {
    private Tables() {}

    static LogicalPlan map(Definition function, ZoneId zone, LogicalPlan input) {
        Expression call = bind(function, Shape.MAP, zone, list(input.output()));
        return new MapInArrow(call, columns(call), input, false, Option.empty());
    }

    /** @param keyed has the keys after the columns that the function receives */
    static LogicalPlan mapGroups(Definition function, ZoneId zone, LogicalPlan keyed, int columns) {
        checkFinite(function, keyed);
        List<Attribute> all = list(keyed.output());
        List<Attribute> keys = all.subList(columns, all.size());
        keys.forEach(key -> Binder.checkKey(function, key));
        Expression call = bind(function, Shape.GROUPED_MAP, zone, all.subList(0, columns));
        return new FlatMapGroupsInArrow(seq(keys), call, columns(call), keyed);
    }

    /** The keys are among the columns of both sides, so the call names them and Spark's node has none of its own. */
    static LogicalPlan cogroup(
            Definition function, ZoneId zone, LogicalPlan left, LogicalPlan right, List<String> keys) {
        List<LogicalPlan> sides = List.of(renewed(left), renewed(right));
        List<Expression> all = new ArrayList<>();
        for (LogicalPlan side : sides) {
            checkFinite(function, side);
            all.addAll(list(side.output()));
            list(side.output()).stream()
                    .filter(column -> keys.contains(column.name()))
                    .forEach(key -> Binder.checkKey(function, key));
        }
        Call.Cogroup cogroup = new Call.Cogroup(left.output().size(), List.copyOf(keys));
        Expression call =
                Binder.bind(new Call(function, Shape.GROUPED_MAP, zone, Binder.columns(all, ""), cogroup), all);
        return new FlatMapCoGroupsInArrow(0, 0, call, columns(call), sides.get(0), sides.get(1));
    }

    /** Gives the columns new ids, so that the two sides stay apart even if they are one Dataset. */
    private static LogicalPlan renewed(LogicalPlan side) {
        return new Project(
                seq(list(side.output()).stream()
                        .map(column -> Operators.alias(column, column.name()))
                        .toList()),
                side);
    }

    /** Brings the rows of each key into one partition, or all rows if there is no key. */
    static LogicalPlan shuffled(LogicalPlan input, List<Attribute> keys) {
        return keys.isEmpty()
                ? new Repartition(1, true, input)
                : new RepartitionByExpression(seq(keys), input, Option.empty(), Option.empty());
    }

    static Seq<Attribute> columns(Expression call) {
        StructType row = call instanceof PythonUDTF table ? table.elementSchema() : (StructType) call.dataType();
        return seq(list(DataTypeUtils.toAttributes(row)));
    }

    private static Expression bind(Definition function, Shape shape, ZoneId zone, List<Attribute> columns) {
        if (columns.isEmpty()) {
            throw new BindingException("The input of " + function + " has no columns.");
        }
        return Binder.bind(new Call(function, shape, zone, Binder.columns(columns, ""), null), List.copyOf(columns));
    }

    static void checkFinite(Definition function, LogicalPlan input) {
        if (input.isStreaming()) {
            throw new BindingException(function + " cannot be given the groups of a stream, which never end. For the"
                    + " groups of each micro-batch, call it inside foreachBatch.");
        }
    }
}
