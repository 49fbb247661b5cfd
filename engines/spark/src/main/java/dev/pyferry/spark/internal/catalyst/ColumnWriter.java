package dev.pyferry.spark.internal.catalyst;

import org.apache.arrow.vector.BaseFixedWidthVector;
import org.apache.arrow.vector.BaseVariableWidthVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.FloatingPointVector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.execution.arrow.ArrowFieldWriter;
import org.apache.spark.sql.execution.arrow.ArrowWriter$;
import org.apache.spark.sql.vectorized.ArrowColumnVector;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.apache.spark.unsafe.Platform;
import org.apache.spark.unsafe.types.UTF8String;

/**
 * Fills one Arrow vector, row after row, and again for each batch. Arrow's setters check bounds several times for each
 * value, which costs more than most vectorised functions do. So numbers and strings go straight to the vector's memory,
 * and the caller must keep to the capacity.
 */
abstract class ColumnWriter {
    static ColumnWriter of(FieldVector vector, BoundReference source, int capacity) {
        if (RawColumn.suits(vector)) {
            return new Fixed((BaseFixedWidthVector) vector, source.ordinal(), capacity);
        }
        return vector instanceof VarCharVector text
                ? new Text(text, source.ordinal(), capacity)
                : new General(vector, source.ordinal());
    }

    abstract void reset();

    abstract void write(InternalRow row, int at);

    void write(ColumnarBatch batch, int from, int count, int at) {
        for (int i = 0; i < count; i++) {
            write(batch.getRow(from + i), at + i);
        }
    }

    /** Whether values differ in size. */
    boolean varies() {
        return true;
    }

    abstract long bytes(int rows);

    void finish() {}

    /** Every row starts as valid, so only a null touches the bitmap. */
    private static void setAllValid(FieldVector vector) {
        Platform.setMemory(
                vector.getValidityBufferAddress(),
                (byte) -1,
                vector.getValidityBuffer().capacity());
    }

    private static void setNull(FieldVector vector, int at) {
        long address = vector.getValidityBufferAddress() + (at >> 3);
        Platform.putByte(null, address, (byte) (Platform.getByte(null, address) & ~(1 << (at & 7))));
    }

    /** Values of four or eight bytes, which Spark and Arrow hold alike. */
    private static final class Fixed extends ColumnWriter {
        private final BaseFixedWidthVector vector;
        private final int ordinal;
        private final int width;
        private final boolean floating;
        private final long data;

        Fixed(BaseFixedWidthVector vector, int ordinal, int capacity) {
            this.vector = vector;
            this.ordinal = ordinal;
            vector.allocateNew(capacity);
            width = vector.getTypeWidth();
            floating = vector instanceof FloatingPointVector;
            data = vector.getDataBufferAddress();
        }

        @Override
        void reset() {
            setAllValid(vector);
        }

        @Override
        void write(InternalRow row, int at) {
            if (row.isNullAt(ordinal)) {
                writeNull(at);
            } else if (width == 8) {
                long bits = floating ? Double.doubleToRawLongBits(row.getDouble(ordinal)) : row.getLong(ordinal);
                Platform.putLong(null, data + 8L * at, bits);
            } else {
                int bits = floating ? Float.floatToRawIntBits(row.getFloat(ordinal)) : row.getInt(ordinal);
                Platform.putInt(null, data + 4L * at, bits);
            }
        }

        @Override
        void write(ColumnarBatch batch, int from, int count, int at) {
            ColumnVector source = batch.column(ordinal);
            if (source instanceof ArrowColumnVector arrow
                    && arrow.getValueVector() instanceof BaseFixedWidthVector same
                    && same.getMinorType() == vector.getMinorType()) {
                copy(same, from, count, at);
                return;
            }
            boolean nulls = source.hasNull();
            for (int i = 0; i < count; i++) {
                int row = from + i;
                if (nulls && source.isNullAt(row)) {
                    writeNull(at + i);
                } else if (width == 8) {
                    long bits = floating ? Double.doubleToRawLongBits(source.getDouble(row)) : source.getLong(row);
                    Platform.putLong(null, data + 8L * (at + i), bits);
                } else {
                    int bits = floating ? Float.floatToRawIntBits(source.getFloat(row)) : source.getInt(row);
                    Platform.putInt(null, data + 4L * (at + i), bits);
                }
            }
        }

