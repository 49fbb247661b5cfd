package dev.pyferry.internal.codec;

import dev.pyferry.internal.codec.PickleParser.Values;
import dev.pyferry.internal.columns.Column;
import dev.pyferry.internal.columns.Kind;
import dev.pyferry.internal.columns.Type;
import dev.pyferry.internal.memory.Bytes;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Reads a pickle of large strings or binaries in place, as one column for each row. Opcodes lie between the values, so
 * a single column would have to be a copy, in arrays so large that each makes work for the garbage collector.
 */
public final class LargeValues {
    private static final int LEAST_BYTES_OF_A_ROW = 64 * 1024;

    private LargeValues() {}

    /**
     * Returns null unless the body is such a pickle. {@link Codec#decode} then reads it, or reports what is wrong with
     * it.
     */
    public static @Nullable List<Column> read(Codec codec, Bytes body, Type type, int rows) {
        if (codec == Codec.ARROW
                || type.layout() != Kind.Layout.BYTES
                || body.size() < (long) rows * LEAST_BYTES_OF_A_ROW) {
            return null;
        }
        PickleParser parser = new PickleParser(body, rows, codec);
        Values columns;
        try {
            columns = parser.parse();
        } catch (IndexOutOfBoundsException e) {
            return null;
        }
        if (columns.size != 1 || columns.tags[0] != PickleParser.LIST) {
            return null;
        }
        Values values = parser.list(columns, 0);
        byte tag = type.kind() == Kind.STRING ? PickleParser.STRING : PickleParser.BYTES;
        List<Column> views = new ArrayList<>();
        for (int row = 0; row < values.size && values.tags[row] == tag; row++) {
            Bytes value = PickleReader.span(body, values.values[row]);
            Bytes offsets = Bytes.allocate(8);
            offsets.putInt(4, (int) value.size());
            views.add(new Column(type, 1, null, offsets, value, List.of()));
        }
        return views.size() == rows && values.size == rows ? views : null;
    }
}
