package dev.pyferry.internal.binding;

import dev.pyferry.BindingException;
import dev.pyferry.internal.columns.Column;
import dev.pyferry.internal.columns.ColumnBuilder;
import dev.pyferry.internal.columns.Kind;
import dev.pyferry.internal.columns.Type;
import dev.pyferry.internal.columns.Zones;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Copies values into a column of another type, where that leaves them unchanged. A mapping reads only its own column
 * type, but a result has the type that Python's hints gave it: an {@code int} there is a long, whatever Java wants.
 */
final class Casts {
    /** Appends one row of a column, or throws {@link Unfit}. */
    interface Cast {
        void append(Column in, int row, ColumnBuilder out);
    }

    private Casts() {}

    /** @param place what messages call the Java side, such as {@code Sale.price} */
    static Cast of(Type from, Type to, String place) {
        Cast present = from.kind() == Kind.NULL ? (in, row, out) -> {} : ofPresent(from, to, place);
        if (present == null) {
            throw new BindingException(place + " needs a column of " + to.nullable(true)
                    + (to.nullable(true).toString().equals("string")
                                    && !to.detail().isEmpty()
                            ? " (" + to.detail() + ")"
                            : "")
                    + ", but \"" + from.name() + "\" is of " + from.nullable(true)
                    + ". Change the Java type, or declare the result with returns(...).");
        }
        return (in, row, out) -> {
            if (!in.isNull(row)) {
                present.append(in, row, out);
            } else if (to.nullable()) {
                out.appendNull();
            } else {
                throw new Unfit(null, place + " cannot be null. Give it a boxed type.");
            }
        };
    }

    /**
     * Finds the position of a Java field's name among column names. The letter case may differ, since databases change
     * it.
     */
    static int find(Type field, List<String> names, String owner) {
        List<String> wanted = List.of(field.name(), field.alias().isEmpty() ? field.name() : field.alias());
        for (String name : wanted) {
            if (names.contains(name)) {
                return names.indexOf(name);
            }
        }
        int[] alike = IntStream.range(0, names.size())
                .filter(i -> wanted.stream().anyMatch(names.get(i)::equalsIgnoreCase))
                .toArray();
        if (alike.length != 1) {
            throw new BindingException(owner + " needs \"" + field.name() + "\", but there is only " + names + ".");
        }
        return alike[0];
    }

    private static @Nullable Cast ofPresent(Type from, Type to, String place) {
        Kind source = from.kind();
        boolean exact = isExactNumber(from);
        return switch (to.kind()) {
            case STRUCT -> source == Kind.STRUCT ? struct(from, to, place) : null;
            case LIST -> source == Kind.LIST || source == Kind.FIXED_LIST ? items(from, to, place) : null;
            case MAP -> source == Kind.MAP ? items(from, to, place) : null;
            case INT8, INT16, INT32, INT64 -> exact ? integer(from, to, place) : null;
            case FLOAT, DOUBLE ->
                source.isInteger() || source == Kind.FLOAT || source == Kind.DOUBLE ? floating(from, to, place) : null;
            case TIME, DURATION -> source == to.kind() ? time(from, to, place) : null;
            case TIMESTAMP ->
                source == to.kind() && from.detail().isEmpty() == to.detail().isEmpty() ? time(from, to, place) : null;
            case STRING -> text(from, to, place);
            default -> from.holdsSame(to) ? Casts::copy : null;
        };
    }

    private static void copy(Column in, int row, ColumnBuilder out) {
        out.append(in, row);
    }

    private static Cast struct(Type from, Type to, String place) {
        List<String> names = from.children().stream().map(Type::name).toList();
        int[] sources = to.children().stream()
                .mapToInt(field -> find(field, names, place))
                .toArray();
        Cast[] fields = new Cast[sources.length];
        for (int i = 0; i < fields.length; i++) {
            Type field = to.children().get(i);
            fields[i] = of(from.children().get(sources[i]), field, place + "." + field.name());
        }
        return (in, row, out) -> {
            for (int i = 0; i < fields.length; i++) {
                fields[i].append(in.children().get(sources[i]), row, out.child(i));
            }
            out.appendNested();
        };
    }

    private static Cast items(Type from, Type to, String place) {
        Cast item = of(from.item(), to.item(), place + "[]");
        return (in, row, out) -> {
            for (int i = in.start(row); i < in.start(row + 1); i++) {
                item.append(in.items(), i, out.child(0));
            }
            out.appendNested();
        };
    }

