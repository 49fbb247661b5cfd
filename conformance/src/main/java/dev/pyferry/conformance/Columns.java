package dev.pyferry.conformance;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.pyferry.internal.codec.Codec;
import dev.pyferry.internal.columns.Column;
import dev.pyferry.internal.columns.ColumnBuilder;
import dev.pyferry.internal.columns.Ddl;
import dev.pyferry.internal.columns.Type;
import dev.pyferry.internal.protocol.Json;
import dev.pyferry.internal.trace.Literals;
import java.math.BigInteger;
import java.util.Base64;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Builds columns from the JSON values in a case, and turns columns into text so that they can be compared. */
final class Columns {
    private Columns() {}

    static List<?> values(Json step) {
        return (List<?>) step.fields().getOrDefault("values", List.of());
    }

    /** Encodes a case's {@code type} and {@code value} in the form that a request carries. */
    static Json pickled(Json given) {
        Type type = Ddl.parse(given.text("type"));
        Column row = of(type, Collections.singletonList(given.fields().get("value")), Json.EMPTY);
        byte[] pickle = Codec.PICKLE.encode(List.of(row.all()), 1).onHeap().toArray();
        return Json.EMPTY
                .with("type", type.toJson())
                .with("pickle", Base64.getEncoder().encodeToString(pickle));
    }

    /** Builds a column that repeats the values as many {@code times} as the step says. */
    static Column of(Type type, List<?> values, Json step) {
        int times = step.has("times") ? (int) step.number("times") : 1;
        ColumnBuilder out = new ColumnBuilder(type, values.size() * times);
        for (int i = 0; i < times; i++) {
            values.forEach(value -> append(out, type, value));
        }
        return out.build();
    }

    static List<String> literals(Column column) {
        return IntStream.range(0, column.length())
                .mapToObj(row -> Literals.of(column, row))
                .toList();
    }

    private static void append(ColumnBuilder out, Type type, @Nullable Object value) {
        if (value == null) {
            out.appendNull();
            return;
        }
        switch (type.kind()) {
            case BOOLEAN -> out.appendBoolean((Boolean) value);
            case FLOAT, DOUBLE -> out.appendDouble(Double.parseDouble(value.toString()));
            case DECIMAL, DECIMAL256, UINT64 -> out.appendUnscaled(new BigInteger(value.toString()));
            case STRING -> out.appendBytes(((String) value).getBytes(UTF_8));
            case BINARY -> out.appendBytes(HexFormat.of().parseHex((String) value));
            case LIST, FIXED_LIST, MAP -> {
                ((List<?>) value).forEach(item -> append(out.child(0), type.item(), item));
                out.appendNested();
            }
            case STRUCT -> {
                for (int i = 0; i < type.children().size(); i++) {
                    append(out.child(i), type.children().get(i), ((List<?>) value).get(i));
                }
                out.appendNested();
            }
            default -> out.appendLong((Long) value);
        }
    }
}
