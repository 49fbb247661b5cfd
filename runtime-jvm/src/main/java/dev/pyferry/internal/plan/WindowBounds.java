package dev.pyferry.internal.plan;

import dev.pyferry.BindingException;
import dev.pyferry.internal.columns.Kind;
import dev.pyferry.internal.columns.Type;
import dev.pyferry.internal.protocol.Json;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How far a window reaches from each row, with both ends included. A null end is that of the partition.
 *
 * @param ends empty, or for each end that is not open, the column that holds its value in place of a distance
 */
public record WindowBounds(
        Unit unit, @Nullable BigDecimal from, @Nullable BigDecimal to, List<String> ends) {
    public static final WindowBounds NONE = new WindowBounds(Unit.ROWS, null, null, List.of());

    private static final BigDecimal SECONDS_PER_DAY = BigDecimal.valueOf(86_400);

    /** What the ends count: rows, or a distance along the column that orders them. */
    public enum Unit {
        ROWS,
        VALUES,
        SECONDS
    }

    public static WindowBounds ofColumns(@Nullable String from, @Nullable String to) {
        return new WindowBounds(
                Unit.VALUES,
                from == null ? null : BigDecimal.ZERO,
                to == null ? null : BigDecimal.ZERO,
                Stream.of(from, to).filter(Objects::nonNull).toList());
    }

    /** Whether a worker needs the columns that order the rows, to find each row's window. */
    public boolean isRange() {
        return unit != Unit.ROWS && (from != null || to != null);
    }

    /**
     * The fields that describe this window in a plan.
     *
     * @param endTypes the types of the columns that hold the ends
     * @param order the columns that order the rows
     * @param descending whether the first of those is in descending order
     */
    public Json toJson(List<Type> endTypes, List<Type> order, boolean descending) {
        if (!isRange()) {
            return Json.EMPTY
                    .with("from", from == null ? null : from.longValueExact())
                    .with("to", to == null ? null : to.longValueExact());
        }
        boolean measures = !ends.isEmpty() || Stream.of(from, to).anyMatch(end -> end != null && end.signum() != 0);
        if (order.isEmpty() || (measures && order.size() > 1)) {
            throw new BindingException("A range is measured along one orderBy column, but the window has "
                    + order.stream().map(Type::name).toList() + ".");
        }
        endTypes.forEach(end -> checkComparable(end, order.get(0)));
        return Json.EMPTY.with(
                "range",
                Json.EMPTY
                        .with("columns", order.size())
                        .with("ends", ends.isEmpty() ? null : true)
                        .with("descending", descending)
                        .with("from", stored(from, order.get(0), RoundingMode.CEILING))
                        .with("to", stored(to, order.get(0), RoundingMode.FLOOR)));
    }

    /** A worker compares the numbers that the two columns store, so both must have the same kind and scale. */
    private static void checkComparable(Type end, Type column) {
        Kind kind = column.kind();
        boolean isNumber = kind.isInteger() || kind.isDecimal() || kind == Kind.FLOAT || kind == Kind.DOUBLE;
        if (!(isNumber || isTime(kind) || kind == Kind.DATE) || end.kind() != kind || end.scale() != column.scale()) {
            throw new BindingException("A window cannot end at \"" + end.name() + "\" (" + end + ") along \""
                    + column.name() + "\" (" + column + "). Give both the same type of number, date or time.");
        }
    }

    private static boolean isTime(Kind kind) {
        return kind == Kind.TIMESTAMP || kind == Kind.TIME || kind == Kind.DURATION;
    }

    /** An end in the units in which the column stores its values. Rounding it inwards loses no row. */
    private @Nullable String stored(@Nullable BigDecimal end, Type column, RoundingMode inwards) {
        if (end == null || end.signum() == 0) {
            return end == null ? null : "0";
        }
        Kind kind = column.kind();
        if (unit == Unit.VALUES && (kind == Kind.FLOAT || kind == Kind.DOUBLE)) {
            return end.toString();
        } else if (unit == Unit.SECONDS && kind == Kind.DATE) {
            return end.divide(SECONDS_PER_DAY, 0, inwards).toPlainString();
        } else if (unit == Unit.SECONDS ? isTime(kind) : kind.isInteger() || kind.isDecimal() || kind == Kind.DATE) {
            return end.scaleByPowerOfTen(column.scale()).setScale(0, inwards).toPlainString();
        }
        String type = column.kind() == Kind.STRING && !column.detail().isEmpty()
                ? column.detail() + " as text"
                : column.nullable(true).toString();
        throw new BindingException("A range cannot be measured along an order column of type " + type + " in "
                + (unit == Unit.SECONDS ? "durations" : "numbers")
                + ". Give numbers for a column of numbers, durations for one of times, or either for dates.");
    }
}
