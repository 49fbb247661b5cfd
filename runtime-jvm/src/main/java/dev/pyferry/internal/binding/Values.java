package dev.pyferry.internal.binding;

import dev.pyferry.ConversionException;
import dev.pyferry.internal.codec.Codec;
import dev.pyferry.internal.columns.Column;
import dev.pyferry.internal.columns.ColumnBuilder;
import dev.pyferry.internal.columns.Type;
import dev.pyferry.internal.memory.Payload;
import dev.pyferry.internal.plan.Value;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Single Java values that are not a call's row: constants, bound arguments, broadcasts and constructor arguments. */
public final class Values {
    /** The largest value that still fits in a frame once it is written in Base64. */
    private static final long MAX_BYTES = 512 << 20;

    private Values() {}

    /** The column type of a class that results are to become. */
    public static Type resultType(Class<?> type) {
        return Mappings.ofResult(JavaType.of(type, Map.of())).type();
    }

    static Mapping mapping(Class<?> type) {
        return Mappings.of(JavaType.of(type, Map.of()));
    }

    /** A column of one row. The receiver's name is for the error message. */
    public static Column column(String receiver, @Nullable Object value) {
        Mapping mapping = Mappings.of(JavaType.ofValue(value, 0));
        ColumnBuilder builder = new ColumnBuilder(mapping.type(), 1);
        SingleCalls.write(receiver, new Mapping[] {mapping}, new @Nullable Object[] {value}, List.of(builder));
        return builder.build();
    }

    /** The value as a request carries it. */
    public static Value of(String receiver, @Nullable Object value) {
        Column column = column(receiver, value);
        Payload pickle = Codec.PICKLE.encode(List.of(column.all()), 1);
        if (pickle.size() > MAX_BYTES) {
            throw new ConversionException(receiver + " was given a value of " + pickle.size()
                    + " bytes, but the limit is 512 MiB. Pass the path of a file that holds it.");
        }
        return new Value(
                column.type(),
                Base64.getEncoder().encodeToString(pickle.onHeap().toArray()));
    }
}