        /**
         * Copies from another Arrow vector. It avoids {@code hasNull}, which would count the whole source's nulls each
         * time.
         */
        private void copy(BaseFixedWidthVector source, int from, int count, int at) {
            long start = source.getDataBufferAddress() + (long) width * from;
            Platform.copyMemory(null, start, null, data + (long) width * at, (long) width * count);
            long validity = source.getValidityBufferAddress();
            for (int row = from; row < from + count; row++) {
                if (Platform.getByte(null, validity + (row >> 3)) == -1) {
                    row |= 7;
                } else if (RawColumn.isNull(validity, row)) {
                    writeNull(at + row - from);
                }
            }
        }

        private void writeNull(int at) {
            setNull(vector, at);
            if (width == 8) {
                Platform.putLong(null, data + 8L * at, 0);
            } else {
                Platform.putInt(null, data + 4L * at, 0);
            }
        }

        @Override
        boolean varies() {
            return false;
        }

        @Override
        long bytes(int rows) {
            return (long) width * rows;
        }
    }

    /** Writes values of varying length, one after another in the vector's data buffer. */
    private abstract static class Runs extends ColumnWriter {
        final BaseVariableWidthVector vector;
        private final long offsets;
        private int end;
        private int last;

        Runs(BaseVariableWidthVector vector, int capacity) {
            this.vector = vector;
            vector.allocateNew(1 << 16, capacity);
            offsets = vector.getOffsetBufferAddress();
        }

        @Override
        final void reset() {
            setAllValid(vector);
            end = 0;
            last = -1;
        }

        final void append(Object base, long offset, int length, int at) {
            long needed = (long) end + length;
            if (needed > vector.getDataBuffer().capacity()) {
                vector.reallocDataBuffer(Long.highestOneBit(needed - 1) << 1);
            }
            Platform.copyMemory(base, offset, null, vector.getDataBufferAddress() + end, length);
            end = Math.toIntExact(needed);
            endRow(at);
        }

        final void endRow(int at) {
            Platform.putInt(null, offsets + 4L * (at + 1), end);
            last = at;
        }

        @Override
        final long bytes(int rows) {
            return end + 4L * rows;
        }

        @Override
        final void finish() {
            vector.setLastSet(last);
        }
    }

    private static final class Text extends Runs {
        private final int ordinal;

        Text(VarCharVector vector, int ordinal, int capacity) {
            super(vector, capacity);
            this.ordinal = ordinal;
        }

        @Override
        void write(InternalRow row, int at) {
            if (row.isNullAt(ordinal)) {
                setNull(vector, at);
                endRow(at);
            } else {
                UTF8String text = row.getUTF8String(ordinal);
                append(text.getBaseObject(), text.getBaseOffset(), text.numBytes(), at);
            }
        }
    }

    /** Several columns as the bytes of one UnsafeRow. */
    static final class Packed extends Runs {
        private final UnsafeProjection columns;
        /** The projection's own buffer, which holds a row until the next is written. */
        private UnsafeRow packed = new UnsafeRow();

        Packed(BaseVariableWidthVector vector, UnsafeProjection columns, int capacity) {
            super(vector, capacity);
            this.columns = columns;
        }

        UnsafeRow last() {
            return packed;
        }

        @Override
        void write(InternalRow row, int at) {
            packed = columns.apply(row);
            append(packed.getBaseObject(), packed.getBaseOffset(), packed.getSizeInBytes(), at);
        }
    }

    /** Any other type, by Spark's own writer. */
    private static final class General extends ColumnWriter {
        private final ArrowFieldWriter writer;
        private final int ordinal;

        General(FieldVector vector, int ordinal) {
            vector.allocateNew();
            writer = ArrowWriter$.MODULE$.createFieldWriter(vector);
            this.ordinal = ordinal;
        }

        @Override
        void reset() {
            writer.reset();
        }

        @Override
        void write(InternalRow row, int at) {
            writer.write(row, ordinal);
        }

        @Override
        long bytes(int rows) {
            return writer.getSizeInBytes();
        }

        @Override
        void finish() {
            writer.finish();
        }
    }
}
