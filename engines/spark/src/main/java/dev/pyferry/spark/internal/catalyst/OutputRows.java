package dev.pyferry.spark.internal.catalyst;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.arrow.vector.FieldVector;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.JoinedRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.vectorized.ArrowColumnVector;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.apache.spark.unsafe.Platform;
import scala.collection.AbstractIterator;
import scala.collection.Iterator;

/**
 * Turns batches of results into Spark's rows. Each row starts with the columns that pass through, if there are any,
 * which {@link Batcher.OfRows} has packed into the batch's first column.
 */
final class OutputRows extends AbstractIterator<InternalRow> {
    private final Iterator<ColumnarBatch> batches;
    private final UnsafeProjection output;
    private final UnsafeRow kept;
    private final Batcher.OfRows input;
    private final JoinedRow joined = new JoinedRow();
    private ColumnarBatch results = new ColumnarBatch(new ColumnVector[0], 0);
    private long keptOffsets;
    private long keptData;
    private int next;

    OutputRows(Layout layout, Batcher.OfRows input, Iterator<ColumnarBatch> batches) {
        this.input = input;
        this.batches = batches;
        List<DataType> types = new ArrayList<>();
        layout.kept().forEach(column -> types.add(column.dataType()));
        types.addAll(layout.results());
        output = UnsafeProjection.create(types.toArray(DataType[]::new));
        kept = new UnsafeRow(layout.kept().size());
    }

    @Override
    public boolean hasNext() {
        return next < results.numRows() || batches.hasNext();
    }

    @Override
    public InternalRow next() {
        if (next == results.numRows()) {
            begin(batches.next());
        }
        InternalRow row = results.getRow(next);
        if (kept.numFields() > 0) {
            int start = Platform.getInt(null, keptOffsets + 4L * next);
            int end = Platform.getInt(null, keptOffsets + 4L * next + 4);
            kept.pointTo(null, keptData + start, end - start);
            // A row that `terminate` yields has no input row. As in PySpark, it gets the columns of the partition's
            // last row. Nulls would not do, since Spark may have planned those columns as not nullable.
            row = joined.apply(start == end ? input.lastKept() : kept, row);
        }
        next++;
        return output.apply(row);
    }

    private void begin(ColumnarBatch batch) {
        next = 0;
        results = batch;
        if (kept.numFields() > 0) {
            FieldVector packed = (FieldVector) ((ArrowColumnVector) batch.column(0)).getValueVector();
            keptOffsets = packed.getOffsetBufferAddress();
            keptData = packed.getDataBufferAddress();
            ColumnVector[] rest = new ColumnVector[batch.numCols() - 1];
            Arrays.setAll(rest, i -> batch.column(i + 1));
            results = new ColumnarBatch(rest, batch.numRows());
        }
    }
}
