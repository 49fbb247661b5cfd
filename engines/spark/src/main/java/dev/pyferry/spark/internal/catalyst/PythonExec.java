package dev.pyferry.spark.internal.catalyst;

import static dev.pyferry.spark.internal.catalyst.Scala.list;
import static dev.pyferry.spark.internal.catalyst.Scala.seq;

import dev.pyferry.Shape;
import java.io.Serializable;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Ascending$;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NullsFirst$;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.plans.physical.AllTuples$;
import org.apache.spark.sql.catalyst.plans.physical.ClusteredDistribution;
import org.apache.spark.sql.catalyst.plans.physical.Distribution;
import org.apache.spark.sql.catalyst.plans.physical.Partitioning;
import org.apache.spark.sql.catalyst.plans.physical.UnknownPartitioning;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;
import scala.Function1;
import scala.Function2;
import scala.Option;
import scala.collection.Iterator;
import scala.collection.immutable.IndexedSeq;
import scala.collection.immutable.Seq;
import scala.reflect.ClassTag;

/**
 * The operator that runs Python, for every shape. It gives columnar batches if its child does, and else rows. For groups,
 * it has Spark shuffle and sort, so that they stream past in constant memory.
 *
 * <p>Spark takes a node apart and puts it together again as it would a case class: the constructor's parameters must be
 * the elements of the product.
 */
public final class PythonExec extends SparkPlan {
    private static final long serialVersionUID = 1;

    private final Trip trip;
    private final Seq<Seq<Attribute>> inputs;
    private final Seq<SortOrder> order;
    private final Seq<Attribute> kept;
    private final Seq<Attribute> results;
    private final Seq<SparkPlan> children;
    /** Made on first use, since Spark also copies a node where there is no session. */
    private @Nullable Metrics metrics;

    /**
     * @param inputs for each child, its columns that the trip reads
     * @param order that of the rows within a group
     * @param kept the columns that pass through, and come before the results
     * @param children one, except for a cogroup
     */
    public PythonExec(
            Trip trip,
            Seq<Seq<Attribute>> inputs,
            Seq<SortOrder> order,
            Seq<Attribute> kept,
            Seq<Attribute> results,
            Seq<SparkPlan> children) {
        this.trip = trip;
        this.inputs = inputs;
        this.order = order;
        this.kept = kept;
        this.results = results;
        this.children = children;
    }

    private SparkPlan child() {
        return children.apply(0);
    }

    @Override
    public RDD<InternalRow> doExecute() {
        Layout layout = layout();
        ClassTag<InternalRow> tag = ClassTag.apply(InternalRow.class);
        if (children.size() == 2) {
            PerPair run = (left, right) -> new TaskRun(layout).rows(List.of(left, right));
            return child().execute().zipPartitions(children.apply(1).execute(), false, run, tag, tag);
        }
        PerPartition<InternalRow> run = rows -> new TaskRun(layout).rows(List.of(rows));
        return child().execute().mapPartitions(run, false, tag);
    }

    @Override
    public RDD<ColumnarBatch> doExecuteColumnar() {
        Layout layout = layout();
        PerPartition<ColumnarBatch> run = batches -> new TaskRun(layout).batches(batches);
        return child().executeColumnar().mapPartitions(run, false, ClassTag.apply(ColumnarBatch.class));
    }

    private interface PerPartition<T> extends Function1<Iterator<T>, Iterator<T>>, Serializable {}

    private interface PerPair
            extends Function2<Iterator<InternalRow>, Iterator<InternalRow>, Iterator<InternalRow>>, Serializable {}

    private Layout layout() {
        return new Layout(
                trip,
                list(perChild(side -> Layout.bind(inputs.apply(side), children.apply(side)))),
                Layout.bind(kept, child()),
                list(results).stream().map(Attribute::dataType).toList(),
                ownMetrics());
    }

    private <T> Seq<T> perChild(IntFunction<T> item) {
        return seq(IntStream.range(0, children.size()).mapToObj(item).toList());
    }

    private synchronized Metrics ownMetrics() {
        if (metrics == null) {
            metrics = Metrics.of(sparkContext());
        }
        return metrics;
    }

    @Override
    public scala.collection.immutable.Map<String, SQLMetric> metrics() {
        return ownMetrics().byKey();
    }

    @Override
    public boolean supportsColumnar() {
        return !isGrouped()
                && trip.shape() != Shape.TABLE
                && child().supportsColumnar()
                && Stream.of(inputs.apply(0), kept, results)
                        .flatMap(columns -> list(columns).stream())
                        .allMatch(column -> Types.isPlain(column.dataType()));
    }

    /**
     * Whether Spark must shuffle and sort the input by key. For a table function, {@link TableArgument} has done that.
     */
    private boolean isGrouped() {
        return trip.shape() == Shape.GROUPED_MAP || trip.shape() == Shape.AGGREGATE || trip.shape() == Shape.WINDOW;
    }

    private List<Attribute> keys(int side) {
        return trip.keyPlaces(side).stream().map(list(inputs.apply(side))::get).toList();
    }

    @Override
    public Seq<Distribution> requiredChildDistribution() {
        if (!isGrouped()) {
            return super.requiredChildDistribution();
        }
        return perChild(side -> keys(side).isEmpty()
                ? AllTuples$.MODULE$
                : new ClusteredDistribution(seq(keys(side)), false, Option.empty(), false));
    }

    @Override
    public Seq<Seq<SortOrder>> requiredChildOrdering() {
        return isGrouped() ? perChild(side -> seq(ascending(keys(side)), list(order))) : super.requiredChildOrdering();
    }

    /** The order of keys that the library expects of a sorted input. */
    static List<SortOrder> ascending(List<Attribute> keys) {
        return keys.stream()
                .map(key -> new SortOrder(key, Ascending$.MODULE$, NullsFirst$.MODULE$, seq()))
                .toList();
    }

    @Override
    public Seq<Attribute> output() {
        return seq(list(kept), list(results));
    }

    @Override
    public AttributeSet producedAttributes() {
        return AttributeSet.apply(seq(list(results)));
    }

    /** Rows stay in their partition and their order, so what the child promises holds for the columns that remain. */
    @Override
    public Partitioning outputPartitioning() {
        Partitioning given = child().outputPartitioning();
        return given instanceof Expression by && !remains(by) ? new UnknownPartitioning(given.numPartitions()) : given;
    }

    @Override
    public Seq<SortOrder> outputOrdering() {
        return seq(
                list(child().outputOrdering()).stream().takeWhile(this::remains).toList());
    }

    private boolean remains(Expression expression) {
        return expression.references().subsetOf(outputSet());
    }

    @Override
    public String nodeName() {
        return "PyFerry";
    }

    @Override
    public Seq<SparkPlan> children() {
        return children;
    }

    @Override
    public SparkPlan withNewChildrenInternal(IndexedSeq<SparkPlan> changed) {
        return new PythonExec(trip, inputs, order, kept, results, changed);
    }

    private List<Object> elements() {
        return List.of(trip, inputs, order, kept, results, children);
    }

    @Override
    public int productArity() {
        return elements().size();
    }

    @Override
    public Object productElement(int index) {
        return elements().get(index);
    }

    @Override
    public boolean canEqual(Object other) {
        return other instanceof PythonExec;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof PythonExec exec && elements().equals(exec.elements());
    }

    @Override
    public int hashCode() {
        return elements().hashCode();
    }
}
