package dev.pyferry.spark.internal.catalyst;

import static dev.pyferry.spark.internal.catalyst.Scala.seq;

import java.util.Arrays;
import java.util.List;
import org.apache.arrow.vector.VarBinaryVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;
import scala.collection.Iterator;
import scala.collection.immutable.Seq;

/**
 * Cuts a partition into Arrow batches, whatever the size of Spark's own. Where it cuts depends on the data alone. Batches
 * are small enough to stay in a core's cache on their way to Python, and large enough to pay for the trip. All rows of a
 * batch are from one {@link FileBlock}.
 */
abstract class Batcher implements Input.Filler {
    private static final int MAX_ROWS = 65_536;
    private static final int MAX_BYTES = 2 << 20;
    /** How many rows may be written between two looks at the size of a batch with values of varying size. */
    private static final int MAX_STRIDE = 64;

    /** The types of the batch's columns. */
    final List<DataType> types;

    ColumnWriter[] writers = {};
    private final int capacity;
    /** The file block of the last batch. */
    private FileBlock block = FileBlock.current();
    /** The file block that the input had reached when the last batch ended. It may be the one after {@link #block}. */
    private FileBlock reached = block;

    private Batcher(List<DataType> types) {
        this.types = types;
        long width = types.stream().mapToLong(Batcher::leastWidth).sum();
        capacity = (int) Math.max(1, Math.min(MAX_ROWS, MAX_BYTES / Math.max(1, width)));
    }

    private static int leastWidth(DataType type) {
        return Math.min(type.defaultSize(), Long.BYTES);
    }

    abstract ColumnWriter writer(VectorSchemaRoot root, int column, int capacity);

    /** Writes at most so many rows, from the given place in the batch on, and returns how many. */
    abstract int write(int at, int most);

    FileBlock block() {
        return block;
    }

    /** Whether the row that the input has ready may go to this place in the batch. */
    final boolean admits(int at) {
        if (at == 0) {
            block = FileBlock.current();
        }
        return block.isUntouched();
    }

    @Override
    public final int fill(VectorSchemaRoot root) {
        reached.makeCurrent();
        if (writers.length < types.size()) {
            writers = new ColumnWriter[types.size()];
            Arrays.setAll(writers, column -> writer(root, column, capacity));
        }
        boolean varies = false;
        for (ColumnWriter writer : writers) {
            writer.reset();
            varies |= writer.varies();
        }
        int rows = 0;
        int written;
        do {
            written = write(rows, Math.min(capacity - rows, varies ? Math.min(rows + 1, MAX_STRIDE) : capacity));
            rows += written;
        } while (written > 0 && rows < capacity && bytes(rows) < MAX_BYTES);
        for (ColumnWriter writer : writers) {
            writer.finish();
        }
        reached = FileBlock.current();
        return rows;
    }

    private long bytes(int rows) {
        long bytes = 0;
        for (ColumnWriter writer : writers) {
            bytes += writer.bytes(rows);
        }
        return bytes;
    }

    private static List<DataType> types(List<BoundReference> columns, List<DataType> more) {
        return Scala.list(seq(columns.stream().map(BoundReference::dataType).toList(), more));
    }

    /**
     * Reads rows. The columns that pass through are packed into one binary column as UnsafeRows, so they can be of any
     * type.
     */
    static final class OfRows extends Batcher {
        private final Iterator<InternalRow> rows;
        private final List<BoundReference> inputs;
        private final @Nullable UnsafeProjection kept;

        OfRows(Layout layout, int side, Iterator<InternalRow> rows) {
            super(Batcher.types(
                    layout.inputs().get(side), layout.kept().isEmpty() ? List.of() : List.of(DataTypes.BinaryType)));
            this.rows = rows;
            inputs = layout.inputs().get(side);
            Seq<Expression> columns = seq(layout.kept());
            kept = columns.isEmpty() ? null : UnsafeProjection.create(columns);
        }

        @Override
        ColumnWriter writer(VectorSchemaRoot root, int column, int capacity) {
            return column == inputs.size() && kept != null
                    ? new ColumnWriter.Packed((VarBinaryVector) root.getVector(column), kept, capacity)
                    : ColumnWriter.of(root.getVector(column), inputs.get(column), capacity);
        }

        /** The columns that pass through, of the last row that was read. */
        UnsafeRow lastKept() {
            return ((ColumnWriter.Packed) writers[inputs.size()]).last();
        }

        @Override
        int write(int at, int most) {
            int count = 0;
            for (; count < most && rows.hasNext() && admits(at + count); count++) {
                InternalRow row = rows.next();
                for (ColumnWriter writer : writers) {
                    writer.write(row, at + count);
                }
            }
            return count;
        }
    }

    /**
     * Reads columnar batches. It also copies the columns that pass through, since Spark writes its next batch over
     * them.
     */
    static final class OfBatches extends Batcher {
        private final Iterator<ColumnarBatch> batches;
        private final List<BoundReference> columns;
        private @Nullable ColumnarBatch batch;
        private int taken;

        OfBatches(Layout layout, Iterator<ColumnarBatch> batches) {
            this(Scala.list(seq(layout.inputs().get(0), layout.kept())), batches);
        }

        private OfBatches(List<BoundReference> columns, Iterator<ColumnarBatch> batches) {
            super(Batcher.types(columns, List.of()));
            this.columns = columns;
            this.batches = batches;
        }

        @Override
        ColumnWriter writer(VectorSchemaRoot root, int column, int capacity) {
            return ColumnWriter.of(root.getVector(column), columns.get(column), capacity);
        }

        @Override
        int write(int at, int most) {
            while (batch == null || taken == batch.numRows()) {
                if (batch != null) {
                    batch.closeIfFreeable();
                    batch = null;
                }
                if (!batches.hasNext()) {
                    return 0;
                }
                batch = batches.next();
                taken = 0;
            }
            if (!admits(at)) {
                return 0;
            }
            int count = Math.min(most, batch.numRows() - taken);
            for (ColumnWriter writer : writers) {
                writer.write(batch, taken, count, at);
            }
            taken += count;
            return count;
        }
    }
}
