package dev.pyferry.duckdb;

import static java.time.ZoneOffset.UTC;

import dev.pyferry.ConversionException;
import dev.pyferry.Udf;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.concurrent.TimeUnit;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.vector.BaseIntVector;
import org.apache.arrow.vector.BitVector;
import org.apache.arrow.vector.BitVectorHelper;
import org.apache.arrow.vector.DateDayVector;
import org.apache.arrow.vector.DecimalVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.TimeStampVector;
import org.apache.arrow.vector.UInt8Vector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.duckdb.DuckDBColumnType;
import org.duckdb.DuckDBReadableVector;
import org.duckdb.DuckDBWritableVector;

/**
 * Copies values between DuckDB's vectors and Arrow's, for each {@link ScalarType}. The driver has bulk access only for
 * writing text, so the rest goes a value at a time, straight to and from Arrow's buffers.
 */
final class Vectors {
    private Vectors() {}

    static void read(DuckDBReadableVector from, FieldVector to, Udf function) {
        int rows = (int) from.rowCount();
        to.setInitialCapacity(rows);
        to.allocateNew();
        ArrowBuf validity = to.getValidityBuffer();
        ArrowBuf data = to.getDataBuffer();
        validity.setOne(0L, (rows + 7) / 8);
        DuckDBColumnType type = from.getType();
        for (int row = 0; row < rows; row++) {
            if (from.isNull(row)) {
                BitVectorHelper.unsetBit(validity, row);
                continue;
            }
            switch (type) {
                case BOOLEAN -> ((BitVector) to).set(row, from.getBoolean(row) ? 1 : 0);
                case TINYINT -> data.setByte(row, from.getByte(row));
                case SMALLINT -> data.setShort(2L * row, from.getShort(row));
                case INTEGER -> data.setInt(4L * row, from.getInt(row));
                case BIGINT -> data.setLong(8L * row, from.getLong(row));
                case UTINYINT -> data.setByte(row, from.getUint8(row));
                case USMALLINT -> data.setShort(2L * row, from.getUint16(row));
                case UINTEGER -> data.setInt(4L * row, (int) from.getUint32(row));
                case UBIGINT -> data.setLong(8L * row, from.getUint64(row).longValue());
                case HUGEINT ->
                    ((BaseIntVector) to).setUnsafeWithPossibleTruncate(row, narrow(from.getHugeInt(row), to, function));
                case FLOAT -> data.setFloat(4L * row, from.getFloat(row));
                case DOUBLE -> data.setDouble(8L * row, from.getDouble(row));
                case DECIMAL -> ((DecimalVector) to).set(row, from.getBigDecimal(row));
                case VARCHAR ->
                    ((VarCharVector) to).setSafe(row, from.getString(row).getBytes(StandardCharsets.UTF_8));
                case DATE ->
                    data.setInt(4L * row, (int) finite(from.getLocalDate(row).toEpochDay(), to, function));
                case TIMESTAMP_WITH_TIME_ZONE ->
                    data.setLong(
                            8L * row, finite(count(from.getOffsetDateTime(row).toInstant(), to), to, function));
                default ->
                    data.setLong(
                            8L * row, finite(count(from.getLocalDateTime(row).toInstant(UTC), to), to, function));
            }
        }
    }

    static void write(FieldVector from, DuckDBWritableVector to, Udf function) {
        int rows = from.getValueCount();
        if (from instanceof VarCharVector text) {
            byte[][] values = new byte[rows][];
            for (int row = 0; row < rows; row++) {
                values[row] = text.get(row);
            }
            to.setStringUtf8Batch(0, values);
            return;
        }
        boolean hasNulls = from.getNullCount() > 0;
        ArrowBuf data = from.getDataBuffer();
        DuckDBColumnType type = to.getType();
        for (int row = 0; row < rows; row++) {
            if (hasNulls && from.isNull(row)) {
                to.setNull(row);
                continue;
            }
            switch (type) {
                case BOOLEAN -> to.setBoolean(row, ((BitVector) from).get(row) != 0);
                case TINYINT -> to.setByte(row, data.getByte(row));
                case SMALLINT -> to.setShort(row, data.getShort(2L * row));
                case INTEGER -> to.setInt(row, data.getInt(4L * row));
                case BIGINT -> to.setLong(row, data.getLong(8L * row));
                case UTINYINT -> to.setUint8(row, Byte.toUnsignedInt(data.getByte(row)));
                case USMALLINT -> to.setUint16(row, Short.toUnsignedInt(data.getShort(2L * row)));
                case UINTEGER -> to.setUint32(row, Integer.toUnsignedLong(data.getInt(4L * row)));
                case UBIGINT -> to.setUint64(row, ((UInt8Vector) from).getObjectNoOverflow(row));
                case FLOAT -> to.setFloat(row, data.getFloat(4L * row));
                case DOUBLE -> to.setDouble(row, data.getDouble(8L * row));
                case DECIMAL -> to.setBigDecimal(row, ((DecimalVector) from).getObject(row));
                case DATE -> to.setDate(row, LocalDate.ofEpochDay(finite(data.getInt(4L * row), from, function)));
                case TIMESTAMP_WITH_TIME_ZONE ->
                    to.setOffsetDateTime(
                            row,
                            instant(finite(data.getLong(8L * row), from, function), from)
                                    .atOffset(UTC));
                default ->
                    to.setTimestamp(
                            row,
                            LocalDateTime.ofInstant(
                                    instant(finite(data.getLong(8L * row), from, function), from), UTC));
            }
        }
    }

