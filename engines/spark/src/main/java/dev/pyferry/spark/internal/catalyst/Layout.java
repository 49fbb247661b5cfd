package dev.pyferry.spark.internal.catalyst;

import java.io.Serializable;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.types.DataType;

/** What a task needs of a {@link PythonExec}: its columns by their places in the child's rows. */
record Layout(Trip trip, List<BoundReference> inputs, List<BoundReference> kept, List<DataType> results)
        implements Serializable {

    static Layout of(
            Trip trip, List<Attribute> child, List<Attribute> inputs, List<Attribute> kept, List<Attribute> results) {
        List<ExprId> places = child.stream().map(Attribute::exprId).toList();
        return new Layout(
                trip,
                bind(inputs, places),
                bind(kept, places),
                results.stream().map(Attribute::dataType).toList());
    }

    private static List<BoundReference> bind(List<Attribute> columns, List<ExprId> places) {
        return columns.stream()
                .map(column -> new BoundReference(places.indexOf(column.exprId()), column.dataType(), true))
                .toList();
    }
}
