package dev.pyferry.internal.groups;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.pyferry.BindingException;
import dev.pyferry.internal.columns.Column;
import dev.pyferry.internal.columns.ColumnBuilder;
import dev.pyferry.internal.columns.Kind;
import dev.pyferry.internal.columns.Type;
import dev.pyferry.internal.memory.Bytes;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.time.ZonedDateTime;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;

/**
 * Some Java types travel as text, in which 10 would come before 9. To order rows by such a column, it is replaced with
 * bytes that {@link Keys} puts in the order of the values.
 */
public final class OrderColumns {
    /** How to read each such type, keyed by the detail of its string type. A zoned time is ordered by its instant. */
    private static final Map<String, Function<String, BigDecimal>> NUMBERS = Map.of(
            "decimal", BigDecimal::new,
            "integer", text -> new BigDecimal(new BigInteger(text, 16)),
            "zoned", text -> seconds(ZonedDateTime.parse(text)));

    private static final Set<String> ORDERED_AS_TEXT = Set.of("", "uuid");

    /** The detail of a struct that {@link Keys} orders from the greatest to the least. No class can have this name. */
    static final String DESCENDING = "<descending>";

    /** A column that orders rows, and which way. */
    public record Order(String column, boolean descending, boolean nullsFirst) {
        /** A column whose ascending order, with nulls first, is this order of the given one. */
        public Column sortable(Column values) {
            Column plain = OrderColumns.sortable(values);
            if (!descending && nullsFirst) {
                return plain;
            }
            ColumnBuilder late = new ColumnBuilder(Type.of(Kind.BOOLEAN).named("late"), values.length());
            for (int row = 0; row < values.length(); row++) {
                late.appendBoolean(values.isNull(row) ^ nullsFirst ^ descending);
            }
            Column flags = late.build();
            Type type = Type.struct(List.of(flags.type(), plain.type().named("value")))
                    .withDetail(descending ? DESCENDING : "")
                    .named(column + (descending ? " descending" : "") + (nullsFirst ? " nulls first" : " nulls last"));
            return new Column(type, values.length(), null, Bytes.EMPTY, Bytes.EMPTY, List.of(flags, plain));
        }
    }

    private OrderColumns() {}

    /** Refuses a column whose order cannot be told from its text, such as an enum, which travels as its name. */
    public static void check(Type column) {
        if (!isNumberAsText(column)) {
            checkPart(column, column.name());
        }
    }

    private static void checkPart(Type type, String column) {
        if (type.kind() == Kind.STRING && !ORDERED_AS_TEXT.contains(type.detail())) {
            throw new BindingException("Rows cannot be ordered by \"" + column + "\", whose " + type.detail()
                    + " values travel as text. Order by another column, or sort the input first:"
                    + " rows keep their order within a group.");
        }
        type.children().forEach(child -> checkPart(child, column));
    }

    /** Returns the column itself unless it holds numbers or times as text. */
    private static Column sortable(Column column) {
        Type type = column.type();
        Function<String, BigDecimal> parse = NUMBERS.get(type.detail());
        if (parse == null || !isNumberAsText(type)) {
            return column;
        }
        ColumnBuilder keys = new ColumnBuilder(Type.of(Kind.BINARY).named(type.name()), column.length());
        for (int row = 0; row < column.length(); row++) {
            if (column.isNull(row)) {
                keys.appendNull();
            } else {
                keys.appendBytes(key(parse.apply(new String(column.getBytes(row).toArray(), UTF_8))));
            }
        }
        return keys.build();
    }

    private static boolean isNumberAsText(Type type) {
        return type.kind() == Kind.STRING && NUMBERS.containsKey(type.detail());
    }

    private static BigDecimal seconds(ZonedDateTime time) {
        return BigDecimal.valueOf(time.toEpochSecond()).add(BigDecimal.valueOf(time.getNano(), 9));
    }

    /**
     * Encodes a number as bytes that sort as it does: the sign, the exponent, the digits, and a zero byte that ends
     * them. For a negative number all but the sign is inverted, which reverses the order.
     */
    private static byte[] key(BigDecimal value) {
        BigDecimal size = value.abs().stripTrailingZeros();
        byte[] digits = size.unscaledValue().toString().getBytes(UTF_8);
        long exponent = (long) digits.length - size.scale();
        byte[] key = ByteBuffer.allocate(1 + Long.BYTES + digits.length + 1)
                .put((byte) (value.signum() + 1))
                .putLong(exponent ^ Long.MIN_VALUE)
                .put(digits)
                .array();
        for (int i = 1; value.signum() < 0 && i < key.length; i++) {
            key[i] = (byte) ~key[i];
        }
        return key;
    }
}
