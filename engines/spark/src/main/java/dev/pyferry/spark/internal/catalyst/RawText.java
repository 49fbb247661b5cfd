package dev.pyferry.spark.internal.catalyst;

import org.apache.arrow.vector.VarCharVector;
import org.apache.spark.sql.vectorized.ArrowColumnVector;
import org.apache.spark.unsafe.Platform;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** Lets Spark read strings without Arrow's checks, until the vector's next batch is loaded. */
final class RawText extends ArrowColumnVector {
    private final long validity;
    private final long offsets;
    private final long data;

    RawText(VarCharVector vector) {
        super(vector);
        validity = vector.getValidityBufferAddress();
        offsets = vector.getOffsetBufferAddress();
        data = vector.getDataBufferAddress();
    }

    @Override
    public boolean isNullAt(int row) {
        return RawColumn.isNull(validity, row);
    }

    @Override
    public @Nullable UTF8String getUTF8String(int row) {
        if (isNullAt(row)) {
            return null;
        }
        int start = Platform.getInt(null, offsets + 4L * row);
        int end = Platform.getInt(null, offsets + 4L * row + 4);
        return UTF8String.fromAddress(null, data + start, end - start);
    }
}