    /** A value as an error shows it. */
    static String text(FieldVector vector, int row) {
        if (vector.isNull(row)) {
            return "NULL";
        } else if (vector instanceof DateDayVector days) {
            return LocalDate.ofEpochDay(days.get(row)).toString();
        } else if (vector instanceof TimeStampVector timestamps && timestamps.getObject(row) instanceof Long count) {
            return instant(count, vector).toString();
        }
        return vector instanceof VarCharVector
                ? Sql.literal(vector.getObject(row))
                : vector.getObject(row).toString();
    }

    private static long narrow(BigInteger value, FieldVector column, Udf function) {
        ArrowType.Int type = (ArrowType.Int) column.getField().getType();
        if (type.getIsSigned()
                ? value.bitLength() >= type.getBitWidth()
                : value.signum() < 0 || value.bitLength() > type.getBitWidth()) {
            throw new ConversionException(function + " is given " + value + " as \"" + column.getName()
                    + "\", which does not fit " + type + ". Take it as a decimal or as text.");
        }
        return value.longValue();
    }

    /** Throws if a part of a query's column, at any depth, holds an infinite date or timestamp. */
    static void checkFinite(FieldVector part, String column) {
        boolean days = part instanceof DateDayVector;
        if (days || part instanceof TimeStampVector) {
            ArrowBuf data = part.getDataBuffer();
            for (int row = 0; row < part.getValueCount(); row++) {
                long count = days ? data.getInt(4L * row) : data.getLong(8L * row);
                if (isInfinite(count, part) && !part.isNull(row)) {
                    throw infinite("The query", count, column);
                }
            }
        }
        part.getChildrenFromFields().forEach(child -> checkFinite(child, column));
    }

    private static long finite(long count, FieldVector column, Udf function) {
        if (isInfinite(count, column)) {
            throw infinite(function.toString(), count, column.getName());
        }
        return count;
    }

    /** DuckDB keeps infinity as the largest count of days or of time, which to Arrow is just a distant date. */
    private static boolean isInfinite(long count, FieldVector column) {
        long infinity = column instanceof DateDayVector ? Integer.MAX_VALUE : Long.MAX_VALUE;
        return count >= infinity || count <= -infinity;
    }

    private static ConversionException infinite(String holder, long count, String column) {
        return new ConversionException(holder + " has " + (count < 0 ? "-" : "") + "infinity as \"" + column
                + "\", but Python's dates and times are finite. Leave such rows out with isfinite().");
    }

    private static long count(Instant instant, FieldVector column) {
        // The product may overflow for the earliest instants, and the sum then wraps back.
        TimeUnit unit = unit(column);
        return instant.getEpochSecond() * unit.convert(1, TimeUnit.SECONDS)
                + unit.convert(instant.getNano(), TimeUnit.NANOSECONDS);
    }

    private static Instant instant(long count, FieldVector column) {
        return Instant.EPOCH.plus(count, unit(column).toChronoUnit());
    }

    private static TimeUnit unit(FieldVector column) {
        return switch (((ArrowType.Timestamp) column.getField().getType()).getUnit()) {
            case SECOND -> TimeUnit.SECONDS;
            case MILLISECOND -> TimeUnit.MILLISECONDS;
            case MICROSECOND -> TimeUnit.MICROSECONDS;
            case NANOSECOND -> TimeUnit.NANOSECONDS;
        };
    }
}
