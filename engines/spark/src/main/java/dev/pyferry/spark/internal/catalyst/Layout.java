package dev.pyferry.spark.internal.catalyst;

import static dev.pyferry.spark.internal.catalyst.Scala.list;

import java.io.Serializable;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.types.DataType;
import scala.collection.immutable.Seq;

/**
 * The part of a {@link PythonExec} that is sent to its tasks. Columns are given by their positions in the children's
 * rows.
 *
 * @param inputs for each child, the columns that the trip reads
 * @param kept the first child's columns that pass through
 */
record Layout(
        Trip trip,
        List<List<BoundReference>> inputs,
        List<BoundReference> kept,
        List<DataType> results,
        Metrics metrics)
        implements Serializable {

    static List<BoundReference> bind(Seq<Attribute> columns, SparkPlan child) {
        List<ExprId> places = ids(child.output());
        return list(columns).stream()
                .map(column -> new BoundReference(places.indexOf(column.exprId()), column.dataType(), true))
                .toList();
    }

    static int place(Attribute column, Seq<Attribute> columns) {
        return ids(columns).indexOf(column.exprId());
    }

    private static List<ExprId> ids(Seq<Attribute> columns) {
        return list(columns).stream().map(Attribute::exprId).toList();
    }
}
