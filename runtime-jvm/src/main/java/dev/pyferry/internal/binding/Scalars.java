package dev.pyferry.internal.binding;

import dev.pyferry.internal.columns.Column;
import dev.pyferry.internal.columns.ColumnBuilder;
import dev.pyferry.internal.columns.Kind;
import dev.pyferry.internal.columns.Type;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.time.DateTimeException;
import java.util.Arrays;
import java.util.Map;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.LongFunction;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The mappings of Java's single values. A value that no column type holds exactly, such as a BigDecimal with its own
 * scale, travels as a string whose type says what it stands for.
 */
final class Scalars {
    private Scalars() {}

    static @Nullable Mapping of(Class<?> type) {
        Mapping mapping = switch (type.getName()) {
            case "boolean", "java.lang.Boolean" ->
                new Mapping(
                        Type.of(Kind.BOOLEAN),
                        (out, value) -> out.appendBoolean((Boolean) value),
                        (column, row) -> column.data().getBit(row));
            case "byte", "java.lang.Byte" -> counted(Type.of(Kind.INT8), Byte.class, v -> v, v -> (byte) v);
            case "short", "java.lang.Short" -> counted(Type.of(Kind.INT16), Short.class, v -> v, v -> (short) v);
            case "int", "java.lang.Integer" -> counted(Type.of(Kind.INT32), Integer.class, v -> v, v -> (int) v);
            case "long", "java.lang.Long" ->
                new Mapping(Type.of(Kind.INT64), (out, value) -> out.appendLong((Long) value), Column::getLong);
            case "float", "java.lang.Float" ->
                new Mapping(Type.of(Kind.FLOAT), (out, value) -> out.appendDouble((Float) value), (column, row) ->
                        (float) column.getDouble(row));
            case "double", "java.lang.Double" ->
                new Mapping(Type.of(Kind.DOUBLE), (out, value) -> out.appendDouble((Double) value), Column::getDouble);
            case "java.lang.String" ->
                new Mapping(Type.of(Kind.STRING), (out, value) -> writeText(out, (String) value), Scalars::readText);
            case "[B" ->
                new Mapping(
                        Type.of(Kind.BINARY),
                        (out, value) -> out.appendBytes((byte[]) value),
                        (column, row) -> column.getBytes(row).toArray());
            case "java.nio.ByteBuffer" ->
                new Mapping(
                        Type.of(Kind.BINARY),
                        (out, value) -> out.appendBytes(remaining((ByteBuffer) value)),
                        (column, row) -> ByteBuffer.wrap(column.getBytes(row).toArray()));
            case "char", "java.lang.Character" -> text("", Character.class, String::valueOf, Scalars::character);
            case "java.math.BigDecimal" -> text("decimal", BigDecimal.class, String::valueOf, BigDecimal::new);
            // Hexadecimal, since Python refuses to read a very long decimal integer.
            case "java.math.BigInteger" ->
                text("integer", BigInteger.class, v -> v.toString(16), v -> new BigInteger(v, 16));
            case "java.util.UUID" -> text("uuid", UUID.class, String::valueOf, UUID::fromString);
            case "void", "java.lang.Void" ->
                new Mapping(
                        Type.of(Kind.NULL, 0, 0, "ignored"),
                        (out, value) -> {
                            throw new ClassCastException();
                        },
                        (column, row) -> null);
            default -> type.isEnum() ? enumeration(type) : Times.of(type);
        };
        boolean primitive = type.isPrimitive() && type != void.class;
        return mapping != null && primitive ? mapping.as(mapping.type().nullable(false)) : mapping;
    }

    static <T> Mapping counted(Type type, Class<T> java, ToLongFunction<T> to, LongFunction<T> from) {
        return new Mapping(type, (out, value) -> out.appendLong(to.applyAsLong(java.cast(value))), (column, row) -> {
            try {
                return from.apply(column.getLong(row));
            } catch (DateTimeException e) {
                throw isNo(java, column.getLong(row), e);
            }
        });
    }

    static <T> Mapping text(String meaning, Class<T> java, Function<T, String> to, Function<String, T> from) {
        return new Mapping(
                Type.of(Kind.STRING, 0, 0, meaning),
                (out, value) -> writeText(out, to.apply(java.cast(value))),
                (column, row) -> {
                    String text = readText(column, row);
                    try {
                        return from.apply(text);
                    } catch (IllegalArgumentException | DateTimeException e) {
                        throw isNo(java, text, e);
                    }
                });
    }

    private static Unfit isNo(Class<?> java, Object value, RuntimeException why) {
        return new Unfit(value, "that is no " + java.getSimpleName() + ". " + why.getMessage());
    }

    private static <T> Mapping enumeration(Class<T> type) {
        Function<T, String> name = constant -> ((Enum<?>) constant).name();
        Map<String, T> constants = Arrays.stream(type.getEnumConstants()).collect(Collectors.toMap(name, c -> c));
        return text("enum", type, name, text -> {
            T constant = constants.get(text);
            if (constant == null) {
                throw new IllegalArgumentException("Its constants are "
                        + Arrays.stream(type.getEnumConstants()).map(name).toList() + ".");
            }
            return constant;
        });
    }

    private static Character character(String text) {
        if (text.length() != 1) {
            throw new IllegalArgumentException("It must be one UTF-16 unit long.");
        }
        return text.charAt(0);
    }

    /** The buffer's position stays where it is. */
    static byte[] remaining(ByteBuffer buffer) {
        byte[] bytes = new byte[buffer.remaining()];
        buffer.get(buffer.position(), bytes);
        return bytes;
    }

    static void writeText(ColumnBuilder out, String text) {
        for (int i = 0; i < text.length(); i++) {
            // getBytes would turn half of a surrogate pair into a question mark.
            if (Character.isSurrogate(text.charAt(i)) && Character.isBmpCodePoint(text.codePointAt(i++))) {
                throw new Unfit(text, "it holds half of a surrogate pair, which is not text.");
            }
        }
        out.appendBytes(text.getBytes(StandardCharsets.UTF_8));
    }

    static String readText(Column column, int row) {
        return column.getBytes(row).toText();
    }
}