    private static Cast integer(Type from, Type to, String place) {
        boolean fitsLong = from.kind().isInteger() && from.kind() != Kind.UINT64;
        int spareBits = 64 - 8 * to.width();
        return (in, row, out) -> {
            long value;
            try {
                value = fitsLong ? in.getLong(row) : exactly(in, row).longValueExact();
            } catch (ArithmeticException e) {
                throw changed(in, row, to, place);
            }
            if ((value << spareBits) >> spareBits != value) {
                throw changed(in, row, to, place);
            }
            out.appendLong(value);
        };
    }

    /** A double is rounded to a float, as it is in a typed call. An integer has to stay what it is. */
    private static Cast floating(Type from, Type to, String place) {
        boolean whole = from.kind().isInteger();
        return (in, row, out) -> {
            double value = whole ? exactly(in, row).doubleValue() : in.getDouble(row);
            double stored = to.kind() == Kind.FLOAT ? (float) value : value;
            if (whole
                    ? new BigDecimal(stored).compareTo(exactly(in, row)) != 0
                    : Double.isInfinite(stored) && Double.isFinite(value)) {
                throw changed(in, row, to, place);
            }
            out.appendDouble(stored);
        };
    }

    private static Cast time(Type from, Type to, String place) {
        long up = (long) Math.pow(10, Math.max(0, to.scale() - from.scale()));
        long down = (long) Math.pow(10, Math.max(0, from.scale() - to.scale()));
        return (in, row, out) -> {
            long value = in.getLong(row);
            if (value % down != 0 || value * up / up != value) {
                throw changed(in, row, to, place);
            }
            out.appendLong(value / down * up);
        };
    }

    /** The Java types that travel as text also take the column types that hold such values. */
    private static @Nullable Cast text(Type from, Type to, String place) {
        Kind source = from.kind();
        boolean exact = isExactNumber(from);
        if (from.isFreeForm() || to.isFreeForm()) {
            return freeForm(from, to);
        }
        // A BigInteger travels as hexadecimal text. So its text cannot be read as another type, and no other text can
        // be read as a BigInteger.
        if (source == Kind.STRING
                && from.detail().equals("integer") == to.detail().equals("integer")) {
            return Casts::copy;
        } else if (to.detail().equals("decimal") && exact) {
            return (in, row, out) -> append(out, exactly(in, row).toString());
        } else if (to.detail().equals("integer") && exact) {
            return (in, row, out) -> {
                try {
                    append(out, exactly(in, row).toBigIntegerExact().toString(16));
                } catch (ArithmeticException e) {
                    throw new Unfit(exactly(in, row), place + " holds only whole numbers.");
                }
            };
        } else if (to.detail().equals("zoned")
                && source == Kind.TIMESTAMP
                && !from.detail().isEmpty()) {
            ZoneId zone = Zones.find(from.detail()).orElseThrow();
            return (in, row, out) -> append(
                    out,
                    ((Instant) Objects.requireNonNull(UntypedCalls.read(in, row)))
                            .atZone(zone)
                            .toString());
        }
        return null;
    }

    /**
     * Casts to or from free-form values. Any column can be read as such values. They travel as JSON text, which must
     * not be mistaken for a string, nor a string for it.
     */
    private static @Nullable Cast freeForm(Type from, Type to) {
        if (!to.isFreeForm()) {
            return null;
        }
        return from.isFreeForm()
                ? Casts::copy
                : (in, row, out) -> append(out, JsonWriter.text(Objects.requireNonNull(UntypedCalls.read(in, row))));
    }

    private static void append(ColumnBuilder out, String text) {
        out.appendBytes(text.getBytes(StandardCharsets.UTF_8));
    }

    private static boolean isExactNumber(Type type) {
        return type.kind().isInteger()
                || type.kind().isDecimal()
                || (type.kind() == Kind.STRING && List.of("integer", "decimal").contains(type.detail()));
    }

    private static BigDecimal exactly(Column in, int row) {
        Kind kind = in.type().kind();
        if (kind == Kind.STRING) {
            String text = Scalars.readText(in, row);
            return in.type().detail().equals("integer")
                    ? new BigDecimal(new BigInteger(text, 16))
                    : new BigDecimal(text);
        } else if (kind.isDecimal()) {
            return new BigDecimal(in.getUnscaled(row), in.type().scale());
        }
        long bits = in.getLong(row);
        return kind == Kind.UINT64 ? new BigDecimal(Long.toUnsignedString(bits)) : BigDecimal.valueOf(bits);
    }

    private static Unfit changed(Column in, int row, Type to, String place) {
        Object value = in.type().kind() == Kind.STRING ? exactly(in, row) : UntypedCalls.read(in, row);
        return new Unfit(value, place + " is of " + to.nullable(true) + ", which cannot hold that.");
    }
}
