package dev.pyferry.spark.internal.catalyst;

import static dev.pyferry.spark.internal.catalyst.Scala.list;
import static dev.pyferry.spark.internal.catalyst.Scala.seq;

import dev.pyferry.Analysis;
import dev.pyferry.BindingException;
import dev.pyferry.Shape;
import dev.pyferry.Udf;
import dev.pyferry.spark.internal.pools.Definition;
import dev.pyferry.spark.internal.pools.Pools;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.pojo.Schema;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.FunctionTableSubqueryArgumentExpression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.PythonUDTF;
import org.apache.spark.sql.catalyst.expressions.SubExprUtils;
import org.apache.spark.sql.catalyst.plans.logical.Generate;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.OneRowRelation;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.execution.arrow.ArrowWriter;
import org.jspecify.annotations.Nullable;
import scala.Option;
import scala.collection.immutable.Seq;

/**
 * The logical nodes of table functions.
 *
 * <p>A {@code TABLE} argument becomes the node's input, shuffled and sorted as the call asks. The children of the function's
 * expression are then the table's keys, followed by the arguments, among which each column of the table counts as one.
 */
final class TableFunctions {
    /** One argument of a call. Its value is null if it is the {@code TABLE} argument. */
    record Given(String keyword, @Nullable Expression value) {
        static final Given TABLE = new Given("", null);

        static Given of(Expression argument) {
            Expression value = Binder.value(argument);
            return new Given(
                    Binder.keyword(argument), value instanceof FunctionTableSubqueryArgumentExpression ? null : value);
        }
    }

    private TableFunctions() {}

    /** A call in SQL's {@code FROM} clause. Its arguments and the function's hints tell which shape is meant. */
    static LogicalPlan inSql(Definition function, Shape hinted, ZoneId zone, List<Expression> arguments) {
        List<Given> given = arguments.stream().map(Given::of).toList();
        List<TableArgument> tables = arguments.stream()
                .map(Binder::value)
                .filter(FunctionTableSubqueryArgumentExpression.class::isInstance)
                .map(table -> TableArgument.of((FunctionTableSubqueryArgumentExpression) table))
                .toList();
        if (tables.isEmpty()) {
            return ofRows(function, zone, new OneRowRelation(), given, List.of());
        } else if (hinted == Shape.TABLE && tables.size() == 1) {
            return ofTable(function, zone, tables.get(0), given);
        } else if (hinted == Shape.TABLE || tables.size() > 2) {
            throw new BindingException(function + " is given " + tables.size() + " tables. A table function takes one,"
                    + " and a function of cogroups takes two.");
        } else if (!given.stream().allMatch(Given.TABLE::equals)
                || tables.stream().anyMatch(table -> !table.orderBy().isEmpty())) {
            throw new BindingException(function + " takes whole tables, with no keywords, other arguments or ORDER BY."
                    + " Bind a value with with(...), and sort in the function.");
        }
        TableArgument first = tables.get(0);
        if (tables.size() == 2) {
            List<String> keys = keyNames(function, first);
            if (!keys.equals(keyNames(function, tables.get(1)))) {
                throw new BindingException(function + " needs the same names after PARTITION BY in both tables.");
            }
            return Tables.cogroup(function, zone, first.input(), tables.get(1).input(), keys);
        } else if (!first.isPartitioned()) {
            return Tables.map(function, zone, first.input());
        }
        LogicalPlan keyed = Queries.withColumns(first.input(), first.partitionBy());
        return Tables.mapGroups(function, zone, keyed, first.input().output().size());
    }

    private static List<String> keyNames(Definition function, TableArgument table) {
        TableArgument.Arranged arranged = table.arrange();
        if (!table.isPartitioned()
                || !arranged.keys().stream().allMatch(table.input().outputSet()::contains)) {
            throw new BindingException(function + " needs PARTITION BY, with plain columns, in both tables.");
        }
        return arranged.keys().stream().map(Attribute::name).toList();
    }

