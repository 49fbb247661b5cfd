package dev.pyferry.spark.internal.catalyst;

import org.apache.arrow.vector.BaseFixedWidthVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.spark.sql.vectorized.ArrowColumnVector;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.unsafe.Platform;

/** Lets Spark read values of four or eight bytes without Arrow's checks, until the vector's next batch is loaded. */
final class RawColumn extends ArrowColumnVector {
    private final long validity;
    private final long data;

    private RawColumn(FieldVector vector) {
        super(vector);
        validity = vector.getValidityBufferAddress();
        data = vector.getDataBufferAddress();
    }

    /** Wraps a vector of any type in the quickest reader that there is for it. */
    static ColumnVector of(FieldVector vector) {
        if (vector instanceof VarCharVector text) {
            return new RawText(text);
        }
        return suits(vector) ? new RawColumn(vector) : new ArrowColumnVector(vector);
    }

    static boolean suits(FieldVector vector) {
        return vector instanceof BaseFixedWidthVector fixed && (fixed.getTypeWidth() == 4 || fixed.getTypeWidth() == 8);
    }

    static boolean isNull(long validity, int row) {
        return ((Platform.getByte(null, validity + (row >> 3)) >> (row & 7)) & 1) == 0;
    }

    @Override
    public boolean isNullAt(int row) {
        return isNull(validity, row);
    }

    @Override
    public int getInt(int row) {
        return Platform.getInt(null, data + 4L * row);
    }

    @Override
    public long getLong(int row) {
        return Platform.getLong(null, data + 8L * row);
    }

    @Override
    public float getFloat(int row) {
        return Platform.getFloat(null, data + 4L * row);
    }

    @Override
    public double getDouble(int row) {
        return Platform.getDouble(null, data + 8L * row);
    }
}
