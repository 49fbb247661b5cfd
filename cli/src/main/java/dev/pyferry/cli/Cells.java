package dev.pyferry.cli;

import static java.util.stream.Collectors.joining;

import dev.pyferry.Types;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.HexFormat;
import java.util.stream.IntStream;
import org.apache.arrow.vector.BaseIntVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.complex.BaseListVector;
import org.apache.arrow.vector.complex.StructVector;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;

/** Writes Arrow values as people read them. Arrow's own objects would show dates and times as plain numbers. */
final class Cells {
    /** A list is cut after this many elements, which is already more than a cell of the table can show. */
    private static final int MOST_ELEMENTS = 40;

    private Cells() {}

    static String text(FieldVector vector, int row) {
        if (vector.isNull(row)) {
            return "null";
        }
        if (vector instanceof StructVector) {
            return vector.getChildrenFromFields().stream()
                    .map(child -> child.getName() + ": " + text(child, row))
                    .collect(joining(", ", "{", "}"));
        }
        if (vector instanceof BaseListVector list) {
            return IntStream.range(list.getElementStartIndex(row), list.getElementEndIndex(row))
                    .limit(MOST_ELEMENTS)
                    .mapToObj(index -> text(vector.getChildrenFromFields().get(0), index))
                    .collect(joining(", ", "[", "]"));
        }
        ArrowType type = vector.getField().getType();
        if (vector instanceof BaseIntVector integers
                && type instanceof ArrowType.Int integer
                && !integer.getIsSigned()) {
            return Long.toUnsignedString(integers.getValueAsLong(row) & (-1L >>> (64 - integer.getBitWidth())));
        }
        Object value = vector.getObject(row);
        if (value instanceof Number count && type instanceof ArrowType.Date) {
            return LocalDate.ofEpochDay(count.longValue()).toString();
        }
        if (value instanceof Number count && type instanceof ArrowType.Time time) {
            return LocalTime.MIDNIGHT
                    .plus(count.longValue(), unit(time.getUnit()))
                    .toString();
        }
        if (value instanceof Number count && type instanceof ArrowType.Timestamp timestamp) {
            return DateTimeFormatter.ISO_OFFSET_DATE_TIME.format(Instant.EPOCH
                    .plus(count.longValue(), unit(timestamp.getUnit()))
                    .atZone(Types.zone(timestamp.getTimezone()).orElse(ZoneOffset.UTC)));
        }
        if (value instanceof BigDecimal decimal) {
            return decimal.toPlainString();
        }
        return value instanceof byte[] bytes ? "0x" + HexFormat.of().formatHex(bytes) : String.valueOf(value);
    }

    private static ChronoUnit unit(TimeUnit unit) {
        return switch (unit) {
            case SECOND -> ChronoUnit.SECONDS;
            case MILLISECOND -> ChronoUnit.MILLIS;
            case MICROSECOND -> ChronoUnit.MICROS;
            case NANOSECOND -> ChronoUnit.NANOS;
        };
    }
}
