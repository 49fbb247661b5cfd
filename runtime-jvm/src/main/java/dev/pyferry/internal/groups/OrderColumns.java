package dev.pyferry.internal.groups;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.pyferry.BindingException;
import dev.pyferry.internal.columns.Column;
import dev.pyferry.internal.columns.ColumnBuilder;
import dev.pyferry.internal.columns.Kind;
import dev.pyferry.internal.columns.Type;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.time.ZonedDateTime;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;

/**
 * Some Java types travel as text, in which 10 would come before 9. To order rows by such a column, it is replaced with
 * bytes that {@link Keys} puts in the order of the values.
 */
public final class OrderColumns {
    /** By the detail of the string type. A zoned time is ordered by its instant. */
    private static final Map<String, Function<String, BigDecimal>> NUMBERS = Map.of(
            "decimal", BigDecimal::new,
            "integer", text -> new BigDecimal(new BigInteger(text, 16)),
            "zoned", text -> seconds(ZonedDateTime.parse(text)));

    private static final Set<String> ORDERED_AS_TEXT = Set.of("", "uuid");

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
    public static Column sortable(Column column) {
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
     * The sign, then the exponent, then the digits and a zero byte that ends them. Inverting all but the sign reverses
     * the order of the negative numbers.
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
