package dev.pyferry.spark.internal.catalyst;

import static dev.pyferry.spark.internal.catalyst.Scala.list;
import static dev.pyferry.spark.internal.catalyst.Scala.seq;

import dev.pyferry.BindingException;
import dev.pyferry.Shape;
import dev.pyferry.spark.internal.pools.Definition;
import dev.pyferry.spark.internal.pools.Pools;
import java.io.NotSerializableException;
import java.io.Serializable;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Column$;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.FunctionIdentifier;
import org.apache.spark.sql.catalyst.analysis.Analyzer;
import org.apache.spark.sql.catalyst.analysis.FunctionRegistry$;
import org.apache.spark.sql.catalyst.analysis.UnresolvedAlias;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.OneRowRelation;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.util.DateTimeUtils;
import org.apache.spark.sql.classic.Dataset$;
import org.apache.spark.sql.classic.ExpressionUtils;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.ObjectType;
import org.apache.spark.util.Utils;
import scala.Function1;
import scala.Option;
import scala.collection.immutable.Seq;

/** Makes the Columns, Datasets and SQL functions through which calls enter Spark's queries. */
public final class Queries {
    /**
     * A Column is made before the types of its arguments are known. So it is a call of this hidden function, which the
     * analyser resolves once it knows them, and whose first argument says what to do then.
     */
    private static final String DEFERRED = "pyferry";

    static {
        FunctionRegistry$.MODULE$
                .internal()
                .registerFunction(new FunctionIdentifier(DEFERRED), Queries::resolve, "internal");
    }

    private Queries() {}

    /**
     * Binds a call once the analyser has resolved its arguments. It uses the active session, which is the one that is
     * analysing, and may be a clone of the one that loaded the function.
     */
    private record Deferred(Definition function, Shape shape) implements Function1<Seq<Expression>, Expression> {
        @Override
        public Expression apply(Seq<Expression> arguments) {
            return Binder.bind(function, shape, prepare(SparkSession.active()), list(arguments));
        }

        @Override
        public String toString() {
            return function.toString();
        }
    }

    /**
     * Runs the {@link Deferred} in the first argument. It casts that to Scala's interface, not to our class, since a
     * copy of this library in another class loader shares the registry.
     */
    @SuppressWarnings("unchecked")
    private static Expression resolve(Seq<Expression> arguments) {
        List<Expression> all = list(arguments);
        Object deferred = ((Literal) all.get(0)).value();
        return ((Function1<Seq<Expression>, Expression>) deferred).apply(seq(all.subList(1, all.size())));
    }

    /** Prepares a session for running calls. A session that is cloned from it later needs no preparing. */
    public static void adopt(SparkSession spark) {
        Planner.install(classic(spark));
        Hosts.closePoolsWith(spark.sparkContext());
    }

    /** Adopts the session of a call, and returns its zone. */
    private static ZoneId prepare(SparkSession spark) {
        adopt(spark);
        return zone(spark);
    }

    /** Loads a function on the driver, and returns the shape that its hints suggest. */
    public static Shape load(SparkSession spark, Definition function) {
        try (Pools.Lease lease = Pools.lease(function.shipment(), zone(spark), Hosts::current)) {
            return function.load(lease.pool()).signature().shape();
        }
    }

    /** Copies a value as Spark does for a task, with the class loader that knows the job's own classes. */
    public static Object copy(Serializable value) throws NotSerializableException {
        return Utils.deserialize(Utils.serialize(value), Utils.getContextOrSparkClassLoader());
    }

    public static Column column(Definition function, Shape shape, List<Column> arguments) {
        Literal deferred = new Literal(new Deferred(function, shape), new ObjectType(Deferred.class));
        return Column$.MODULE$.internalFn(DEFERRED, seq(List.of(ExpressionUtils.column(deferred)), arguments));
    }

    public static void register(SparkSession spark, String name, Definition function, Shape shape) {
        classic(spark)
                .sessionState()
                .functionRegistry()
                .createOrReplaceTempFunction(name, new Deferred(function, shape), "python_udf");
    }

    public static void registerTable(SparkSession spark, String name, Definition function, Shape hinted) {
        Function1<Seq<Expression>, LogicalPlan> builder =
                arguments -> TableFunctions.inSql(function, hinted, prepare(SparkSession.active()), list(arguments));
        classic(spark).sessionState().tableFunctionRegistry().createOrReplaceTempFunction(name, builder, "python_udtf");
    }

