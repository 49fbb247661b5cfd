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
 * What a task needs of a {@link PythonExec}: its columns by their places in the children's rows.
 *
 * @param inputs a list for each child
 */
record Layout(
        Trip trip,
        List<List<BoundReference>> inputs,
        List<BoundReference> kept,
        List<DataType> results,
        Metrics metrics)
        implements Serializable {

    static List<BoundReference> bind(Seq<Attribute> columns, SparkPlan child) {
        List<ExprId> places =
                list(child.output()).stream().map(Attribute::exprId).toList();
        return list(columns).stream()
                .map(column -> new BoundReference(places.indexOf(column.exprId()), column.dataType(), true))
                .toList();
    }
}