    /** @param kept the input's columns that come before each yielded row */
    static LogicalPlan ofRows(
            Definition function, ZoneId zone, LogicalPlan input, List<Given> given, List<Attribute> kept) {
        Definition analyzed = analyze(function, zone, given, List.of())
                .map(analysis -> following(function, analysis))
                .orElse(function);
        return generate(analyzed, zone, new TableArgument.Arranged(input, List.of(), List.of()), given, kept);
    }

    static LogicalPlan ofTable(Definition function, ZoneId zone, TableArgument table, List<Given> given) {
        if (given.stream().anyMatch(each -> each.value != null && SubExprUtils.containsOuter(each.value))) {
            throw new BindingException(function + " cannot take both a TABLE and a column of another table. Join them"
                    + " inside the TABLE.");
        }
        Optional<Analysis> analysis =
                analyze(function, zone, given, list(table.input().output()));
        TableArgument wanted =
                analysis.map(asked -> table.following(function, asked)).orElse(table);
        if (wanted.isPartitioned()) {
            Tables.checkFinite(function, wanted.input());
        }
        TableArgument.Arranged arranged = wanted.arrange();
        arranged.keys().forEach(key -> Binder.checkKey(function, key));
        Definition analyzed = analysis.map(asked -> following(function, asked)).orElse(function);
        return generate(analyzed, zone, arranged, given, List.of());
    }

    private static Definition following(Definition function, Analysis analysis) {
        return function.with(udf -> udf.analyzed(analysis));
    }

    private static LogicalPlan generate(
            Definition function, ZoneId zone, TableArgument.Arranged input, List<Given> given, List<Attribute> kept) {
        List<Expression> values = values(given, input.columns());
        PythonUDTF call = (PythonUDTF) Binder.bind(call(function, zone, given, input.columns()), input.keys(), values);
        Seq<Attribute> yielded = Tables.columns(call);
        LogicalPlan all = new Generate(call, seq(), false, Option.empty(), yielded, input.rows());
        // Spark turns a lateral join into this node only if it finds the node itself on the right.
        return input.rows() instanceof OneRowRelation ? all : new Project(seq(kept, list(yielded)), all);
    }

    private static List<Expression> values(List<Given> given, List<Attribute> table) {
        List<Expression> values = new ArrayList<>();
        given.forEach(each -> values.addAll(each.value == null ? table : List.of(each.value)));
        return values;
    }

    private static Call call(Definition function, ZoneId zone, List<Given> given, List<Attribute> table) {
        List<Call.Argument> arguments = new ArrayList<>();
        for (Given each : given) {
            arguments.addAll(
                    each.value == null
                            ? Binder.columns(table, each.keyword)
                            : List.of(Binder.argument(each.value, each.keyword)));
        }
        return new Call(function, Shape.TABLE, zone, List.copyOf(arguments), null);
    }

    /** Runs the function's {@code analyze} method, if it has one, on a row that holds the values of the constants. */
    private static Optional<Analysis> analyze(
            Definition function, ZoneId zone, List<Given> given, List<Attribute> table) {
        Call call = call(function, zone, given, table);
        List<Expression> values = values(given, table);
        try (Pools.Lease lease = call.pool().lease()) {
            Udf udf = function.load(lease.pool());
            if (!udf.signature().analyzes()) {
                return Optional.empty();
            }
            values.forEach(value -> Binder.checkArgument(function, value));
            Trip trip = new Trip(List.of(call), 0, null, 0);
            Schema schema = new Schema(
                    trip.fields(0, values.stream().map(Expression::dataType).toList()));
            try (BufferAllocator allocator = TaskRun.newAllocator();
                    VectorSchemaRoot row = VectorSchemaRoot.create(schema, allocator)) {
                ArrowWriter writer = ArrowWriter.create(row);
                writer.write(new GenericInternalRow(
                        values.stream().map(TableFunctions::constant).toArray()));
                writer.finish();
                return Optional.of(udf.analyze(
                        row,
                        trip.arguments(
                                call,
                                0,
                                i -> values.get(i).foldable()
                                        ? dev.pyferry.Expression.constantOf(row.getVector(i))
                                        : dev.pyferry.Expression.column(
                                                row.getVector(i).getName()))));
            }
        }
    }

    private static @Nullable Object constant(Expression value) {
        return value.foldable() ? value.eval(null) : null;
    }
}