    public static Dataset<Row> map(Definition function, Dataset<?> input) {
        return dataset(input, zone -> Tables.map(function, zone, plan(input)));
    }

    public static Dataset<Row> mapGroups(Definition function, Dataset<?> input, List<Column> keys) {
        return dataset(input, zone -> Tables.mapGroups(function, zone, plan(input, keys), input.columns().length));
    }

    public static Dataset<Row> cogroup(Definition function, Dataset<?> left, Dataset<?> right, List<String> keys) {
        return dataset(left, zone -> Tables.cogroup(function, zone, plan(left), plan(right), keys));
    }

    /** @param lateral whether the input's columns come before each yielded row */
    public static Dataset<Row> flatMap(Definition function, Dataset<?> input, List<Column> arguments, boolean lateral) {
        LogicalPlan rows = plan(input, arguments);
        List<Attribute> all = list(rows.output());
        int own = input.columns().length;
        List<TableFunctions.Given> given = new ArrayList<>();
        for (int i = own; i < all.size(); i++) {
            // A constant stays one, so that a function's `analyze` method is told its value.
            Expression value = rows instanceof Project project
                            && project.projectList().apply(i) instanceof Alias alias
                            && alias.child().foldable()
                    ? alias.child()
                    : all.get(i);
            given.add(TableFunctions.Given.of(value));
        }
        return dataset(
                input, zone -> TableFunctions.ofRows(function, zone, rows, given, all.subList(0, lateral ? own : 0)));
    }

    public static Dataset<Row> flatMapTable(
            Definition function, Dataset<?> input, List<Column> partitionBy, List<Column> orderBy, List<Column> more) {
        var spark = classic(input.sparkSession());
        List<SortOrder> order = orderBy.stream()
                .map(column -> spark.expression(column) instanceof SortOrder given
                        ? given
                        : (SortOrder) spark.expression(column.asc()))
                .toList();
        TableArgument table = new TableArgument(
                plan(input),
                partitionBy.stream().map(spark::expression).toList(),
                partitionBy.isEmpty() && !order.isEmpty(),
                order,
                List.of());
        return dataset(input, zone -> {
            List<TableFunctions.Given> given = new ArrayList<>(List.of(TableFunctions.Given.TABLE));
            for (Column constant : more) {
                Project resolved = withColumns(new OneRowRelation(), List.of(spark.expression(constant)));
                given.add(
                        TableFunctions.Given.of(((Alias) resolved.projectList().apply(0)).child()));
            }
            return TableFunctions.ofTable(function, zone, table, given);
        });
    }

    /** Appends columns to the input, and has Spark's analyser resolve them at once, so that their types are known. */
    static Project withColumns(LogicalPlan input, List<Expression> more) {
        List<NamedExpression> added = more.stream()
                .<NamedExpression>map(value -> new UnresolvedAlias(value, Option.empty()))
                .toList();
        Analyzer analyzer = classic(SparkSession.active()).sessionState().analyzer();
        LogicalPlan plan = analyzer.execute(new Project(seq(list(input.output()), added), input));
        if (!(plan instanceof Project project && plan.resolved())) {
            analyzer.checkAnalysis(plan);
            throw new BindingException(more + " must have one value for each row.");
        }
        return project;
    }

    private static LogicalPlan plan(Dataset<?> input) {
        return input.queryExecution().commandExecuted();
    }

    private static LogicalPlan plan(Dataset<?> input, List<Column> more) {
        return plan(input.select(seq(List.of(functions.col("*")), more)));
    }

    /** Builds a plan, given the session's zone, while the input's session is the active one. */
    private static Dataset<Row> dataset(Dataset<?> input, Function<ZoneId, LogicalPlan> plan) {
        var spark = classic(input.sparkSession());
        return Dataset$.MODULE$.ofRows(spark, spark.withActive(() -> plan.apply(prepare(spark))));
    }

    private static ZoneId zone(SparkSession spark) {
        return DateTimeUtils.getZoneId(spark.conf().get("spark.sql.session.timeZone"));
    }

    private static org.apache.spark.sql.classic.SparkSession classic(SparkSession spark) {
        if (spark instanceof org.apache.spark.sql.classic.SparkSession classic) {
            return classic;
        }
        throw new BindingException("pyferry runs inside Spark's driver, so it cannot use a Spark Connect session.");
    }
}
