package dev.pyferry.spark.internal.catalyst;

import static dev.pyferry.spark.internal.catalyst.Scala.list;
import static dev.pyferry.spark.internal.catalyst.Scala.seq;

import dev.pyferry.Shape;
import java.io.Serializable;
import java.util.List;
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
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;
import scala.Function1;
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
    private final Seq<Attribute> inputs;
    private final Seq<Attribute> kept;
    private final Seq<Attribute> results;
    private final SparkPlan child;

    /**
     * @param inputs the child's columns that are the trip's keys and arguments
     * @param kept those that pass through, and come before the results
     */
    public PythonExec(Trip trip, Seq<Attribute> inputs, Seq<Attribute> kept, Seq<Attribute> results, SparkPlan child) {
        this.trip = trip;
        this.inputs = inputs;
        this.kept = kept;
        this.results = results;
        this.child = child;
    }

    @Override
    public RDD<InternalRow> doExecute() {
        Layout layout = layout();
        PerPartition<InternalRow> run = rows -> new TaskRun(layout).rows(rows);
        return child.execute().mapPartitions(run, false, ClassTag.apply(InternalRow.class));
    }

    @Override
    public RDD<ColumnarBatch> doExecuteColumnar() {
        Layout layout = layout();
        PerPartition<ColumnarBatch> run = batches -> new TaskRun(layout).batches(batches);
        return child.executeColumnar().mapPartitions(run, false, ClassTag.apply(ColumnarBatch.class));
    }

    private interface PerPartition<T> extends Function1<Iterator<T>, Iterator<T>>, Serializable {}

    private Layout layout() {
        return Layout.of(trip, list(child.output()), list(inputs), list(kept), list(results));
    }

    @Override
    public boolean supportsColumnar() {
        return !isGrouped()
                && child.supportsColumnar()
                && list(kept).stream()
                        .allMatch(column -> Types.obstacle(column.dataType()).isEmpty());
    }

    private boolean isGrouped() {
        return trip.shape() == Shape.GROUPED_MAP || trip.shape() == Shape.AGGREGATE;
    }

    private List<Attribute> keys() {
        return list(inputs).subList(0, trip.keys());
    }

    @Override
    public Seq<Distribution> requiredChildDistribution() {
        if (!isGrouped()) {
            return super.requiredChildDistribution();
        }
        Distribution groups = trip.keys() == 0
                ? AllTuples$.MODULE$
                : new ClusteredDistribution(seq(keys()), false, Option.empty(), false);
        return seq(List.of(groups));
    }

    @Override
    public Seq<Seq<SortOrder>> requiredChildOrdering() {
        Seq<SortOrder> order = seq(keys().stream()
                .map(key -> new SortOrder(key, Ascending$.MODULE$, NullsFirst$.MODULE$, seq()))
                .toList());
        return seq(List.of(order));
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
        Partitioning given = child.outputPartitioning();
        return given instanceof Expression by && !remains(by) ? new UnknownPartitioning(given.numPartitions()) : given;
    }

    @Override
    public Seq<SortOrder> outputOrdering() {
        return seq(
                list(child.outputOrdering()).stream().takeWhile(this::remains).toList());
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
        return seq(List.of(child));
    }

    @Override
    public SparkPlan withNewChildrenInternal(IndexedSeq<SparkPlan> children) {
        return new PythonExec(trip, inputs, kept, results, children.apply(0));
    }

    private List<Object> elements() {
        return List.of(trip, inputs, kept, results, child);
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
