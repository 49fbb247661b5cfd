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
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Column$;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.FunctionIdentifier;
import org.apache.spark.sql.catalyst.analysis.FunctionRegistry$;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.plans.logical.FlatMapGroupsInArrow;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.MapInArrow;
import org.apache.spark.sql.catalyst.types.DataTypeUtils;
import org.apache.spark.sql.catalyst.util.DateTimeUtils;
import org.apache.spark.sql.classic.Dataset$;
import org.apache.spark.sql.classic.ExpressionUtils;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.ObjectType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.util.Utils;
import scala.Function1;
import scala.Option;
import scala.collection.immutable.Seq;

/** Puts calls into queries. */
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

    private record Deferred(Definition function, Shape shape) implements Function1<Seq<Expression>, Expression> {
        @Override
        public Expression apply(Seq<Expression> arguments) {
            // The one that is analysing, which may be a copy of the session that the function was loaded in.
            SparkSession spark = SparkSession.active();
            adopt(spark);
            return Binder.bind(function, shape, zone(spark), List.of(), list(arguments));
        }

        @Override
        public String toString() {
            return function.toString();
        }
    }

    /** Names no class of ours, since the registry is shared with any copy of them in another class loader. */
    @SuppressWarnings("unchecked")
    private static Expression resolve(Seq<Expression> arguments) {
        List<Expression> all = list(arguments);
        Object deferred = ((Literal) all.get(0)).value();
        return ((Function1<Seq<Expression>, Expression>) deferred).apply(seq(all.subList(1, all.size())));
    }

    /** Prepares a session for running calls. Those that are cloned from it later inherit that. */
    public static void adopt(SparkSession spark) {
        Planner.install(classic(spark));
        Hosts.closePoolsWith(spark.sparkContext());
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

    public static Dataset<Row> map(Definition function, Dataset<?> input) {
        LogicalPlan child = input.queryExecution().commandExecuted();
        Expression call = bind(function, Shape.MAP, input, List.of(), list(child.output()));
        return dataset(input, new MapInArrow(call, columns(call), child, false, Option.empty()));
    }

    public static Dataset<Row> mapGroups(Definition function, Dataset<?> input, List<Column> keys) {
        if (input.isStreaming()) {
            throw new BindingException(function + " cannot be given the groups of a stream, which never end. For the"
                    + " groups of each micro-batch, call mapGroups inside foreachBatch.");
        }
        List<Column> selected = new ArrayList<>(keys);
        selected.add(functions.col("*"));
        LogicalPlan child =
                input.select(selected.toArray(Column[]::new)).queryExecution().analyzed();
        List<Attribute> all = list(child.output());
        int count = all.size() - input.columns().length;
        List<Attribute> by = all.subList(0, count);
        Expression call = bind(function, Shape.GROUPED_MAP, input, by, all.subList(count, all.size()));
        return dataset(input, new FlatMapGroupsInArrow(seq(by), call, columns(call), child));
    }

    private static Expression bind(
            Definition function, Shape shape, Dataset<?> input, List<Attribute> keys, List<Attribute> columns) {
        if (columns.isEmpty()) {
            throw new BindingException("The input of " + function + " has no columns.");
        }
        adopt(input.sparkSession());
        return Binder.bind(function, shape, zone(input.sparkSession()), keys, List.copyOf(columns));
    }

    private static Seq<Attribute> columns(Expression call) {
        return seq(list(DataTypeUtils.toAttributes((StructType) call.dataType())));
    }

    private static Dataset<Row> dataset(Dataset<?> input, LogicalPlan plan) {
        return Dataset$.MODULE$.ofRows(classic(input.sparkSession()), plan);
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
