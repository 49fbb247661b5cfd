package dev.pyferry.internal.plan;

import dev.pyferry.BindingException;
import dev.pyferry.internal.columns.Kind;
import dev.pyferry.internal.columns.Type;
import dev.pyferry.internal.protocol.Json;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** How far a window reaches from each row, with both ends included. A null end is that of the partition. */
public record WindowBounds(
        Unit unit, @Nullable BigDecimal from, @Nullable BigDecimal to) {
    public static final WindowBounds NONE = new WindowBounds(Unit.ROWS, null, null);

    private static final BigDecimal SECONDS_PER_DAY = BigDecimal.valueOf(86_400);

    /** What the ends count: rows, or a distance along the column that orders them. */
    public enum Unit {
        ROWS,
        VALUES,
        SECONDS
    }

    /** Whether a worker needs the columns that order the rows, to find each row's window. */
    public boolean isRange() {
        return unit != Unit.ROWS && (from != null || to != null);
    }

    /**
     * The fields of a plan.
     *
     * @param order the columns that order the rows
     * @param descending whether the first of those is in descending order
     */
    public Json toJson(List<Type> order, boolean descending) {
        if (!isRange()) {
            return Json.EMPTY
                    .with("from", from == null ? null : from.longValueExact())
                    .with("to", to == null ? null : to.longValueExact());
        }
        boolean measures = Stream.of(from, to).anyMatch(end -> end != null && end.signum() != 0);
        if (order.isEmpty() || (measures && order.size() > 1)) {
            throw new BindingException("A range is measured along one orderBy column, but the window has "
                    + order.stream().map(Type::name).toList() + ".");
        }
        return Json.EMPTY.with(
                "range",
                Json.EMPTY
                        .with("columns", order.size())
                        .with("descending", descending)
                        .with("from", stored(from, order.get(0), RoundingMode.CEILING))
                        .with("to", stored(to, order.get(0), RoundingMode.FLOOR)));
    }

    /** An end in the units in which the column stores its values. Rounding it inwards loses no row. */
    private @Nullable String stored(@Nullable BigDecimal end, Type column, RoundingMode inwards) {
        if (end == null || end.signum() == 0) {
            return end == null ? null : "0";
        }
        Kind kind = column.kind();
        boolean isTime = kind == Kind.TIMESTAMP || kind == Kind.TIME || kind == Kind.DURATION;
        if (unit == Unit.VALUES && (kind == Kind.FLOAT || kind == Kind.DOUBLE)) {
            return end.toString();
        } else if (unit == Unit.SECONDS && kind == Kind.DATE) {
            return end.divide(SECONDS_PER_DAY, 0, inwards).toPlainString();
        } else if (unit == Unit.SECONDS ? isTime : kind.isInteger() || kind.isDecimal() || kind == Kind.DATE) {
            return end.scaleByPowerOfTen(column.scale()).setScale(0, inwards).toPlainString();
        }
        String type = column.kind() == Kind.STRING && !column.detail().isEmpty()
                ? column.detail() + " as text"
                : column.nullable(true).toString();
        throw new BindingException("A range cannot be measured along \"" + column.name() + "\" (" + type + ") in "
                + (unit == Unit.SECONDS ? "durations" : "numbers")
                + ". Give numbers for a column of numbers, durations for one of times, or either for dates.");
    }
}
